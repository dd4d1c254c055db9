"""Rewrites collapsible blocks as labelled lines: `<details>`, folded callouts, and `???` and `:::` containers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.lines import Line, LineType, make_text_line, remove_bold, remove_label, trim_lines
from ankigen.readers.pasted.prefix import Prefix
from ankigen.readers.pasted.vocabulary import BACK_TYPES, REVEAL_CAPTION, LabelType
from ankigen.syntax.spans import mask_line_code_spans

# The labels of a block's two parts. No source line can spell them.
SUMMARY_LABEL = "<summary>"
BODY_LABEL = "<details>"

_TAG = define_pattern(
    r"(?i)(?:<br ?/?>\s?){0,4}<(?P<name>/?(?:details|summary))(?:\s[^<>]{0,200})?>(?:\s?<br ?/?>){0,4}\s*"
)
_WRAPPED_TEXT = define_pattern(
    r"(?i)\s*<(?P<tag>b|strong|em|i|h\d|p|span|div)(?:\s[^<>]*)?>(?P<text>(?:(?!</?(?P=tag)>).)*)</(?P=tag)>"
)
_SPACER = define_pattern(r"(?i)\s*(?:(?:<br ?/?>|</?p>|</?blockquote>|&nbsp;)\s*)+")
_ENCLOSING_TAG = define_pattern(r"(?i)\s*+(?:</?(?:ol|ul|li|div)(?: [^<>]{0,200})?>\s*+)++")
_CONTAINER = define_pattern(
    r"""(?: (?P<callout>>\ ?\[!\w+\]-|>\ ?\[!(?i:question|faq)\]\+?) | (?P<indented>\?{3}\+?\ \w+)
          | :{3,}\ ?(?:details|spoiler) )[ ]*"?(?P<title>.*?)"?$""",
    re.VERBOSE,
)
_CONTAINER_STARTS = (">", "???", ":::")
_MAX_WRAPPER_COUNT = 3
_MIN_REPEATED_CAPTION_COUNT = 3


@dataclass
class _Block:
    start: int  # the index of the opening tag
    summary_end: int = 0
    end: int = 0  # the index of the closing tag
    child_count: int = 0
    summary: list[Line] = field(default_factory=list)


def rewrite_collapsibles(lines: Sequence[Line]) -> list[Line]:
    """Return `lines` with a label line at each summary and body, and an `END` line after each block."""
    if not any("<" in line.text or line.text.startswith(_CONTAINER_STARTS) for line in lines):
        return list(lines)
    parts = [part for line in _rewrite_containers(lines) for part in _split_at_tags(line)]
    parts = _remove_enclosing_tags(parts)
    blocks = _find_blocks(parts)
    caption_counts = Counter(_get_caption(block) for block in blocks)
    replacements: dict[int, list[Line]] = {}
    for block in blocks:
        caption_count = caption_counts[_get_caption(block)]
        is_repeated = caption_count >= max(_MIN_REPEATED_CAPTION_COUNT, len(blocks) / 2)
        replacements |= {index: [] for index in range(block.start, block.summary_end + 1)}
        replacements[block.start] = _label_block(block, parts, is_repeated)
        if block.end:
            replacements[block.end] = [parts[block.end]._replace(text="")]
    result: list[Line] = []
    for index, part in enumerate(parts):
        result.extend(replacements.get(index, (part,)))
    return result


def _remove_enclosing_tags(parts: list[Line]) -> list[Line]:
    """Return `parts` without the lone list and `div` tags outside the blocks, if such elements enclose the blocks."""
    nonblank_parts = (part for part in parts if part.line_type is not LineType.BLANK)
    if not any(
        part.line_type is LineType.END and _ENCLOSING_TAG.fullmatch(next_part.text)
        for part, next_part in pairwise(nonblank_parts)
    ):
        return parts
    result = []
    depth = 0
    for part in parts:
        if part.line_type is LineType.END:
            depth += (part.text == "details") - (part.text == "/details")
        is_tag = depth <= 0 and part.line_type is LineType.TEXT and _ENCLOSING_TAG.fullmatch(part.text)
        result.append(Line(line_type=LineType.BLANK, number=part.number) if is_tag else part)
    return result


def _make_tag(line: Line, name: str) -> Line:
    return Line(line_type=LineType.END, number=line.number, text=name)


def _split_at_tags(line: Line) -> Iterator[Line]:
    """Yield the parts of `line`. Each tag is an `END` line whose text is the tag's name."""
    if line.line_type is not LineType.TEXT or "<" not in line.text:
        yield line
        return
    offset = 0
    for tag in _TAG.finditer(mask_line_code_spans(line.text)):
        if line.text[offset : tag.start()].strip(" \t-*>"):
            yield _remove_wrappers(make_text_line(line, offset, tag.start()))
        yield _make_tag(line, tag["name"].lower())
        offset = tag.end()
    if _SPACER.fullmatch(line.text, offset):
        yield Line(line_type=LineType.BLANK, number=line.number)
    elif offset < len(line.text):
        yield make_text_line(line, offset) if offset else line


def _rewrite_containers(lines: Sequence[Line]) -> Iterator[Line]:
    """Yield `lines`, with the tags of `<details>` in place of the other notations."""
    opener: re.Match[str] | None = None
    previous_line = Line(line_type=LineType.BLANK, number=0)
    for line in lines:
        if opener and not _is_in_container(line, opener):
            is_terminated = not (opener["callout"] or opener["indented"])
            yield _make_tag(line if is_terminated else previous_line, "/details")
            opener = None
            if is_terminated:
                continue
        previous_line = line
        if opener:
            is_quoted = opener["callout"] and line.line_type is LineType.TEXT
            yield (
                make_text_line(line, 2 if line.text.startswith("> ") else 1)._replace(is_inline=False)
                if is_quoted
                else line
            )
        elif line.line_type is LineType.TEXT and (opener := _CONTAINER.match(line.text)):
            yield _make_tag(line, "details")
            yield make_text_line(line, *opener.span("title"))
            yield _make_tag(line, "/summary")
        else:
            yield line


def _is_in_container(line: Line, opener: re.Match[str]) -> bool:
    if opener["callout"]:
        return line.text.startswith(">")
    if opener["indented"]:
        return line.line_type is LineType.BLANK or line.text.startswith((" ", "\t"))
    return not line.text.startswith(":::")


def _find_blocks(parts: Sequence[Line]) -> list[_Block]:
    blocks: list[_Block] = []
    stack: list[_Block] = []
    for index, part in enumerate(parts):
        if part.line_type is not LineType.END:
            continue
        if part.text == "details":
            if stack:
                stack[-1].child_count += 1
            stack.append(_Block(start=index, summary_end=index))
            blocks.append(stack[-1])
        elif stack and part.text == "/summary" and not stack[-1].child_count and not stack[-1].summary:
            stack[-1].summary_end = index
            summary = trim_lines(parts[stack[-1].start : index])
            stack[-1].summary = [_remove_wrappers(line) for line in summary] or [parts[index]]
        elif stack and part.text == "/details":
            stack.pop().end = index
    return blocks


def _remove_wrappers(line: Line) -> Line:
    """Return `line` without the HTML elements that enclose all of it."""
    for _ in range(_MAX_WRAPPER_COUNT):
        if wrapper := _WRAPPED_TEXT.fullmatch(line.text):
            line = make_text_line(line, *wrapper.span("text"))
    return line


def _get_caption(block: _Block) -> str:
    return " ".join(line.text.strip() for line in block.summary if line.has_content)


def _label_block(block: _Block, parts: Sequence[Line], is_repeated: bool) -> list[Line]:
    """Return the lines that replace the opening tag and the summary of `block`."""
    caption = _get_caption(block)
    body_label = _make_label(parts[block.summary_end], BODY_LABEL, LabelType.ANSWER)
    named_type = make_text_line(parts[block.start]._replace(text=f"{caption.rstrip(':')}:"), 0).prefix
    is_bare_label = named_type.label_end > len(caption.rstrip(":"))
    if is_bare_label and named_type.label_type in (LabelType.EXPLANATION, LabelType.SUPPLEMENT):
        return [_make_label(parts[block.summary_end], named_type.label, named_type.label_type)]
    if (
        not caption
        or is_repeated
        or REVEAL_CAPTION.fullmatch(caption)
        or (is_bare_label and named_type.label_type in BACK_TYPES)
    ):
        return [body_label]
    if block.child_count > 1 and block.end:  # a section of cards
        return [block.summary[0]._replace(line_type=LineType.HEADING, level=2, text=caption, prefix=Prefix())]
    first_line, *other_lines = block.summary
    prefix = first_line.prefix
    has_label = prefix.label_type in (LabelType.CARD, LabelType.QUESTION) and prefix.label_end < len(first_line.text)
    first_line = remove_label(
        first_line if has_label else first_line._replace(prefix=Prefix(label_end=prefix.marker_end))
    )
    summary_label = _make_label(parts[block.start], SUMMARY_LABEL, LabelType.QUESTION)
    return [summary_label, remove_bold(first_line), *other_lines, body_label]


def _make_label(line: Line, name: str, label_type: LabelType) -> Line:
    return Line(
        line_type=LineType.TEXT, number=line.number, prefix=Prefix(label=name, label_text=name, label_type=label_type)
    )
