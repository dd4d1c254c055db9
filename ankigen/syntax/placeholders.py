"""Characters that mark positions in text. Reading removes the noncharacters, so source text never holds one."""

from ankigen.patterns import define_pattern

NONCHARACTER_RANGE = "\ufdd0-\ufdef"  # for a character class

# These two are stored in the lock and are inputs of the content hash, so they must never change.
CLOZE_START = "\ufdd0"
CLOZE_END = "\ufdd1"

MEDIA_PLACEHOLDER = "\ufdd2"  # stands for, or in front of, the name of a media file
DELIMITER_SEPARATOR = "\ufdd6"  # between two characters that Anki must not read as one delimiter
PLACEHOLDER_START = "\ufdd3"  # these two enclose the index of a span that is protected from Markdown
PLACEHOLDER_END = "\ufdd4"
ADDITION_START = "\ufdd7"  # these two enclose TeX that rendering adds to a cloze field, and that no GUID depends on
ADDITION_END = "\ufdd8"
NEXT_CLOZE_CLASS = "\ufdd9"  # stands for the CSS class of the next deletion, whose number is not yet known
PREVIOUS_CLOZE_CLASS = "\ufdda"  # likewise, of the deletion that opened last
MASK_CHARACTER = "\ue000"  # replaces each character of a span that a search must skip; offsets stay valid

CLOZE_MARKER = define_pattern(f"([{CLOZE_START}{CLOZE_END}])")
INDEXED_PLACEHOLDER = define_pattern(f"{PLACEHOLDER_START}(\\d+){PLACEHOLDER_END}")


def format_placeholder(index: int) -> str:
    return f"{PLACEHOLDER_START}{index}{PLACEHOLDER_END}"


def replace_cloze_markers(text: str, opening: str, closing: str) -> str:
    return text.replace(CLOZE_START, opening).replace(CLOZE_END, closing)


def strip_cloze_markers(text: str) -> str:
    return replace_cloze_markers(text, "", "")
