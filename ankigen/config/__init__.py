"""A project's settings, note types, templates and media directories."""
