"""Rules for where a formula starts and ends inside prose."""

from ankigen.formulas.rules.notation import RuleTable

# Whether the tokens on the two sides of • belong to one formula. With no rule, they do not.
BOUNDARY_RULES = RuleTable(
    split={
        # The word belongs to a phrase: "rate of change = …", "… = speed of light".
        "phrase-before-operator": "WORD|foreign _WORD • INFIX",
        "phrase-before-relation-or-plus": "PROSE|article _WORD • RELATION|plus",
        "word-before-double-equals": "WORD • doubled",
        "prepositional-phrase-before-operator": "WORD _particle _WORD • INFIX",
        "hyphenated-word-before-relation": "LATIN|LETTERS|WORD ~boundary|comma ~WORD • RELATION",  # y-intercept = c
        "phrase-with-letter-after-operator": "RELATION|SIGN • _WORD _LATIN _PROSE",
        "particle-before-relation-symbol": "!PART particle • _relation",
        # it is < 5
        "particle-before-operator": "PROSE _particle • _INFIX",
        "phrase-after-operator": "RELATION|SIGN • _WORD _WORD|particle|foreign",
        "article-phrase-after-operator": "INFIX • _particle|article _WORD|foreign|acronym",
        "particle-phrase-after-relation": "RELATION|arrow|hyphen • _particle _stop|particle|SYMBOL",
        "prose-after-index-word": "underscore label • _PROSE",  # T_total is
        # A dash or an arrow beside a word is punctuation.
        "dash-after-word": "!underscore WORD • hyphen|arrow|tilde",
        "dash-after-remark": "WORD parenthetical WORD parenthetical_close • arrow|hyphen",
        "arrow-to-acronym": "number • arrow _acronym",
        "dash-after-acronym": "!PART acronym • _arrow|hyphen _function_letter|capital|function ~paren",  # PDF → f(x)
        "dash-after-abbreviation": "!PART capitals • _arrow|hyphen _VARIABLE equals",
        "particle-touching-bracket": "close • ~particle _PROSE|article|number",  # E[X]is
        "dash-before-word": "hyphen|arrow • WORD !~slash|caret|paren",
        "dash-before-code": "hyphen|arrow • code|opaque",
        "arrow-after-code": "code • arrow",
        "equals-before-price": "END equals • _opaque",  # … = $40
        "tilde-before-word": "tilde • WORD !~paren",
        "dash-before-definition": "_hyphen • _short|particle|capitals|acronym|unit|indexed _WORD|particle|foreign",
        "signed-operand-after-word": "WORD • _SIGN ~SYMBOL",  # from -1
        "signed-operand-after-particle": "!INFIX particle • _SIGN ~START",  # to +1
        "choice-letter": "!INFIX|APPLIED • _LATIN ~unmatched_close",  # the next choice of A) … B) …
        "next-equation": "equals number • _VARIABLE|product|short|particle|differential|capitals|acronym equals",
        "next-scripted-equation": "equals number • _VARIABLE SCRIPT ANY equals",
        "article-before-formula": "PROSE|PUNCTUATION|edge article • _START",  # a x^2 term
        "article-after-formula": "END • _article _PROSE|LETTERS|number",  # x^2 a square
        "article-after-abbreviation": "LETTERS article • _START",
        # x=1 a -y=2: "a" is also Czech for "and"
        "conjunction-before-sign": "RELATION SYMBOL • _article _SIGN ~PART",
        "conjunction-after-equation": "END • _article _VARIABLE ~equals|underscore",
        "conjunction-before-equation": "END _article • _VARIABLE ~equals|underscore",
        "item-number": "!PART OPEN number|LATIN CLOSE • _START",  # (2) x = 5
        "greek-touching-word": "WORD • ~greek",
        "greek-after-its-name": "PROSE|boundary _named • _greek",  # Jensen's alpha α
        "remark-touching-word": "PROSE _word • ~paren VARIABLE RELATION",  # a remark that lacks its space
        "article-before-signed-number": "!INFIX article • _SIGN ~number _PROSE",  # a +1 bonus
        "complexity-touching-name": "WORD|acronym • ~paren ~function_letter ~paren ANY OPERATOR",  # Dijkstra(O(V+E))
        "variable-after-escape": "opaque ~SYMBOL • _VARIABLE ~SCRIPT",
        "formula-after-choice-label": (
            "!INFIX|function_letter|APPLIED parenthetical WORD|capital|article parenthetical_close • _START"
        ),
        "choice-label-after-formula": (
            "greek|letter|capital|letter_n|letter_x|unit_letter|number • "
            "parenthetical capital|article parenthetical_close _START"
        ),
        "variable-after-bracketed-word": "!PART OPEN WORD CLOSE • _VARIABLE",  # (note) x = 5
        "equation-after-abbreviation": "parenthetical WORD|acronym parenthetical_close • _VARIABLE equals",
        "equation-after-numbered-word": "WORD _number • _VARIABLE equals",  # Step 2 x = 5
        "call-after-numbered-word": "WORD _number • _function_letter|paren",
        "ellipsis-of-prose": "END • ~dots !INFIX|CLOSE|SYMBOL|paren",
        "word-remark-touching-number": "number • ~paren ~WORD",  # n = 6(finite)
        "degree-without-number": "!END • degree",  # 12/°C
    },
    join={
        "unspaced-parts": "PART • ~PART",
        "operand-continues": "END • INFIX|caret|CLOSE|label",
        "operator-then-operand": "INFIX|OPEN|caret|label • START|SIGN",
        "ellipsis-before-label": "END • dots label",
        "function-argument": "APPLIED • SYMBOL|APPLIED|OPEN|product|capitals|differential|short",  # log n
        # Side by side, symbols multiply.
        "spaced-product": (
            "SYMBOL|CLOSE|superscript|subscript|prime|accent|bang|differential • VARIABLE|named|APPLIED|differential"
        ),
        "spaced-bracket-factor": "SYMBOL|close|superscript|subscript|differential|product • paren|square|brace",
        "operand-after-indexed-relation": "RELATION ~underscore ~LATIN • START",
        "sum-of-fraction": "greek • number ~slash",  # Σ 1/n
        "second-command-argument": "command number • number|brace",  # \frac 1 2
        "radicand-after-degree": "root square SYMBOL close • number",
        "curl": "prefix • times",  # ∇ × E
        "sum-of-indexed-name": "greek • capitals|product|compound ~underscore",  # Σ CF_t
        "integrand-before-differential": "close|SUFFIX|SYMBOL • product|short differential",  # ∫ xy dx
        "differential-after-product": "product|short • differential",
        "product-after-difference": "greek ~number|LATIN • product|capitals INFIX|CLOSE|PUNCTUATION|edge",  # Δn RT
        "function-after-product": "product • _function _greek",  # mg sin θ
        "quantifier-scope": "prefix VARIABLE • parenthetical WORD|VARIABLE ~paren",  # ∀x (P(x) → Q(x))
        "argument-after-base": "function ~underscore ~SYMBOL • number",  # log_2 8
        "argument-after-braced-base": "function ~underscore ~brace SYMBOL close • number",
        "argument-after-flattened-base": "function ~subscript|number • number",
        "acronym-argument": "function • acronym ~close",
        "summand-after-bound": "caret ~brace ~greek|letter_n ~close • START",  # after the upper bound of a sum
        "function-after-constants": (
            "INFIX|number|greek product|capitals|short|acronym • greek|named|APPLIED|differential"
        ),
        "scripted-bracket-factor": "SYMBOL|SUFFIX|CLOSE|product • parenthetical SYMBOL|LETTERS|compound CLOSE ~SCRIPT",
        "scripted-factor-after-index": "SCRIPT ~LETTERS|WORD • VARIABLE|APPLIED ~SCRIPT|OPEN",  # x_ij y_j
        "scripted-letters-factor": "SYMBOL|close • LETTERS ~SCRIPT|slash",  # 1/2 mv^2
        "last-factor-after-bracket": "close • _product semicolon|comma|edge",  # (b - 1) Xc
        "product-after-fraction": "slash number • product|short|capitals",  # 1/2 bh
        "repeated-symbol": "caret LOWER • number ~caret",  # 0^n 1^n
        "repeated-symbol-after-multiple": "caret number ~LOWER • number ~caret",
        "orbital-with-caret": "caret number • number ~LATIN ~caret",  # 1s^2 2s^2
        "orbital-with-superscript": "superscript • number ~LATIN ~superscript",
        "unit-after-quantity": "number|superscript|close|degree • unit",  # 5 kg
        "scripted-unit-factor": "unit • unit|unit_letter|capital ~SCRIPT|hyphen",  # kg m^2
        "last-unit-factor": "number unit • unit_letter|function_letter RELATION|parenthetical|edge|PUNCTUATION",
        "spaced-call-definition": "!WORD LATIN • parenthetical SYMBOL CLOSE equals",  # f (x) = …
        "spaced-numbered-call": "VARIABLE ~number • parenthetical VARIABLE CLOSE equals",
        "spaced-call-with-two-arguments": (
            "!WORD capital|function_letter • parenthetical SYMBOL separator SYMBOL CLOSE equals"
        ),
        "spaced-percent-sign": "number • _percent PUNCTUATION|edge|CLOSE|PROSE",
        "spaced-call-after-operator": "RELATION|SIGN capital • parenthetical letter|article|letter_x CLOSE",
        "spaced-function-call": "function_letter • parenthetical VARIABLE|paren",  # O (n)
        "spaced-greek-call": "greek|tex_command|accent • parenthetical VARIABLE CLOSE",
        "spaced-indexed-call": "underscore SYMBOL • parenthetical VARIABLE CLOSE",
        "spaced-distribution": "tilde VARIABLE|word|routine • parenthetical",  # X ~ N (0, 1)
        "spaced-state": "compound • parenthetical LATIN|short CLOSE",  # H2O (l)
        "first-vector-entries": "OPEN number • number",  # [1 0 0]
        "middle-digit-group": "number • number number|close",  # 4 294 967 296
        "last-digit-group": "number number • number",
        "ellipsis-between-entries": "SYMBOL|SUFFIX • dots SYMBOL|LETTERS CLOSE|underscore|subscript",  # [x1 x2 ... xn]
        "ellipsis-after-numbered-factor": "VARIABLE ~number • dots VARIABLE|product|short",  # x1 x2 … xn
        "ellipsis-before-operator": "END • dots plus|star|times|compare|equals",
        "ellipsis-before-bracket-factor": "END • _dots _paren",
        "connective-after-equals": "equals • connective",
        "last-item-after-ellipsis": "separator dots • product|short",
        "ellipsis-before-closer-or-comma": "SYMBOL • dots close|separator|comma",
        "last-factor-after-ellipsis": "VARIABLE ~number dots • product|short",
        "operand-after-ellipsis": "dots • SYMBOL|paren",
        "spaced-coefficient": "number • compound",  # 2 H2O
    },
)
