"""Rules for evidence that a token run is a formula. `edge` is either end of the run."""

from ankigen.formulas.rules.notation import RuleTable

EVIDENCE_RULES = RuleTable(
    # Never part of a formula.
    veto={
        "snake-case": "word|identifier • ~underscore",  # snake_case
        "short-snake-case": "short|particle|capitals|acronym • ~underscore ~WORD|LETTERS",  # my_var
        "two-underscores": "underscore WORD|acronym|SYMBOL • ~underscore",  # a_b_c
        "routine-in-snake-case": "function|routine • ~underscore ~word|label",  # max_flow
        "routine-with-letter-suffix": "edge routine • ~underscore ~LATIN edge",  # max_x
        "digit-separator": "number • ~underscore ~number",  # 1_000
        "path": "slash WORD • slash",  # a path
        "acronym-with-greek": "edge capitals|acronym|product • ~hyphen ~greek",  # NF-κB
        "anomer": "edge greek • ~hyphen ~capital|function_letter edge",  # α-D-glucose
        "unit-product": "edge capital|article • ~times ~unit_letter edge|superscript|slash",  # N·m
        "unspaced-multiplication-table": "edge number • ~letter_x ~number equals number edge|equals",
        "command-line-option": "edge hyphen LATIN • ~equals !paren",  # -n=5
        "key-after-number": "caret|underscore ~number • ~LETTERS|WORD ~number",  # a hash or a key
        "key-after-script": "caret|underscore • ~word|acronym|identifier ~number",
        "alternating-letters-and-digits": "LETTERS|WORD ~number • ~LETTERS|WORD ~number",
        "numbered-abbreviation": "edge product|acronym|WORD ~number • ~LATIN|LETTERS RELATION",  # HbA1c
        "contraction": "edge particle|article|short • plus LATIN|LETTERS equals particle|short|du|differential edge",
    },
    # Enough by itself, even among words or near code.
    strong={
        "power": "SYMBOL|CLOSE|product|short|capitals|differential|unit|APPLIED|compound|SUFFIX • caret START|SIGN",
        "power-of-word-after-operator": "INFIX|number WORD|LETTERS • caret number",  # 1/distance^2
        "power-of-word-before-operator": "WORD|LETTERS • caret number INFIX",
        "prefix-operator": (
            "big_operator|prefix|command • times|SYMBOL|OPEN|SCRIPT|APPLIED|product|short|capitals|acronym|differential"
        ),
        "root": "root • SYMBOL|OPEN|SIGN|LETTERS|word",
        "relation-symbol": "SYMBOL|CLOSE|SUFFIX • relation|connective SYMBOL|OPEN|prefix|product|word|acronym|capitals",
        "relation-symbol-after-name": (
            "acronym|capitals|product|short|unit • relation OPEN|greek|number|capitals|product"
        ),
        "expectation": "edge function_letter • ~square LETTERS INFIX",  # E[aX + b]
        "relation-with-index": "VARIABLE|CLOSE|SUFFIX • RELATION ~underscore",  # x ∈ A
        "call-after-prose": "!OPERAND function_letter • ~OPEN VARIABLE|function|paren|prefix|root",  # O(n)
        "leading-call": "edge function_letter • OPEN VARIABLE|named|function|routine|paren|prefix|root",
        "call-with-number": "!OPERAND function_letter • ~OPEN number ~CLOSE|VARIABLE|slash|superscript",  # O(1)
        "call-after-coefficient": "number • _function_letter ~OPEN VARIABLE|number|function",
        "call-with-difference": "edge function_letter • ~OPEN number INFIX VARIABLE|named|label",
        "call-with-nested-word": "!OPERAND function_letter • ~OPEN word ~paren",  # O(degree(v))
        "division-by-sum": "number|acronym • slash paren SYMBOL SIGN",  # 1/(1 - MPC)
        "scientific-notation": "times number • ~superscript",  # 3 × 10⁸
        "polynomial": (
            "VARIABLE|product|short|capitals • ~superscript|subscript plus|minus|RELATION SYMBOL|LETTERS|OPEN"
        ),
        "scripted-term": (
            "RELATION|plus|minus letter|capital|letter_n|letter_x|article|function_letter|greek • "
            "~superscript|subscript"
        ),
        "name-with-greek-argument": "WORD|acronym|routine • ~paren greek separator|close",  # Beta(α, β)
        "name-with-matrix-argument": "word|acronym|routine • ~paren capital|article|function_letter ~close RELATION",
        "greek-coefficient": "equals • greek ~LETTERS|word",
        "set-of-words": "word • relation brace",
        "set-of-numbers": "edge capital • _equals _brace number separator",
        "tuple-definition": "edge capital • _equals _parenthetical capital separator",  # G = (V, E)
        "numbered-random-variable": "VARIABLE ~number • tilde APPLIED|word OPEN",
        "random-variable": "VARIABLE|subscript • tilde VARIABLE|APPLIED|word|acronym OPEN",  # X ~ N(0, 1)
        "discrete-signal": "letter_x • ~square ~letter_n ~close",  # the signal x[n]
        "accent": "VARIABLE • ~accent",
        "tex-command": "ANY • tex_command",  # \theta
        "indexed-greek-or-degree": "greek|degree • ~underscore",
        "greek-call": "greek • ~OPEN VARIABLE|capitals|acronym|product|unit",  # ϕ(x)
        "greek-call-with-number": "edge greek • ~paren ~number ~close edge",  # Θ(1)
        "greek-with-operator": "greek • OPERATOR|RELATION VARIABLE|OPEN|APPLIED",
        "greek-factor": "equals|OPERATOR|CLOSE • greek ~VARIABLE",
        "function-of-greek": "function • greek",
        "scripted-greek": "greek • ~superscript|subscript",
    },
    # Enough among symbols, unless code is near.
    weak={
        # Scripts.
        "index": "VARIABLE|named|CLOSE|short|capitals|differential|APPLIED • ~underscore SYMBOL|OPEN|product|short",
        # mv_0, but msg_t needs an operator
        "indexed-product": "product • ~underscore number|OPEN|capital|greek",
        "indexed-product-with-operator": "product • ~underscore SYMBOL|product|short INFIX",
        "named-index": "VARIABLE • ~underscore ~particle|capitals|differential|unit|label",
        # F_gravity, but not n_samples
        "capital-with-word-index": "capital|function_letter|article • ~underscore ~word",
        "word-index-with-value": "letter|unit_letter • ~underscore ~word RELATION number|SIGN|VARIABLE",
        "letter-with-unicode-script": (
            "edge|OPEN|INFIX letter|capital|letter_n|letter_x|article|function_letter|named • ~superscript|subscript"
        ),
        "coefficient-with-unicode-script": "number ~letter|capital|letter_n|letter_x|article • ~superscript|subscript",
        "electron-configuration": "superscript • _number ~LATIN ~superscript",  # 1s² 2s²
        "charged-particle": "edge letter|greek • ~charge",  # e⁻
        "indexed-unit-letter": "edge unit_letter • ~subscript",
        "squared-unit-letter-factor": "unit_letter • ~superscript ~letter|capital|letter_x",  # m²r
        "power-of-number": "edge|INFIX number • ~superscript",  # 2¹⁰
        "power-of-group": "CLOSE|product|short|capitals • ~superscript",
        "charged-group": "CLOSE • ~charge",
        "ion": "edge compound • ~superscript",  # Mg^2+
        "scripted-letter-with-operator": "VARIABLE • ~superscript|subscript|charge OPERATOR|RELATION SYMBOL",
        "numbered-range": "letter|letter_x ~number • dots letter|letter_x|product|short",
        "numbered-list": "VARIABLE ~number • separator dots",  # A1, …, An
        "numbered-pair": "OPEN letter|letter_x • ~number separator letter|letter_x ~number",  # (x1, y1)
        # Functions.
        "call-with-expression": "!OPERAND LATIN|named • ~paren VARIABLE separator|given|OPERATOR|SCRIPT|paren",
        "call-with-primed-or-numbered-variable": "!OPERAND LATIN • ~paren VARIABLE ~prime|number separator|given|close",
        "divergence": "edge capitals • ~paren LATIN given",  # KL(p‖q)
        # y(x), but not a(n)
        "call-with-variable": (
            "!OPERAND letter|capital|unit_letter|letter_n|letter_x|named • ~paren VARIABLE|named ~CLOSE"
        ),
        "numbered-function": "edge function_letter • ~number ~paren VARIABLE",  # h2(k)
        "letter-a-as-function": "edge article • ~paren letter_x|letter|capital|greek ~CLOSE",
        "call-with-signed-variable": "!OPERAND LATIN • ~paren SIGN VARIABLE ~CLOSE",  # f(-x)
        "call-with-number-pair": "edge capital|article|function_letter • ~paren number separator SYMBOL",  # N(0, 1)
        "call-with-group": "!OPERAND capital • ~paren ~paren",
        "initial-value": "edge letter|letter_x • ~paren ~number ~close edge",  # y(0)
        "routine-with-set": "edge routine • ~brace",  # span{v}
        "routine-with-letter": "edge routine • ~paren LATIN close|slash",  # det(A)
        # |x|, since round brackets around the whole are prose
        "absolute-value": "edge paren • ~VARIABLE ~close edge",
        "cardinality-with-operator": "edge paren ~LATIN ~close • bang|slash|SIGN",  # |V| - 1
        "set-of-letters": "edge brace letter|article|letter_x • separator letter|letter_x",  # {a, b}
        "set-of-tuples": "edge brace • paren SYMBOL separator",
        "number-set": "edge brace number • separator number|dots separator",  # {1, 2, 3}
        "set-builder": "brace VARIABLE|close • given",
        # (u, v), but not the genders (m, f)
        "pair": "edge paren|parenthetical letter|letter_x • separator letter|letter_x CLOSE edge",
        "coordinates": "edge paren|parenthetical letter_x • separator letter separator letter CLOSE edge",
        "tuple-with-greek": "SYMBOL separator • greek separator",  # (Q, Σ, δ, q0, F)
        "operator-between-groups": "VARIABLE close • SIGN|star|times paren VARIABLE",  # |a| + |b|
        "primed-function": "VARIABLE • ~prime ~OPEN|prime",  # f'(x)
        "primed-term": "VARIABLE|product|capitals|close • ~prime plus|star|times|RELATION",
        "probability-of-event": "edge|slash function_letter • ~OPEN LETTERS|label",  # P(HH)
        "conditional-probability": "function_letter • OPEN ANY given",
        "negated-condition": "function_letter • ~OPEN SIGN VARIABLE given",
        "function-of-letter": "function • letter|capital|letter_n|letter_x|unit_letter|function_letter|named",
        "function-in-equation": "function • article|capitals|number RELATION",  # det A = 0
        "function-with-bracket-or-script": "function • OPEN|SCRIPT SYMBOL|OPEN|SIGN|LETTERS",
        "function-with-base": "function • ~number OPEN|VARIABLE|number",
        "function-of-number-term": "function • number ~VARIABLE|degree|slash",  # sin 2x
        "product-with-call": "edge product • ~paren ~LOWER ~close edge",  # sF(s)
        "greek-name-call": "!OPERAND named • ~paren SYMBOL|LETTERS",  # theta(0)
        # Equations and inequalities.
        "equation": "VARIABLE|SUFFIX • equals|compare SYMBOL|SIGN|OPEN|APPLIED|LETTERS",  # x = 5
        "inequality": "VARIABLE • less number|SIGN|greek|OPEN|APPLIED",  # x>0
        # A < B, but not a<b, which may open a tag
        "spaced-inequality": "VARIABLE • _less VARIABLE|capitals|acronym|product",
        "unspaced-inequality-with-operator": "VARIABLE • ~less VARIABLE OPERATOR|RELATION",
        "unspaced-inequality-of-letters": "letter|letter_n|letter_x|unit_letter|function_letter • ~less LOWER",
        "element-as-value": "VARIABLE • RELATION compound edge",  # p = Pb
        "relation-before-variable": "number|CLOSE|capitals|acronym|differential • RELATION VARIABLE|APPLIED",  # 0 < x
        "product-equals-variable": "product|short • equals|compare VARIABLE|named|APPLIED",
        "bounded-name": "number less|compare • acronym|short|product less|compare",  # 0 < PED < 1
        "particle-equals-letter": "particle • equals letter|letter_x|letter_n|unit_letter",  # am = b
        # MR > 0, but not ID = 4
        "abbreviation-inequality": "capitals • _less|compare _number",
        "product-with-value": "product • _RELATION _number",
        "number-equals-multiple": "number • RELATION number ~letter|letter_n|letter_x",  # 8 = 2c
        "equals-constant": "VARIABLE|product|capitals • equals constant",
        "numbered-with-value": "VARIABLE|named ~number • RELATION SYMBOL|SIGN|OPEN",  # x1 = 5
        "greek-name-with-value": "named • RELATION SYMBOL|SIGN|OPEN|capitals",
        "greek-name-equals-quotient": "named • equals LETTERS OPERATOR",
        "product-relation": "product|differential • equals|compare product|OPEN|number|SIGN|capitals|differential",
        "cross-multiplication": "short • _equals _product",  # ad = bc
        "indexed-inequality": "indexed • less VARIABLE|product",  # Qd>Qs
        "product-less-than-variable": "edge product • _less _VARIABLE edge",
        "multiple-of-greek": "RELATION number • ~greek",
        "abbreviation-equals-product": "capitals • equals product|acronym",
        "unspaced-inequality-of-capitals": "edge capital|article|function_letter • ~less ~capital edge",
        # MR = MC, but not the gloss ADH = AVP
        "relation-of-abbreviations": "capitals • equals|less|compare capitals",
        "group-with-value": "CLOSE • RELATION number|OPEN|SIGN|LETTERS",
        "sum-of-products": "plus|minus|star|times LETTERS • RELATION SYMBOL|LETTERS|OPEN",  # ax + by = 0
        "abbreviation-equals-expression": "LETTERS • equals LETTERS|number OPERATOR|SCRIPT",
        "abbreviation-equals-group": "LETTERS • equals OPEN|APPLIED|SIGN",
        "arithmetic": "plus|minus|star|times|slash|modulo number • RELATION number|SIGN|OPEN",  # 4 + 2 = 6
        "subtraction": "number _hyphen _number • equals number|SIGN",  # 9 - 4 = 5
        "equals-expression": "equals • VARIABLE OPERATOR SYMBOL|OPEN",
        "asymptotic-multiples": "number ~letter_n • tilde number ~letter_n",
        "greek-of-order": "greek • tilde number|VARIABLE",
        # Expressions. An operator has a space on both sides or on neither, which the sign of `O+` has not.
        "spaced-operator": "!number VARIABLE|named • _plus|minus|star|times _SYMBOL|LETTERS|OPEN|APPLIED",  # x + 1
        "unspaced-operator": "!number VARIABLE|named • ~plus|minus|star|times ~SYMBOL|LETTERS|OPEN|APPLIED",
        "spaced-operator-after-number": "number|CLOSE • _plus|minus|star|times _VARIABLE|named|function",  # 2 * x
        "unspaced-operator-after-number": "number|CLOSE • ~plus|minus|star|times ~VARIABLE|named|function",
        "greek-name-operand": "VARIABLE|number • hyphen|slash named",  # 1-alpha
        "factor-after-sum": "SIGN VARIABLE|number • CLOSE ~VARIABLE|paren",  # (n - 1)d
        "fraction-coefficient": "OPEN number slash number • CLOSE ~VARIABLE|product|capitals",  # (1/2)mv
        "negative-quotient": "hyphen|minus letter • ~slash ~number ~LATIN",  # -b/2a
        "letter-over-number": "edge letter_x|letter • ~slash ~number edge",
        "interval-from-greek": "OPEN|SIGN • greek separator SYMBOL|SIGN",  # (-∞, 0)
        "interval-to-greek": "OPEN SYMBOL separator • greek|named CLOSE",
        "interval-to-multiple": "OPEN SYMBOL separator number • greek CLOSE",
        "linear-expression": "number ~letter|letter_n|letter_x|article • plus|minus SYMBOL",  # 2x + 1
        "linear-expression-in-unit-letter": "number ~function_letter|unit_letter • plus|minus number edge",
        "multiple-over-count": "number ~LATIN • slash letter_n|letter_x",
        "spaced-difference-of-multiple": "number ~letter|letter_n|letter_x • _hyphen SYMBOL",
        "unspaced-difference-of-multiple": "number ~letter_n|letter_x • hyphen SYMBOL",
        "difference-with-multiple": "edge VARIABLE • _hyphen _number ~LATIN",  # X - 2s
        "sum-with-multiple": "SYMBOL • plus|minus|star number ~letter|letter_n|letter_x|greek",
        "short-sum": "edge letter|letter_n|letter_x|article • plus|minus letter|letter_n|letter_x|number",  # j+1
        "product-plus-letter": "edge short|product • ~plus ~letter edge",  # ax+b
        "operator-between-numbered-letters": "VARIABLE ~number • _slash|star|times _VARIABLE ~number",
        "difference-of-letters": (
            "edge letter_n|letter|letter_x|unit_letter • _hyphen _letter|letter_n|letter_x|unit_letter edge"
        ),
        "count-with-offset": "edge letter_n • hyphen|slash number|letter",  # n-1
        "count-over-function-letter": "edge letter_n • slash function_letter",
        "reciprocal": "edge number • slash letter_n|letter_x|article edge",
        "x-minus-operand": "edge letter_x • _hyphen letter|article|number edge",
        "x-with-offset": "edge|OPEN letter_x • ~hyphen ~number edge|separator",  # x-1
        "factorial": "edge letter_n • bang edge",
        "sum-as-factor": "OPEN VARIABLE • SIGN SYMBOL CLOSE slash|star|times|paren|bang",  # (b-a)/2
        "factor-before-sum": "slash|star|times|VARIABLE|number • paren VARIABLE SIGN SYMBOL",  # n(n-1)
        "factor-before-complement": "slash|star|times|VARIABLE|number|product • paren number SIGN VARIABLE",
        "derivative": "differential|letter • slash differential",  # dy/dx
        "integrand": "letter_x|close • _differential",  # 1/x dx
        "greek-operand": "SYMBOL|CLOSE • plus|minus|star|times|slash greek",  # 1/β
        "complement-of-greek": "number • hyphen greek",
        "fraction-of-greek-name-multiple": "number • ~named slash",  # 3pi/2
        "fraction-of-greek-name": "edge named • ~slash ~number",
        "angle-with-greek": "degree • SIGN greek",
        "multiple-over-capital": "edge number ~capital • ~slash ~capital edge",  # 2L/R
        "capital-to-greek": "edge capital|article • arrow greek|named edge|capital",
        "signed-greek": "edge minus|plus • ~greek edge",  # −∞
        "product-multiple-plus-letter": "number ~short|product • _plus _LOWER",  # 2ax + b
        "distance": "edge paren ~article|letter • hyphen letter|letter_x ~close edge",  # |a-b|
        "normalized-vector": "edge number|letter • ~slash ~paren ~VARIABLE ~close edge",  # v/|v|
        "negative-over-indexed": "edge SIGN number • ~slash ~indexed",
        "negative-numbered-quotient": "edge SIGN VARIABLE ~number • ~slash ~VARIABLE ~number",
        "distance-of-numbered-letters": "edge paren VARIABLE ~number • SIGN VARIABLE ~number close",  # |f1 - f2|
        "rounded-quotient": "edge brace|paren letter_n|capital • ~slash ~LOWER|number ~close edge",  # ⌈n/k⌉
        "quotient-ring": "edge capital • ~slash ~number ~capital edge",  # Z/12Z
        "tuple-mapping": "VARIABLE separator VARIABLE CLOSE • arrow parenthetical|paren",
        "production-with-alternatives": "capital|article|function_letter • arrow product|capitals given",
        "production": "edge capital|article|function_letter • arrow product edge|arrow",  # S → aSb
        "indexed-abbreviation-equation": "capitals underscore label • equals LETTERS|SYMBOL",  # KE_max = hf
        "acidity-comparison": "product • RELATION function_letter ~indexed",  # pH < pKa
        "divisibility-of-expression": "edge LOWER • given short|paren|parenthetical",
        "greek-with-number": "greek • plus|minus|star|times|slash number",
        "greek-with-letter": "edge|number greek • ~LATIN",  # Δx, 2πr
        "coefficient-greek-product": "number • ~greek ~product|capitals|short",
        "multiple-with-greek": "number ~letter|letter_n|letter_x • ~greek",
        "sum-with-quotient": "edge greek • ~OPEN number INFIX VARIABLE",  # Σ(1/n)
        "numbered-letter-plus-product": "VARIABLE ~number • _SIGN _number star|times",
        "greek-before-fraction": "edge greek • _number ~slash",
        "sum-of-indexed-letter": "edge greek • _LATIN ~subscript",
        "negative-greek-multiple": "OPEN SIGN number • ~greek",
        "indexed-quotient": "indexed • slash",  # Ea/R
        "product-sum": "short|product • _plus _product|number",  # xy + xz
        "factorial-of-difference": "SIGN number VARIABLE • CLOSE ~bang",  # (n-2k)!
        "negative-fraction": "edge minus • ~VARIABLE ~slash",
        "tolerance": "edge plus number • ~greek edge",  # ±3σ
        "capital-times-difference": "SIGN|edge capital • ~greek ~capital",  # -TΔS
        "limit": "greek|letter_x|letter_n|function_letter|letter • arrow number|greek|named",
        "limit-to-signed-greek": "VARIABLE • arrow SIGN greek",
        "capital-limit": "edge capital • ~arrow ~number edge",
        "limit-of-x": "edge letter_x • arrow letter edge",
        "unspaced-limit": "edge letter_x|letter_n • ~arrow ~letter|article edge",  # x→a
        "primed-mapping": "prime • arrow VARIABLE",
        "set-mapping": "close • arrow brace SYMBOL separator",
        # X → Y, but not the sound change a → e
        "implication": "edge capital|article|function_letter • arrow capital|function_letter edge",
        "mapping-to-letter": "edge capital|function_letter • arrow article|letter edge",
        "mapping-after-separator": "separator VARIABLE • arrow VARIABLE",
        "unspaced-signature": "edge function_letter ratio capital • arrow VARIABLE",
        "divisibility": "edge LOWER|short • given LOWER|product edge",  # m|n
        "factorial-with-operator": "VARIABLE|CLOSE|number • ~bang slash|equals",
        "modulo": "VARIABLE|CLOSE • modulo VARIABLE|number",
        "modulo-after-operator": "OPERATOR number • modulo number",
        "congruence": "RELATION SYMBOL|LETTERS • OPEN modulo SYMBOL CLOSE",  # 14 = 2 (mod 12)
        # Reactions.
        "reaction-of-compounds": "plus compound • arrow",
        "reaction-with-coefficient": "plus number compound • arrow",
        "half-reaction": "letter ~charge|superscript • arrow number|compound",  # + e⁻ →
        "conversion-of-compound": "compound • arrow compound",
        "decomposition": "compound|capitals • arrow number compound",
        "reaction-of-letters": "plus capital|article|function_letter • arrow capital|article|function_letter|capitals",
    },
    # Enough on a line that holds a certain formula.
    faint={
        "possible-relation": "VARIABLE|short|product|capitals • equals|less|compare|relation SYMBOL|LETTERS|OPEN|SIGN",
        "possible-operator": "VARIABLE • _hyphen|slash|arrow _VARIABLE|product|short|capitals|OPEN|number",  # X - Y
        "possible-difference": "number|close • _hyphen _VARIABLE",
        "possible-complement": "edge number • ~hyphen ~function_letter edge",  # 1-p
        "possible-pair-with-difference": "OPEN VARIABLE separator VARIABLE • hyphen VARIABLE CLOSE",
        "possible-product-term": "short|product|indexed • plus|star|times SYMBOL|LETTERS",
        "possible-element": (
            "edge letter|letter_x|capital|capitals|product • ~OPEN ~LOWER|number|short|indexed ~CLOSE edge"
        ),
        "possible-interval": "edge OPEN LOWER separator • LOWER CLOSE edge",  # [a, b]
        "possible-length": "edge paren • ~short|product|capitals ~close",  # |uv|
        "possible-square": "edge unit_letter • ~superscript edge",
        "possible-distribution": "edge routine • ~paren LOWER separator LOWER close edge",  # Bin(n, p)
        "possible-determinant": "edge short|product • _hyphen _short|product edge",
        "possible-series": "SYMBOL|CLOSE • dots|plus|minus|separator dots|plus|minus",
    },
)
