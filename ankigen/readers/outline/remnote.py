"""Finds the cards of RemNote text: a delimiter between the sides, or at the end of a line above the answer's items."""

import re
from collections.abc import Iterator, Sequence

from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.markdown_document import DocumentLine, compute_line_range, join_field_lines
from ankigen.readers.obsidian.cloze import BraceSyntax, convert_deletions
from ankigen.readers.obsidian.inline import InlineForm, mask_enclosed_text, parse_inline_card
from ankigen.readers.outline.blocks import Block, OutlineCard, format_children
from ankigen.readers.records.choices import build_choice_fields
from ankigen.readers.records.model import Choice
from ankigen.record import Record

CONCEPT_DELIMITER = "::"
_CHOICE_SUFFIX = "A)"
_TWO_WAY_DELIMITERS = ("<>", CONCEPT_DELIMITER)
_BACKWARD_DELIMITER = "<<"
_DISABLED_DELIMITER = ">-"
# In order of precedence, since a side may contain a later delimiter, as in `What is a == b? >> a comparison`.
# `::` ranks between the strong and the weak delimiters.
_STRONG_DELIMITERS = (
    define_pattern(r"(?<![<>=:;])(?P<symbol>>>|<<|<>|==|::|;;)(?P<suffix>[<>=:;]|1\.|A\))?$"),
    define_pattern(r"(?<= )(?P<symbol>>>|<<|<>|>-)(?P<suffix>>?)(?= )"),
    define_pattern(r"(?<![<>])(?P<symbol>>>)(?P<suffix>)(?![>=])"),
)
_WEAK_DELIMITERS = (
    define_pattern(r"(?P<symbol>;;)(?P<suffix>)"),
    define_pattern(r"(?<= )(?P<symbol>==)(?P<suffix>)(?= )"),
    define_pattern(r"^[^=]++(?P<symbol>==)(?P<suffix>)[^=]++$"),
)
_DELETION_HINT = define_pattern(r"\}\}\{\(\{([^{}]*)\}\)\}")
_ITEM_NUMBER = define_pattern(r"^\d{1,3}[.)] +")
_MAX_CONTEXT_LENGTH = 200


class Delimited(Record, frozen=True):
    front: str
    symbol: str
    suffix: str  # what follows the symbol on a multi-line card: a third character, `1.` or `A)`
    back: str


def split_line(line: DocumentLine) -> Delimited | None:
    """Return `line` split at its card delimiter, or None if it has none outside code and math."""
    if line.line_type == "literal" or line.text.startswith("|"):
        return None
    masked_text = mask_enclosed_text(line.text)
    match = _search_delimiter(_STRONG_DELIMITERS, masked_text)
    if match and match["symbol"] == "==" and masked_text.count("==") > 1:  # the end of a highlight
        match = None
    if not match and (card := parse_inline_card(line.text, {})) and card.form is not InlineForm.METADATA:
        return Delimited(front=card.front, symbol=CONCEPT_DELIMITER, suffix="", back=card.back)
    match = match or _search_delimiter(_WEAK_DELIMITERS, masked_text)
    if not match or not (front := line.text[: match.start("symbol")].strip()):
        return None
    suffix = match["suffix"] or ""
    back = line.text[match.end("symbol") + len(suffix) :].strip()
    return Delimited(front=front, symbol=match["symbol"], suffix=suffix, back=back)


def _search_delimiter(patterns: Sequence[re.Pattern[str]], masked_text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(masked_text) for pattern in patterns)), None)


def find_remnote_cards(blocks: Sequence[Block]) -> Iterator[OutlineCard]:
    splits = {block.lines[0].number: split_line(block.lines[0]) for block in blocks}
    cloze_texts = {block.lines[0].number: _convert_deletions(block.lines[0]) for block in blocks}

    def is_card(block: Block) -> bool:
        return bool(splits[block.lines[0].number] or cloze_texts[block.lines[0].number])

    for block in blocks:
        line = block.lines[0]
        split = splits[line.number]
        if split and split.symbol == _DISABLED_DELIMITER:
            continue
        if cloze_text := cloze_texts[line.number]:
            text = join_field_lines([line._replace(text=cloze_text, level=0), *block.lines[1:]])
            yield OutlineCard(fields={"Text": text}, lines=block.lines)
        elif split:
            context = _get_context(block.parent, splits) if block.parent and not split.front.endswith("?") else ""
            # The children of a one-line card are its details, unless they are cards themselves.
            has_items = not split.back or not any(map(is_card, block.children))
            yield _build_card(block, split, context, format_children(block, is_card) if has_items else [])


def _convert_deletions(line: DocumentLine) -> str:
    if line.line_type == "literal" or "{{" not in line.text:
        return ""
    return convert_deletions(_DELETION_HINT.sub(r";;\1}}", line.text), BraceSyntax.DOUBLE)


def _get_context(parent: Block, splits: dict[int, Delimited | None]) -> str:
    """Return the subject of `parent`, without which a front such as "capital" is ambiguous."""
    line = parent.lines[0]
    split = splits[line.number]
    subject = split.front if split else line.text
    return subject if len(subject) < _MAX_CONTEXT_LENGTH and "{{" not in subject else ""


def _build_card(block: Block, split: Delimited, context: str, children: list[DocumentLine]) -> OutlineCard:
    line = block.lines[0]
    lines = [*block.lines, *children]
    front: Field | None
    front = Field(text=_ITEM_NUMBER.sub("", split.front), line=line.number, source_range=compute_line_range(line, line))
    if split.suffix == _CHOICE_SUFFIX and (choices := _collect_choices(block)):
        return OutlineCard(fields={**build_choice_fields(front, choices)}, lines=lines)
    back = join_field_lines([line._replace(text=split.back, level=0), *block.lines[1:]])
    details = join_field_lines(children)
    if not back:
        back, details = details, None
    if split.symbol == _BACKWARD_DELIMITER:
        front, back = back, front
    if front and context:
        front = front._replace(text=f"{context} › {front.text.lstrip()}")
    fields = {"Front": front, "Back": back, "Extra": details}
    return OutlineCard(fields=fields, lines=lines, is_reversed=split.symbol in _TWO_WAY_DELIMITERS)


def _collect_choices(block: Block) -> list[Choice]:
    """The first child is the correct choice. They are sorted, so that the position does not reveal it."""
    fields = [field for child in block.children if (field := join_field_lines(child.lines))]
    choices = [Choice(field=field, is_correct=index == 0) for index, field in enumerate(fields)]
    return sorted(choices, key=lambda choice: choice.field.text)
