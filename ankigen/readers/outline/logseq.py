"""Finds the cards of a Logseq page: blocks with a card tag or a cloze macro, whose children are the answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine, join_field_lines
from ankigen.readers.obsidian.cloze import format_deletion
from ankigen.readers.obsidian.lines import TAG
from ankigen.readers.outline.blocks import Block, OutlineCard, format_children
from ankigen.syntax.spans import mask_spans, replace_outside_spans

CARD_TAG = define_pattern(r"(?i) ?(?:#?\[\[card\]\]|(?<![\w/#&])#card(?![\w/-]))")
CLOZE_MACRO = define_pattern(r"\{\{cloze +(?P<content>(?:(?!\{\{cloze ).){1,2000}?)\}\}(?!\})")
_CUE_SEPARATOR = "\\\\"
# A property, or a line of the time tracking drawer.
_PROPERTY = define_pattern(r"\s*+(?:[\w.-]+::(?: .*)?|:LOGBOOK:|:END:|CLOCK: \[.*)")
_BLOCK_ENVIRONMENT = define_pattern(r"(?i)\s*+#\+(?:BEGIN|END)_\w+")
_BLOCK_ID_PROPERTY = "id:: "
_BLOCK_REFERENCE = define_pattern(r"(?P<embed>\{\{embed )?\(\((?P<id>[\da-f-]{36})\)\)(?(embed)\}\})")
_MAX_REFERENCE_LENGTH = 1000
_HEADING_MARKER = define_pattern(r"^#{1,6} +")
_IMAGE_SIZE = define_pattern(r"(?<=\))\{:(?:height|width) [^{}\n]{0,60}\}")
_MARKUP_PREFILTER = define_pattern(r"\(\(|\{[{:]|\^\^")
_HIGHLIGHT = define_pattern(r"\^\^([^\^\n]+)\^\^")


def is_property(line: DocumentLine) -> bool:
    return line.line_type == "text" and _PROPERTY.fullmatch(line.text) is not None


def has_card_tag(text: str) -> bool:
    return "card" in text.lower() and CARD_TAG.search(text) is not None


def is_card_block(block: Block) -> bool:
    text = _get_text(block)
    return (has_card_tag(text) and has_card_tag(mask_spans(text))) or _has_cloze_macro(text)


def _has_cloze_macro(text: str) -> bool:
    return bool(CLOZE_MACRO.search(text) and CLOZE_MACRO.search(mask_spans(text)))


def _get_text(block: Block) -> str:
    return "\n".join([line.text for line in block.lines])


def find_logseq_cards(blocks: Sequence[Block]) -> Iterator[OutlineCard]:
    """Yield the cards of `blocks`, after removing the properties from each block."""
    texts_by_id = _collect_referable_texts(blocks)
    card_lines = {block.lines[0].number for block in blocks if is_card_block(block)}
    source_lines = {block.lines[0].number: block.lines for block in blocks}
    for block in blocks:
        block.lines = _remove_metadata(block.lines)
    for block in blocks:
        if block.lines[0].number not in card_lines:
            continue
        children = format_children(block, lambda child: child.lines[0].number in card_lines)
        question_lines, answer_lines = block.lines, children
        is_cloze = _has_cloze_macro(_get_text(block))
        if not children and not is_cloze:
            question_lines, answer_lines = block.lines[:1], block.lines[1:]
        first_line, tags = _split_trailing_tags(question_lines[0])
        question = _build_field([first_line, *question_lines[1:]], texts_by_id, hides_deletions=True)
        answer = _build_field(answer_lines, texts_by_id, hides_deletions=False)
        fields = {"Text": question, "Extra": answer} if is_cloze else {"Front": question, "Back": answer}
        yield OutlineCard(fields=fields, lines=[*source_lines[block.lines[0].number], *children], tags=tags)


def _collect_referable_texts(blocks: Sequence[Block]) -> dict[str, str]:
    """Return the first line of each block that has an `id` property, by that id."""
    return {
        line.text.removeprefix(_BLOCK_ID_PROPERTY): _HEADING_MARKER.sub("", block.lines[0].text)
        for block in blocks
        for line in block.lines[1:]
        if line.text.startswith(_BLOCK_ID_PROPERTY) and len(block.lines[0].text) < _MAX_REFERENCE_LENGTH
    }


def _remove_metadata(lines: Sequence[DocumentLine]) -> list[DocumentLine]:
    """Return the lines of a block without its properties and its heading marker. At least one line remains."""
    content = [line for line in lines if not is_property(line) and not _BLOCK_ENVIRONMENT.fullmatch(line.text)]
    if not content:
        return [lines[0]._replace(text="")]
    first_line = content[0]._replace(number=lines[0].number, text=_HEADING_MARKER.sub("", content[0].text), level=0)
    return [first_line, *content[1:]]


def _split_trailing_tags(line: DocumentLine) -> tuple[DocumentLine, tuple[str, ...]]:
    """Return `line` without the tags that follow its card tag, and those tags."""
    card_tag = CARD_TAG.search(mask_spans(line.text))
    if not card_tag or not card_tag.start() or TAG.sub("", line.text[card_tag.end() :]).strip():
        return line, ()
    tags = tuple(tag.replace("/", "::") for tag in TAG.findall(line.text, card_tag.end()))
    return line._replace(text=line.text[: card_tag.start()]), tags


def _build_field(lines: Sequence[DocumentLine], texts_by_id: dict[str, str], hides_deletions: bool) -> Field | None:
    field = join_field_lines([line._replace(text=_strip_card_tag(line)) for line in lines])
    if not field:
        return None
    numbers = count(1)

    def convert_macro(match: re.Match[str], text: str) -> str:
        answer, cue = _split_cue(text[match.start("content") : match.end("content")])
        return format_deletion(answer, cue, [next(numbers)] if hides_deletions else [])

    def resolve_reference(match: re.Match[str], _: str) -> str:
        return CARD_TAG.sub("", texts_by_id.get(match["id"], match[0]))

    text = field.text
    if not _MARKUP_PREFILTER.search(text):
        return field
    text = replace_outside_spans(_BLOCK_REFERENCE, resolve_reference, text)
    text = replace_outside_spans(CLOZE_MACRO, convert_macro, text)
    text = replace_outside_spans(_HIGHLIGHT, lambda match, text: f"<mark>{text[slice(*match.span(1))]}</mark>", text)
    return field._replace(text=_IMAGE_SIZE.sub("", text))


def _strip_card_tag(line: DocumentLine) -> str:
    if line.line_type == "literal" or not has_card_tag(line.text):
        return line.text
    text = replace_outside_spans(CARD_TAG, lambda *_: "", line.text)
    return text.lstrip() if CARD_TAG.match(line.text) else text


def _split_cue(content: str) -> tuple[str, str]:
    offset = mask_spans(content).rfind(_CUE_SEPARATOR)
    if offset <= 0:
        return content.strip(), ""
    return content[:offset].strip(), content[offset + len(_CUE_SEPARATOR) :].strip()
