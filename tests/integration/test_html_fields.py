"""Table cells that are HTML."""

import pytest


@pytest.mark.parametrize("cell", ["<b>a</b> {{c1::b", "<b>{{c1::a}}</b> {{c2::b"])
def test_an_unclosed_deletion_in_a_cell_is_an_error(author, cell):
    author.write(f"#html:true\n#notetype:Cloze\n{cell}\textra\n", "cards.txt")
    assert author.list_diagnostics("cards.txt") == [(3, "error", "bad-cloze")]
