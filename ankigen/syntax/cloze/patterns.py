"""The delimiters of cloze deletions."""

from ankigen.patterns import define_pattern

CLOZE_CLOSER = "}}"
HINT_SEPARATOR = "::"
UNCLOSED_DELETION_MESSAGE = "this deletion is never closed; end it with }}"

# The start of a numbered deletion in source text. Group 1 is the list of card numbers.
CLOZE_OPENER = define_pattern(r"\{\{[cC](\d+(?:,\d+)*)::")
# The same in an Anki field: Anki requires the lowercase `c`, and tolerates extra commas.
FIELD_CLOZE_OPENER = define_pattern(r"\{\{c(,*+\d[\d,]*+)::")
# An unescaped opener, up to its first digit.
OPENER_PREFIX = define_pattern(r"(?<!\\)\{\{[cC]\d")
# An opener without its backslash escape. Only an opener with one number can be escaped.
ESCAPABLE_OPENER = r"\{\{[cC]\d+::"
# The first line of a fenced block whose content is an Anki field.
RAW_FENCE = define_pattern(r"\s*`{3,}\{=html\}")


def has_cloze_opener(text: str) -> bool:
    """Return whether `text` holds the start of a numbered deletion, such as `{{c1::` or `{{C1,2::`."""
    return "{{" in text and CLOZE_OPENER.search(text) is not None
