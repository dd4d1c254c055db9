"""Warnings about cards that build, but are probably mistakes."""
