"""Recognizes the paragraph with which a chat assistant ends its reply, where it would continue the last answer."""

from ankigen.patterns import define_pattern

_MAX_EXAMINED_LENGTH = 300
# "Would you like tea?" may be the text of a card; an offer is about the cards or about further help.
_OFFER_SUBJECT = define_pattern(
    r"(?i)\b(?:more\W*$|me to\b|let me know|I can\b|helps?\b|stud(?:y|ying|ies)\b|exam\b|deck\b)"
)
_CARD_SYNTAX = define_pattern(r"::|==|>>|\{\{|#card")


def is_closing_offer(text: str, is_chat_reply: bool = False) -> bool:
    """Return whether `text` starts a closing offer. With `is_chat_reply`, it need not mention the cards."""
    from ankigen.readers.pasted.vocabulary import CARD_NOUN, CHAT_PHRASE

    text = text[:_MAX_EXAMINED_LENGTH]
    if not CHAT_PHRASE.match(text) or _CARD_SYNTAX.search(text):
        return False
    return is_chat_reply or bool(CARD_NOUN.search(text) or _OFFER_SUBJECT.search(text))
