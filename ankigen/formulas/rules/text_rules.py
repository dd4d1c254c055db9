"""Rules that match the characters of a candidate, where token types cannot distinguish two spellings.

Each is a pair: characters, of which every match holds at least one, and a regular expression. It is searched in the
candidate, or in `before⟪candidate⟫after` for `FRAGMENT_RULES`.
"""

from string import digits

from ankigen.formulas.lexer.words import SUBSCRIPT_WORDS
from ankigen.formulas.rules.notation import TextRuleTable

_LETTER = r"[^\W\d_]"
_SIGN = "[-+−]"
_LOWERCASE_GREEK = "[α-ω]"
_ARROW = "(?:→|->|>)"
# A relation would become a false statement without the rest, and a slash a fraction of the wrong extent.
_REGROUPING_SYMBOL = "[=<>≤≥≈≠/]"
_ARITHMETIC = r"(?: ?[+×÷·−] ?|/| \* )"
_FRACTION = r"(?:\d+/\d|[¼-¾⅐-⅞])"
_DECLARATION_KEYWORD = (
    "(?:auto|bool|char|const|constexpr|double|enum|final|float|int|let|long|short|signed|static|struct|unsigned|var)"
)
_CONSTITUENT = r"(?:[SVONACP]\d?|[DI]O|[a-z]{2})"

# Notation with two readings. Typesetting would show one of them.
AMBIGUITY_RULES = TextRuleTable(
    reject={
        "slash-after-letter-exponent": ("/", rf"\^{_SIGN}?\d*(?!T/){_LETTER}\w*+(?:\^\d)?/(?!\w++[\^!])\w"),  # e^-t/RC
        "possible-fractional-exponent": ("/", r"\^[-−]?(?:2/[35]|3/[245]|4/[35]|5/[234]|7/2)(?![\d!^]|\.\d)"),  # 8^2/3
        "sign-after-letter-exponent": (  # x^n-1
            "^",
            rf"\^[-−]?\d*(?!T){_LETTER}{{1,2}}{_SIGN}(?:\d++|[a-z])(?![\w^(])",
        ),
        "letter-after-number-exponent": ("^", r"\^(?:(?<=\b[2-9]\^)\d[a-z]|(?<=[x-z)]\^)\d[nk])\b(?!\^)"),  # 3^2x
        "unspaced-index-shift": ("_", r"^(?!\w+[-+]\d$)\S*_[ijkmnt][-+][12](?![\w/^])\S*$"),  # a_n+1=2a_n
        "unbracketed-radicand": (  # √2x
            "√q",
            rf"(?:√|sqrt ?)(?:\d++{_LETTER}|{_LETTER}(?:(?:\^2|²) ?{_SIGN}|{_SIGN}\d))",
        ),
        "factorial-or-not-equal": ("!", r"!=(?:(?<=\b[nkmrN]!=)|(?<=\b\d!=)|(?<=\b\d\d!=)|(?=[^!]*+!(?!=)))"),  # n!=6
        "assignment-or-less-than": ("<", r"<-(?![->])"),  # x<-5
        "arrow-function": (  # x => 2x
            ">",
            r"^(?:\w* ?= ?)?(?:([a-z])|\(([a-z])[\w, ]*+\)) ?=>(?!.*=)(?: ?\d|.*(?:\1|\2))",
        ),
        "count-or-charge": ("-+−", r"[A-Za-z)](?:(?<![CH])[2-9][2-4]|(?<=\b[ONIF])[23])[-+−](?=$|[ (\],.])"),  # SO42-
        "sign-as-test-result": ("P", r"P\([^()]*[A-Z][-+＋－][)|]"),  # P(T+|D+)
    },
)

# Notation of other fields. A `tentative` candidate is typeset only on a line that also holds a certain formula.
LOOKALIKE_RULES = TextRuleTable(
    reject={
        "mass-number": ("-", r"^(?=.*(?:→|->|⟶)).*\b[A-Z][a-z]?-\d++\b(?![/)])|^[A-Z][a-z]?-\d{2,3} "),  # U-235
        "hyphenated-acronym": ("-", r"^[^=]*?\b[A-Z]{3,9}\d?-[A-ZΔα-ω][^=]*$"),  # HLA-B*27
        "numeronym": (digits, r"^[^=<>→^_]*\b(?:[A-Z]\d[a-z]|[a-z]1\d[a-z])\b[^=<>→^_]*$"),  # K8s  i18n
        "chemical-locant": ("-", rf"{_LOWERCASE_GREEK}[₀-₉\d]-[A-Z]{{2}}|-{_LOWERCASE_GREEK}-[DL]$|^\d,\d+-\(?[A-Z]"),
        "number-hyphen-name": ("-", r"^(?!.*[=<>])(?:ω-[369]\b|\d+-[A-Z] ?[+/] ?\d+-[A-Z]$)"),  # ω-3  10-K + 10-Q
        "sequence-variant": (">Δ∆", r"\d[ACGT]>[ACGT]\b|^[Δ∆][A-Z]\d{3}$"),  # 677C>T  ΔF508
        "translocation": (";", r"^t\((?:\d++|[XY]); ?\d+\)"),
        "genotype": ("/", rf"^({_LOWERCASE_GREEK})[2-4]/\1[2-4]$"),  # ε3/ε4
        "reference-range": ("-–", r"^(?:[A-Z][A-Za-z\d]+|pH) ?[=≈] ?[\d.]+[-–][\d.]+(?:%| ?[A-Za-z/]*)$"),  # INR = 2-3
        "paired-reading": ("/", r"^[A-Z]{2,4} ?[=<>≤≥] ?\d{2,3}/\d{2,3}(?: ?mmHg)?$"),  # BP = 120/80
        "subsection-range": ("-+–", r"^\d*\([a-z]\)[-+–]\([a-z]\)$"),  # 4(a)-(c)
        "network-prefix": ("/", r"^[Aa] /\d"),  # a /24
        "spreadsheet-formula": ("=", r"^=[A-Z]\d+[-+*/][A-Z]\d"),
    },
    tentative={
        "capitalized-identifier": (  # X_train
            "_",
            rf"^[A-Z]_(?!(?:{'|'.join(sorted(SUBSCRIPT_WORDS))})$)[A-Za-z]{{4,}}$",
        ),
        "emoticon": ("_", r"(?i)^([a-z])_\1$"),
        "word-order": ("V", rf"^(?=.*V)(?:{_CONSTITUENT} ?\+ ?)+{_CONSTITUENT}$"),  # S + V + O
        "syllable-template": ("V", r"^(?=.*C)(?=.*V)[CVNGL()]+$"),
        "payment-term": ("/T", r"^(?:n/(?:15|30|45|60|90)|T\+\d)$"),
        "symptom-duration": ("x", r"^[A-Z/]+ x ?\d+ ?[dh]?$"),  # N/V x 2 d
        "hyphenated-greek-pair": ("-", rf"^{_LOWERCASE_GREEK}-{_LOWERCASE_GREEK}$"),
        "revision-code": ("R", r"^[A-Z]\d+\(R\d\)$"),  # Q2(R1)
    },
)

# The candidate is a part of a longer expression, name or statement.
FRAGMENT_RULES = TextRuleTable(
    reject={
        "after-whole-number": (digits, rf"⟪(?<=\d ⟪)(?:{_FRACTION}|\d{{3}}\b)"),  # 1 1/2  10 000
        "before-rest-of-number": (digits, rf"⟫(?<=\d⟫)(?: {_FRACTION}| \d{{3}}\b|[.:]\d)"),
        "after-dotted-prefix": (".", r"⟪(?<=[\da-z]\.⟪)(?<![A-Za-z]{2}\.⟪)\d"),  # 10.0.0.0/8
        "after-operator": ("+×÷·−*/", rf"⟪(?:(?<=[\w)] [+×÷·−*] ⟪)|(?<=[\w)][+×÷·−/]⟪))[^⟫]*{_REGROUPING_SYMBOL}"),
        "after-percentage-of": ("%", r"⟪(?<=% of ⟪)[^⟫]*="),  # 5% of x = 10
        "before-operator": ("+×÷·−*/", rf"⟪(?=[^⟫]*{_REGROUPING_SYMBOL})[^⟫]*+⟫{_ARITHMETIC}[\w(]"),
        "beside-double-star-power": (  # 2**n + 1
            "*",
            r"(?:(?<![\w*])[A-Za-z\d]\*\*|[\w)] \*\* )⟪|⟫(?:\*\*(?:[a-z]\b|\d)| \*\* [\w(])",
        ),
        "after-name-prefix": ("-", rf"⟪(?<={_LETTER}-⟪)[A-Z]{{2}}"),  # Multi-AZ
        "before-name-suffix": ("-", rf"⟪(?=[^⟫]*[-+/])[^⟫]*+⟫-(?:{_LETTER}{{3}}|[^\W\x00-\x7f])"),  # 40/beta-amyloid
        "before-arguments": ("(", r"(?:log|ln|exp|sin|cos|tan)\d*⟫\("),
        "closing-quote-as-prime": ("'", r"'(?<![\w)]')[^'⟪]*+⟪[^⟫']*+'⟫"),  # 'let x = y'
        "phonological-environment": ("_", rf"{_ARROW} ?\w{{1,3}}⟫?(?: / ?\S{{0,5}} ?|/[VC#]?)_"),  # s → z / V_V
        "declaration": (";", rf"^\s*+(?:{_DECLARATION_KEYWORD}\b|\*+⟪).*; *+(?://.*|\r)?$"),
        "lambda-body": (":", r"lambda [a-z][\w, ]*+(?:: ⟪|⟫: )"),
    },
)
