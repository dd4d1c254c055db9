"""Rewrites a paragraph for the lexer. Every step preserves length, so offsets stay valid."""
