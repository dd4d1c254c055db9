"""Input size limits. Each is far above real use; docs/reference.md states them."""

MEGABYTE = 1_000_000  # the unit in which messages state byte limits

FILE_BYTES = 200_000_000
PACKAGE_DATABASE_BYTES = 1_000_000_000  # decompressed
PACKAGE_MEDIA_BYTES = 10_000_000_000  # decompressed, in total; FILE_BYTES limits each file
SHEET_CELLS = 20_000_000  # per sheet, counting each row up to its last non-empty cell
CARD_CHARACTERS = 1_000_000
NESTING = 40  # depth of nested lists, cloze deletions and macros
CLOZE_NUMBER = 500  # Anki generates no card for a higher number
DOCUMENT_BYTES = 30_000_000  # the decompressed text of a .docx file
DATA_NESTING = 100  # depth of lists and objects in JSON and YAML
YAML_ALIAS_VALUES = 200_000  # the values that the aliases of one file expand to
YAML_VALUE_CHARACTERS = 100  # an aliased text counts as one more value per this many characters

# The largest values that the lock stores. A package's larger ones count as unknown.
MAX_ID = 2**62 - 1
MAX_TIME = 2**40 - 1  # seconds since 1970
