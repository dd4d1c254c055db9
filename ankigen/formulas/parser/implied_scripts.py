"""Recognizes scripts that are typed on the baseline: `x1`, `wi`, `a_n+1`, and exponents that copying flattened."""

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.nodes import Function, Node, Power, Subscript, Unit, make_row
from ankigen.formulas.parser.cursor import Cursor
from ankigen.formulas.parser.indexed_letters import POSSIBLE_EXPONENTS
from ankigen.formulas.parser.statistics import FormulaStatistics
from ankigen.patterns import define_pattern

_SIGN = expand_types("SIGN")
_LATIN = expand_types("LATIN")
_LATIN_OR_NUMBER = expand_types("LATIN number")
_TERM_CONTINUATION = expand_types("SYMBOL LETTERS slash caret")
_SUPERSCRIPT = expand_types("caret superscript charge prime degree")
# The letters that take `i` or `j` as an index. Others more often form a product (`Ri`), a differential or a numeral.
_INDEXABLE_LETTERS = "abcenprstuvwxyzABCDEPSTWZ"
_OTHER_INDEXED_PAIRS = ("li", "qi", "gi", "kj", "mj", "lj", "qj", "gj")
_INDEXED_FUNCTION = define_pattern("[DEIMS][kxysv]|[efgh]k")  # Mx(t), but xf(x) is a product
_NEVER_PRODUCT = define_pattern("[A-FHKLP-TX-Z][jk]|[ABTXY]n|[DHLPTW][pq]|[STXYZ]t|[TUW]s")
_GREEK_QUANTITIES = ("ωn", "ωc", "ωd", "ψn", "εr", "θc", "μs", "μk")
_DEVIATION_INDEXES = ("x", "y", "X", "Y", "p", "m")
# In a formula with one of these tokens, `pi` is an indexed p and not the Greek letter.
_INDEXED_P_CONTEXT = {"pi": ("Σ", "∑", "sum", "SUM", "pj"), "Pi": ("Σ", "∑", "Ci", "Ki", "Qi", "Pj")}


def split_indexed_pair(text: str) -> Subscript:
    return Subscript(base=text[0], index=text[1])


def parse_letter_index(cursor: Cursor, statistics: FormulaStatistics, token: Token) -> Node | None:
    """Return the consumed `token` as a subscript if it ends in an index or the next token is one."""
    text = token.text
    next_token = cursor.peek_token()
    if text in _INDEXED_P_CONTEXT and _is_indexed_p(cursor, text):
        return split_indexed_pair(text)
    if len(text) == 2 and next_token.token_type != "underscore" and token.token_type != "named":
        return split_indexed_pair(text) if _is_indexed_pair(cursor, statistics, text) else None
    if not next_token.leading_spaces and _is_at_index(cursor, token):
        return Subscript(base=token.tex, index=cursor.consume_tex())
    return None


def _is_indexed_p(cursor: Cursor, text: str) -> bool:
    is_greek = text == "pi" and (cursor.peek_type(-2) == "number" or cursor.is_adjacent(("paren",)))  # 2pi  pi(a|s)
    return not is_greek and not cursor.spellings.isdisjoint(_INDEXED_P_CONTEXT[text])


def _is_indexed_pair(cursor: Cursor, statistics: FormulaStatistics, text: str) -> bool:
    base, index = text[0], text[1]
    is_counter = index in "nmkijN" or (index in "lrpMK" and "dots" in cursor.types)
    is_last_of_sequence = is_counter and base in cursor.numbered_bases  # x1 + … + xn
    is_indexable = base in _INDEXABLE_LETTERS or text in _OTHER_INDEXED_PAIRS
    is_sequence_element = index in "ij" and is_indexable and not _is_vector_component(cursor, text)
    is_paired = index in "ij" and {base + "i", base + "j"} <= cursor.spellings  # Ri ∩ Rj
    is_final_value = index == "f" and base in _INDEXABLE_LETTERS and base + "i" in cursor.spellings  # vf - vi
    if is_last_of_sequence or is_sequence_element or is_paired or is_final_value:
        return True
    known_pairs = _INDEXED_FUNCTION if cursor.is_adjacent(("paren",)) else _NEVER_PRODUCT
    return bool(known_pairs.fullmatch(text)) or text in statistics.indexed_quantities


def _is_vector_component(cursor: Cursor, text: str) -> bool:
    """Return whether the consumed `text` is a component of `x + yi`, `ai + bj` or `xi + yj + zk`."""
    follows_real_part = cursor.peek_type(-2) in _SIGN and cursor.peek_type(-3) in _LATIN_OR_NUMBER
    if follows_real_part and text[0] in "bvy":
        return True
    return {"ai", "bj"} <= cursor.spellings or {"xi", "yj", "zk"} <= cursor.spellings


def _is_at_index(cursor: Cursor, base: Token) -> bool:
    index = cursor.peek_token()
    if index.text == "∞":
        return base.text in ("S", "L", "T", "R")
    if index.text == "θ":  # a model with the parameters θ
        return base.text in ("f", "h", "p", "π") and cursor.is_adjacent(("paren",), 1)
    return base.token_type == "greek" and _is_at_index_of_greek(cursor, base)


def _is_at_index_of_greek(cursor: Cursor, base: Token) -> bool:
    index = cursor.peek_token()
    is_last_of_sequence = index.text == "n" and base.text in cursor.numbered_bases
    is_deviation = base.text == "σ" and (index.text in _DEVIATION_INDEXES or _is_at_squared_capital(cursor))
    is_sequence_element = index.tex in ("i", "j") and base.tex not in (r"\pi", r"\Delta", "b")
    is_left_side = cursor.index == 1 and cursor.peek_type(1) == "equals"
    is_defined = is_left_side and base.text in "στμρωεγ" and index.text in "xysbcefin"
    is_known = base.text + index.text in _GREEK_QUANTITIES
    return is_last_of_sequence or is_deviation or is_sequence_element or is_known or is_defined


def _is_at_squared_capital(cursor: Cursor) -> bool:
    letter = cursor.peek_token().text
    return len(letter) == 1 and letter.isupper() and cursor.peek_token(1).text == "²"


def parse_real_space(cursor: Cursor, token: Token) -> Node | None:
    """Return the consumed `token` as a power if it is the space of `x ∈ Rn`, `A ∈ Rm×n` or `f: Rn → Rm`."""
    if token.text not in ("Rn", "Rm", "Rd"):
        return None
    if cursor.peek_token(-2).tex not in (r"\in", r"\to", r"\subseteq") and cursor.peek_type() != "arrow":
        return None
    exponent: Node = token.text[1]
    if cursor.is_adjacent(("times",)) and cursor.is_adjacent(_LATIN_OR_NUMBER, 1):
        exponent = make_row(exponent, " ", cursor.consume_tex(), " ", cursor.consume_tex())
    return Power(base="R", exponent=exponent)


def parse_recurrence_term(cursor: Cursor, statistics: FormulaStatistics, token: Token) -> Node | None:
    """Return the consumed `token` and its shift as a subscript if it is a term of a recurrence."""
    if token.text not in statistics.recurrence_terms:
        return None
    index = token.text[1]
    has_shift = cursor.is_adjacent(_SIGN) and cursor.is_adjacent(("number",), 1)
    if has_shift and not cursor.is_adjacent(_TERM_CONTINUATION, 2):
        index += cursor.consume_tex() + cursor.consume_tex()
    return Subscript(base=token.text[0], index=index)


def is_at_logarithm_base(cursor: Cursor) -> bool:
    """Return whether the next token is the `b` of `logb(x)`."""
    return cursor.peek_token().text in ("a", "b") and cursor.is_adjacent(_LATIN) and cursor.is_adjacent(("paren",), 1)


def is_at_number_script(cursor: Cursor, base: Node) -> bool:
    """Return whether the number that follows `base` is a script, as in `x1`."""
    if base == "j" and cursor.peek_type(-2) in _SIGN and cursor.peek_type(-3) == "number":  # 3 + j4
        return False
    number = cursor.peek_token()
    return not number.leading_spaces and (number.text.isdigit() or (base == "t" and number.text == "½"))


def is_flattened_exponent(cursor: Cursor, statistics: FormulaStatistics, base: Node) -> bool:
    """Return whether the consumed number is an exponent of `base`, as in `cm2` or `O(n2)`."""
    letters = cursor.peek_token(-2).text
    tex_before_letters = cursor.peek_token(-3).tex
    if letters in ("R", "ℝ") and tex_before_letters == r"\in":
        return True
    if cursor.peek_token(-1).text not in ("2", "3") or cursor.peek_type() in _SUPERSCRIPT:
        return False
    if letters in ("χ", "chi") or (letters == "σ" and "Var" in cursor.spellings):
        return True
    if letters == "mc" or (letters == "r" and tex_before_letters == r"\pi") or isinstance(base, Unit):
        return True
    is_variable = letters.islower() or (letters == "N" and "O" in cursor.spellings)
    return is_variable and not isinstance(base, Function) and statistics.has_flattened_exponents


def is_possible_exponent(cursor: Cursor, indexed_letters: frozenset[str], base: Node) -> bool:
    """Return whether the consumed number is an index or an exponent, with no evidence for either: `mv2`, `I2R`."""
    if cursor.peek_token(-1).text not in POSSIBLE_EXPONENTS or isinstance(base, Function):
        return False
    letters = cursor.peek_token(-2).text
    is_gas = len(letters) > 1 and letters.endswith("O")  # PaO2
    if is_gas or letters[-1] in indexed_letters or cursor.peek_type() in _SUPERSCRIPT:
        return False
    is_function_name = letters in ("f", "g", "h") and cursor.is_adjacent(("paren",))
    return not is_function_name and not cursor.is_list


def is_possible_fraction_script(cursor: Cursor, base: Node) -> bool:
    """Return whether the consumed number may form one script with a denominator, as in `T1/2` and `x3/2`."""
    if cursor.peek_token(-1).text not in ("1", "3") or isinstance(base, Function):
        return False
    return cursor.is_adjacent(("slash",)) and cursor.is_adjacent(("number",), 1) and cursor.peek_token(1).text == "2"


def is_at_shifted_index(cursor: Cursor, statistics: FormulaStatistics) -> bool:
    """Return whether the next tokens are the `n+1` of `a_n+1`, alone or unspaced among spaced operators."""
    if cursor.peek_token().text not in ("i", "j", "k", "m", "n", "t"):
        return False
    sign, shift = cursor.peek_token(1), cursor.peek_token(2)
    if sign.token_type not in _SIGN or not shift.text.isdigit():
        return False
    if sign.leading_spaces or shift.leading_spaces or cursor.is_adjacent(_TERM_CONTINUATION, 3):
        return False
    is_whole_formula = cursor.peek_type(-3) == "edge" and cursor.peek_type(3) == "edge"
    return is_whole_formula or (shift.text in ("1", "2") and statistics.has_spaced_operators)


def is_at_second_index(cursor: Cursor, first_index: str) -> bool:
    """Return whether the next tokens are the `,j` of `a_i,j`."""
    second_index = cursor.peek_token(1)
    is_pair = cursor.peek_token().text == "," and first_index + second_index.text in ("ij", "ik", "il", "jk", "mn")
    return is_pair and not second_index.leading_spaces and not cursor.is_adjacent(("underscore",), 2)
