"""Parses tokens to a tree by recursive descent.

    row      = (operator | factor)*                  `fractions` then converts its slashes
    factor   = primary postfix*
    postfix  = script | arguments | prime | accent | "!" | "%" | "°"                 in `postfixes`
    primary  = variable | number | word | unit | compound | group | function | root | command
    script   = ("^" | "_") (group | [sign] primary) | Unicode scripts | digits       in `scripts`

The grammar changes how a formula looks and never what it says: it drops no symbol except the brackets that a
script, root or fraction makes redundant.
"""

from collections.abc import Sequence

from ankigen.formulas.lexer.symbols import COMMAND_ARGUMENT_COUNTS
from ankigen.formulas.lexer.token_types import TokenType, expand_types
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.lexer.words import UNIT_LETTERS
from ankigen.formulas.nodes import (
    BigOperator,
    Differential,
    Function,
    Given,
    Group,
    Multiply,
    Node,
    Root,
    Subscript,
    Unit,
    Word,
    make_row,
)
from ankigen.formulas.parser import conventions, implied_scripts
from ankigen.formulas.parser.chemistry import parse_compound
from ankigen.formulas.parser.cursor import Cursor, FormulaParseError
from ankigen.formulas.parser.fractions import convert_fractions
from ankigen.formulas.parser.postfixes import CALLABLE_TYPES, parse_postfix, parse_postfixes
from ankigen.formulas.parser.ranges import is_range_dash
from ankigen.formulas.parser.rows import MOD_FUNCTION, ItemType, RowItem, join_items, strip_brackets
from ankigen.formulas.parser.scripts import POSTFIX_TYPES, ROW_END_TYPES
from ankigen.formulas.parser.statistics import FormulaStatistics
from ankigen.formulas.parser.units import is_at_unit
from ankigen.patterns import define_pattern

# Far above the depth of any typed formula, and far below Python's recursion limit.
_MAX_DEPTH = 30
_INFIX = expand_types("INFIX")
_SIGN = expand_types("SIGN")
_OPEN = expand_types("OPEN")
_START = expand_types("START")
_AFTER_ELEMENT = expand_types("SCRIPT paren")
_BEFORE_EMPTY_SET = expand_types("RELATION connective separator brace")
# A bar closes itself. An interval may mix its brackets, and so may a typo.
_CLOSERS_BY_OPENER = {
    **dict.fromkeys(("(", "[", r"\{"), (")", "]", r"\}")),
    **{rf"\l{name}": (rf"\r{name}",) for name in ("angle", "floor", "ceil")},
}
_TEXT_COMMANDS = (r"\text", r"\operatorname")
_TEXT_ARGUMENT = define_pattern(r"(?:[^\W_]|[ /.-])+")  # no character that TeX treats specially
_E_NOTATION = define_pattern("([eE])(.+)")


def parse_formula(tokens: Sequence[Token], token_types: Sequence[TokenType], indexed_letters: frozenset[str]) -> Node:
    """Return the tree of `tokens`, or raise FormulaParseError. `indexed_letters`: see `find_indexed_letters`."""
    parser = Parser(tokens, token_types, indexed_letters)
    tree = parser.parse_row()
    if parser.index != len(tokens):
        raise FormulaParseError(f"unmatched closing bracket at token {parser.index}")
    return tree


class Parser(Cursor):
    def __init__(
        self, tokens: Sequence[Token], token_types: Sequence[TokenType], indexed_letters: frozenset[str]
    ) -> None:
        super().__init__(tokens, token_types)
        self.indexed_letters = indexed_letters
        self.statistics = FormulaStatistics(self)
        self.depth = 0
        self.keeps_slashes = False  # no slash becomes a fraction in a script or in P(…)
        self.in_integral = False
        self.in_short_index = False  # such an index, as in v_{x0} or a_{in}, has no implied index of its own

    def increase_depth(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise FormulaParseError(f"nesting exceeds the depth limit of {_MAX_DEPTH}")

    def parse_row(self) -> Node:
        items: list[RowItem] = []
        item_types: list[ItemType] = []
        while self.types[self.index] not in ROW_END_TYPES:
            item = self._parse_item(item_types)
            items.append(item)
            item_types.append(item.item_type)
        if "slash" in item_types and not self.keeps_slashes:
            items = convert_fractions(items)
        return join_items(items)

    def _parse_item(self, previous_types: list[ItemType]) -> RowItem:
        token, token_type = self.tokens[self.index], self.types[self.index]
        item_type: ItemType = token_type
        if token_type in _INFIX:
            node = self._parse_operator(token_type, is_first=not previous_types)
            if self.peek_type() == "underscore":  # ≤_p
                node = parse_postfix(self, node)
            if token_type in _SIGN and (not previous_types or previous_types[-1] in _INFIX):
                item_type = "unary_sign"
        elif (token_type == "unit" or token.text in UNIT_LETTERS) and is_at_unit(self, previous_types):
            node = self._parse_unit(previous_types)
            item_type = "measurement_unit"
        else:
            node = self.parse_factor()
        return RowItem(node=node, item_type=item_type, first_token=token)

    def _parse_operator(self, token_type: TokenType, is_first: bool) -> Node:
        token = self.consume_token()
        match token_type:
            case "given" if token.tex == "|":
                return Given()
            case "star" | "escaped":
                return Multiply()
            case "times" if token.text == "x" and conventions.is_variable_x(self):
                return token.tex
            case "times" if token.token_type != "times":
                return r"\times" if token.text == "x" else r"\cdot"
            case "hyphen" if is_range_dash(self):
                return rf"\text{{{token.text}}}"
            case "modulo" if is_first:
                return MOD_FUNCTION
        return token.tex

    def _parse_unit(self, previous_types: list[ItemType]) -> Node:
        follows_quantity = bool(previous_types) and previous_types[-1] in ("number", "measurement_unit")
        is_spaced = follows_quantity and self.peek_type(-1) != "degree"
        unit = Unit(name=self.consume_tex(), spaced="yes" if is_spaced else "")
        return parse_postfixes(self, unit, "unit")

    def parse_factor(self) -> Node:
        token_type = self.types[self.index]
        node = self.parse_primary()
        return parse_postfixes(self, node, token_type) if self.types[self.index] in POSTFIX_TYPES else node

    def parse_primary(self) -> Node:
        token_type = self.types[self.index]
        if token_type in _OPEN:
            return self.parse_group()
        token = self.consume_token()
        if len(token.text) == 2 and (node := self._parse_scripted_pair(token)):
            return node
        if token_type in conventions.LETTER_TYPES:
            return self._parse_letters(token)
        match token_type:
            case "number":
                return _format_number(token)
            case "indexed" if token.text[1:] == "e" and self.is_adjacent(("caret",)):  # Ke^-rT
                return token.text
            case "indexed":
                return Subscript(base=token.text[0], index=conventions.make_index(token.text[1:]))
            case "word" | "identifier" | "constant" | "acronym":
                return Word(text=token.text)
            case "unit":
                return Unit(name=token.tex, spaced="")
            case "label":
                return self._parse_phrase(token)
            case "compound" if token.text in ("H2", "N2") and self.peek_type(-2) == "slash" and not self.is_reaction:
                return token.text  # W/H2 may hold a square
            case "compound":
                return parse_compound(token.text)
            case "function" | "routine" | "big_operator":
                return self._parse_function(token)
            case "root":
                return self._parse_root(token)
            case "command":
                return self._parse_command(token)
            case "prefix" if token.text == "∇" and self.is_adjacent(("greek",)) and self.peek_type(1) in CALLABLE_TYPES:
                return Subscript(base=token.tex, index=self.consume_tex())  # ∇θJ(θ)
            case "prefix" | "dots":
                return token.tex
        raise FormulaParseError(f"expected an operand, got {token_type} {token.text!r}")

    def parse_signed_primary(self) -> Node:
        self.increase_depth()
        sign = self._parse_sign()
        node = self.parse_primary()
        self.depth -= 1
        return make_row(sign, node) if sign else node

    def _parse_sign(self) -> str:
        tex = self.consume_tex() if self.peek_type() in _SIGN else ""
        return tex + " " if len(tex) > 1 else tex  # a space ends the command name \pm

    def _parse_scripted_pair(self, token: Token) -> Node | None:
        if node := implied_scripts.parse_real_space(self, token):
            return node
        if node := implied_scripts.parse_recurrence_term(self, self.statistics, token):
            return node
        if token.text in ("Sn", "Si") and not self.is_reaction and not self.is_adjacent(_AFTER_ELEMENT):
            return implied_scripts.split_indexed_pair(token.text)  # neither tin nor silicon
        return None

    def _parse_letters(self, token: Token) -> Node:
        if self.in_integral and token.token_type in ("differential", "du"):
            return Differential(variable=token.tex[1:])
        is_index = self.in_short_index or self.peek_type(-2) == "underscore"
        if not is_index and (node := implied_scripts.parse_letter_index(self, self.statistics, token)):
            return node
        return conventions.parse_variable(self, token)

    def parse_group(self) -> Group:
        self.increase_depth()
        may_be_empty = self.peek_token().tex == r"\{" and self.peek_type(-1) in _BEFORE_EMPTY_SET
        opener = self.consume_tex()
        body = self.parse_row()
        closer = self.consume_tex()
        if closer not in _CLOSERS_BY_OPENER.get(opener, (opener,)):
            raise FormulaParseError(f"expected the closer of {opener!r}, got {closer!r}")
        if body == "" and not may_be_empty:
            raise FormulaParseError(f"empty group after {opener!r}")
        self.depth -= 1
        return Group(body=body, left=opener + " " if opener[-1].isalpha() else opener, right=closer)

    def _parse_phrase(self, first_token: Token) -> Node:
        """Parse the words that name an event, with the spaces that separate them from adjacent symbols."""
        has_space_before = first_token.leading_spaces and self.peek_type(-2) not in _INFIX
        parts = [" " if has_space_before else "", first_token.text.lstrip("\\")]
        while self._is_at_phrase_word():
            token = self.consume_token()
            parts.append(" " + token.text if token.leading_spaces else token.text)
        if self.peek_type() in _START and self.peek_token().leading_spaces:
            parts.append(" ")
        return Word(text="".join(parts))

    def _is_at_phrase_word(self) -> bool:
        """Return whether a phrase continues. `P(at least 2 heads)` and `P(draws a king)` hold one phrase each."""
        if self.peek_type() == "label":
            return True
        text = self.peek_token().text
        return (text == "a" or text.isdigit()) and self.peek_type(1) == "label"

    def _parse_function(self, token: Token) -> Node:
        if token.token_type == "big_operator" or token.tex in (r"\sum", r"\prod", r"\lim"):
            return self._parse_big_operator(token)
        function = Function(command=token.tex)
        if token.text == "log" and implied_scripts.is_at_logarithm_base(self):
            return Subscript(base=function, index=self.consume_tex())
        return function

    def _parse_big_operator(self, token: Token) -> Node:
        if token.text in ("⋂", "⋃") and conventions.is_between_operands(self):  # typed for the binary operator
            return token.tex.replace("big", "")
        self.in_integral |= token.tex.endswith("int")
        operator = BigOperator(command=token.tex)
        if token.tex == r"\lim" and (bound := self._parse_limit_bound()):
            return Subscript(base=operator, index=bound)
        return operator

    def _parse_limit_bound(self) -> Node | None:
        """Parse the bound of `lim(x→0)`, `lim x→0` or `lim Δx→0`, if one follows."""
        if self.peek_type() in _OPEN and self.peek_type(2) == "arrow":
            return strip_brackets(self.parse_group())
        if self.peek_type(1) == "arrow":
            return self.parse_bound()
        if self.peek_token().tex == r"\Delta" and self.peek_type(2) == "arrow":
            return make_row(self.consume_tex(), " ", self.parse_bound())
        return None

    def parse_bound(self) -> Node:
        """Parse the `i=1` or `x→0` under a big operator."""
        parts = [self.parse_signed_primary(), " ", self.consume_tex(), " ", self.parse_signed_primary()]
        if self.is_adjacent(_SIGN) and self.peek_token(1).leading_spaces:  # the one-sided limit x→0+
            parts.append(self.consume_tex())
        return make_row(*parts)

    def _parse_root(self, token: Token) -> Node:
        index: Node = "" if token.tex == r"\sqrt" else token.tex
        if token.text == r"\sqrt" and self.is_adjacent(("square",)):
            index = self.parse_group().body
        if self.peek_token().text in ("(", "{"):
            return Root(body=strip_brackets(self.parse_group()), index=index)
        self.increase_depth()
        body = make_row(self._parse_sign(), self.parse_factor())
        self.depth -= 1
        return Root(body=body, index=index)

    def _parse_command(self, token: Token) -> Node:
        parse_argument = self._parse_text_argument if token.tex in _TEXT_COMMANDS else self._parse_math_argument
        parts: list[Node] = [token.tex]
        for _ in range(COMMAND_ARGUMENT_COUNTS[token.tex]):
            parts += "{", parse_argument(), "}"
        return make_row(*parts)

    def _parse_math_argument(self) -> Node:
        text = self.peek_token().text
        if text == "{":
            return strip_brackets(self.parse_group())
        if len(text) == 1 or self.peek_type() == "tex_command":  # \mathbb R
            return self.parse_signed_primary()
        raise FormulaParseError(f"expected a brace or one symbol, got {text!r}")

    def _parse_text_argument(self) -> Node:
        if self.peek_token().text != "{":
            raise FormulaParseError(f"expected a brace, got {self.peek_token().text!r}")
        start = self.index + 1
        self.parse_group()
        text_with_closer = "".join(" " * token.leading_spaces + token.text for token in self.tokens[start : self.index])
        text = text_with_closer[:-1]
        if not _TEXT_ARGUMENT.fullmatch(text):
            raise FormulaParseError(f"text argument {text!r} holds a special character")
        return text


def _format_number(token: Token) -> str:
    tex = token.tex.replace(",", "{,}")
    if token.text.isdigit() or "\\" in tex:
        return tex
    return _E_NOTATION.sub(r"\\mathrm{\1}{\2}", tex)
