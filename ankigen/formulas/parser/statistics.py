"""Properties of a whole formula that decide whether its letters and digits are implied scripts."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

from ankigen.formulas.lexer.token_types import expand_types
from ankigen.formulas.parser.cursor import Cursor
from ankigen.patterns import define_pattern

_SIGN = expand_types("SIGN")
_INFIX = expand_types("OPERATOR RELATION arrow")
_RELATION = expand_types("RELATION")
_AFTER_TERM = expand_types("SIGN RELATION CLOSE edge")
_SEQUENCE_TERM = define_pattern("(?!ln)[A-Za-z][hijknt]")
# A letter and its index, except for well-known products (`Fd`), complements (`Ac`), elements and words.
_QUANTITY = define_pattern(
    "(?!F[ds]|[GN][mp]|M[agc]|[A-D]c|Ap|Re|Pr|[CDGMNS]o|[BGLNR]a|[AI][lmnsf]|On)"
    "(?:[A-Z][acdfghik-ps]|[HPQRTV][er]|v[fginopxy]|f[cs]|[xyvi][ABCL]|[XY]b|Z[nq])"
)
# Two letters that are not a function, a Greek letter, a well-known product, a word or a differential.
_LETTER_PAIR = define_pattern("(?!l[gn]|pi|[mn]u|[Mm][ag]|i[fns]|o[fr]|to)[A-Za-ce-z][a-z]|[a-ce-z][A-Z]")
# A pair that is an indexed quantity if another pair has the same first letter.
_INDEXABLE_PAIR = define_pattern("(?!R[mn]|F[ds])[A-Z][a-eh-t]|[jmnrvwx][A-DLR]")


class FormulaStatistics:
    """Each property is computed on first use, which keeps parsing linear in the number of tokens."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor

    @cached_property
    def indexed_quantities(self) -> set[str]:
        """The letter pairs that are one quantity.

        `Gc` is one if the formula defines it, or also has `G0` or `Gp`. Then so is `Hc`, which has the same index.
        """
        cursor = self._cursor
        candidates = set(filter(_QUANTITY.fullmatch, cursor.spellings))
        pairs = candidates | {text for text in cursor.spellings if len(text) == 2 and text[0].isupper()}
        base_counts = Counter(text[0] for text in candidates)
        quantities = {text for text in candidates if base_counts[text[0]] > 1 or text[0] in cursor.numbered_bases}
        quantities |= {text for text in pairs if text[1] == "t" and text[0] in cursor.numbered_bases}
        quantities |= self._find_pairs_with_shared_base()
        if cursor.types[1] in _RELATION:
            quantities |= candidates & {cursor.tokens[0].text}
        indexes = {text[1] for text in quantities | self.recurrence_terms} - set("xy")
        return quantities | {text for text in pairs if text[1] in indexes}

    def _find_pairs_with_shared_base(self) -> set[str]:
        """Return the pairs of `Tt + 2Tp` or `nA + nB`, except where the second letter is also a variable.

        Lowercase pairs are products (`mg - ma`), unless the formula has explicit ones: `kf * [A] = kb * [B]`.
        """
        spellings = self._cursor.spellings
        pairs = [text for text in spellings if _LETTER_PAIR.fullmatch(text)]
        base_counts = Counter(text[0] for text in pairs)
        has_explicit_product = "star" in self._cursor.types
        bases = {text[0] for text in pairs if has_explicit_product or _INDEXABLE_PAIR.fullmatch(text)}
        shared_bases = {base for base in bases if base_counts[base] > 1}
        return {
            text
            for text in pairs
            if text[0] in shared_bases and text[1] not in spellings and text[1] not in base_counts
        }

    @cached_property
    def has_spaced_operators(self) -> bool:
        cursor = self._cursor
        if "dots" in cursor.types or "given" in cursor.types:
            return True
        typed_tokens = zip(cursor.tokens, cursor.types, strict=True)
        return any(token.leading_spaces and token_type in _INFIX for token, token_type in typed_tokens)

    @cached_property
    def recurrence_terms(self) -> set[str]:
        """The `an` of `an = an-1 + 2`: it occurs twice, once with an unspaced shift among spaced operators."""
        tokens = self._cursor.tokens
        shifted_texts = {
            term.text
            for term, sign, shift in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if shift.text in ("1", "2")
            and sign.token_type in _SIGN
            and not (sign.leading_spaces or shift.leading_spaces)
        }
        terms = set(filter(_SEQUENCE_TERM.fullmatch, shifted_texts))
        if not terms or not self.has_spaced_operators:
            return set()
        text_counts = Counter(token.text for token in tokens)
        return {text for text in terms if text_counts[text] > 1}

    @cached_property
    def has_flattened_exponents(self) -> bool:
        """True for `ax2 + bx` and `a2 + b2`: each number is 2 or 3 and ends a term, which is rare for indexes."""
        cursor = self._cursor
        numbered_letters: set[str] = set()
        plain_letters: set[str] = set()
        for index, (token, next_token) in enumerate(pairwise(cursor.tokens)):
            if not token.text.islower() or len(token.text) > 2:
                continue
            if next_token.token_type != "number" or next_token.leading_spaces:
                plain_letters.add(token.text[-1])
            elif next_token.text in ("2", "3") and cursor.types[index + 2] in _AFTER_TERM:
                numbered_letters.add(token.text[-1])
            else:
                return False
        return "O" in cursor.spellings or self._is_polynomial(numbered_letters, plain_letters)

    def _is_polynomial(self, numbered_letters: set[str], plain_letters: set[str]) -> bool:
        cursor = self._cursor
        if "2" not in cursor.spellings or "separator" in cursor.types:
            return False
        has_repeated_letter = not numbered_letters.isdisjoint(plain_letters)
        if _SIGN.isdisjoint(cursor.types):
            return has_repeated_letter and "f" in plain_letters  # f(x) = x2
        return has_repeated_letter or len(numbered_letters) > 1
