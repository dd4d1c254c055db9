"""The meaning of labels and of the phrases around cards, in many languages."""

from enum import Enum, auto
from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.readers.records.aliases import get_header_role
from ankigen.readers.records.roles import METADATA_ROLES, Role


class LabelType(Enum):
    UNKNOWN = auto()
    CARD = auto()  # names a whole card, as in `Card 3`
    QUESTION = auto()
    TERM = auto()
    ANSWER = auto()
    DEFINITION = auto()
    CHOICES = auto()
    EXPLANATION = auto()
    SUPPLEMENT = auto()  # other content, such as an example or a hint
    METADATA = auto()


FRONT_TYPES = (LabelType.QUESTION, LabelType.TERM)
BACK_TYPES = (LabelType.ANSWER, LabelType.DEFINITION)
SECONDARY_TYPES = (LabelType.EXPLANATION, LabelType.SUPPLEMENT, LabelType.METADATA)

_TYPES_BY_ROLE = {
    Role.FRONT: LabelType.QUESTION,
    Role.WORD: LabelType.TERM,
    Role.BACK: LabelType.ANSWER,
    Role.KEY: LabelType.ANSWER,
    Role.CHOICES: LabelType.CHOICES,
    Role.MEANING: LabelType.DEFINITION,
    Role.DESCRIPTION: LabelType.EXPLANATION,
    **dict.fromkeys((Role.READING, Role.KANA, Role.EXAMPLE, Role.EXTRA), LabelType.SUPPLEMENT),
    **dict.fromkeys(METADATA_ROLES - {Role.ROW_NUMBER}, LabelType.METADATA),
}
# Labels that occur in running text only, and so are not among the aliases of columns.
_NAMES_BY_TYPE = {
    LabelType.CARD: "card, flashcard, flash card, item, mcq, problem, exercise, karte, karteikarte, lernkarte, carte, "
    "fiche, tarjeta, ficha, cartão, carta, scheda, kaart, fiszka, karta, kart, карточка, карта, thẻ, kartu, 卡片, カード, 카드",
    LabelType.QUESTION: "ques, que, qn, câu, soal, 问, 問",
    LabelType.ANSWER: "key, the answer, short answer, model answer, answer is, the answer is, the correct answer is, 答",
    LabelType.EXPLANATION: "reason, why, sol",
    LabelType.SUPPLEMENT: "hint, mnemonic, tip, hinweis, pista, dica, indice, подсказка",
}
_TYPES_BY_NAME = {name: label_type for label_type, names in _NAMES_BY_TYPE.items() for name in names.split(", ")}

# The caption of a control that shows an answer.
REVEAL_CAPTION = define_pattern(
    r"(?i)[\W_]*(?:(?:click|tap|press)\b.{0,40}|(?:show|view|reveal|see|check|hide|ver|voir|mostrar|показать)"
    r"(?: the| la| a)?(?: correct)?(?: (?:answer|solution|explanation|respuesta|resposta|réponse|ответ)\b.{0,20})?"
    r"|(?:antwort|lösung) \w+|spoiler|flip(?: card)?)[\W_]*"
)
# The start of a sentence that an assistant addresses to its user.
CHAT_PHRASE = define_pattern(
    r"(?i)[\W_]*(?:would you like|do you (?:want|need)|(?:want|need) (?:me|more)|(?:just |please )?let me know"
    r"|if you(?:'d|’d| would)? (?:like|want|need|wish)\b.{0,80}\b(?:I|me)\b|I (?:hope|can also|can (?:make|create|turn))"
    r"|hope (?:this|these|that)|feel free|good luck|happy (?:study|learn)|shall I|should I (?:make|add|create|continue)"
    r"|(?:sure|certainly|of course|absolutely)[!,]|(?:here|below)(?: are| is|'s|’s)\b.{0,60}\b(?:\w*cards|questions|mcqs?)\b"
    r"|(?:these|this set of|this completes)\b.{0,40}\b(?:flash ?cards|questions)\b"
    r"|möchtest du|möchten sie|soll ich|viel erfolg|¿?(?:quieres|te gustaría) que|espero que|quer que eu|bons estudos"
    r"|(?:veux-tu|voulez-vous|souhaitez-vous) que|bonne chance|vuoi che|если (?:хочешь|хотите|нужно), (?:я|могу))"
)
CARD_NOUN = define_pattern(r"(?i)cards?\b|anki|quizlet|karten|tarjetas|cartões|cartes|fiches|карточ|卡片|カード")


@lru_cache(maxsize=1024)
def classify_label(name: str) -> LabelType:
    """Return the meaning of `name`, a label in lower case."""
    if name in _TYPES_BY_NAME:
        return _TYPES_BY_NAME[name]
    return _TYPES_BY_ROLE.get(get_header_role(name), LabelType.UNKNOWN)
