"""Deck names and tags, normalized as Anki stores them, and their quoting in options."""

from collections.abc import Iterable
from functools import lru_cache

from ankigen.patterns import define_pattern

# A one-digit number that is not part of a code (`B2`, `2nd`) or of a longer number (`1.5`, `1,000`).
_SINGLE_DIGIT = define_pattern(r"(?<![\dA-Z])(?<!\d[.,])\d(?![^\W_]|,\d)")
# A double-quoted string with backslash escapes, delimited by whitespace or commas. The group is its content.
_QUOTED_STRING = define_pattern(r'(?<![^\s,])"((?:[^"\\]|\\.)*+)"(?![^\s,])')
# Text that an option parser would strip from the start or end of a value, a comment delimiter, or a backtick.
_REQUIRES_QUOTES = define_pattern(r"""^["'#\[]|["'\]]$|-->|<!--|`""")
# A quote, a backslash, a backtick, the `>` of `-->` or the `!` of `<!`.
_CHARACTER_TO_ESCAPE = define_pattern(r'["\\`]|(?<=--)>|(?<=<)!')
_ESCAPE_SEQUENCE = define_pattern(r'\\(["\\`>!])')


@lru_cache(maxsize=1024)
def normalize_deck_name(name: str) -> str:
    """Return `name` with whitespace collapsed and without empty components."""
    components = (" ".join(component.split()).strip(": ") for component in name.split("::"))
    return "::".join(filter(None, components))


def pad_single_digits(name: str) -> str:
    """Return `name` with `lecture 2` changed to `lecture 02`, since Anki sorts decks lexicographically.

    The width does not depend on the other names: a tenth lecture must not rename the first nine.
    """
    return _SINGLE_DIGIT.sub(r"0\g<0>", name)


@lru_cache(maxsize=4096)
def normalize_tag(name: str) -> str:
    """Return `name` without empty components and with words joined by `_`, since Anki splits tags at spaces."""
    components = ("_".join(component.split()) for component in name.split("::"))
    return "::".join(filter(None, components))


def split_tags(text: str) -> list[str]:
    """Return the normalized tags of `text`. The separator is a comma if one occurs outside quotes, else whitespace."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    segments = _QUOTED_STRING.split(text)  # alternately unquoted and quoted
    separator = "," if any("," in segment for segment in segments[::2]) else None
    names: list[str] = []
    for index, segment in enumerate(segments):
        is_quoted = index % 2 == 1
        if is_quoted:
            names.append(unquote_option_value(f'"{segment}"'))
        else:
            names += [name.strip().strip("\"'").removeprefix("#") for name in segment.split(separator)]
    return list(filter(None, map(normalize_tag, names)))


def quote_option_value(text: str, word: bool = False) -> str:
    """Return `text`, quoted if it would be misparsed as an option value or would end the enclosing comment.

    If `word` is true, `text` is one item of a list, so a comma also requires quotes.
    """
    contains_separator = word and "," in text
    if not contains_separator and not _REQUIRES_QUOTES.search(text):
        return text
    escaped_text = _CHARACTER_TO_ESCAPE.sub(r"\\\g<0>", text)
    return f'"{escaped_text}"'


def unquote_option_value(text: str) -> str:
    """Return the unescaped content of `text` if it is a quoted string, otherwise `text`."""
    match = _QUOTED_STRING.fullmatch(text)
    return _ESCAPE_SEQUENCE.sub(r"\1", match[1]) if match else text


def deduplicate_tags(names: Iterable[str]) -> tuple[str, ...]:
    """Return the first occurrence of each of `names`, normalized. Anki compares tags case-insensitively."""
    tags_by_key: dict[str, str] = {}
    for name in filter(None, map(normalize_tag, names)):
        tags_by_key.setdefault(name.casefold(), name)
    return tuple(tags_by_key.values())
