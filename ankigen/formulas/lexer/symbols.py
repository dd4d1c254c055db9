"""The token type and the TeX of each symbol and name that a formula can hold.

To add a symbol, add it to a row here. A character that alone indicates a formula must also be in `prefilter`.
"""

import unicodedata

from ankigen.formulas.lexer.token_types import TokenType
from ankigen.record import Record


class Symbol(Record, frozen=True):
    token_type: TokenType
    tex: str


def _parse_pairs(row: str) -> dict[str, str]:
    """Return `{"a": "b", "c": "d"}` for the `row` `"a b  c d"`."""
    items = row.split()
    return dict(zip(items[::2], items[1::2], strict=True))


# Capitals that look Latin, and omicron, are missing: they occur in Greek prose only.
GREEK = _parse_pairs(r"""
    α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ϵ \epsilon  ζ \zeta  η \eta  θ \theta  ϑ \vartheta
    ι \iota  κ \kappa  λ \lambda  μ \mu  µ \mu  ν \nu  ξ \xi  π \pi  ϖ \varpi  ρ \rho  ϱ \varrho  σ \sigma  τ \tau
    υ \upsilon  φ \varphi  ϕ \phi  χ \chi  ψ \psi  ω \omega  Γ \Gamma  Δ \Delta  ∆ \Delta  Θ \Theta  Λ \Lambda
    Ξ \Xi  Π \Pi  Σ \Sigma  Φ \Phi  Ψ \Psi  Ω \Omega  Ω \Omega
""")

_ROWS: dict[TokenType, str] = {
    "greek": r"""
        ℝ \mathbb{R}  ℕ \mathbb{N}  ℤ \mathbb{Z}  ℚ \mathbb{Q}  ℂ \mathbb{C}  ℙ \mathbb{P}  ℓ \ell  ℏ \hbar  ħ \hbar
        ℎ h  ℒ \mathcal{L}  ℋ \mathcal{H}  ℱ \mathcal{F}  ℰ \mathcal{E}  ℵ \aleph  ∞ \infty  ∅ \emptyset  ⊤ \top
        △ \triangle  ⍺ \alpha  ᐃ \Delta  ẍ \ddot{x}
    """,
    "named": r"infinity \infty  infty \infty  inf \infty  hbar \hbar  nabla \nabla  Ø \emptyset",
    "number": r"""
        ½ \frac{1}{2}  ⅓ \frac{1}{3}  ⅔ \frac{2}{3}  ¼ \frac{1}{4}  ¾ \frac{3}{4}  ⅕ \frac{1}{5}
        ⅖ \frac{2}{5}  ⅗ \frac{3}{5}  ⅘ \frac{4}{5}  ⅙ \frac{1}{6}  ⅚ \frac{5}{6}  ⅛ \frac{1}{8}  ⅜ \frac{3}{8}
    """,
    "plus": r"+ +  ＋ +  ± \pm  +/- \pm  ∓ \mp",
    "minus": "− -  － -",
    "hyphen": "- -  – -",
    "star": r"* \cdot",
    "slash": "/ /  ⁄ /  ∕ /",
    "times": r"× \times  ⨯ \times  · \cdot  ⋅ \cdot  ∙ \cdot  ∗ \cdot  ÷ \div",
    "connective": r"""
        ∪ \cup  ∩ \cap  ∧ \land  ∨ \lor  ⊕ \oplus  ⊗ \otimes  ∘ \circ  ◦ \circ  ∖ \setminus  ⊙ \odot  ⊓ \sqcap
        ⊔ \sqcup  ⋈ \bowtie  ⋉ \ltimes  ⋊ \rtimes  ⊖ \ominus  ⊎ \uplus  ⊻ \veebar
    """,
    "modulo": r"mod \bmod  xor \operatorname{xor}",
    "gate": r"XOR \operatorname{XOR}  ＆ \mathbin{\&}  ＆＆ \mathbin{\&\&}",
    "equals": "= =",
    "less": "< <  > >",
    "compare": r"""
        <= \le  >= \ge  != \ne  := :=  ≔ :=  ≤ \le  ≥ \ge  ⩽ \le  ⩾ \ge  ≦ \le  ≧ \ge  ≠ \ne  =/= \ne  ≈ \approx
        =< \le  ~= \sim=  ≪ \ll  ≫ \gg
    """,
    "shift": r"<< \ll  >> \gg",
    "relation": r"""
        ∈ \in  ∉ \notin  /∈ \notin  \not\in \notin
        ∋ \ni  ∝ \propto  ⊂ \subset  ⊆ \subseteq  ⊃ \supset  ⊇ \supseteq  ⊄ \not\subset
        ⊈ \nsubseteq  ⊊ \subsetneq  ≡ \equiv  ≢ \not\equiv  ≅ \cong  ≃ \simeq  ⊥ \perp  ⟂ \perp  ⊢ \vdash
        ⊨ \models  ↦ \mapsto  ∤ \nmid  ≜ \triangleq  ⊑ \sqsubseteq  ⊒ \sqsupseteq  ≌ ≌  ∊ \in
        ≺ \prec  ≻ \succ  ≼ \preceq  ≽ \succeq  ≮ \nless  ≯ \ngtr  ≰ \nleq  ≱ \ngeq  ⊉ \nsupseteq
        ⇏ \nRightarrow  ⪯ \preceq  ⪰ \succeq  ∴ \therefore  ∵ \because  ├ \vdash  ⊬ \nvdash  ⊭ \nvDash
        ⊴ \unlhd  ⊋ \supsetneq  ≉ \not\approx  ≍ \asymp  ≲ \lesssim  ≳ \gtrsim  ≐ \doteq
    """,
    "tilde": r"~ \sim  ∼ \sim",
    "arrow": r"""
        -> \to  → \to  ➝ \to  --> \longrightarrow  ⟶ \longrightarrow  ← \leftarrow  <-> \leftrightarrow
        ↔ \leftrightarrow  ⇌ \rightleftharpoons  ⇄ \rightleftarrows  => \Rightarrow  ⇒ \Rightarrow
        <-- \longleftarrow  ⟵ \longleftarrow  <== \Longleftarrow  <==> \Longleftrightarrow  ⇐ \Leftarrow
        ==> \Longrightarrow  ⟹ \Longrightarrow  <=> \Leftrightarrow  ⇔ \Leftrightarrow  ⟺ \Longleftrightarrow
        <--> \longleftrightarrow
    """,
    "bar": r"| |  ∣ |  ｜ |  || \|  ‖ \|  ∥ \|",
    "caret": "^ ^",
    "underscore": "_ _",
    "prime": "' '  ’ '  ′ '  ʹ '  ″ ''  ‴ '''",
    "bang": "! !",
    "percent": r"% \%",
    "degree": r"° \circ  º \circ",
    "accent": "\u0302 \\hat  \u0303 \\tilde  \u0304 \\bar  \u0305 \\bar  \u0307 \\dot  \u20d7 \\vec",
    "big_operator": r"∑ \sum  ∏ \prod  ∫ \int  ∬ \iint  ∭ \iiint  ∮ \oint  ⋃ \bigcup  ⋂ \bigcap  ⋀ \bigwedge  ⋁ \bigvee",
    "root": r"√ \sqrt  sqrt \sqrt  Sqrt \sqrt  SQRT \sqrt",
    "prefix": r"∂ \partial  ∇ \nabla  ¬ \neg  ∀ \forall  ∃ \exists  ∃! \exists!  ∄ \nexists  ∠ \angle",
    "dots": r"... \dots  .... \dots  ..... \dots  … \dots  ⋯ \cdots",
    "comma": ", ,",
    "period": ". .",
    "semicolon": "; ;",
    "colon": ": :",
    "paren": "( (",
    "square": "[ [",
    "brace": r"{ \{  ⟨ \langle  〈 \langle  〈 \langle  ⌊ \lfloor  ⌈ \lceil  ⎸ |  ⎸⎸ \|",
    "close": r") )  ] ]  } \}  ⟩ \rangle  〉 \rangle  〉 \rangle  ⌋ \rfloor  ⌉ \rceil  ⎹ |  ⎹⎹ \|",
    # A routine is also an English word or a name in code, so it is a function only before a bracket or a script.
    "routine": r"""
        max \max  min \min  sec \sec  det \det  dim \dim  deg \deg  ker \ker  arg \arg  sup \sup
        sum \sum  SUM \sum  Sum \sum  prod \prod
    """,
}
_FUNCTIONS = "sin cos tan cot csc sinh cosh tanh coth arcsin arccos arctan log ln lg exp gcd lim Pr"
_OTHER_FUNCTIONS = "cosec sech lcm sgn erf argmax argmin Var Cov Corr cov Log LOG Sin Cos Tan Ln sen"
_OTHER_ROUTINES = """
    prob var tr Tr rank span Span abs floor ceil softmax sigmoid ReLU relu logit Re Im Bin Poisson Exp Max Min Det
    adj diag Col Nul Rank nullity proj
"""

THIN_SPACE = "\u2063"  # invisible, so replacing a typed one loses nothing
SYMBOLS: dict[str, Symbol] = {
    **{name: Symbol("function", "\\" + name) for name in _FUNCTIONS.split()},
    **{name: Symbol("function", rf"\operatorname{{{name}}}") for name in _OTHER_FUNCTIONS.split()},
    **{name: Symbol("routine", rf"\operatorname{{{name}}}") for name in _OTHER_ROUTINES.split()},
    # "xi", "nu" and "psi" are more often x_i, a word and a pressure.
    **{tex[1:]: Symbol("named", tex) for tex in GREEK.values() if tex[1:] not in ("xi", "nu", "psi", "Xi")},
    "Pi": Symbol("named", r"\pi"),
    **{letter: Symbol("greek", tex) for letter, tex in GREEK.items()},
    THIN_SPACE: Symbol("times", r"\,"),
    **{
        spelling: Symbol(token_type, tex)
        for token_type, row in _ROWS.items()
        for spelling, tex in _parse_pairs(row).items()
    },
}

# Commands that take arguments in braces, and how many.
COMMAND_ARGUMENT_COUNTS = {
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac", r"\binom"), 2),
    **dict.fromkeys((r"\hat", r"\bar", r"\vec", r"\dot", r"\ddot", r"\tilde"), 1),
    **dict.fromkeys((r"\overline", r"\underline", r"\widehat", r"\boldsymbol", r"\boxed", r"\pmod"), 1),
    **dict.fromkeys((r"\mathfrak", r"\mathit", r"\mathscr", r"\mathsf", r"\mathtt"), 1),
    **dict.fromkeys((r"\mathbb", r"\mathbf", r"\mathcal", r"\mathrm", r"\text", r"\operatorname"), 1),
}
# The type of a symbol's TeX command, where it differs from the type of the symbol.
_COMMAND_TYPES: dict[TokenType, TokenType] = {
    "named": "tex_command",
    "greek": "tex_command",
    "routine": "function",
    "compare": "relation",
    "shift": "relation",
    "star": "times",
}
_COMMAND_ALIASES = r"""
    \leq ≤  \geq ≥  \neq ≠  \rightarrow →  \ldots …  \wedge ∧  \vee ∨  \mid ∣  \lnot ¬
    \lbrace {  \rbrace }  \lt <  \gt >  \varnothing ∅  \vert |  \Vert ‖  \lvert ⎸  \rvert ⎹  \lVert ⎸⎸  \rVert ⎹⎹
    \gets ←  \leqslant ≤  \geqslant ≥  \ast ∗  \empty ∅
"""
# Commands with no row above, or with another type than their symbol: `\Rightarrow` is never the arrow of prose.
_OTHER_COMMANDS: dict[TokenType, str] = {
    "tex_command": r"\bot \dagger \star \prime \varsigma",
    "relation": r"""
        \Rightarrow \Longrightarrow \Leftrightarrow \Longleftrightarrow \implies \iff \parallel \vDash
    """,
    "times": r"\quad \qquad \bullet",
    "connective": r"\circ \backslash",
    "big_operator": r"\bigoplus \bigotimes \limsup \liminf",
    "dots": r"\vdots \ddots",
    "modulo": r"\bmod",
}
# TeX commands outside math delimiters. Unlike a spelled-out name, a command cannot be an English word.
TEX_COMMANDS: dict[str, Symbol] = {
    **{
        symbol.tex: symbol._replace(token_type=_COMMAND_TYPES.get(symbol.token_type, symbol.token_type))
        for symbol in SYMBOLS.values()
        if symbol.tex[1:].isalpha()
    },
    **{command: SYMBOLS[symbol] for command, symbol in _parse_pairs(_COMMAND_ALIASES).items()},
    **{command: Symbol("command", command) for command in COMMAND_ARGUMENT_COUNTS},
    **{command: Symbol(token_type, command) for token_type, row in _OTHER_COMMANDS.items() for command in row.split()},
}

SUPERSCRIPTS = {
    superscript: unicodedata.normalize("NFKC", superscript).replace("−", "-")
    for superscript in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛˣʸᶻᴬᴮᴰᴱᴴᴷᴸᴹᴺᴾᴿᵀ"
}
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ", "0123456789+-=()aeoxhklmnpstijruv", strict=True))
# Letters that Unicode composes with their accent, and that no language uses as a word.
ACCENTED = {
    letter: f"{SYMBOLS[accent].tex}{{{base}}}"
    for letter in "ŷŶȳȲỹẑĥĤŵŝŜĵĉĝṽẋẏṁṅṙṗẇẆṠĖ"
    for base, accent in [tuple(unicodedata.normalize("NFD", letter))]
}
_STYLE_COMMANDS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "FRAKTUR": r"\mathfrak", "BOLD": r"\boldsymbol"}


def convert_styled_letter(character: str) -> str | None:
    """Return the TeX of a Unicode mathematical letter (𝛼, 𝐱, 𝔼), or None if `character` has none."""
    # Full normalization would also convert ϕ to φ.
    code_point = unicodedata.decomposition(character).removeprefix("<font> ")
    if not code_point:
        return None
    base_letter = chr(int(code_point, 16))
    if base_letter.isascii():
        tex = base_letter
    elif base_letter in SYMBOLS:
        tex = SYMBOLS[base_letter].tex
    else:
        return None
    character_name = unicodedata.name(character, "")
    for style, command in _STYLE_COMMANDS.items():
        if style in character_name:
            return f"{command}{{{tex}}}"
    return tex
