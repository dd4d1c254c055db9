"""Removes the footer of a heading deck, which would continue the last answer."""

from ankigen.patterns import define_pattern
from ankigen.readers.headings.markup import extract_tags
from ankigen.readers.headings.sections import Section
from ankigen.readers.markdown_document import DocumentLine
from ankigen.syntax.cloze import has_cloze_opener

_ITALIC_PARAGRAPH = define_pattern(r"\*[^*]+\*|_[^_]+_")


def remove_footer(root: Section) -> None:
    """Remove an italic paragraph that follows the last rule and ends the document, unless other answers have rules."""
    *other_sections, last_section = _list_sections(root)
    rule_index = _find_inner_rule(last_section.body)
    if rule_index is None or any(_find_inner_rule(section.body) for section in other_sections if section.is_question):
        return
    footer_lines = last_section.body[rule_index + 1 :]
    text = "\n".join(line.text for line in footer_lines).strip()
    is_card_content = has_cloze_opener(text) or any(map(extract_tags, footer_lines))
    if _ITALIC_PARAGRAPH.fullmatch(text) and not is_card_content:
        del last_section.body[rule_index:]


def _list_sections(section: Section) -> list[Section]:
    return [section, *(descendant for child in section.children for descendant in _list_sections(child))]


def _find_inner_rule(body: list[DocumentLine]) -> int | None:
    """Return the index of the last rule that has text both above and below it."""
    text_indexes = [index for index, line in enumerate(body) if line.text and line.line_type != "rule"]
    if not text_indexes:
        return None
    return next(
        (index for index in range(text_indexes[-1], text_indexes[0], -1) if body[index].line_type == "rule"), None
    )
