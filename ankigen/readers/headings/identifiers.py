"""Recognizes headings that number or identify a card, and so are not its question."""

import re

from ankigen.patterns import define_pattern

_MAX_IDENTIFIER_LENGTH = 80
_IDENTIFIER = define_pattern(
    r"""[\W_]*
        (?: (?: (?:flash\ ?)?card | q(?:uestion)? | item | no | id | (?:lern|kartei)?karte | frage | carte | fiche
              | tarjeta | pregunta | cartão | pergunta | domanda | карточка | вопрос | 卡片 | 问题 | カード | 問題? | 카드 )
            [\s#:._-]* \d+ (?:(?:\ ?/\ ?|\ of\ )\d+)?
          | [a-z]+ (?:[-_][a-z]+\d*)* [-_] 0\d+                   # a zero-padded serial number
          | [\da-f]{8} (?:-[\da-f]{4}){3} - [\da-f]{12}           # a UUID
          | (?=\d*[a-f])(?=[a-f]*\d) [\da-f]{12,} | \d{13,14}     # a hash or a timestamp
          | id:\ ?\S+ )
        [\W_]*""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = define_pattern(r"[*_#]*\d{1,4}[.):*_]*")


def is_identifier(heading: str) -> bool:
    """Return whether `heading` is like `Card 3`, `Q1` or `bio-007`."""
    return len(heading) < _MAX_IDENTIFIER_LENGTH and "?" not in heading and _IDENTIFIER.fullmatch(heading) is not None


def is_number(heading: str) -> bool:
    """Return whether `heading` is a bare number, which may be a counter or a question, such as a year."""
    return _NUMBER.fullmatch(heading) is not None
