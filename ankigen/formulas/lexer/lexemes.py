"""The patterns that split a chunk of text into lexemes.

A pattern sees one chunk between spaces, so `^` and `$` match at spaces. The first row that matches wins. A row's name
is a token type, or a lexeme type that `conversion` maps to one. A `boundary` ends a formula, `opaque` text also
vetoes a formula that it touches, and `code` is evidence against every formula in its window.
"""

import re

from ankigen.formulas.lexer import words
from ankigen.formulas.lexer.symbols import SUBSCRIPTS, SUPERSCRIPTS, SYMBOLS
from ankigen.patterns import define_pattern
from ankigen.record import Record

_LONG_SYMBOLS = sorted((text for text in SYMBOLS if len(text) > 1 and not text.isalpha()), key=len, reverse=True)
_SUBSCRIPT_WORD = f"(?:{'|'.join(sorted(words.SUBSCRIPT_WORDS))})"
_EXPONENT = "[A-Za-z0-9+/-]{1,9}+"
_GREEK = "[Ά-ωἀ-ῼ\u0300-\u0345]"
_DATE_PARTS = "|".join(f"(?:[{separator}][0-9]{{1,4}}){{2,3}}" for separator in "-/.")

_MARKUP = (
    ("opaque", r"""^(?=.*\^[<>="'&|!%#@]).{20,}"""),  # encoded data: no exponent starts with such a sign
    (
        "escaped_symbol",
        r"(?<![\w*)\]])(?:\*[A-Za-z]\*|_[A-Za-z]_|\*\*[A-Za-z]\*\*|__[A-Za-z]__)(?![A-Za-z0-9*_])",
    ),  # *x*
    ("superscript_symbol", r"(?<=\b[fhQVπ])\\?\*(?=\([a-z][,)])"),  # h*(n)
    ("superscript_symbol", r"(?<=[0-9a-z],[0-9a-z]\})\\?\*(?![\w*(])"),  # {0,1}*
    ("escaped", r"(?<=[\w)\]])\\\*(?=[\w(])"),  # multiplies within a formula, but makes none
    ("escaped_symbol", r"\\[*|]|(?<!\\[{}])\\[{}](?!(?<=\{)\\\{)"),  # editors, tables and TeX escape these
    ("escaped_symbol", r"\\(?:left|[bB]igg?l?)(?:[(\[|]|\\\{)|\\(?:right|[bB]igg?[lr]?)(?:[)\]|]|\\\})"),
    ("boundary", r"^\^[0-9a-z]{6}$"),  # Obsidian's name for a block
    ("opaque", r"\^(?:st|nd|rd|th)\b"),  # 2^nd
    ("delimited_script", r"\^(?:-?[A-Za-z0-9]{1,3}|[+*])\^(?![\w({-])"),  # Pandoc's x^2^
    ("delimited_script", rf"\^(?:{_EXPONENT}|\({_EXPONENT}\)){{1,12}}+\^(?=$|[),.;])"),  # b^d/2^
    ("delimited_script", r"(?<=[\w)])~(?:[A-Za-z0-9]{1,2}(?:[-+][0-9])?|[a-z]{3})~(?!~)"),  # and x~1~
    ("opaque", r"(?<=[\w)])~[\w()]{3,9}~(?!~)"),
)
_PROSE = (
    ("boundary", r"(?<![\w.])(?:[A-Za-z]\.){2,}"),  # e.g.
    (
        "boundary",
        r"(?<=[\w)])['’](?:s|t|d|m|ll|re|ve|th)\b|(?<=[a-z]{2})(?<!eta|max|phi|rho|exp|inf)(?<!mu|pi)\(e?s\)",
    ),  # x's  root(s)
    ("boundary", r"(?<=\))-?(?:st|th)\b|(?<=[0-9])-(?:st|th)\b|^\((?:iii?|iv|vi)\)"),  # (n+1)th  (ii)
    ("boundary", r"(?<=[0-9])◦|◦(?=[CF]\b)"),  # 20◦C, as copied from a PDF
    ("identifier", r"\b(?:[A-Za-z]{3,9}+[0-9]{3,9}+[A-Za-z]++|[Ll]og4[a-z]++)"),  # the course csc343h
    ("word", r"\bI(?:²|\^2\^)[CS]\b|\bI/O(?=\([0-9])|\b[Cc]md\b"),
    ("word", r"\b[0-9]{1,9}(?:st|nd|rd|th)(?![\w/^(])"),  # 2nd
    ("word", r"\b(?<![\w)]\()(?:[nN]/[aA]|[IiAa]/[OoCc]|w/[o0-9]?|b/c|R/W)(?![\w/^(])"),  # n/a
    ("word", r"(?<![\w)])(?:[CNOS]-){0,9}[CNOS][=≡][CNOS](?:[-=][CNOS]){0,9}H?(?![\w^(+/\\-]|\*[\w(])"),  # the bond C=O
    (
        "opaque",
        rf"\b[0-9]{{1,4}}(?:{_DATE_PARTS})\b(?<![-/.][0-9])|\b(?:0[xb]|U\+)[0-9A-Fa-f]++(?!\^)",
    ),  # 2016-10-08  0xFF
    ("opaque", r"\b[0-9]{1,2}:(?:0[0-9]|[0-5][0-9](?::[0-5][0-9]|(?=[AaPp][Mm])))"),  # a time of day
    ("opaque", r"\b(?:a-z|A-Z)\b"),
    ("range", r"^[0-9][0-9.]*+–[0-9]++(?:\.[0-9]++)?+(?![\w=^(+*/])"),
    ("period", r"\.(?=[A-Z][a-z]++(?![\w(.]))"),  # a sentence that starts without its space
)
_SCRIPTS = (
    ("ion", r"(?<=[\w)\]])\^[+−-](?=$|[,.;)\]])|(?:(?<=[A-Z\]])|(?<=[A-Z][a-z0-9]))\^[1-9][+−-](?=$|[,.;)\]])"),
    ("ion", r"(?<=[ℕℤℚℝ])\+(?![\w(])|(?<=[a-zA-Z]\(0)[-+](?=\))"),
    ("inline_subscript", r"(?:(?<=\[[A-Z]\])|(?<=\[[A-Z]{2}\]))(?:[0tT]|eq)\b"),  # [A]0
    ("lookalike", r'(?<=\b[a-z])"(?=\()'),  # f"(x)
    ("superscript_symbol", r"(?<=[\w)\]}])(?:⊤|∗(?![\w(√])|∗(?=\([a-z][,)]))"),  # y⊤ and x∗, as copied from a PDF
    ("spacing_accent", r"(?<=\b[py])\^(?=$|[),=])|(?<=\b[^\W\d_])ˆ(?![\w(−-])"),  # y^
    ("spacing_accent", r"(?<=\b[^\W\d_aeiou])[˙¨ˉ](?![a-z]{2})"),  # x˙, but u¨ber is a word from a PDF
    ("radical", r"(?<![\w)\]])[³⁴-⁹ⁿ]√|[∛∜]"),
    ("indexed", r"\b[fFp][XYZ](?=\()|\b[fF][xy](?=\([xy][,)])"),  # the density fX(x)
    ("indexed", r"(?<=[Δ∆])[A-Z][bfcr]\b|\ban(?=[-+][12]\b)"),  # ΔHf  an-1
    ("superscript", r"(?<=\b(?:sin|cos|tan))2(?=\()"),
    ("inverse", r"(?:(?<=\b[fg])|(?<=sin|cos|tan))[-−]1(?=\()"),  # f-1(y)
    ("inline_subscript", rf"(?<=[A-Z]°)(?:{_SUBSCRIPT_WORD}|[a-z]{{5,9}}|f)\b"),  # ΔH°f
    ("inline_subscript", rf"(?<=[α-ω])(?<![α-ω]{{2}}){_SUBSCRIPT_WORD}(?![\w(])"),  # λmax
    ("superscript_symbol", r"(?<=[A-Z)\u0302])†(?=[A-Z)(]|$)"),
    ("number_base", r"(?<=[0-9])(?<!_[0-9])_(?:2|8|10|16)\b"),  # 101_2
)
# Signs and names that are math only among these neighbours.
_CONTEXT_DEPENDENT = (
    ("cardinality", r"(?<![\w#])#(?=(?:[A-Z]|ker)?\()"),  # the size #(A) of a set
    ("point", r"(?<=\b[A-Za-z])\.(?=[A-Za-z](?![\w.]))(?<!\b[ie]\.)"),  # a.b
    (
        "point",
        r"(?<=\))\.(?=(?:[A-Za-z]?|log|ln|sin|cos)\(|[A-Z]\b)|(?<=\b[A-Za-z])\.(?=\(|(?:sin|cos|ln)\(|log[_(])|(?<=[A-Z)]')\.(?=[A-Z(])",
    ),  # P(A).P(B)  A'.B
    ("symbol", r"(?<=\w)\|(?=\|\w{1,3}\|(?:(?!\|)|\|\w))"),  # |u||v| holds no double bar
    ("doubled", "^==$"),
    ("lookalike", r"^(?:/\\|\\/)$|(?<=,)\.\.(?=,)|(?<=[0-9])∘(?!\w|\()|(?<=\w)\.\.(?=\w{1,3}\b)"),
    ("lookalike", r"\u0338=|=\u0338|\bο(?=\()|\bƛ"),
    ("entails", r"^\|=$"),
    ("boundary", r":{3,}|(?<![\w>])::|::(?![\w~])"),  # but std::max is code
    ("word", r'(?<=P\()"[^\W_]{1,20}"|(?<=[|∣])"[^\W_]{1,20}"(?=\))'),  # P("free"|spam)
    (
        "word",
        r"(?<![A-Za-z_\\])(?!gcd|csc|l[ng])[bcdghlpv][b-df-hj-np-tv-w]{2}(?=\([a-z0-9]{1,2}\))",
    ),  # cdf(x) is no product
    ("rounded_letter", r"⌊[A-Za-z]⌋|⌈[A-Za-z]⌉"),
    ("ket", r"(?<![A-Za-z|])\|(?:[01]{1,4}|[-+a-zψφϕΨΦ]|[-+][xyz])[>⟩](?![=\w])"),  # |0>
    ("numbered_greek", r"(?<![\w-])(?:[θλμωφϕτρ](?=[0-9]\b)|[αβσ](?=0\b))"),  # λ1, but β2 is a receptor and χ2 a square
    ("numbered_greek", r"(?<=[0-9])π\b|^π(?=r[a-z]\b)"),
    ("letter_n", r"(?<=\bO\()N(?=[23]\b)"),  # O(N2) holds no nitrogen
    ("ampersand", "^&$"),
    ("percent_change", "%(?=[Δ∆])"),  # %ΔP
    ("distribution", r"\b(?:[Gg]amma|beta|Normal|Binomial|Uniform)(?=\([^()]{1,20},)"),  # no Greek letter is meant
    ("named_accent", r"(?<![^\W_])(?!(?<=^\()[\w-]++\))(?:[xyXYp]-?(?:hat|bar)|[xyzq]dot|[A-FRS]bar)(?![^\W_])"),
    ("combination", r"\b[1-9][0-9]{0,2}[CP][0-9]{1,2}\b(?!\.[0-9])"),  # 5C2
    ("lookalike", r"(?<=\w)•(?=\w)"),
    ("period", "•"),  # which multiplies between symbols only
    ("relation", "^(?:∥|≤p)$"),
    ("function_letter", "^T(?=:)"),  # a linear map
    ("indexed", r"\bH[0a](?=:)"),  # a hypothesis
    ("ambiguous_function", r"\bsec(?=\([xθ])|\binf(?=[({])"),  # no second is meant, and no infinity
    ("factors", r"\b[A-Za-z]{1,3}(?=(?:sin|cos|tan)[α-ωϕ\u2061])(?<!arc)"),  # qvBsinθ
    ("letter_n", r"(?<![\w.-])[Nijk](?=[-/][12]\b(?!-))|(?<=\b1/)(?<!\.1/)[A-Zfkprt]\b(?![(_^'])"),  # N-1  1/f
    ("letter_n", r"(?<![\w.-])[bpqr](?=-1\b(?![-.]\w))"),  # p-1, but l-1 is per litre
    ("differential", r"(?<=\bd/)d[a-z]\b"),  # d/da
    ("dimensions", r"(?<![\w^])[0-9]++(?!x1x2)(?:(?:x[0-9]++){3,}+|x[0-9]{2,}+(?:x[0-9]++)?)(?![\w^])"),  # 800x600
)
_SYMBOL_SEQUENCES = (
    ("opaque", r"[$€£¥#@][\w.,]+|\\[!-/:-@\[-`{-~]"),  # $5  #tag  \_
    ("code", r"^[a-z]{2,12}:[0-9]{1,4}>$|\b[A-Z]{2,20}_[A-Z]{2,20}_[A-Z]"),  # octave:3>  MAX_ROW_COUNT
    ("code", r"(?<=[\w)\]])\.[A-Za-z_]\w*|^--\w"),  # list.pop  --flag
    ("symbol", "|".join(map(re.escape, _LONG_SYMBOLS))),
    ("lookalike", r"^\+-|^\.\.$"),
    ("code", r"\+\+|[-+*/|&^%]=(?![^\s\w])(?<!\|=)|&&|::|//|\(\)|\[\]|===|<-$|(?<=\w)\*\*(?=[0-9])"),
    ("boundary", r"={2,}|\*{2,}|_{2,}|~{2,}|-{2,}"),  # emphasis, blanks and dashes
)
_NAMES_AND_NUMBERS = (
    ("italic_function", "𝑙𝑜𝑔|𝑙𝑛|𝑠𝑖𝑛|𝑐𝑜𝑠|𝑡𝑎𝑛|𝑒𝑥𝑝|𝑙𝑖𝑚"),
    ("opaque", "[𝐀-𝚣]{5,}"),  # a word in styled letters
    ("tex_command", r"\\[A-Za-z]+(?:\\limits(?![a-z]))?"),
    ("compound", rf"(?<![A-Za-z])(?=[A-Z])(?:{words.ION}|{words.COMPOUND})"),
    ("compound", rf"(?<![^(\[=+→>]){words.ISOTOPE}"),
    ("label", rf"(?<=_){_SUBSCRIPT_WORD}(?![A-Za-z])"),
    ("number", r"(?:[0-9]\.[0-9]{1,20}[eE][-+]?|\b1[eE]-?|\b[2-9][eE](?=-|[4-9]|[0-9]{2})-?)[0-9]{1,3}(?![0-9])"),
    ("number", r"(?<![^=≈<>])[0-9]{1,9},[0-9]{1,2}(?![0-9)\]}]|[,.][0-9.…])"),  # 9,81
    ("number", r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|(?<![\w.)])\.[0-9]+"),
    ("unit", r"(?<![^\W\d])[µμ][gmsLMFAVWHJ]\b"),
    ("temperature", r"(?<![\w)])[°º][CF]\b"),
    ("latin_letters", "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+"),
    ("foreign", rf"(?={_GREEK}{{6}})[Ά-ωἀ-ῼ]{{1,20}}+[\u0300-\u0345]{_GREEK}*+"),  # a word whose accents stand apart
    ("greek_letters", r"[µΆ-ϖϰ-ϵἀ-ῼ]+"),
    ("charge", f"[²³]?[⁺⁻](?![{''.join(SUPERSCRIPTS)}])"),
    ("superscript", f"[{''.join(SUPERSCRIPTS)}]+"),
    ("subscript", f"[{''.join(SUBSCRIPTS)}]+(?:(?<=₁)/₂)?"),
)
_ROWS = (
    *_MARKUP,
    *_PROSE,
    *_SCRIPTS,
    *_CONTEXT_DEPENDENT,
    *_SYMBOL_SEQUENCES,
    *_NAMES_AND_NUMBERS,
    ("symbol", "(?s:.)"),
)
_LEXEME = define_pattern("|".join(f"({pattern})" for _, pattern in _ROWS))


class Lexeme(Record, frozen=True):
    lexeme_type: str
    text: str


def split_lexemes(chunk: str) -> list[Lexeme]:
    """Return the lexemes of `chunk`, which holds no space."""
    lexemes = []
    for match in _LEXEME.finditer(chunk):
        lexeme_type, _ = _ROWS[(match.lastindex or 0) - 1]  # each row is one capture group
        lexemes.append(Lexeme(lexeme_type=lexeme_type, text=match[0]))
    return lexemes
