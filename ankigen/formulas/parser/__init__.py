"""Parses the tokens of one formula into nodes."""
