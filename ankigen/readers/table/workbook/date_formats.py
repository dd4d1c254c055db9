"""Formats a spreadsheet's serial dates. A complete date is written as ISO 8601, whatever the author's locale."""

import re
from datetime import datetime, timedelta

from ankigen.readers.table.workbook.format_codes import Section, Token, UnsupportedFormatError

_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_SECONDS_PER_DAY = 86_400
_EPOCH_1900 = datetime(1899, 12, 30)
_EPOCH_1904 = datetime(1904, 1, 1)
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900
_ENGLISH_LANGUAGE_ID = 0x09
_LANGUAGE_ID_MASK = 0x3FF


def format_date(serial: float, section: Section, uses_1904_epoch: bool) -> str:
    """Return the parts of the date `serial`, in days since the epoch, that `section` displays."""
    tokens = _resolve_minutes(section.tokens)
    decimal_count = sum(token.type == "digit" for token in tokens)
    seconds = round(serial * _SECONDS_PER_DAY, min(decimal_count, 6))
    units = {token.text[0] for token in tokens if token.type == "date"}
    if serial < 0 and not (units >= {"y", "m", "d"} or section.has_token("calendar")):
        raise UnsupportedFormatError
    if not decimal_count and any(token.type == "elapsed" and token.text[0] == "h" for token in tokens):
        minutes, remainder = divmod(int(seconds), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{remainder:02}"
    try:
        moment = _get_epoch(serial, uses_1904_epoch) + timedelta(seconds=seconds)
    except OverflowError:
        raise UnsupportedFormatError from None
    time = f"{moment:%H:%M:%S}".removesuffix(":00") if "s" in units else f"{moment:%H:%M}"
    if units >= {"m", "d"} and ("y" in units or section.has_token("calendar")):
        has_time = "h" in units and time != "00:00"
        return f"{moment.date()} {time}" if has_time else str(moment.date())
    if units - {"s"} == {"h", "n"} and not decimal_count:
        return time
    if section.has_token("calendar"):
        raise UnsupportedFormatError
    decimals = iter(f"{moment.microsecond:06}")
    return "".join(
        next(decimals, "0") if token.type == "digit" else _format_token(token, moment, seconds, section)
        for token in tokens
    )


def has_foreign_names(section: Section) -> bool:
    """Return whether `section` displays a month or weekday name in a language other than English."""
    names = [token for token in section.tokens if token.type == "date" and token.text[0] in "mMdD"]
    if not any(len(token.text) > 2 for token in names):
        return False
    for modifier in section.modifiers:
        if modifier.startswith("$") and (locale := modifier.partition("-")[2].lower()):
            if re.fullmatch(r"[0-9a-f]{3,8}", locale):
                return int(locale, 16) & _LANGUAGE_ID_MASK not in (0, _ENGLISH_LANGUAGE_ID)
            return not locale.startswith(("en", "x-"))
    return False


def _get_epoch(serial: float, uses_1904_epoch: bool) -> datetime:
    if uses_1904_epoch:
        return _EPOCH_1904
    return _EPOCH_1900 + timedelta(days=1) if 0 <= serial < _FALSE_LEAP_DAY else _EPOCH_1900


def _resolve_minutes(tokens: list[Token]) -> list[Token]:
    """Return `tokens` in lower case, with `n` for each `m` that means minutes: after hours or before seconds."""
    resolved = list(tokens)
    indexes = [index for index, token in enumerate(tokens) if token.type in ("date", "elapsed")]
    units = ["", *(tokens[index].text[0].lower() for index in indexes), ""]
    for position, index in enumerate(indexes):
        text = tokens[index].text.lower()
        is_beside_time = units[position] == "h" or units[position + 2] == "s"
        if tokens[index].type == "date" and text in ("m", "mm") and is_beside_time:
            text = text.replace("m", "n")
        resolved[index] = tokens[index]._replace(text=text)
    return resolved


def _format_token(token: Token, moment: datetime, seconds: float, section: Section) -> str:
    width = len(token.text)
    if token.type == "elapsed":
        return str(int(seconds // _UNIT_SECONDS[token.text[0]])).zfill(width)
    if token.type == "meridiem":
        return token.text.split("/")[moment.hour >= 12]
    if token.type != "date":
        return token.text
    unit = token.text[0]
    if unit == "y":
        return str(moment.year) if width > 2 else f"{moment:%y}"
    if unit == "m" and width > 2:
        name = _MONTHS[moment.month - 1]
        return {3: name[:3], 5: name[0]}.get(width, name)
    if unit == "d" and width > 2:
        name = _WEEKDAYS[moment.weekday()]
        return name[:3] if width == 3 else name
    hour = (moment.hour % 12 or 12) if section.has_token("meridiem") else moment.hour
    values = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}
    return str(values[unit]).zfill(min(width, 2))
