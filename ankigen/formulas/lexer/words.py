"""Classifies a run of Latin letters as a variable, a product such as `mc`, a unit or a word."""

from ankigen.formulas.lexer.token_types import TokenType
from ankigen.patterns import define_pattern


def _parse_word_set(row: str) -> frozenset[str]:
    return frozenset(row.split())


_LETTER_TYPES: dict[str, TokenType] = {
    **dict.fromkeys("aAI", "article"),  # also words
    **dict.fromkeys("fghpPEO", "function_letter"),  # by convention, functions
    **dict.fromkeys("ms", "unit_letter"),  # m² and s⁻¹ are units
    "n": "letter_n",  # n-1 and n/2 are sums, where B-12 and w/2 are not
    "x": "letter_x",  # also a multiplication sign
}
# Words of two letters, in English and its neighbours. Between operators they are products: `ax + by`.
_PARTICLES = _parse_word_set("""
    am an as at be by do go he hi if in is it me my no of oh ok on so to up us we vs eg ie
    An As At Be By Do Go He If In Is It My No Of On Or So To Up We OR IF IS OK TO IN
    al da de di el en er es et il im ja je la le lo na ne ni op ou se si su te un um za ze zu Es El La Le
""")
# These end a formula even after an operator.
_STOP_WORDS = _parse_word_set("""
    or the and are was for not but all any can has its let per via with when where then than that this thus since
    from into which while will each some such hence given gives also only iff means because therefore what how
    why try The And For Let With When Where Then That This Thus Since Hence Given What How Why Try Find Solve AND
    NOT der die das und ist für mit wenn dann van het een hij zij les des est que
""")
_KEYWORDS = _parse_word_set("""
    int char bool float const def elif return printf println print echo export void unsigned func fn sudo
    uint mut foreach alias chmod grep sed awk git curl WHERE SET SELECT
""")
UNITS = _parse_word_set("""
    kg mg ug km cm mm nm dm pm mL ml dL ms ns Hz kHz MHz GHz Pa kPa MPa atm mol mmol kJ MJ eV keV MeV GeV kW MW
    kWh mA mV kV kN Nm Js rad ft mph mmHg cal kcal amu dB hr KB MB GB TB
    KiB MiB GiB TiB Wb Bq nC nF pF mJ mW mT GJ
""")
UNIT_LETTERS = _parse_word_set("m s g K J N V A W L C M T F h Ω")
# `Vmax` and `F_net` carry these as subscripts.
SUBSCRIPT_WORDS = _parse_word_set("""
    max min avg net tot total out eff rms eq sp ext sys rev crit obs vap fus rxn cell surr
    opt def system surroundings univ universe initial final
""")
_INDEXED_NAMES = _parse_word_set("""
    Ka Kb Kc Kp Kw Km Ksp Keq Ke Ea Ek Ep kB Cp Cv Fg Fn Ff Fc Fx Fy Vd Vf Vi Vo Vb Vc Vp Vs Vx Vy Yd Qd Qs Qh Qc
    Xi Xj Xn Yi Yj Rf Rm Rp Tc Tf Icm Qm Sxx Sxy Syy
    Kd Ki Kf kcat Mr Vt Ic fxx fyy fxy
""")
_TERMINALS = _parse_word_set("in th oc sc ds gs be ce cc dd pp ref")  # of a circuit: `Vgs`, `Rth`
# No English word starts as `Rload` or `Tmean` does.
_LETTER_AND_WORD = define_pattern(
    "(?!Kn|P[fn]|Kcal|Kpa)(?:[FJKPQRTVX][cdfgmnpt]|[QRTVX][ls]|[QV]h)[a-z]{0,9}[aeiou][a-z]{0,9}"
)
GREEK_WORDS = _parse_word_set("να με σε τα τη θα αν ως μη")

# The elements of school chemistry. The rarer ones would turn `P2V2` and `PbY` into compounds.
_TWO_LETTER_ELEMENTS = "A[glu]|B[ar]|C[adlrsu]|Fe|Hg|Li|M[gn]|N[ai]|P[bt]|S[inr]|Zn"
ONE_LETTER_ELEMENTS = "HCNOFPSKIB"
_COUNT = "_?(?:[1-9][0-9]|[2-9])|₁[₀-₉]|[₂-₉][₀-₉]?|~[0-9]{1,2}~"
_ATOMS = rf"(?:(?:{_TWO_LETTER_ELEMENTS}|[{ONE_LETTER_ELEMENTS}])(?:{_COUNT})?){{1,12}}"
_GROUPS = rf"{_ATOMS}(?:\({_ATOMS}\)(?:{_COUNT}))?"
_STATE = r"\((?:aq|[slg])\)"
_CHARGE = rf"[+−-](?={_STATE}|$|[\],.])|[²³]?[⁺⁻](?![¹²³⁰-ⁿ])|\^[1-4]?[+−-](?={_STATE})"
# A count or a symbol of two letters tells a compound from an acronym, and `C3` or `N_2` is more often something else.
_COMPOUND_LOOKAHEAD = (
    r"(?=[A-Z]+[a-z0-9₀-₉~]|[A-Z]{2,}(?:_|\((?:aq|[slg])\)))(?!(?:[BCFKPSI]|[HNO][0-9₀-₉])[0-9₀-₉]+(?![A-Z]))"
)
ISOTOPE = r"[⁰¹²³⁴-⁹]{1,3}(?:₋?[₀-₉]{1,3}[npe]|[₀-₉]{0,3}[A-Z][a-z]?)(?![A-Za-z])"
ION = rf"(?:{_GROUPS}|(?<=\[)[A-Z])(?:{_CHARGE})(?:{_STATE})?"
COMPOUND = rf"{_COMPOUND_LOOKAHEAD}{_GROUPS}(?:{_STATE})?(?![A-Za-z0-9₀-ₜ])"

# Names are often typed with no space around them. Each capture group is one token.
_FACTOR, _DIFFERENTIAL = "(mg|[ck]n|[nmxykri]|[nqv]{0,2}[A-Z]{1,3})?", "(d[xyztuv])"
_CONCATENATED_NAMES = define_pattern(
    "|".join(
        (
            f"{_FACTOR}(log|ln|sqrt|[dD]elta)([A-Za-z]?)",  # nlogn  RTlnK
            f"{_FACTOR}(lg|sin|cos|tan|pi)([xnrA-Z]?)",  # sinx
            "(sec|csc|cot|det|argmax|argmin)(x|[A-Z]{1,2})",
            "(sinh|cosh|tanh|cosec)(x)",
            "(sin|cos|tan|sec|csc|cosec)([xA-C])(sin|cos|tan|cot)([xyA-C])",
            f"([a-z])?(log|ln|sin|cos|tan|sec)([a-z]){_DIFFERENTIAL}",  # xlnxdx
            f"([xyuv]|d[xyz]){_DIFFERENTIAL}",  # udv  dxdy
            "([A-Zmn])(x)([A-Zmn])",  # AxB
            "([a-cw][nik])([xv][nik])",  # anxn
            "(p)(K[abw])",  # pKa
            "(alpha|beta|gamma|lambda|sigma|theta|omega|rho)([A-Z])",
        )
    )
)
_UNSPLIT_WORDS = _parse_word_set("logs logo logy deltas Deltas pin pix Blog Clog Flog Slog Stan Api Alg")
_TYPED_WORD_SETS: dict[TokenType, frozenset[str]] = {
    "particle": _PARTICLES,
    "stop": _STOP_WORDS,
    "keyword": _KEYWORDS,
    "unit": UNITS,
    "constant": frozenset({"constant"}),
    "du": frozenset({"du"}),
}
_MAX_PRODUCT_LENGTH = 3
_MIN_IDENTIFIER_LENGTH = 5


def split_concatenated_names(letters: str) -> list[str]:
    """Return the names in `letters`: `n`, `log` and `n` for `nlogn`."""
    if letters not in _UNSPLIT_WORDS and (match := _CONCATENATED_NAMES.fullmatch(letters)):
        return [name for name in match.groups() if name]
    return [letters]


def classify_letters(letters: str) -> TokenType:
    """Return the token type of a run of ASCII `letters`."""
    if len(letters) == 1:
        return _LETTER_TYPES.get(letters, "capital" if letters.isupper() else "letter")
    for token_type, word_set in _TYPED_WORD_SETS.items():
        if letters in word_set:
            return token_type
    if _has_index(letters):
        return "indexed"
    if _is_differential(letters):
        return "differential"
    return _classify_by_letter_case(letters)


def _classify_by_letter_case(letters: str) -> TokenType:
    if letters.isupper():
        return "capitals" if len(letters) == 2 else "acronym"
    is_mixed_case = not letters[1:].islower()
    has_vowel = not set(letters.lower()).isdisjoint("aeiou")
    if len(letters) <= _MAX_PRODUCT_LENGTH and (is_mixed_case or not has_vowel):
        return "product"
    if len(letters) == 2:
        return "short" if letters.islower() else "product"
    is_camel_case = letters[0].islower() and is_mixed_case
    return "identifier" if is_camel_case and len(letters) >= _MIN_IDENTIFIER_LENGTH else "word"


def _is_differential(letters: str) -> bool:
    return len(letters) == 2 and letters[0] == "d" and (letters[1] in "xyztrsvwq" or letters[1].isupper())


def _has_index(letters: str) -> bool:
    base, index = letters[0], letters[1:]
    return (
        letters in _INDEXED_NAMES
        or index in ("ij", "ji", "max", "min", "avg", "rms")  # an entry of a matrix, or `vmax`
        or (base.isupper() and index in SUBSCRIPT_WORDS)
        or (base in "VIRZ" and index in _TERMINALS)
        or bool(_LETTER_AND_WORD.fullmatch(letters))
    )
