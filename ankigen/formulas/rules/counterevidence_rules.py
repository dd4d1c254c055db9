"""Rules for evidence of prose or code. Where one matches, only strong evidence makes a formula certain."""

from ankigen.formulas.rules.notation import RuleTable

# Matched against one run. `faint` makes it tentative, and `reject` leaves it as text.
RUN_COUNTEREVIDENCE_RULES = RuleTable(
    faint={
        "array-element": "letter|article|unit_letter|letter_n|letter_x|short|particle|product • ~square",  # a[i]
        "member-of-lowercase-name": "letter|unit_letter|letter_n|letter_x • point",  # p.x
        "lowercase-member": "LATIN • point letter|unit_letter|letter_n|letter_x",
    },
    reject={
        "register-bits": "acronym|capitals|number • ~square ~number ~ratio",  # a register's bits
        "register-field": "slash capitals • ~square",
        "compound-unit": "edge capital ~slash ~unit_letter • ~times ~unit|capital",  # W/m·K
        "equality-test": "ANY • doubled",
        "unit-abbreviation": "edge OPEN unit|capitals|acronym CLOSE • equals",  # a gigabyte (GB) = 1024 MB
        "pin-name": "edge capitals • ~underscore ~capital|article edge",  # TX_A
        "numeral-gloss": "edge number • equals letter|capital|article|function_letter|unit_letter edge",  # 50 = L
        "unit-conversion": "edge number unit|unit_letter • equals number unit|unit_letter|function_letter",
        "grade-range": "edge number ~hyphen ~number • equals capital|article|function_letter edge",  # 80-89 = B
        "word-gloss": "edge LATIN • _RELATION particle edge",  # a = to
        "numbered-abbreviation-gloss": "edge capitals|acronym • RELATION capitals|acronym ~number",  # IP = IP4
    },
)
# Matched against the whole window. `exempt` rules are exceptions to the `code` rules.
CODE_CONTEXT_RULES = RuleTable(
    exempt={
        "remark-without-space": "PROSE _word • ~paren",  # a sentence that lacks a space
        "reciprocal-identity": "routine • letter_x equals number slash",  # sec x = 1/cos x
        "keyword-in-sentence": "word|function _keyword • _VARIABLE ~underscore",  # the log return r_t
    },
    code={
        "code-token": "ANY • code|identifier",
        "shift-of-variable": "!greek|capital|subscript • shift !capital|greek|function_letter",
        "shift-of-capital": "capital • shift number",
        "bitwise-and": "!equals|SCRIPT SYMBOL • ampersand SYMBOL|OPEN",
        # int x, but not "will return y"
        "keyword-before-operand": "!stop|comma keyword • SYMBOL|product|short|capitals|acronym|OPEN|SIGN",
        "word-call": "word|stop • ~paren",  # a call
        "variable-declaration": "routine • letter|letter_x|letter_n|unit_letter equals",  # var x = 1
        "operator-of-code": "SYMBOL • _opaque _SYMBOL|OPEN",  # A @ v
        "snake-case-name": "word • ~underscore ~WORD|LATIN",
        "remainder-operator": "LATIN|CLOSE • _percent _SYMBOL",  # m % 2
        "block-opener": "ANY • brace edge",
        "diagram-node": "capital|article|letter • ~square ~word",  # a node of a diagram
    },
)
