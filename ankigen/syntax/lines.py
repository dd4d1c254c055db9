"""Classifies the lines of Markdown or `qa` text as labels, headings, rules, comments and text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.comments import find_unclosed_comment, strip_line_comments
from ankigen.syntax.line_blocks import MATH_DELIMITER, NOTE_START, BlockEnd, BlockScanner
from ankigen.syntax.spans import COMMENT_END, COMMENT_START, FENCE, mask_line_code_spans

# The canonical form of each built-in label, by its spelling in lower case.
LABELS = {"q": "Q", "question": "Q", "a": "A", "answer": "A", "c": "C", "extra": "Extra"}
# The labels of a term and its definition in hashcards decks. They are labels only as a pair.
TERM_LABELS = {"T": "Q", "D": "A"}
HEADING = define_pattern(r"(#{1,6})[ \t]+(\S.*)")
# A label that is indented further than this, relative to the previous label, is text, such as a line of a list item.
_MAX_LABEL_INDENT = 3
_TAB_WIDTH = 4
_RULE = define_pattern(r"-{3,}")
_TERM_LABEL = define_pattern(r"(?P<name>[TD]):(?:\s+|$)")
_OTHER_LETTER_LABEL = define_pattern(r"[BE-PRSU-Z]: ")
_BLOCK_OPENER = define_pattern(r"```|~~~|\$\$|<!--")
_OPTION_KEY = define_pattern(r"\s*\w+:")
_FRONT_MATTER_TYPE = define_pattern(r"---\n(?:.+\n){0,20}?type:")
_LINK = define_pattern(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS_OR_CODE = define_pattern(
    r"(?<![\w*\\])(\*{1,3}|~~)(?=[^\s*])(?P<emphasis>[^*~]{1,200})\1(?!\w)|`(?P<code>[^`]+)`"
)
_ESCAPED_PUNCTUATION = define_pattern(r"\\([!-/:-@\[-`{-~])")

# A "literal" line is code or display math. The text of an "unclosed" line is the delimiter that is never closed.
LineType = Literal["text", "literal", "label", "heading", "rule", "comment", "unclosed"]


class ClassifiedLine(Record, frozen=True):
    line_type: LineType
    number: int
    text: str  # without the label, the heading markers or the comment delimiters
    name: str = ""  # the label as spelled in the source, or the heading's `#` characters
    column: int = 0  # the offset of `text` in the source line; set for label, text and literal lines


@lru_cache(maxsize=64)
def compile_label_pattern(fields: tuple[str, ...] = ()) -> re.Pattern[str]:
    """Return a pattern for a built-in label or one of `fields`, with the groups `bold` and `name`."""
    names = "|".join([*map(re.escape, fields), r"(?:q|a|question|answer)(?: ?\d{1,5})?|c|extra"])
    terminators = (
        r"(?P=bold) ?:(?=\s|$)",  # `Q:`, `Q :` and `**Q**:`
        r":(?P=bold)(?=\s|$)",  # `**Q:**`
        r"(?P=bold)：|：(?P=bold)",  # a full-width colon needs no space
        r":(?=.*(?P=bold)$)(?<!\A.:)(?=\s)",  # `**Q: the whole line is bold**`
    )
    return re.compile(rf"(?i)[ \t]*(?P<bold>\*\*|__|)(?P<name>{names})(?:{'|'.join(terminators)})\s*")


def is_whole_line_bold(label: re.Match[str]) -> bool:
    """Return whether the bold marker that opens `label` closes at the end of the line, as in `**Q: text**`."""
    return bool(label["bold"]) and label[0].count(label["bold"]) == 1


def classify_lines(text: str, fields: tuple[str, ...] = (), labels: bool = True) -> Iterator[ClassifiedLine]:
    """Yield the lines of `text`. The names in `fields` are labels too; if `labels` is false, no line is a label."""
    return _LineClassifier(text, compile_label_pattern(fields) if labels else None).classify_lines()


class _LineClassifier:
    def __init__(self, text: str, label_pattern: re.Pattern[str] | None) -> None:
        self._lines = text.split("\n")
        self._label_pattern = label_pattern
        self._has_blocks = _BLOCK_OPENER.search(text) is not None
        self._block_scanner = BlockScanner(self._lines, compile_label_pattern())
        self._last_consumed_line = 0  # of the latest block
        self._label_indent: int | None = None  # of the latest label
        self._is_in_question = False
        self._definition_line = 0  # the `D:` of the latest `T:`

    def classify_lines(self) -> Iterator[ClassifiedLine]:
        for number, text in enumerate(self._lines, 1):
            if number <= self._last_consumed_line:
                continue
            if not text:
                yield ClassifiedLine(line_type="text", number=number, text="")
            elif self._has_blocks and _BLOCK_OPENER.search(text):
                yield from self._classify_with_blocks(number, text)
            else:
                yield self._classify_line(number, text)

    def _classify_line(self, number: int, text: str) -> ClassifiedLine:
        if self._label_pattern and (label := self._label_pattern.match(text)):
            indent = label.start("bold")
            if self._label_indent is None or indent <= self._label_indent + _MAX_LABEL_INDENT:
                self._label_indent = indent
                self._is_in_question = label["name"][0] in "Qq"
                column = label.end()
                text = text[column:]
                if is_whole_line_bold(label):
                    text = text.removesuffix(label["bold"])
                return ClassifiedLine(line_type="label", number=number, text=text, name=label["name"], column=column)
        if text[0] in TERM_LABELS and (label := _TERM_LABEL.match(text)) and self._is_term_label(number, label["name"]):
            column = label.end()
            return ClassifiedLine(line_type="label", number=number, text=text[column:], name=text[0], column=column)
        if text[0] == "#" and (heading := HEADING.match(text)):
            title = _strip_closing_markers(heading[2])
            return ClassifiedLine(line_type="heading", number=number, text=title, name=heading[1])
        if text[0] == "-" and _RULE.fullmatch(text):
            return ClassifiedLine(line_type="rule", number=number, text=text)
        return ClassifiedLine(line_type="text", number=number, text=text)

    def _is_term_label(self, number: int, name: str) -> bool:
        if name == "T" and self._label_pattern and not self._is_in_question:
            self._definition_line = self._find_definition_line(number, self._label_pattern)
            return self._definition_line > 0
        return number == self._definition_line

    def _find_definition_line(self, term_line: int, label_pattern: re.Pattern[str]) -> int:
        """Return the number of the `D:` line that is the next label after `term_line`, or 0."""
        for index in range(term_line, len(self._lines)):
            text = self._lines[index]
            if _TERM_LABEL.match(text) or label_pattern.match(text) or _RULE.fullmatch(text):
                # Beside other letters, they spell out an acronym.
                neighbours = self._lines[max(term_line - 2, 0) : index + 2]
                return index + 1 if text[:2] == "D:" and not any(map(_OTHER_LETTER_LABEL.match, neighbours)) else 0
        return 0

    def _classify_with_blocks(self, number: int, text: str) -> list[ClassifiedLine]:
        """Return the line `number` and, if it opens code, math or a comment, the lines of that block."""
        if COMMENT_START in text and (not self._label_pattern or HEADING.match(text)):
            text = self._remove_multiline_comment(number, text)
        line = self._classify_line(number, text)
        if line.line_type in ("heading", "rule") or not _BLOCK_OPENER.search(line.text):
            return [line]
        if fence := FENCE.match(line.text):
            return self._consume_literal_block(line, self._block_scanner.find_fence_end(fence[1], number), fence[1])

        masked_text = mask_line_code_spans(line.text)
        has_label = line.line_type == "label"
        if not has_label and masked_text.lstrip().startswith(COMMENT_START) and COMMENT_END not in masked_text:
            return self._consume_comment_block(line)
        line, comments = _split_trailing_comments(line, masked_text)
        math_end = self._block_scanner.find_math_end(masked_text[: len(line.text)], number, has_label)
        if math_end.line:
            return self._consume_literal_block(line, math_end, MATH_DELIMITER)
        result = [line, *comments] if line.text or has_label else comments
        if math_end.is_unclosed:
            result.append(ClassifiedLine(line_type="unclosed", number=number, text=MATH_DELIMITER))
        return result

    def _remove_multiline_comment(self, number: int, text: str) -> str:
        """If a comment opens after the start of `text` and closes on a later line, return the text around it."""
        offset = find_unclosed_comment(text)
        if offset is None or not text[:offset].strip():
            return text
        for index in range(number, len(self._lines)):
            content, terminator, suffix = self._lines[index].partition(COMMENT_END)
            # A comment inside a paragraph ends with it; an unclosed `<!--` is text.
            ends_paragraph = not self._lines[index] or HEADING.match(content) or NOTE_START.match(content)
            if ends_paragraph or COMMENT_START in content:
                break
            if terminator:
                self._consume_lines(index + 1)
                return f"{text[:offset].rstrip()} {suffix.strip()}".rstrip()
        return text

    def _consume_lines(self, end_line: int) -> None:
        self._last_consumed_line = max(self._last_consumed_line, end_line)

    def _consume_literal_block(self, line: ClassifiedLine, end: BlockEnd, delimiter: str) -> list[ClassifiedLine]:
        self._consume_lines(end.line)
        result = [line if line.line_type == "label" else line._replace(line_type="literal")]
        for number in range(line.number + 1, end.line + 1):
            result.append(ClassifiedLine(line_type="literal", number=number, text=self._lines[number - 1]))
        if end.is_unclosed:
            result.append(ClassifiedLine(line_type="unclosed", number=line.number, text=delimiter))
        return result

    def _consume_comment_block(self, line: ClassifiedLine) -> list[ClassifiedLine]:
        end_line = self._block_scanner.find_delimiter_line(COMMENT_END, line.number)
        if not end_line:
            return [ClassifiedLine(line_type="unclosed", number=line.number, text=COMMENT_START)]
        self._consume_lines(end_line)
        block = "\n".join([line.text, *self._lines[line.number : end_line]])
        content, _, suffix = block.lstrip().removeprefix(COMMENT_START).partition(COMMENT_END)
        content_lines = [text.strip() for text in content.split("\n")]
        result = []
        # A comment that contains notes disables them, together with their options.
        if not any(map(NOTE_START.match, content_lines)):
            for number, text in enumerate(content_lines, line.number):
                result.append(ClassifiedLine(line_type="comment", number=number, text=text))
        if suffix.strip():
            column = len(self._lines[end_line - 1]) - len(suffix.lstrip())
            result.append(ClassifiedLine(line_type="text", number=end_line, text=suffix.strip(), column=column))
        return result


def _strip_closing_markers(title: str) -> str:
    """Return `title` without the closing `#` characters of `# Title #`. The `#` of `C#` stays."""
    stripped_title = title.rstrip("#")
    return stripped_title.rstrip() if stripped_title.endswith(" ") else title


def _split_trailing_comments(line: ClassifiedLine, masked_text: str) -> tuple[ClassifiedLine, list[ClassifiedLine]]:
    """Return `line` without the comments at its end, and those comments."""
    comments = []
    end = len(masked_text)
    while masked_text.endswith(COMMENT_END, 0, end):
        content_end = end - len(COMMENT_END)
        start = masked_text.rfind(COMMENT_START, 0, content_end)
        if start < 0:
            break
        content = line.text[start + len(COMMENT_START) : content_end]
        # A comment that is a whole field is that field's text, as in the answer to "How does HTML mark a comment?".
        is_whole_field = start == 0 and line.line_type == "label" and not _OPTION_KEY.match(content)
        is_escaped = masked_text.endswith("\\", 0, start)
        if is_whole_field or is_escaped or COMMENT_END in content:
            break
        comments.append(ClassifiedLine(line_type="comment", number=line.number, text=content.strip()))
        end = start
        while end and masked_text[end - 1].isspace():
            end -= 1
    return line._replace(text=line.text[:end]), comments[::-1]


def measure_indent(text: str) -> int:
    """Return the width of the indentation of `text`."""
    return len(text[: len(text) - len(text.lstrip())].expandtabs(_TAB_WIDTH))


def format_unclosed_message(delimiter: str) -> str:
    closing_delimiter = COMMENT_END if delimiter == COMMENT_START else delimiter
    return f"this {delimiter} is never closed, so it includes the lines that follow; add {closing_delimiter}"


def has_card_labels(text: str) -> bool:
    """Return whether `text` has a label outside code, or the front matter that `convert` writes for a note type."""
    return any(line.line_type == "label" for line in classify_lines(text)) or bool(_FRONT_MATTER_TYPE.match(text))


def strip_heading_markup(heading: str) -> str:
    """Return the visible text of a Markdown heading, for the name of a deck or a tag."""
    text = _LINK.sub(r"\1", strip_line_comments(heading).strip())
    text = _EMPHASIS_OR_CODE.sub(lambda match: match["emphasis"] or match["code"], text)
    return _ESCAPED_PUNCTUATION.sub(r"\1", text)
