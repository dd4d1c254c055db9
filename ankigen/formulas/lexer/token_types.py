"""The types of tokens, and the named classes of types that rules and the parser refer to."""

from functools import cache
from typing import Literal, cast, get_args

TokenType = Literal[
    # Single letters.
    "letter",  # a lowercase Latin letter with no type of its own
    "capital",
    "article",  # a, A and I, which are also words
    "function_letter",  # f, g, P and others that conventionally name functions
    "unit_letter",  # m and s
    "letter_n",
    "letter_x",
    "greek",  # also other symbols that occur only in math, such as ℝ and ∞
    "tex_command",  # a symbol such as \theta, outside math delimiters
    "named",  # a symbol that is spelled out: alpha
    "indexed",  # a letter and its index: Vmax
    # Several letters.
    "product",  # mc
    "short",  # two lowercase letters that include a vowel
    "particle",  # a word of two letters
    "differential",
    "du",  # a differential or a French word
    "capitals",  # two capitals
    "acronym",
    "unit",
    "compound",
    "word",
    "identifier",  # camelCase
    "constant",  # the word "constant"
    "stop",  # a stop word
    "keyword",  # of a programming language
    "foreign",  # a word that is not ASCII
    "label",  # a word that names an event or an index
    # Other operands.
    "number",
    "range",
    "dots",
    "opaque",  # vetoes a formula that contains it
    "code",  # opaque, and also evidence of code in its window
    "ampersand",
    # Tokens that take an argument.
    "function",
    "routine",  # a function name that is also a word: max
    "big_operator",
    "root",
    "prefix",  # ∂, ¬, ∀
    "command",  # a TeX command with arguments: \frac
    # Brackets.
    "paren",
    "square",
    "brace",
    "close",
    "parenthetical",  # opens a remark on a formula: (x > 0)
    "parenthetical_close",
    "unmatched_close",
    "bar",
    # Scripts and suffixes.
    "caret",
    "underscore",
    "superscript",
    "subscript",
    "charge",
    "prime",
    "bang",
    "percent",
    "degree",
    "accent",
    # Infix operators.
    "plus",
    "minus",
    "hyphen",
    "star",
    "escaped",  # \* between operands
    "slash",
    "times",
    "connective",  # ∪, ∧
    "modulo",
    "ratio",  # the colon of 1:2
    "equals",
    "less",  # < and >
    "compare",  # ≤, ≠
    "relation",  # ∈, ≡
    "doubled",  # ==
    "shift",  # << and >>
    "tilde",
    "arrow",
    "given",  # the bar of P(A|B)
    "separator",  # a comma, colon or semicolon inside a formula
    "gate",  # XOR
    "point",  # a period that multiplies
    # Tokens that end a formula.
    "comma",
    "semicolon",
    "colon",
    "period",
    "boundary",
    "edge",  # the sentinel at either end of a token sequence
]
_TOKEN_TYPES = frozenset(get_args(TokenType))

_TYPE_CLASSES = {
    "LOWER": "letter article function_letter unit_letter letter_n letter_x",  # and the few capitals that share these types
    "LATIN": "letter capital article function_letter unit_letter letter_n letter_x",
    "VARIABLE": "LATIN greek tex_command indexed",
    "LETTERS": "product short particle differential capitals acronym unit",  # several letters that may be a product
    "WORD": "word identifier constant",
    "PROSE": "WORD stop particle du keyword foreign",
    "OPEN": "paren square brace parenthetical",
    "CLOSE": "close parenthetical_close",
    "SCRIPT": "caret underscore superscript subscript charge",
    "SUFFIX": "superscript subscript charge prime bang percent degree accent",
    "APPLIED": "function routine big_operator root prefix command",  # takes what follows as its argument
    "SYMBOL": "VARIABLE named number",
    "OPERAND": "SYMBOL LETTERS WORD compound dots label code opaque range ampersand",
    "START": "OPERAND APPLIED OPEN",
    "END": "OPERAND SUFFIX CLOSE",
    "SIGN": "plus minus hyphen",
    "OPERATOR": "SIGN star escaped slash times connective modulo ratio",
    "RELATION": "equals less compare relation doubled",
    "INFIX": "OPERATOR RELATION tilde arrow given separator gate point",
    "PART": "START END INFIX SCRIPT",
    "PUNCTUATION": "comma semicolon colon period boundary unmatched_close",
    "ANY": "PART PROSE PUNCTUATION bar shift edge",
}


@cache
def expand_types(names: str) -> frozenset[TokenType]:
    """Return the token types in `names`, a space-separated list of types and uppercase class names."""
    token_types: set[TokenType] = set()
    for name in names.split():
        if name in _TYPE_CLASSES:
            token_types |= expand_types(_TYPE_CLASSES[name])
        else:
            token_types.add(parse_token_type(name))
    return frozenset(token_types)


def parse_token_type(name: str) -> TokenType:
    """Return `name` as a token type, or raise ValueError if no type has that name."""
    if name not in _TOKEN_TYPES:
        raise ValueError(f"unknown token type {name!r}")
    return cast(TokenType, name)
