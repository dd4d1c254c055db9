"""Parses spreadsheet number format codes (ECMA-376, part 1, 18.8.31) into sections of tokens."""

import operator

from ankigen.patterns import define_pattern
from ankigen.record import Record

_MAX_CODE_LENGTH = 255
_TOKEN = define_pattern(
    r'(?is)"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<padding>[_*].)|\[(?P<elapsed>h+|m+|s+)\]|\[(?P<bracket>[^\[\]]*)\]'
    r"|(?P<general>General|G/標準|G/通用格式)|(?P<meridiem>AM/PM|A/P)|(?P<exponent>E[+-])|(?P<date>y+|m+|d+|h+|s+)"
    r"|(?P<calendar>g+|e+|b+|a{3,4})|(?P<digit>[0#?])|(?P<symbol>[.,%/@;])|(?P<literal>.)"
)
_CONDITION = define_pattern(r"(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)")
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}


class UnsupportedFormatError(Exception):
    """The format code uses a feature that cannot be reproduced."""


class Token(Record, frozen=True):
    type: str  # a group name of `_TOKEN`, or the character itself for a symbol
    text: str


class Section(Record, frozen=True):
    tokens: list[Token]
    modifiers: list[str]  # the bracketed colours, conditions and locales

    def has_token(self, *token_types: str) -> bool:
        return any(token.type in token_types for token in self.tokens)

    def evaluate_condition(self, value: float) -> bool | None:
        """Return whether `value` meets a condition such as `[>100]`, or None if the section has no condition."""
        for modifier in self.modifiers:
            if match := _CONDITION.fullmatch(modifier):
                return bool(_COMPARISONS[match[1]](value, float(match[2])))
        return None


def parse_format_code(code: str) -> list[Section]:
    """Return the sections of `code`: by default for positive numbers, negative numbers, zero and text."""
    if len(code) > _MAX_CODE_LENGTH:
        raise UnsupportedFormatError
    sections = [Section(tokens=[], modifiers=[])]
    for match in _TOKEN.finditer(code or "General"):
        token_type = match.lastgroup or "literal"
        text = match[token_type]
        tokens = sections[-1].tokens
        if token_type == "bracket":
            sections[-1].modifiers.append(text)
            if text.startswith("$") and (currency := text[1:].partition("-")[0]):
                tokens.append(Token("literal", currency))
        elif token_type in ("quoted", "escaped"):
            tokens.append(Token("literal", text))
        elif token_type == "symbol" and text == ";":
            sections.append(Section(tokens=[], modifiers=[]))
        elif token_type != "padding":
            tokens.append(Token(text if token_type == "symbol" else token_type, text))
    return sections


def join_tokens(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)
