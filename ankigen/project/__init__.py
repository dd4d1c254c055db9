"""Locates a project, and loads and renders its source files."""
