"""Rules that change the type of the token after •. They match the types that the lexer assigned."""

from ankigen.formulas.rules.notation import RuleTable

RETAG_RULES = RuleTable(
    times={
        "x-before-power": "number • ~letter_x ~number ~caret|superscript",  # 3x10^8
        "x-in-brackets": "OPEN number • ~letter_x ~number CLOSE",  # (4x2)
        "x-before-number": "number|named|greek|unit|CLOSE|superscript|percent • _letter_x _number",  # 5.4 x 10^9
        "x-touching-power": "number|unit|article|CLOSE|superscript|percent • _letter_x ~number ~caret|superscript",
        "x-between-factors": (
            "VARIABLE|product|capitals|acronym|number|CLOSE • "
            "_letter_x _VARIABLE|number|product|capitals|acronym|paren|root"
        ),
        "x-between-dimensions": (
            "capital|article|letter_n|unit_letter|close • ~letter_x ~capital|article|letter_n|unit_letter"
        ),
        "period-between-factors": "VARIABLE|close|product • _period _VARIABLE|paren|function",  # u . v
        "x-between-brackets": "number ~close • ~letter_x ~paren",
        "x-in-calculation": "equals number • ~letter_x ~number equals number",  # φ(n) = 6x4 = 24
        "x-between-cardinalities": "~bar • _letter_x _bar ~START",  # |A| x |B|
    },
    ratio={
        "ratio-of-numbers": "number • ~colon ~number",
        "spaced-ratio-of-numbers": "!SCRIPT number • _colon _number",
        "field-extension-degree": "square VARIABLE • _colon _VARIABLE close",  # [K : F]
        "ratio-of-capitals": "capital|article|function_letter • ~colon ~capital|article|function_letter",
        "ratio-of-letters": "letter|article|letter_x • ~colon ~letter|letter_x",
        "ratio-of-letter-to-number": "equals LATIN • _colon _number",
    },
    letter={
        "relation-as-script": "~underscore|caret • ~relation",  # v_⊥
        "relation-as-value": "equals • relation PROSE|PUNCTUATION|edge",
        "star-as-exponent": "caret • ~star !~START",  # x^*
        "letter-a-after-relation": "relation|connective • article",
        # a_1 is no article
        "letter-a-with-script": "ANY • article ~SCRIPT|prime|number",
    },
    compare={
        # h << R, but x << 1 shifts bits
        "much-less-than-capital": "VARIABLE|close • _shift _capital|greek|function_letter|prefix",
        "much-less-after-symbol": "greek|subscript • _shift _number|VARIABLE",
        "much-less-after-difference": "greek ~LATIN ~close • _shift _number",
    },
    product={
        "unit-as-product-after-operator": "RELATION|SIGN • unit !slash|unit|unit_letter|star|times",  # F = mg
        "unit-as-product-after-coefficient": "greek|subscript • ~unit !slash",  # μmg
        "unit-as-product-before-function": "!number • unit function",
        "particle-as-scripted-product": "INFIX • particle ~caret",  # + Be^-x
        "particle-as-sequence-term": "ANY • particle equals indexed ~SIGN ~number",
    },
    function={
        "routine-before-variable": "!number • routine letter_x|greek",  # sec x
        "routine-touching-capital": "ANY • routine ~capital|article|function_letter|capitals",  # detA
        "squared-routine": "ANY • routine ~superscript ~letter_x|greek|paren",
        "routine-in-equation": "ANY • routine capital|article|function_letter RELATION|subscript",  # det A = 0
        "routine-before-spaced-bracket": "RELATION|SIGN|star|times • routine _OPEN",
        "routine-after-derivative": "slash ANY ANY • routine _paren",
        "first-of-two-routines": "RELATION|SIGN • routine routine capital",  # dim ker T
        "second-of-two-routines": "function|routine • routine capital|article|function_letter",
        "routine-after-factor": "SYMBOL|close • routine capital|article edge|paren",
        "routine-before-bars": "star|times • routine _bar ~VARIABLE",
        "routine-after-operator": "INFIX|OPEN • routine capital|article|function_letter !_PROSE",
        "routine-on-both-sides": "routine capital equals • routine capital",
    },
    capital={
        "letter-a-in-set-operation": "ANY • article _capital|big_operator|letter_n _capital",  # A U B
        "letter-a-after-transpose": "article ~caret ~capital • _article",  # A^T A
    },
    given={
        "divides": "PROSE|PUNCTUATION|edge LOWER|short • _bar _LOWER|product|short PROSE|PUNCTUATION|edge",  # p | n
        "divides-with-one-space": "PROSE|PUNCTUATION LOWER • ~bar _LOWER PROSE|PUNCTUATION|edge",
        "divides-sum": "PROSE|PUNCTUATION|edge LOWER • _bar _paren LOWER|number SIGN|LOWER",
        "call-divides": "close • _bar _letter|letter_n|unit_letter PROSE|PUNCTUATION|edge",
        "conditional-independence": "relation capital • _bar _capital PROSE|PUNCTUATION|edge",  # X ⊥ Y | Z
        "grammar-alternative": "capital|article|function_letter arrow product|VARIABLE • _bar _product|VARIABLE",
    },
    gate={
        "remainder-of-letter": "LATIN|close • _percent _LATIN|number",  # g^a % p
        "remainder-of-power": "caret number • _percent _LATIN|number",
    },
    number={
        "range-as-value": "RELATION • range !INFIX",  # not the 9–4 of 9–4 = 5
    },
    label={
        "routine-as-label": "~paren • ~routine ~close",  # E_k(max)
        "function-name-as-index": "underscore • ~function|routine",
    },
    word={
        # max is a word, and max(a, b) a function
        "routine-as-word": "ANY • routine !~OPEN|underscore|caret",
        "keyword-as-term": "SIGN|equals • keyword !START",  # x + const
        "abbreviation-after-number": "!caret|INFIX number • _product|short|capitals _equals _number",  # 1 KiB = 1024
    },
    minus={
        "minus-before-bracketed-word": "OPEN number • ~hyphen ~word ~close",  # (1-ratio)
    },
    underscore={
        "indexed-relation": "RELATION • ~underscore ~LATIN _START",  # A ≤_p B
    },
    caret={
        "spaced-caret-before-bracket": "SYMBOL • _caret ~paren",
        "spaced-caret-in-complexity": "function_letter ~paren LATIN|number • _caret _SYMBOL|paren",  # O(n ^ d)
        "spaced-caret-after-number": "number • _caret _letter_n|letter|paren",
        "spaced-caret-after-bracket": "slash|SIGN SYMBOL close • _caret _letter_n|letter|paren",
        "spaced-caret-after-x": "letter_x • _caret _letter_n",
    },
    boundary={
        # Emphasis delimiters touch an operand on one side only.
        "star-opens-emphasis": "ANY • _star ~ANY",
        "star-closes-emphasis": "ANY • ~star !~START|SIGN|bar",
        "star-without-left-operand": "!END|bar|du • star",
        "underscore-without-base": "!END|APPLIED|bar • underscore",
        "underscore-opens-emphasis": "ANY • _underscore",
        "underscore-closes-emphasis": "!big_operator • underscore !~START|relation",
        "hyphen-before-word": "ANY • ~hyphen ~WORD|stop|foreign",  # x-axis
        "hyphen-after-word": "!underscore WORD|stop|foreign • ~hyphen ~ANY",  # non-x
        "suffix-after-word": "WORD|stop|particle|foreign • prime|bang",
        "callout-marker": "OPEN • bang",  # [!note]
        "tilde-as-about": "ANY • _tilde ~number",  # ~25
        "modulo-without-operand": "ANY • modulo|gate !SYMBOL|paren|product|short",
        "tuple-after-word": "ANY • _less ~capital ~comma",  # the record <T, x>
        "times-sign-before-particle": "ANY • ~times ~particle _PROSE|article",  # a starred name that lost its space
    },
    opaque={
        "numbered-acronym": "acronym • ~hyphen ~number",  # SHA-1
        "spaced-caret": "ANY • _caret !number|hyphen|minus|brace|function",  # ^block-id, a ^ b
        "spaced-caret-after-word": "!SYMBOL|close • _caret !_number",
        "caret-without-base": "!END|APPLIED|bar • caret",
        "path-root": "ANY • _slash ~WORD",  # /etc
        "keyword-as-script": "underscore|caret • ~foreign|keyword",
        "caret-before-prose": "ANY • caret _PROSE",
    },
    code={
        "keyword-call": "keyword • ~paren",  # print(
        "shift-operator": "ANY • shift",
    },
    differential={
        "du-as-differential": "ANY • du !_WORD|foreign",
        "derivative-numerator": "ANY • short|product|unit ~slash ~differential",  # dc/dx
    },
    separator={
        "unspaced-list": "SYMBOL|CLOSE • ~comma ~SYMBOL",  # n = 0,1,2
        "number-list": "RELATION|comma|SIGN number • comma number comma|period|stop|edge",  # n = 1, 2, 3
        "number-list-before-word": "number comma number • comma number WORD|particle",
        "comma-before-ellipsis": "SYMBOL|SUFFIX • comma dots",
        "item-before-last-comma": "SYMBOL|SUFFIX • comma SYMBOL comma dots",
        "scripted-item-before-last-comma": "SYMBOL|SUFFIX • comma SYMBOL SUFFIX comma dots",
        "signed-item-after-ellipsis": "dots • comma SIGN|paren",
        "signed-number-in-list": "number • comma SIGN ~number comma",  # 0, 1, −1, 2
        "item-after-signed-number": "comma SIGN ~number • comma number|dots",
        "unspaced-list-of-tuples": "close • comma ~brace|paren SYMBOL|SIGN",
        "sequent-list": "relation VARIABLE • comma capital|article|greek edge|comma|square",  # Γ ⊢ Δ, A
        "capital-list": "equals capital|article • comma capital|article edge|period",
        "numbered-item-in-list": "VARIABLE ~number • comma VARIABLE ~number comma dots",  # x1, x2, …, xn
        "comma-after-ellipsis": "dots • comma SYMBOL|product|short",
        "particle-after-ellipsis": "capital|article ~number comma dots • comma particle",
        "variable-list-before-relation": "!PART VARIABLE • comma VARIABLE relation|compare|less",  # x, y ∈ ℝ
        "variable-list-after-word": "WORD|stop|particle|star|hyphen|arrow VARIABLE • comma VARIABLE relation",
        "three-variables-before-relation": "VARIABLE • comma VARIABLE comma VARIABLE relation|compare",
        "quantified-variables": "prefix VARIABLE • comma VARIABLE",  # ∀x, y
        "numbered-variables-before-relation": "letter|letter_x ~number • comma letter|letter_x ~number RELATION",
        "signature-with-product": "function_letter|greek • colon VARIABLE _letter_x|times _VARIABLE arrow",
        "signature-with-set": "function_letter • colon brace",
        "hypothesis": "!PART indexed • ~colon greek|function_letter|named equals|less|compare",  # H0: μ = 5
        "greek-signature-with-product": "greek|named • colon capital times|letter_x",
        "spaced-signature": "PROSE|PUNCTUATION|edge greek|capital • _colon _VARIABLE _times|arrow",
        "index-pair": "!PART LOWER • comma LOWER equals number comma",  # i, j = 1, …, n
        "signature-with-call": (
            "edge|PROSE|PUNCTUATION LATIN • colon capital|function_letter ~paren ~VARIABLE ~close arrow"
        ),
        "signature": "function_letter|greek • colon VARIABLE arrow|caret|superscript",  # f: X → Y
        "signature-after-word": "PROSE capital • colon capital|article|function_letter arrow",
    },
)
