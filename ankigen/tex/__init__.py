"""Validates TeX against Anki's MathJax, and expands a project's macros."""
