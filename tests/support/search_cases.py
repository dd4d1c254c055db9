"""Cards and queries for the search, which the study page and the preview share."""

SEARCH_CARDS = r"""Q: formula
A: $p(t \mid \beta) \leq \frac{x^2}{\log y}$

Q: apostrophe
A: The model’s midpoint

C: deletion $\sqrt{{c1::z}}$ in un{{c2::believ}}able

Q: code
A: `C:\frames` costs $5 or $6
"""
FURIGANA_CARD = """---
type: vocab
---
Word: 勉強[べんきょう]
Meaning: study
Example: 毎日[まいにち] 日本語[にほんご]を 勉強[べんきょう]します。
"""
# A word of each note's text, by the query that must find that note alone. None: the query finds nothing.
KEYWORDS_BY_QUERY = {
    "β": "formula",
    "beta": "formula",
    "≤": "formula",
    "x²": "formula",
    "x^2": "formula",
    "log": "formula",
    "p(t|β)": "formula",
    "mid": "apostrophe",
    "model's": "apostrophe",
    "MODEL’S": "apostrophe",
    "unbelievable": "deletion",
    "√": "deletion",
    r"C:\frames $5 $6": "code",
    "毎日日本語を勉強します": "study",
    "まいにちにほんごを": "study",
    "frac": None,
    "class": None,
    "cloze": None,
}
