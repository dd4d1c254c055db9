"""Recognises the site's text around the cards: the header, the rating widget, menus and the footer."""

from collections.abc import Iterator

from ankigen.patterns import define_pattern
from ankigen.readers.brainscape.lines import LineType, PageLine
from ankigen.record import Record

_TITLE = define_pattern(r"(?i)(?P<title>.*\S)\s+Flashcards(?:\s*(?:\| Brainscape|Preview))?")
_CARD_COUNT = define_pattern(
    r"(?i)(?:(?P<prefix>.*)\s)?\((?P<count>\d[\d,]{0,7}) cards?\)"
    r"|Flashcards in (?P<deck>.*?)(?: Deck)? \((?P<deck_count>\d{1,6})\):?"
)
_NAVIGATION_WORDS = ("find", "make", "my", "browse", "create", "search")  # before "Flashcards" in a link
_RATING_CHOICES = {"", "1", "not at all", "2", "3", "4", "5", "perfectly"}
_RATING_LOOKAHEAD = 2  # the lines below the prompt that must be choices
_FOOTER_START = define_pattern(
    r"(?i)decks in .* class \(\d+\):?|.* \(\d+ decks?\)|brainscape(?:'s|’s| helps you| logo).*|©.*bold learning.*"
    r"|you may prefer our related brainscape.*|(?:browse )?(?:over )?[\d,.+]+ (?:million )?classes created by .*"
)
_MENU_ITEM = define_pattern(
    r"(?i)brainscape|key links|pricing|corporate training|teachers & schools|ios app|android app|help center|subjects"
    r"|company|about us|find flashcards|make flashcards|how it works|educators|businesses|academy|log in|get started"
)
# A menu has at least this many items within this many lines.
_MIN_MENU_ITEMS = 3
_MENU_LOOKAHEAD = 8


class StatedCount(Record, frozen=True):
    line: int
    card_count: int


def _iterate_header(header: list[PageLine]) -> Iterator[PageLine]:
    """Yield the lines of `header` up to the list of related decks."""
    for line in header:
        if line.stripped_text.lower().startswith("you may prefer"):
            return
        yield line


def find_title(header: list[PageLine]) -> str:
    """Return the last title in `header`; the titles in the previous page's footer come earlier."""
    title = ""
    for line in _iterate_header(header):
        text = line.stripped_text
        if _MENU_ITEM.fullmatch(text) or line.line_type is LineType.STUDY_BUTTON or text.startswith("{"):
            continue
        count_match = _CARD_COUNT.fullmatch(text)
        if count_match and count_match["deck"]:
            return count_match["deck"]
        title_match = _TITLE.fullmatch((count_match["prefix"] or "") if count_match else text)
        if title_match and title_match["title"].lower() not in _NAVIGATION_WORDS:
            # A description may end in "flashcards" too, but only a title capitalises it.
            if not title or "Flashcards" in text:
                title = title_match["title"].rpartition(" > ")[2]
        if count_match and title:
            break
    return title


def find_stated_count(header: list[PageLine]) -> StatedCount | None:
    for line in _iterate_header(header):
        if match := _CARD_COUNT.fullmatch(line.stripped_text):
            digits = (match["count"] or match["deck_count"]).replace(",", "")
            return StatedCount(line=line.number, card_count=int(digits))
    return None


def find_card_end(body: list[PageLine], ends_page: bool, page_follows: bool) -> int:
    """Return the index in `body` at which the rating widget, the footer or the next page's header begins."""
    answer_start = next((index + 1 for index, line in enumerate(body) if line.line_type is LineType.ANSWER_LABEL), 0)
    text_start = next((index for index in range(answer_start, len(body)) if body[index].stripped_text), len(body))
    for index in range(text_start, len(body)):
        if _starts_rating_widget(body, index):
            return index
        if body[index].line_type is LineType.STUDY_BUTTON and index > text_start:
            is_in_next_header = page_follows and find_title(body[answer_start + 1 : index])
            if not is_in_next_header:
                return index
    if not ends_page:
        return len(body)
    for index in range(text_start, len(body)):
        text = body[index].stripped_text
        if _starts_menu(body, index) or _FOOTER_START.fullmatch(text):
            return index
        if page_follows and index > text_start and _is_header_text(text):
            return index
    return len(body)


def _starts_rating_widget(lines: list[PageLine], index: int) -> bool:
    if lines[index].line_type is not LineType.RATING_PROMPT:
        return False
    next_lines = lines[index + 1 : index + 1 + _RATING_LOOKAHEAD]
    return all(line.stripped_text.lower() in _RATING_CHOICES for line in next_lines)


def _starts_menu(lines: list[PageLine], index: int) -> bool:
    if not _MENU_ITEM.fullmatch(lines[index].stripped_text):
        return False
    items = [line for line in lines[index : index + _MENU_LOOKAHEAD] if _MENU_ITEM.fullmatch(line.stripped_text)]
    return len(items) >= _MIN_MENU_ITEMS


def _is_header_text(text: str) -> bool:
    """Return whether `text` is a page's JSON metadata, card count or title."""
    return bool(text.startswith('{"') or _CARD_COUNT.fullmatch(text) or _TITLE.fullmatch(text))
