"""Formats the difference between two texts as `git diff --word-diff` does."""

from ankigen.cli.terminal import replace_control_characters
from ankigen.patterns import define_pattern
from ankigen.syntax.placeholders import replace_cloze_markers

# Chinese and Japanese have no spaces, so they differ by character.
_WORD = define_pattern(r"[\u2e80-\u9fff]|\w+|\s+|.")
_MAX_TOKEN_COUNT = 2000
_MAX_CONTEXT_LENGTH = 40  # characters on each side of a change
_RED, _GREEN, _RESET = "\x1b[31m", "\x1b[32m", "\x1b[0m"


def format_note_text(text: str) -> str:
    """Return a question or an answer of the lock for printing."""
    return replace_control_characters(replace_cloze_markers(text, "{{", "}}"))


def format_word_diff(old_text: str, new_text: str, use_color: bool = False) -> str:
    """Return `new_text` with `[-removed-]` and `{+added+}` words. Long unchanged parts are abbreviated."""
    from rapidfuzz.distance import Levenshtein

    old_tokens, new_tokens = _split_words(old_text), _split_words(new_text)
    parts = []
    removed = added = ""
    for opcode in Levenshtein.opcodes(old_tokens, new_tokens):
        old_part = "".join(old_tokens[opcode.src_start : opcode.src_end])
        new_part = "".join(new_tokens[opcode.dest_start : opcode.dest_end])
        joins_changes = new_part.isspace() and bool(removed or added) and opcode.dest_end < len(new_tokens)
        if opcode.tag == "equal" and not joins_changes:
            parts += [_format_change(removed, added, use_color), _abbreviate_text(new_part)]
            removed = added = ""
        else:
            removed += old_part
            added += new_part
    return "".join([*parts, _format_change(removed, added, use_color)])


def _split_words(text: str) -> list[str]:
    tokens = _WORD.findall(format_note_text(text))
    return tokens if len(tokens) <= _MAX_TOKEN_COUNT else [*tokens[:_MAX_TOKEN_COUNT], "…"]


def _format_change(removed: str, added: str, use_color: bool) -> str:
    if removed.endswith(" ") and added.endswith(" "):
        return _format_change(removed[:-1], added[:-1], use_color) + " "
    parts = [(_RED, removed and f"[-{removed}-]"), (_GREEN, added and f"{{+{added}+}}")]
    return "".join(f"{color}{text}{_RESET}" if use_color else text for color, text in parts if text)


def _abbreviate_text(text: str) -> str:
    if len(text) <= 2 * _MAX_CONTEXT_LENGTH:
        return text
    return f"{text[:_MAX_CONTEXT_LENGTH]}…{text[-_MAX_CONTEXT_LENGTH:]}"
