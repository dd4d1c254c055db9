"""Finds the records in a tree of nodes, and converts their members into labelled values."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from ankigen.anki.names import normalize_deck_name, split_tags
from ankigen.model import Field
from ankigen.patterns import define_pattern
from ankigen.readers.base import Source
from ankigen.readers.json.tree import LineIndex, Node
from ankigen.readers.records.aliases import get_header_role, names_two_sides, normalize_header
from ankigen.readers.records.cells import make_cell_field
from ankigen.readers.records.choice_records import strip_choice_letters
from ankigen.readers.records.model import CardRecord, Choice, Value
from ankigen.readers.records.roles import METADATA_ROLES, Role
from ankigen.record import Record
from ankigen.syntax.comments import strip_line_comments
from ankigen.system.files import normalize_text

_SURROGATE = define_pattern("[\ud800-\udfff]")
_MARKDOWN = define_pattern(r"```|\*\*[^\s*][^*\n]*+\*\*|`[^`\n]++`")
_TITLE_KEYS = ("deck", "deck name", "deckname", "title", "name", "topic", "category")
_CORRECT_KEY = define_pattern(r"(?i)(?:is_?)?(?:correct|right|answer|true)")
_CHOICE_LABEL_KEYS = ("id", "key", "letter", "label")
_MAX_CHOICE_LABEL_LENGTH = 2
_NAMED_SIDE_ROLES = frozenset({Role.FRONT, Role.WORD, Role.BACK, Role.MEANING, Role.KEY})
_TRUE_TEXTS = ("true", "yes", "1")
_COUNTER_ID = define_pattern(r"(?:[^\W\d]{0,20}+[-. ]?\d{1,6}+[-.]?){1,4}")
_MULTIPLE_SELECTION_KEY = define_pattern(
    r"(?i)(?:is|has|allow)?_?multi(?:ple)?_?(?:correct|select|answer|choice)?\w{0,4}"
)
_SCHEDULING_KEY = define_pattern(
    r"(?i)due(?:_?date)?|interval|ease(?:_?factor)?|lapses|reps|repetitions|(?:last|next)_?review\w*"
)
_MIN_SCHEDULING_KEY_COUNT = 2  # of an object that holds the review state of a card
_BOOKKEEPING_KEY = define_pattern(
    r"(?:(?i:^|.*[_ -])(?i:id|uuid|hash|at|timestamp)s?|.*[a-z](?:Id|ID|Hash|At)s?"
    r"|(?i:created|updated|modified|source\w+))"
)


class Evidence(IntEnum):
    """What makes an object a record. The reader tries each in turn, until it finds records."""

    TWO_SIDES = auto()
    ONE_SIDE = auto()  # a key names the question or the answer, as in `{"title": …, "answer": …}`
    SHAPE = auto()  # it is in a list, whatever its keys are


class _Group(Record, frozen=True):
    """The context that the objects around a record give it."""

    deck: str = ""
    tags: tuple[str, ...] = ()


class RecordFinder:
    """Collects `records`. `evidence` says which objects count."""

    def __init__(self, source: Source, line_index: LineIndex, evidence: Evidence) -> None:
        self.records: list[CardRecord] = []
        self.title = ""
        self.has_record_list = False
        self.parent_keys: set[str] = set()  # of the members that contain records
        self.unused_nodes: list[Node] = []  # list items that are no records
        self.omitted_keys: dict[str, int] = {}  # the first line of each
        self._line_index = line_index
        self._evidence = evidence
        self._has_columns = bool(source.settings.columns)
        self._note_type_fields = _list_type_fields(source)

    def add_root(self, node: Node) -> None:
        if node.node_type == "mapping" and (self._evidence is Evidence.ONE_SIDE or not self._is_record(node)):
            self.title = "" if _is_dictionary(node) else _find_title(node)
            self._visit_children(node, _Group(tags=_find_tags(node)), is_root=True)
        else:
            self._visit_node(node, _Group())

    def _visit_node(self, node: Node, group: _Group) -> None:
        if node.node_type == "list":
            self._visit_list(node, group)
        elif self._is_record(node):
            self.records.append(self._convert_record(node, group))
        elif node.node_type == "mapping":
            title = _find_title(node)
            deck = f"{group.deck}::{title}" if title else group.deck
            self._visit_children(node, _Group(deck=deck, tags=group.tags + _find_tags(node)))

    def _visit_children(self, node: Node, group: _Group, is_root: bool = False) -> None:
        has_named_lists = sum(map(_holds_objects, node.children)) > 1
        is_dictionary = is_root and self._evidence is Evidence.SHAPE and _is_dictionary(node)
        for key, child in node.list_items():
            record_count = len(self.records)
            if is_dictionary or (self._evidence is Evidence.ONE_SIDE and _lacks_only_question(child)):
                self.records.append(self._convert_record(_add_key_as_question(key, child), group))
            elif has_named_lists and (name := _clean_deck_name(key)):
                self._visit_node(child, group._replace(deck=f"{group.deck}::{name}"))
            else:
                self._visit_node(child, group)
            if len(self.records) > record_count:
                self.parent_keys.add(key)

    def _visit_list(self, node: Node, group: _Group) -> None:
        children = [(child, self._is_record(child)) for child in node.children]
        record_keys = {key for child, is_record in children if is_record for key in child.keys}
        self.has_record_list |= bool(record_keys)
        for child, is_record in children:
            if is_record:
                self.records.append(self._convert_record(child, group))
                continue
            record_count = len(self.records)
            self._visit_node(child, group)
            if len(self.records) > record_count:
                continue
            is_pair = child.node_type == "list" and len(child.children) > 1 and all(map(_is_scalar, child.children))
            # An incomplete record goes to the mapper, which reports the missing side.
            if not record_keys.isdisjoint(child.keys) or (
                self._evidence is Evidence.SHAPE and (is_pair or len(child.keys) > 1)
            ):
                self.records.append(self._convert_record(child, group))
            elif record_keys:
                self.unused_nodes.append(child)

    def _is_record(self, node: Node) -> bool:
        if node.node_type != "mapping":
            return False
        items = _flatten_fields(node)
        if any(_holds_records(key, child) for key, child in items):
            return False
        keys = [key for key, _ in items]
        if len(self._note_type_fields.intersection(map(normalize_header, keys))) > 1:
            return True
        if self._evidence is Evidence.ONE_SIDE:
            roles = [role for key in keys if (role := get_header_role(key)) not in METADATA_ROLES]
            return len(roles) > 1 and not _NAMED_SIDE_ROLES.isdisjoint(roles)
        return names_two_sides(keys) or any("{{c" in child.text for _, child in items)

    def _convert_record(self, node: Node, group: _Group) -> CardRecord:
        values = []
        choices: list[Choice] = []
        items = _flatten_fields(node) if node.keys else [("", child) for child in node.children]
        for key, child in items:
            role = get_header_role(key)
            if not choices and _is_choice_list(key, child, items):
                choices = self._convert_choices(child)
            elif role in (Role.DISTRACTOR, Role.TAGS) and child.node_type == "list":
                fields = map(self._convert_field, child.children)
                values += [Value(label=key, field=field) for field in fields]
            elif self._has_columns or not _is_bookkeeping(key, child, group):
                values.append(Value(label=_clean_text(key), field=self._convert_field(child)))
            elif role is not Role.ID:
                self.omitted_keys.setdefault(_clean_text(key), self._line_index.get_line(child.start))
        source_range = self._line_index.get_range(node)
        return CardRecord(values=values, source_range=source_range, choices=choices, tags=group.tags, deck=group.deck)

    def _convert_choices(self, node: Node) -> list[Choice]:
        labels = node.keys or [""] * len(node.children)
        choices = [self._convert_choice(label, child) for label, child in zip(labels, node.children, strict=True)]
        return strip_choice_letters(choices)

    def _convert_choice(self, label: str, node: Node) -> Choice:
        if node.node_type != "mapping":
            return Choice(field=self._convert_field(node), label=_clean_text(label)[-1:])
        flags = [child for key, child in node.list_items() if _is_correctness_flag(key, child)]
        text_nodes = []
        for key, child in node.list_items():
            if key.lower() in _CHOICE_LABEL_KEYS and (key == "id" or len(child.text) <= _MAX_CHOICE_LABEL_LENGTH):
                label = child.text
            elif not _is_correctness_flag(key, child):
                text_nodes.append(child)
        field = (
            self._convert_field(text_nodes[0])
            if text_nodes
            else self._convert_field(node._replace(node_type="scalar", text=label))
        )
        is_correct = any(flag.text.lower() in _TRUE_TEXTS for flag in flags)
        return Choice(field=field, label=_clean_text(label), is_correct=is_correct)

    def _convert_field(self, node: Node) -> Field:
        text = _clean_text(_format_node(node))
        source_range = self._line_index.get_range(node)
        if _MARKDOWN.search(text):
            return Field(text=text, line=source_range.start_line, source_range=source_range)
        return make_cell_field(text, source_range.start_line, source_range, is_html=None)


def _list_type_fields(source: Source) -> set[str]:
    """Return the normalized keys that the settings of `source` give a meaning."""
    columns = source.settings.columns
    names = list(columns) if isinstance(columns, dict) else []
    if source.note_type in source.note_types:
        names += source.note_types[source.note_type].fields
    return set(map(normalize_header, names))


def _is_bookkeeping(key: str, node: Node, group: _Group) -> bool:
    """Return whether a member is what an application stores about a card, as opposed to what the card says."""
    role = get_header_role(key)
    if role is Role.ID:  # an id such as `q1` counts the cards of one file, so it does not identify a note
        return bool(_COUNTER_ID.fullmatch(node.text))
    if _MULTIPLE_SELECTION_KEY.fullmatch(key) and node.text.lower() in ("true", "false"):
        return True
    repeats_deck = bool(node.text) and group.deck.endswith(f"::{normalize_deck_name(node.text)}")
    return role is Role.UNKNOWN and (
        repeats_deck or bool(_BOOKKEEPING_KEY.fullmatch(key)) or _is_review_state(key, node)
    )


def _is_review_state(key: str, node: Node) -> bool:
    """Return whether a member is a scheduling value, or an object of such values."""
    scheduling_key_count = sum(bool(_SCHEDULING_KEY.fullmatch(child_key)) for child_key in node.keys)
    return bool(_SCHEDULING_KEY.fullmatch(key)) or scheduling_key_count >= _MIN_SCHEDULING_KEY_COUNT


def _is_scalar(node: Node) -> bool:
    return node.node_type == "scalar"


def _flatten_fields(node: Node) -> list[tuple[str, Node]]:
    """Return the members of `node`, with those of an object `fields` in its place, as AnkiConnect has it."""
    items = []
    for key, child in node.list_items():
        items += child.list_items() if key == "fields" and child.node_type == "mapping" else [(key, child)]
    return items


def _holds_objects(node: Node) -> bool:
    return node.node_type == "list" and any(child.node_type == "mapping" for child in node.children[:1])


def _is_dictionary(node: Node) -> bool:
    """Return whether `node` maps terms to their definitions."""
    return len(node.children) > 1 and all(map(_is_scalar, node.children))


def _lacks_only_question(node: Node) -> bool:
    roles = set(map(get_header_role, node.keys))
    return Role.MEANING in roles and roles.isdisjoint((Role.FRONT, Role.WORD))


def _add_key_as_question(key: str, node: Node) -> Node:
    """Return the record of a member whose `key` is the term, and whose value `node` holds the definition."""
    question = Node(node_type="scalar", start=node.start, end=node.start, text=key)
    keys, children = (node.keys, node.children) if node.keys else (["Back"], [node])
    return node._replace(node_type="mapping", text="", keys=["Front", *keys], children=[question, *children])


def _holds_records(key: str, node: Node) -> bool:
    """Return whether `node` is a list of cards, whose parent is a deck even if it has a `term` and a `description`."""
    if not _holds_objects(node):
        return False
    return get_header_role(key) in (Role.FRONT, Role.WORD) or Role.FRONT in map(get_header_role, node.children[0].keys)


def _is_choice_list(key: str, node: Node, items: Sequence[tuple[str, Node]]) -> bool:
    if len(node.children) < 2:
        return False
    role = get_header_role(key)
    if role is not Role.CHOICES and not (role is Role.BACK and key.lower().endswith("s")):  # such as `answers`
        return False
    if any(_is_correctness_flag(*item) for child in node.children for item in child.list_items()):
        return True
    return (
        any(get_header_role(other) in (Role.KEY, Role.BACK) for other, _ in items if other != key)
        or role is Role.CHOICES
    )


def _is_correctness_flag(key: str, node: Node) -> bool:
    if not _CORRECT_KEY.fullmatch(key):
        return False
    return node.text.lower() in ("true", "false") or key.lower() != "answer"


def _find_title(node: Node) -> str:
    texts = {normalize_header(key): child.text for key, child in node.list_items() if child.text}
    return _clean_deck_name(next((texts[key] for key in _TITLE_KEYS if key in texts), ""))


def _find_tags(node: Node) -> tuple[str, ...]:
    texts = [_format_node(child) for key, child in node.list_items() if key.lower() == "tags"]
    return tuple(split_tags(strip_line_comments(_clean_text(" ".join(texts)))))


def _format_node(node: Node) -> str:
    return "\n".join(_iter_lines(node))


def _iter_lines(node: Node) -> Iterator[str]:
    if node.node_type == "scalar":
        yield node.text
    elif node.node_type == "list":
        yield from filter(None, map(_format_node, node.children))
    else:
        texts = [(key, text) for key, child in node.list_items() if (text := _format_node(child))]
        yield from (text if len(texts) == 1 else f"{key}: {text}" for key, text in texts)


def _clean_deck_name(text: str) -> str:
    return normalize_deck_name(strip_line_comments(_clean_text(text)))


def _clean_text(text: str) -> str:
    """An escape sequence can produce characters that a source file cannot contain."""
    return normalize_text(_SURROGATE.sub("\ufffd", text)).strip()
