"""Builds the tree of a document's sections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ankigen.patterns import define_pattern
from ankigen.readers.headings.markup import MD2ANKI_NOTE_ID, MD2ANKI_TAGS
from ankigen.readers.markdown_document import DocumentLine, format_nested_heading
from ankigen.syntax.cloze import has_cloze_opener

QUESTION_SEPARATOR = "%"  # a line that ends a question of several lines
MAX_TITLE_LENGTH = 100  # the prefix of a heading that is compared with known section titles
# A question mark, or a prefix such as `Q1.`.
_QUESTION_MARKER = define_pattern(r"[?？؟]|^\W{0,2}Q(?:uestion)? ?\d*[:.]")
_MIN_SERIES_LENGTH = 5
_ITEM_NUMBER = define_pattern(r"[*_]{0,2}\d{1,5}[.)]")
_QUESTION_ELEMENT = define_pattern(r"<(h2)\s[^<>]*markdown=[^<>]*>|<(\w+)\s[^<>]*data-question[^<>]*>")
_QUESTION_ELEMENT_LEVEL = 2
_BACK_TO_TOP_LINK = define_pattern(
    r"(?i)[\W]{0,8}(?:back to top|back to (?:the )?table of contents)\W{0,4}\]\(#[^()]*\)\W{0,4}"
)


@dataclass(slots=True)
class Section:
    heading: DocumentLine
    body: list[DocumentLine] = field(default_factory=list)  # up to the next heading
    children: list["Section"] = field(default_factory=list)

    def iterate_lines(self) -> Iterator[DocumentLine]:
        """Yield the heading, the body and the lines of all descendants."""
        yield self.heading
        yield from self.body
        for child in self.children:
            yield from child.iterate_lines()

    @property
    def is_question(self) -> bool:
        text = self.heading.text
        return bool(_QUESTION_MARKER.search(text) or has_cloze_opener(text) or MD2ANKI_NOTE_ID.search(text))

    @property
    def contains_questions(self) -> bool:
        return any(child.is_question or child.contains_questions for child in self.children)

    @property
    def has_text(self) -> bool:
        return any(
            line.text and line.line_type != "rule" and not MD2ANKI_TAGS.fullmatch(line.text) for line in self.body
        )

    @property
    def is_numbered(self) -> bool:
        return _ITEM_NUMBER.match(self.heading.text) is not None

    @property
    def has_numbered_questions(self) -> bool:
        """Whether most children are numbered questions."""
        return 2 * sum(child.is_numbered and child.is_question for child in self.children) > len(self.children)

    @property
    def is_wrapper(self) -> bool:
        """Whether the only child is a subtitle above a numbered series of sections."""
        if len(self.children) != 1 or self.children[0].is_question:
            return False
        return sum(section.is_numbered for section in self.children[0].children) >= _MIN_SERIES_LENGTH

    def is_note_group(self, subheading_counts: Counter[str], is_among_numbered_questions: bool) -> bool:
        """Return whether the children are notes, rather than parts of this section's answer.

        `subheading_counts` counts the headings below this section and its siblings: parts, like "Example", recur.
        """
        if not self.children or self.is_question:
            return False
        if self.contains_questions:
            return True
        if is_among_numbered_questions and self.is_numbered:
            return False
        is_level_one = self.heading.level == 1
        if is_level_one and not self.has_text:
            return True
        has_unique_children = all(subheading_counts[child.heading.text] == 1 for child in self.children)
        return has_unique_children and (is_level_one or not self.has_text)


def build_section_tree(lines: list[DocumentLine]) -> Section:
    """Return the root section, whose body is the text above the first heading."""
    root = Section(heading=DocumentLine(line_type="heading", number=0, text=""))
    stack = [root]
    for line in _expand_question_elements(lines):
        if line.level:
            while stack[-1].heading.level >= line.level:
                stack.pop()
            section = Section(heading=line)
            stack[-1].children.append(section)
            stack.append(section)
        elif not _BACK_TO_TOP_LINK.fullmatch(line.text):
            stack[-1].body.append(line)
    return root


def _expand_question_elements(lines: list[DocumentLine]) -> Iterator[DocumentLine]:
    """Replace the HTML element around a multi-line question of markdown-anki-decks by a heading and a separator."""
    end_tag = ""  # of the element that is open
    for line in lines:
        is_text = line.line_type == "text"
        if is_text and not end_tag and (start_tag := _QUESTION_ELEMENT.match(line.text)):
            end_tag = f"</{start_tag[1] or start_tag[2]}>"
            yield line._replace(line_type="heading", text="", level=_QUESTION_ELEMENT_LEVEL, options=())
            line = line._replace(text=line.text[start_tag.end() :])
        if end_tag and is_text and line.text.endswith(end_tag):
            yield line._replace(text=line.text.removesuffix(end_tag))
            yield line._replace(text=QUESTION_SEPARATOR, options=())
            end_tag = ""
        elif end_tag and line.level:
            yield line._replace(line_type="text", text=format_nested_heading(line), level=0, options=())
        else:
            yield line
