"""The span scanner."""

from ankigen.syntax.spans import scan_spans


def test_a_backslash_escapes_nothing_in_plain_text():
    text = "\\http://example.com/a"
    assert [span.get_content(text) for span in scan_spans(text, plain=True)] == ["http://example.com/a"]
