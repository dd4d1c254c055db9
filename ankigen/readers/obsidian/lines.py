"""Classifies the lines of an Obsidian note, after removing the review data that the plugins write into it."""

import re
from collections.abc import Mapping

from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.markdown_document import DocumentLine, MarkdownDocument, add_heading_tags, parse_markdown_document
from ankigen.readers.obsidian.markup import strip_wiki_links
from ankigen.syntax.lines import strip_heading_markup
from ankigen.syntax.placeholders import MASK_CHARACTER
from ankigen.syntax.spans import mask_spans, replace_outside_spans

# A tag ends at white space or punctuation, so it includes combining marks and emoji.
_PUNCTUATION = r"!-,.:-@\[-^`{-~¡«»¿،؛؟।\u200b\u200e-\u206f\u3001-\u3003\u3008-\u3011！（），：；？"
_TAG_CHARACTER = rf"[^\s{_PUNCTUATION}{MASK_CHARACTER}]"
TAG = define_pattern(rf"(?<!\S)#(?!\d+\b)({_TAG_CHARACTER}+)")
DECK_TAG = define_pattern(rf"(?i)(?<!\S)#flashcards?(?:/(?P<deck>{_TAG_CHARACTER}*))?(?!{_TAG_CHARACTER}) ?")
END_MARKER = "+++"  # the plugin's manual suggests it for answers with empty lines
# It may follow a question mark, or a script that is written without spaces.
_CARD_TAG = define_pattern(
    rf"(?<![!-\-/-9;->@-~])#card(?:[/-](?P<variant>reverse|spaced|reminder))?(?!{_TAG_CHARACTER})"
)
_REMOVED = "\0"  # temporarily marks where text was removed
_SCHEDULE = define_pattern(r"<!--SR:[^<>\n]*-->|> \[!sr\|card-metadata\].*")
_BLOCK_ID = define_pattern(
    rf"""\^(?<![^\s{_REMOVED}]\^)                                   # a caret that starts a word
         (?: \d{{13}}                                               # an Anki note id
           | q-[a-z\d]{{4}}                                         # the Flashcards plugin's id
           | [a-z]{{3,30}}(?:-[a-z\d]{{1,30}}){{1,9}}               # an id that the author chose
           | (?=[a-z]{{0,5}}\d)(?=\d{{0,5}}[a-z])[a-z\d]{{6}} )     # Obsidian's id, with a letter and a digit
         (?=[ {_REMOVED}]*+$)""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = define_pattern(r"%%(?:[^%]++|%(?!%))*+%%")


def parse_obsidian_document(source: Source, line_separators: Mapping[str, str]) -> MarkdownDocument:
    """Parse `source` without its `%%comments%%`, review schedules and block ids, and with default separators."""
    text = source.text
    if "%%" in text:
        text = replace_outside_spans(_COMMENT, _mark_comment_lines, text)
    text = _BLOCK_ID.sub(_REMOVED, _SCHEDULE.sub(_REMOVED, text))
    if _REMOVED in text:
        text = "\n".join(map(_strip_removal_markers, text.split("\n")))
    document = add_heading_tags(parse_markdown_document(source, text), get_heading_name)
    for index, line in enumerate(document.lines if line_separators else ()):
        if line.line_type in ("text", "rule") and (separator := line_separators.get(line.text.strip())):
            document.lines[index] = line._replace(line_type="text", text=separator)
    return document


def _mark_comment_lines(match: re.Match[str], text: str) -> str:
    line_count = text.count("\n", match.start(), match.end()) + 1
    return "\n".join([_REMOVED] * line_count)


def _strip_removal_markers(line: str) -> str:
    """Return `line` without markers. If nothing remains, return an empty comment, which does not end a paragraph."""
    if _REMOVED not in line:
        return line
    line = line.replace(_REMOVED, "").rstrip()
    return line if line.strip(" >") else "<!---->"


def get_heading_name(heading: str) -> str:
    return strip_heading_markup(strip_wiki_links(TAG.sub("", heading))).strip()


def is_separator(line: DocumentLine) -> bool:
    """Return whether `line` is the `?` or `??` between a question and its answer."""
    return line.text.lstrip(" \t>") in ("?", "??") and line.line_type == "text"


def find_card_tag(line: DocumentLine) -> re.Match[str] | None:
    if "#card" not in line.text or line.line_type == "literal":
        return None
    return _CARD_TAG.search(mask_spans(line.text))


def is_question_end(line: DocumentLine) -> bool:
    return is_separator(line) or find_card_tag(line) is not None


def is_tag_line(line: DocumentLine) -> bool:
    """Return whether `line` consists of tags only."""
    return "#" in line.text and line.line_type == "text" and not TAG.sub("", line.text).strip(" \t,")


def find_tagged_deck(line: DocumentLine) -> str | None:
    """Return the deck that the first deck tag of `line` names (empty for `#flashcards`), or None without such a tag."""
    if "#" not in line.text or line.line_type == "literal":
        return None
    match = DECK_TAG.search(mask_spans(line.text))
    return (match["deck"] or "") if match else None
