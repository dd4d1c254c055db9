"""However a system or an editor saves a file, it gives the same lock and the same package."""

import unicodedata

import pytest

TEXTS_BY_FILE_NAME = {
    "qa.md": "---\ndeck: Café\n---\n# Été\n\n## Là\n\nQ: Où est x^2 ?\nA:\n- ici\n- là\n\nC: Un {{c1::été}} chaud\n",
    "brainscape.txt": "Café Flashcards\n\n1\nQ\n\nOù est x^2 ?\n\nA\n\nici et là\n\n2\nQ\n\nQuand ?\n\nA\n\nen été\n",
    "table.csv": 'Question,Réponse\nOù est x^2 ?,"ici\net là"\nQuand ?,en été\n',
    "table.tsv": "Où est x^2 ?\tici et là\nQuand ?\ten été\n",
    "obsidian.md": "#flashcards/café\n\nOù est x^2 ?::ici et là\n\nQuand ?\n?\nen été\n\nUn ==été== chaud\n",
    "headings.md": "# Café\n\n## Où est x^2 ?\n\n- ici\n- là\n\n## Quand ?\nen été\n",
}
SAVE_VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "trailing blanks": lambda text: text.replace("\n", "  \n"),
    "no last line end": str.rstrip,
    "empty lines around": lambda text: f"\n\n{text}\n\n",
}


@pytest.mark.parametrize("file_name", TEXTS_BY_FILE_NAME)
def test_every_save_variant_gives_the_same_lock_and_package(author, file_name):
    path = author.write(TEXTS_BY_FILE_NAME[file_name], file_name)
    assert author.build(strict=True).notes >= 2
    expected_lock = author.lock.read_bytes()
    expected_package = author.package.read_bytes()
    for variant, transform_text in SAVE_VARIANTS.items():
        author.write(transform_text(TEXTS_BY_FILE_NAME[file_name]), file_name)
        author.build(strict=True)
        assert (author.lock.read_bytes(), author.package.read_bytes()) == (expected_lock, expected_package), variant
    path.rename(path.with_suffix(path.suffix.upper()))
    author.build(strict=True)
    assert author.package.read_bytes() == expected_package
