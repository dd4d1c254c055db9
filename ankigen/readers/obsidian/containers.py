"""Parses the blocks of the Flashcards plugin that hold exactly one card: a `flashcard` fence and a `[!CARD]` callout."""

from collections.abc import Iterator, Sequence

from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine
from ankigen.readers.obsidian.lines import is_separator
from ankigen.record import Record
from ankigen.syntax.spans import FENCE, is_closing_fence

QUOTE_PREFIX = define_pattern(r"^> ?(?:\[![\w-]+\][+-]? *)?")  # with its callout type
_CALLOUT_START = define_pattern(r"(?i)> ?\[!card\][+-]?[ :]*(?=[^ :])")
_FENCE_LANGUAGE = "flashcard"
_FENCE_KEY = define_pattern(r"(front|back|content|type): *")


class Container(Record, frozen=True):
    card_type: str  # the value of `type:`, which is not validated
    front: list[DocumentLine]
    back: list[DocumentLine]
    lines: Sequence[DocumentLine]


def find_containers(lines: Sequence[DocumentLine]) -> Iterator[Container]:
    index = 0
    while index < len(lines):
        line = lines[index]
        end = index + 1
        if line.line_type == "literal" and (fence := FENCE.match(line.text)):
            end = _find_fence_end(lines, index, fence[1])
            if fence[2].strip() == _FENCE_LANGUAGE:
                yield _parse_fence(lines[index:end], fence[1])
        elif line.line_type == "text" and (callout := _CALLOUT_START.match(line.text)):
            while end < len(lines) and lines[end].text.startswith(">") and not _CALLOUT_START.match(lines[end].text):
                end += 1
            body = lines[index + 1 : end]
            if body and not any(map(is_separator, body)):  # otherwise it encloses a Spaced Repetition card
                front = [line._replace(text=line.text[callout.end() :])]
                yield Container(card_type="basic", front=front, back=strip_quote_prefixes(body), lines=lines[index:end])
        index = end


def strip_quote_prefixes(lines: Sequence[DocumentLine]) -> list[DocumentLine]:
    return [line._replace(text=QUOTE_PREFIX.sub("", line.text)) for line in lines]


def _find_fence_end(lines: Sequence[DocumentLine], start: int, delimiter: str) -> int:
    """Return the index after the fenced block that opens at `start`."""
    index = start + 1
    while index < len(lines) and lines[index].line_type == "literal":
        index += 1
        if is_closing_fence(lines[index - 1].text, delimiter):
            break
    return index


def _parse_fence(lines: Sequence[DocumentLine], delimiter: str) -> Container:
    lines_by_key: dict[str, list[DocumentLine]] = {"front": [], "back": [], "content": [], "type": []}
    current_lines = lines_by_key["front"]
    for line in lines[1:]:
        if key := _FENCE_KEY.match(line.text):
            current_lines = lines_by_key[key[1]]
            current_lines.append(line._replace(text=line.text[key.end() :]))
        elif not is_closing_fence(line.text, delimiter):
            current_lines.append(line)
    card_type = "".join(line.text for line in lines_by_key["type"]).strip().lower()
    front = lines_by_key["front"] + lines_by_key["content"]
    return Container(card_type=card_type or "basic", front=front, back=lines_by_key["back"], lines=lines)
