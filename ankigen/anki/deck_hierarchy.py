"""Anki's deck hierarchy, which is encoded in deck names."""

DECK_SEPARATOR = "::"


def get_root_deck(deck: str) -> str:
    """Return the top-level component of the deck name `deck`."""
    return deck.partition(DECK_SEPARATOR)[0]
