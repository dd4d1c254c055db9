"""Applies a spreadsheet's number format to a value: the cell that shows 25% holds 0.25."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from ankigen.patterns import define_pattern
from ankigen.readers.table.workbook.date_formats import format_date, has_foreign_names
from ankigen.readers.table.workbook.format_codes import (
    Section,
    Token,
    UnsupportedFormatError,
    join_tokens,
    parse_format_code,
)
from ankigen.record import Record

_CONTEXT = Context(prec=1200, rounding=ROUND_HALF_UP)
_FRACTION = define_pattern(
    r"(?:(?P<whole>[0#?][0#?,]*)[^0#?]+)?(?P<numerator>[0#?]+) */ *(?P<denominator>[1-9]\d*|[0#?]+)"
)
_NUMERAL_SYSTEMS = ("dbnum", "natnum")


class FormattedValue(Record, frozen=True):
    text: str
    is_exact: bool = True  # False if the sheet may show something else


class NumberFormat:
    def __init__(self, code: str, uses_1904_epoch: bool = False) -> None:
        self.code = code
        self._uses_1904_epoch = uses_1904_epoch
        try:
            self._sections = parse_format_code(code)
        except UnsupportedFormatError:
            self._sections = []
        self._text_section = None
        if self._sections and (len(self._sections) > 3 or self._sections[-1].has_token("@")):
            self._text_section = self._sections.pop()
            self._sections = self._sections or parse_format_code("General")

    def format_text(self, text: str) -> str:
        if self._text_section is None:
            return text
        return "".join(text if token.type in ("@", "general") else token.text for token in self._text_section.tokens)

    def format_number(self, value: float) -> FormattedValue:
        try:
            section, sign = self._select_section(value)
            is_exact = not any(modifier.lower().startswith(_NUMERAL_SYSTEMS) for modifier in section.modifiers)
            if section.has_token("date", "elapsed", "calendar"):
                text = format_date(value, section, self._uses_1904_epoch)
                has_names = any(map(str.isalpha, text))
                return FormattedValue(text.strip(), is_exact and not (has_names and has_foreign_names(section)))
            text = _format_magnitude(abs(value), section).strip()
            return FormattedValue(text and sign + text, is_exact)
        except UnsupportedFormatError:
            return FormattedValue(format_general(value), is_exact=False)

    def _select_section(self, value: float) -> tuple[Section, str]:
        """Return the section that applies to `value`, and the sign to write before it."""
        sections = self._sections
        if not sections or not math.isfinite(value):
            raise UnsupportedFormatError
        sign = "-" if value < 0 else ""
        if sections[0].evaluate_condition(value) is not None:
            section = next((section for section in sections if section.evaluate_condition(value) is not False), None)
            if section is None:
                raise UnsupportedFormatError
        elif value < 0 and len(sections) > 1:
            section = sections[1]
        elif value == 0 and len(sections) > 2 and not _is_accounting_zero(sections[2]):
            section = sections[2]
        else:
            return sections[0], sign
        # A section that differs from the first only in colour needs the sign, since the card has no colour.
        needs_sign = section.tokens == sections[0].tokens or sections[0].evaluate_condition(value) is False
        has_sign = join_tokens(section.tokens).lstrip().startswith(("-", "("))
        return section, sign if needs_sign and not has_sign else ""


def format_general(value: float) -> str:
    """Return `value` with the 15 significant digits that spreadsheets keep."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-10 < abs(value) < 1e21 or not value else text


def _is_accounting_zero(section: Section) -> bool:
    """Accounting formats align a dash in place of zero; outside a column of amounts it would not read as 0."""
    return Token("literal", "-") in section.tokens and Token("digit", "0") not in section.tokens


def _format_magnitude(value: float, section: Section) -> str:
    tokens = section.tokens
    if not section.has_token("digit"):
        return "".join(format_general(value) if token.type == "general" else token.text for token in tokens)
    number = Decimal(f"{value:.15g}").scaleb(2 * sum(token.type == "%" for token in tokens))
    if section.has_token("/") and (fraction := _format_fraction(number, tokens)):
        return fraction
    if section.has_token("exponent"):
        return _format_scientific(number, tokens)
    return _format_decimal(number, tokens)


def _format_fraction(number: Decimal, tokens: list[Token]) -> str | None:
    # Literals are masked, so that a quoted digit is not taken for a placeholder.
    pattern = "".join(
        token.text if token.type != "literal" or re.fullmatch("[1-9 ]", token.text) else "x" for token in tokens
    )
    match = _FRACTION.search(pattern)
    if not match or len(pattern) != len(tokens):
        return None
    if match["denominator"][0] in "0#?":
        fraction = Fraction(number).limit_denominator(10 ** len(match["denominator"]) - 1)
        numerator, denominator = fraction.as_integer_ratio()
    else:
        denominator = int(match["denominator"])
        numerator = int((number * denominator).to_integral_value(ROUND_HALF_UP))
    text = f"{numerator}/{denominator}"
    if match["whole"]:
        whole, numerator = divmod(numerator, denominator)
        separator = join_tokens(tokens[match.end("whole") : match.start("numerator")])
        text = f"{numerator}/{denominator}" if numerator else str(whole)
        if whole and numerator:
            text = f"{whole}{separator}{text}"
    return join_tokens(tokens[: match.start()]) + text + join_tokens(tokens[match.end() :])


def _format_scientific(number: Decimal, tokens: list[Token]) -> str:
    index = next(index for index, token in enumerate(tokens) if token.type == "exponent")
    mantissa_tokens = tokens[:index]
    integer_tokens, decimal_tokens = _split_at_point(mantissa_tokens)
    step = max(_count_digits(integer_tokens), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _round_number(number.scaleb(-exponent), _count_digits(decimal_tokens)) >= 10**step:
        exponent += step
    letter, positive_sign = tokens[index].text[0], tokens[index].text[1]
    sign = "-" if exponent < 0 else positive_sign.strip("-")
    mantissa = _format_decimal(number.scaleb(-exponent), mantissa_tokens)
    return mantissa + letter + sign + _fill_integer(str(abs(exponent)), tokens[index + 1 :])


def _format_decimal(number: Decimal, tokens: list[Token]) -> str:
    uses_grouping = False
    layout: list[Token] = []
    for index, token in enumerate(tokens):
        if token.type != "," or not layout or layout[-1].type not in ("digit", "."):
            layout.append(token)
        elif _count_digits(tokens[index + 1 : index + 2]):
            uses_grouping = True
        else:  # a comma after the digits scales by a thousand
            number = number.scaleb(-3)
    integer_tokens, decimal_tokens = _split_at_point(layout)
    rounded = _round_number(number, _count_digits(decimal_tokens))
    integer, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_tokens.count(Token("digit", "0")), "0")
    remaining = iter(decimals)
    suffix = "".join(next(remaining, "") if token.type == "digit" else token.text for token in decimal_tokens)
    return _fill_integer(integer, integer_tokens, uses_grouping) + ("." if decimals else "") + suffix


def _fill_integer(digits: str, tokens: list[Token], uses_grouping: bool = False) -> str:
    """Fill the placeholders of `tokens` from the right; the first placeholder takes all remaining `digits`."""
    indexes = [index for index, token in enumerate(tokens) if token.type == "digit"]
    if not indexes:
        return join_tokens(tokens) + digits
    digits = digits.zfill(tokens.count(Token("digit", "0")))
    if uses_grouping:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    parts = [token.text for token in tokens]
    for index in reversed(indexes[1:]):
        parts[index], digits = digits[-1:], digits[:-1]
    parts[indexes[0]] = digits
    return "".join(parts)


def _split_at_point(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    for index, token in enumerate(tokens):
        if token.type == "." and _count_digits(tokens[index + 1 : index + 2]):
            return tokens[:index], tokens[index + 1 :]
    return tokens, []


def _count_digits(tokens: list[Token]) -> int:
    return sum(token.type == "digit" for token in tokens)


def _round_number(number: Decimal, decimal_count: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimal_count), context=_CONTEXT)
