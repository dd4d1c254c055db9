"""The cloze parser."""

from ankigen.syntax.cloze import parse_cloze
from ankigen.syntax.placeholders import CLOZE_END, CLOZE_START


def test_double_braces_in_the_math_of_an_html_deletion_do_not_close_it():
    math = r"\(x^{y^{z}}\)"
    assert parse_cloze("{{c1::" + math + "}}", "html").text == CLOZE_START + math + CLOZE_END
