from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankigen.tex.names import COMMANDS, DELIMITERS, ENVIRONMENTS
from ankigen.tex.validator import find_defined_commands, find_tex_error

ACCEPTED = r"""
S_N^{-1} = S_0^{-1} + \beta \Phi^T \Phi
x^23^4 + {x^a}^b + x_1^2 + x'^2 + x_1'' + {}^{14}_6 C + ^2
x^\alpha_\text{max} + x^\frac12 + x^\left(a\right) + A^\rm T
\frac12 + \frac\alpha\beta + \sqrt[3]{x} + \sqrt\frac12 + \root 3 \of x
\left\{ x \middle| x > 0 \right. \big{(} \Bigl\langle \left< a \right>
\sum\limits_a^b \int\nolimits_0 \mathop{E}\limits_x \operatorname*{arg\,max}\limits_w ∑\limits_i
{a \over b} + {n \choose k} \over 2
a \\ b \\[2pt] c \\ [d]
\begin{aligned} a &= b \over c \\ d &= e \over f \end{aligned} \tag{1}
\begin{align} a \tag{1} \\ b \tag*{2} \end{align}
\begin{array}{c|c} \hline a & b \\ \hline \hfill c & d \end{array}
\begin{cases} 1 & \text{if $x > 0$} \\ 0 & \text{else} \end{cases}
\begin{cases*} 1 & item #1 \end{cases*} \cases{1 & if $x$ \cr 0 & a_b_c}
\begin{CD} A @>f>> B \\ @VVV @VVgV \end{CD}
\begin{prooftree} \AxiomC{$A$} \UnaryInfC{$B$} \end{prooftree}
\sum_{\substack{i < n \\ j < m}} \pmatrix{a & b \cr c & d}
\text{50% of #1 & a_b_c cost \$5, \unknown €}
\ce{2H2 + O2 ->[\Delta] 2H2O ^} \ce{HC#CH} \ce{A\bond{~}B} \pu{8.3 J//mol K}
\braket{a|b} \ket0 \Set{x | x > 0} \cancel{x} \coloneqq \degree \upmu \textdegree
\color{#f00} x \textcolor{red}{y} \bbox[#eee, 2pt]{z} \href{a#b_c_d}{x}
a \hspace{1em} \kern-2.5pt \rule[1pt]{1em}{2pt} \verb|#{| b
a \equiv b \pmod{n} \mod \frac{n}{2}
\prescript{14}{6}{C}
x % a comment with { and \unknown
\mathbf{50%} \# \& \_ \ \
\newcommand{\pair}[2]{(#1, #2)} \pair{a}{b}
\def\open{\left(} \open x \right)
\DeclareMathOperator*{\argmax}{arg\,max} \argmax_w f
\DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \abs{x}
\let\bar\vert \left\bar x \right\bar
\newenvironment{two}{\begin{matrix}}{\end{matrix}} \begin{two} a & b \end{two}
\require{cancel} \cancel{x}
\require{physics} \dv{f}{x}
""".strip().splitlines()

REJECTED = [
    (r"\alpah", r"unknown command `\alpah`: did you mean `\alpha`?"),
    (r"2\pir", r"did you mean `\pi` or `\pi r`?"),
    (r"\frac{1}{\sqrt{\lamda}}", r"did you mean `\lambda`?"),
    (r"\nosuchthing", "[macros]"),
    (r"\bm{x}", r"`\bm` is not in Anki's MathJax: use `\boldsymbol`"),
    (r"\E X", r"use `\mathbb{E}`"),
    (r"\SI{3}{m}", r"use `\pu"),
    (r"\text{if $\alpah$}", r"`\alpah`"),
    (r"\ce{A ->[\Detla] B}", r"did you mean `\Delta`?"),
    (r"\def\a{1} \a + \b", r"unknown command `\b`"),
    (r"\require{siunitx}", "no package `siunitx`"),
    (r"x^{2", "`{` is never closed"),
    (r"\frac{a}{b", "`{` is never closed"),
    (r"\left( {a \right)", "`{` is never closed"),
    (r"a}", "`}` closes nothing"),
    (r"x^{50%}", r"write `\%`"),
    (r"x^a^b", "double superscript"),
    (r"x^{a}_1^{b}", "double superscript"),
    (r"x'_1^2", "double superscript"),
    (r"x^2'", "double superscript"),
    (r"x_i_j", "double subscript"),
    (r"\underset{a}{b}_c", "double subscript"),
    (r"x^", "nothing after it"),
    (r"{x_}", "nothing after it"),
    (r"e^\sin x", "put the script in braces"),
    (r"\left( x", r"`\left` without `\right`"),
    (r"x \right)", r"`\right` without `\left`"),
    (r"\left{ x \right}", r"write `\left\{`"),
    (r"\left x \right)", "must be followed by a bracket"),
    (r"a \middle| b", "must stand between"),
    (r"a & b", "misplaced `&`"),
    (r"\begin{matrix} {a & b} \end{matrix}", "misplaced `&`"),
    (r"\begin{equation} a &= b \end{equation}", "misplaced `&`"),
    (r"\begin{aligned} \left( a & b \right) \end{aligned}", "close the pair in each cell"),
    (r"\frac{a}", r"`\frac` is missing an argument"),
    (r"\hat\mathbf{x}", r"`\mathbf` is missing an argument"),
    (r"\sqrt[3{x}", "add `]`"),
    (r"\begin{alinged} a \end{alinged}", "did you mean `aligned`?"),
    (r"\begin{tabular}{c} a \end{tabular}", "use `array`"),
    (r"\begin{pmatrix} a \end{bmatrix}", r"`\begin{pmatrix}` is ended by `\end{bmatrix}`"),
    (r"\begin{cases} a", r"add `\end{cases}`"),
    (r"a \end{cases}", r"without `\begin{cases}`"),
    (r"\begin{equation}\begin{align} a \end{align}\end{equation}", "use `aligned`"),
    (r"\begin{aligned} a \tag{1} \end{aligned}", "cannot stand inside `aligned`"),
    (r"a \tag{1} \tag{2}", r"a second `\tag`"),
    (r"\begin{array}{c} a \hline \end{array}", "must start a row"),
    (r"a \hfill b", "only directly inside an array"),
    (r"a \\[b]", "put a space between them"),
    (r"\hspace{2}", "needs a length"),
    (r"a \over b \over c", "second fraction"),
    (r"\cup\limits_i", "must follow an operator"),
    (r"\text{costs $5}", r"write `\$`"),
    (r"\verb|a", "missing `|`"),
    (r"#S = 3", r"write `\#`"),
    (r"5 €", r"write `\text{€}`"),
]


@pytest.mark.parametrize("tex", ACCEPTED)
def test_accepted_tex_gets_no_error(tex):
    assert find_tex_error(tex) is None


@pytest.mark.parametrize(("tex", "message"), REJECTED)
def test_rejected_tex_gets_a_message_with_a_remedy(tex, message):
    assert message in find_tex_error(tex)


def test_a_comment_ends_with_its_line():
    assert find_tex_error("{a % }\n}") is None
    assert "alpah" in find_tex_error("a % b\n\\alpah")


def test_one_formula_can_define_commands_for_another():
    defined = find_defined_commands(
        r"\newcommand{\R}{\mathbb R} \def\e#1{e^#1} \DeclareMathOperator*\tr{tr} \left( \right)"
    )
    assert defined == {r"\R", r"\e", r"\tr"}
    assert find_tex_error(r"\tr A \in \R", defined) is None
    assert r"`\Q`" in find_tex_error(r"\R \supset \Q", defined)


@pytest.mark.parametrize("opener", ["{", r"\sqrt{", "x^{"])
def test_deep_nesting_does_not_exhaust_the_stack(opener):
    assert find_tex_error(opener * 3000 + "x" + "}" * 3000) is None
    assert "never closed" in find_tex_error(opener * 3000)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"{}[]^_&%'$a\n\\", "{matrix}"]) | st.sampled_from(sorted(COMMANDS)), max_size=8))
def test_any_input_gets_no_message_or_a_message_with_a_code_span(tokens):
    message = find_tex_error("".join(tokens))
    assert message is None or "`" in message


# Anki's configuration, apart from the page's delimiters. Its other packages are part of tex-chtml-full.js.
ANKI_CONFIGURATION = 'MathJax = {tex: {packages: {"[-]": ["textmacros"]}}, startup: {typeset: false}}'
IS_REJECTED = """formulas => formulas.map(tex => {
    MathJax.startup.getComponents();  // Forget what the formula before defined.
    MathJax.startup.makeMethods();
    try {
        return /<merror|<mtext mathcolor="red">/.test(MathJax.tex2mml(tex));
    } catch {
        return true;
    }
})"""
NAMES = """category => [...MathJax.startup.input[0].parseOptions.handlers.get(category)._configuration]
    .flatMap(({item}) => [...item.map.keys()])"""


def test_real_mathjax_agrees_with_the_cases_and_the_table_of_names(browser):
    with browser.new_page() as page:
        page.add_script_tag(content=ANKI_CONFIGURATION)
        page.add_script_tag(path=str(files("mathjax") / "static/mathjax/es5/tex-chtml-full.js"))
        page.evaluate("MathJax.startup.promise")
        names = {category: set(page.evaluate(NAMES, category)) for category in ("macro", "environment", "delimiter")}
        formulas = [tex for tex, _ in REJECTED] + ACCEPTED
        rejections = dict(zip(formulas, page.evaluate(IS_REJECTED, formulas), strict=True))

    assert [tex for tex, rejected in rejections.items() if rejected == (tex in ACCEPTED)] == []
    assert names["environment"] == set(ENVIRONMENTS)
    assert names["delimiter"] == set(DELIMITERS)
    commands = {f"\\{name}" for name in names["macro"] - names["delimiter"]} | names["delimiter"]
    assert {name for name in commands ^ set(COMMANDS) if name[1:].isalpha()} == set()
