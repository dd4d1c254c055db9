"""The roles that a label of a record, or a column of a table, can have."""

from enum import StrEnum, auto

from ankigen.record import Record


class Role(StrEnum):
    UNKNOWN = auto()

    # Content, which goes into a field.
    FRONT = auto()
    WORD = auto()
    CLOZE = auto()
    BACK = auto()
    MEANING = auto()
    DESCRIPTION = auto()
    READING = auto()
    KANA = auto()
    EXAMPLE = auto()
    EXTRA = auto()
    AUDIO = auto()
    PICTURE = auto()
    LANGUAGE = auto()  # such as `German`
    CATEGORY = auto()  # such as `Country` or `Capital`, which does not say whether it is the question
    TYPE = auto()  # a note type or a part of speech, depending on the cells

    # The parts of a multiple-choice question. In any other record they are content.
    CHOICES = auto()
    DISTRACTOR = auto()
    KEY = auto()

    # Metadata.
    TAGS = auto()
    TOPIC = auto()
    DECK = auto()
    SUBDECK = auto()
    ID = auto()
    GUID = auto()
    NOTETYPE = auto()
    REVERSED = auto()
    TYPED = auto()
    ROW_NUMBER = auto()
    SKIP = auto()


class HeaderClass(Record, frozen=True):
    """The meaning of a header. Synonyms and translations have equal classes."""

    role: Role
    qualifier: str = ""  # the language of `Role.LANGUAGE`, or the category of `Role.CATEGORY`


UNKNOWN_CLASS = HeaderClass(role=Role.UNKNOWN)

# In order of preference.
QUESTION_ROLES = (Role.FRONT, Role.WORD, Role.CLOZE)
ANSWER_ROLES = (Role.BACK, Role.MEANING, Role.DESCRIPTION)

CHOICE_ROLES = (Role.CHOICES, Role.DISTRACTOR, Role.KEY)
MEDIA_ROLES = (Role.AUDIO, Role.PICTURE)
METADATA_ROLES = frozenset(
    {
        Role.TAGS,
        Role.TOPIC,
        Role.DECK,
        Role.SUBDECK,
        Role.ID,
        Role.GUID,
        Role.NOTETYPE,
        Role.REVERSED,
        Role.TYPED,
        Role.ROW_NUMBER,
        Role.SKIP,
    }
)
# Content that becomes the question or the answer only if no other column can.
SUPPLEMENTARY_CLASSES = frozenset(
    [HeaderClass(role=role) for role in (Role.READING, Role.EXAMPLE, Role.EXTRA, *MEDIA_ROLES)]
    + [HeaderClass(role=Role.CATEGORY, qualifier=name) for name in ("hint", "pos", "part of speech")]
)
