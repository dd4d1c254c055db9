"""Converts notes to `qa` text that builds the same cards. Each note is parsed and rendered again to verify it.

The modules, from the largest unit to the smallest:

output             writes the converted files and their lock
source_protection  refuses an output that would destroy or hide source files; `lost_text` finds the lost lines
project            all the files of a conversion
file_layout        the files that a directory output has: by deck, then by size
note_types         a note type as a directory in `templates/`
type_keys          the names of those directories
media              the paths of media files in the converted text
document           one file: headings and notes; `front_matter` formats its settings
anki_notes         one Anki note as a `qa` block, or one of its fields as Markdown
options            the option comments of a note
notes              selects the first candidate of each field that passes `verification`
reuse              when `verification` needs no rendering, because one with the same inputs exists
fields             the candidate texts of one field, from the most readable to the most literal
labels             field labels, and escapes for lines that resemble structure
from_html          HTML as Markdown, with `html_tree`, `inline_html`, `code` and `math_and_sound`
"""
