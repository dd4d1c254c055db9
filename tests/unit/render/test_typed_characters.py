"""Markdown consumes a character only where it is plausibly markup."""

import html
import json
import lzma
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.learner import extract_text

from ankigen.render.context import RenderContext, RenderOptions
from ankigen.render.field import render_field
from ankigen.render.plain import escape_markdown

LITERAL_TEXTS = r"""
mtcars$mpg/mtcars$wt
lst$a$b
df[df$age > 3, ]$name and df$x
=A$1+$B2
=$A1+$B1
=SUM($A$1:$B$2)
5$/kg or 2$/lb
5 $ or 6 $
^a$|^b$
dollar ($) or peso ($)
cheap ($$) or f(x) ($$)
$5 and $10, df$a
"$" starts and "$" ends
${a}_${b}
$ echo a=b $HOME
COUNT(*), SUM(*)
/*comment*/
x = 1; /**doc*/
.*foo.*
^.*?a.*?$
**/*.js and **/*.ts
src/*/a and lib/*/b
src/**/a and lib/**/b
*.min.*
*.py,*.js
*.c;*.h;*.cc
void (*f)(int*)
f(*args), g(*rest)
"*" or "*"
f(_) + g(_)
2**n + 3**m
α*β*γ
funcs[i](arg)
handlers[0](event.target)
m[i][j](x)
[H+](aq)
[glucose](aq)
[&](x)
C:\Users\me\.ssh
C:\.config
C:\Users\*.txt
\d+\.\d+
\w+\-\w+\$
\\server\share
a[^1] b
""".strip().split("\n")


def render_html(text, markup="markdown"):
    return render_field(text, markup, RenderOptions(formulas=False), RenderContext())


@pytest.mark.parametrize("markup", ["markdown", "plain"])
@pytest.mark.parametrize("text", LITERAL_TEXTS)
def test_text_that_resembles_markup_is_displayed_as_typed(text, markup):
    assert render_html(text, markup) == html.escape(text, quote=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*use COUNT(*) here*", "<em>use COUNT(*) here</em>"),
        ("*a*/*b*/*c*", "<em>a</em>/<em>b</em>/<em>c</em>"),
        ("**der**/**die**/**das**", "<strong>der</strong>/<strong>die</strong>/<strong>das</strong>"),
        ("**a)** (*see f(x)*) *etc.*", "<strong>a)</strong> (<em>see f(x)</em>) <em>etc.</em>"),
        ("**src/** *.NET*", "<strong>src/</strong> <em>.NET</em>"),
        ("**注意：**这", "<strong>注意：</strong>这"),
        ("这**「a」**是**b**", "这<strong>「a」</strong>是<strong>b</strong>"),
        ("2**$n$ + 3**$m$**", r"2**\(n\) + 3**\(m\)**"),
        ("**Note:**text", "<strong>Note:</strong>text"),
        (r"C:\\Users\\me \\\\server\\share \*a\* \$5", r"C:\Users\me \\server\share *a* $5"),
        ("C:\\Users\\\nnext", "C:\\Users\\<br>next"),
        ("a\\\nb", "a<br>b"),
        ("[f [1]](url)", '<a href="url">f [1]</a>'),
        ("see[a](https://example.org)", 'see<a href="https://example.org">a</a>'),
        ("[a](b.html) [x](<y>)", '<a href="b.html">a</a> <a href="y">x</a>'),
        ("[docs][]\n\n[docs]: https://example.org", '<a href="https://example.org">docs</a>'),
        ("a[^1]\n\n[^1]: b.txt", "<p>a[^1]</p><p>[^1]: b.txt</p>"),
        ("see [1]\n\n[1]: Knuth", "<p>see [1]</p><p>[1]: Knuth</p>"),
        (">To be\n>or not", "<blockquote><p>To be<br>or not</p></blockquote>"),
        ("> 5 mg\n> 10 mg", "&gt; 5 mg<br>&gt; 10 mg"),
        ("adults\n>=18\n>65", "adults<br>&gt;=18<br>&gt;65"),
        ("so\n>>> f()\n1", "so<br>&gt;&gt;&gt; f()<br>1"),
        ("```\n>>> f()\n```", "<pre><code>&gt;&gt;&gt; f()</code></pre>"),
        ("\n- 12 inches", "<ul><li>12 inches</li></ul>"),
        ("\n- 70 mV", "- 70 mV"),
        (r"H$_2$O, 5$\times$ 3, 2$x$, the $n$th", r"H\(_2\)O, 5\(\times\) 3, 2\(x\), the \(n\)th"),
        (r"$ \frac{a}{b} $, $ x = 1 $, $\pi $", r"\(\frac{a}{b}\), \(x = 1\), \(\pi\)"),
        (r"he \[sic\] wrote \[x + y\]", r"he [sic] wrote \[x + y\]"),
    ],
)
def test_markup(text, expected):
    assert render_html(text) == expected


def test_a_cell_holds_math_without_an_operator():
    assert render_html("$HbA1c$ and $2x$", "plain") == r"\(HbA1c\) and \(2x\)"


def test_a_compatibility_ideograph_survives_ankis_normalization(author, learner):
    author.write("Q: question\nA: &#xFA45;")
    learner.import_package(author.build().output)
    assert learner.get_card_sides() == [("question", "\ufa45")]


def get_displayed_lines(field_html):
    text = re.sub(r"<[^<>]*>", "", field_html.replace("</p><p>", "\n\n").replace("<br>", "\n"))
    return html.unescape(text).replace("\xa0", " ")


@pytest.mark.parametrize("markup", ["markdown", "plain"])
@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    if x:\n        return 1\n\n    # otherwise\n    return 2\nf(1)",
        "if (x) {\n  go();\n}",
        "SELECT a\n  FROM b",
        "a:\n  b:\n    - c",
        "for i in 1 2; do\n\techo\ndone",
    ],
)
def test_unfenced_code_keeps_its_indentation(code, markup):
    assert get_displayed_lines(render_html(code, markup)) == code.expandtabs(4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a sentence that\n   continues", "a sentence that<br>continues"),
        ("Steps:\n  - a\n  - b", "<p>Steps:</p><ul><li>a</li><li>b</li></ul>"),
        ("- f(x):\n  y = 1", "<ul><li>f(x):<br>y = 1</li></ul>"),
        ("Code:\n\n    if a:\n        b", "<p>Code:</p><pre><code>if a:\n    b</code></pre>"),
        ("```\nif a:\n  b\n```", "<pre><code>if a:\n  b</code></pre>"),
    ],
)
def test_other_indentation_is_markdown(text, expected):
    assert render_html(text) == expected


@settings(max_examples=500)
@given(st.text('aC1 \\*_$[]()/.:<&`"', min_size=1, max_size=20))
def test_escaped_text_is_displayed_as_typed(text):
    assert extract_text(render_html(escape_markdown(text))) == " ".join(text.split())


# For each kind of markup: the HTML that shows it took effect, and the source text that it may consume.
MARKUP = [
    ("<pre>", r"(?m)^[ \t>]*(?:[-*+] |\d+\. )?(?:```|~~~).*"),
    ("<code>", "`"),
    (r"\\[(\[]", r"(?<!\\)\$|\\[()\[\]]"),
    ("<li>", r"(?m)^[ \t>]*(?:(?:[-*+]|\d+[.)])(?: +|$))+"),
    ("<blockquote>", r"(?m)^[ >]+"),
    (r"<h\d>", r"(?m)^ *#+"),
    ("<hr>", r"(?m)^[-*_ ]+$"),
    ("<table>", r"(?m)^[-|: ]+$|\|"),
    ("<a |<img ", r"!\[[^\]]*|\]\([^\n]*\)|\[|<(?=http)|>"),
    ("<s>", "~~"),
    ("", r"</?\w+(?: [^<>]*)?/?>|<!--(?s:.*?)-->|&#?\w+;|\\(?=[^\w\s]|_|\n)"),
]


def find_lost_characters(text):
    """Return the characters of the Markdown `text` that are neither visible nor part of markup that took effect."""
    field_html = render_html(text)
    markup_offsets = {
        offset
        for evidence, source_pattern in MARKUP
        if re.search(evidence, field_html)
        for match in re.finditer(source_pattern, text)
        for offset in range(*match.span())
    }
    typed_counts = Counter(
        character for offset, character in enumerate(text) if offset not in markup_offsets and not character.isspace()
    )
    lost_counts = typed_counts - Counter(extract_text(field_html))
    emphasis_length = 2 * field_html.count("<em>") + 4 * field_html.count("<strong>")
    if lost_counts["*"] + lost_counts["_"] <= emphasis_length:
        del lost_counts["*"], lost_counts["_"]
    return lost_counts


def test_every_typed_character_of_the_real_cards_is_visible(shared):
    with lzma.open(shared / "bench" / "real-cards.jsonl.xz", "rt", encoding="utf-8") as lines:
        fields = [field for line in lines for field in json.loads(line)]
    assert len(fields) == 20_000
    assert {field: lost for field in fields if (lost := find_lost_characters(field))} == {}
