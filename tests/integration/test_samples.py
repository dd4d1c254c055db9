"""Other people's decks, as they were published, give their notes in real Anki with no flag."""

import csv
import shutil

import pytest
from support.learner import extract_text


@pytest.mark.parametrize("format", ["apkg", "headings", "obsidian", "qa", "table"])
def test_each_sample_gives_its_notes(shared, author, learners, format):
    with (shared / "samples" / "INDEX.tsv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    samples = [row for row in rows if row["file"].startswith(f"{format}/")]
    assert samples
    for sample in samples:
        copy_path = author.write(b"", f"{sample['file']}.d/{sample['file'].partition('/')[2]}")
        shutil.copy(shared / "samples" / sample["file"], copy_path)
        learner = learners()
        learner.import_package(author.build(copy_path).output)
        assert len(learner.find_notes()) == int(sample["notes"]), sample["file"]
        # The index names the oldest note of a package, and the first note of a text file.
        first_note = learner.find_notes()[0] if format == "apkg" else learner.find_cards()[0].note()
        assert sample["first_front"] in extract_text(first_note.fields[0]), sample["file"]
        assert list(learner.col.get_empty_cards().notes) == [], sample["file"]
