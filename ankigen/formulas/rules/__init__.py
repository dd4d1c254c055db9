"""The rule tables, and the notation that they are written in."""
