"""Finds the token ranges that are formulas."""
