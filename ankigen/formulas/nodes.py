"""The syntax tree of a formula. Nodes are never modified, and only those that the parser compares have `eq`."""

from typing import ClassVar, TypeAlias

from msgspec import Struct


class MacroNode(Struct, eq=False):
    """A node that the macro `macro_name` in `templates/formulas/` emits. Its fields are that macro's arguments."""

    macro_name: ClassVar[str]


class Row(Struct):
    """Nodes that are concatenated without a macro."""

    parts: tuple["Node", ...]


# A string is TeX that needs no macro, such as a letter, a number or an operator.
Node: TypeAlias = str | Row | MacroNode


def make_row(*parts: Node) -> Row:
    return Row(parts=parts)


class Accent(MacroNode):
    macro_name = "accent"
    base: Node
    command: str


class BigOperator(MacroNode):
    macro_name = "big_operator"
    command: str


class Call(MacroNode):
    macro_name = "call"
    name: Node
    arguments: Node


class Compound(MacroNode):
    macro_name = "compound"
    atoms: str
    charge: str
    state: str


class Differential(MacroNode):
    macro_name = "differential"
    variable: str


class Expectation(MacroNode):
    macro_name = "expectation"
    name: Node
    body: Node
    left: str
    right: str


class Fraction(MacroNode):
    macro_name = "fraction"
    top: Node
    bottom: Node


class Function(MacroNode, eq=True):
    macro_name = "function"
    command: str


class Given(MacroNode):
    macro_name = "given"


class Group(MacroNode):
    macro_name = "group"
    body: Node
    left: str
    right: str


class Multiply(MacroNode):
    macro_name = "multiply"


class Power(MacroNode):
    macro_name = "power"
    base: Node
    exponent: Node


class Probability(MacroNode):
    macro_name = "probability"
    name: Node
    body: Node
    left: str
    right: str


class Root(MacroNode):
    macro_name = "root"
    body: Node
    index: Node


class Subscript(MacroNode):
    macro_name = "subscript"
    base: Node
    index: Node


class Transpose(MacroNode):
    macro_name = "transpose"
    base: Node
    mark: Node


class Unit(MacroNode):
    macro_name = "unit"
    name: str
    spaced: str  # not empty if a space precedes the unit


class Word(MacroNode):
    macro_name = "word"
    text: str
