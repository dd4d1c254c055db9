"""For property tests: an error is acceptable only if the generated text contains its cause."""

import re

# A label, a heading or a rule at the start of a line, which ends or splits a card.
STRUCTURAL_LINE = r"^[ *]*(?:[qac] ?\d*|extra)\**[:：]|^#+ |^---"
# The start of code, display math or a comment, which may enclose a label.
BLOCK_START = r"```|~~~|\$\$|<!--"
CAUSE_PATTERNS = {
    "bad-cloze": rf"\{{|\}}|::|`|\$|\\|<!--|{STRUCTURAL_LINE}",
    "bad-media": r"!\[|\[sound:",
    "duplicate-id": r"(?s)<!-- id: x -->.*<!-- id: x -->",
    "missing-media": r"!\[|\[sound:",
    "multiple-choice": r"^ *B:",
    "no-answer": rf"{BLOCK_START}|{STRUCTURAL_LINE}",
    "no-deletion": rf"\{{\{{|{STRUCTURAL_LINE}",
    "no-question": STRUCTURAL_LINE,
    "repeated-label": rf"{BLOCK_START}|{STRUCTURAL_LINE}",
    "stray-label": rf"{BLOCK_START}|{STRUCTURAL_LINE}",
    "unclosed": BLOCK_START,
}


def get_errors(diagnostics):
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


def assert_errors_have_causes(errors, fragments):
    """`fragments` are the generated parts of a source that is valid without them."""
    generated_text = "\n".join(fragments)
    for error in errors:
        assert error.code in CAUSE_PATTERNS, (error, fragments)
        assert re.search(CAUSE_PATTERNS[error.code], generated_text, re.IGNORECASE | re.MULTILINE), (error, fragments)
