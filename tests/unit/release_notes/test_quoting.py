"""Release notes name each media file instead of quoting its markup."""

import pytest

from ankigen.release_notes.quoting import mark_media, quote_markdown


@pytest.mark.parametrize(
    "tag",
    [
        '<img src="flag.png">',
        '<img alt="a > b" src="flag.png">',
        "<img src='flag.png' title='a > b'>",
        '<img alt="the src=other.png" src="flag.png">',
        '<img data-src="other.png" src="flag.png" />',
        "<IMG\nSRC=images/flag.png>",
        "<img src=flag.png/>",
    ],
)
def test_an_image_tag_is_replaced_by_its_file_name(tag):
    assert quote_markdown(mark_media(f"Before {tag} after")) == "`Before [picture: flag.png] after`"


@pytest.mark.parametrize("text", ["<img>", '<img alt="a > b">', '<img src="">', '<img src="flag.png"'])
def test_a_tag_that_names_no_file_stays_text(text):
    assert mark_media(text) == text


def test_media_markup_in_a_code_span_is_text():
    text = "Write `![](a.png)` or `<img src=a.png>` for ![`b`](b.png)"
    assert quote_markdown(mark_media(text)) == "`` Write `![](a.png)` or `<img src=a.png>` for [picture: b.png] ``"
