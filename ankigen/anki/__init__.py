"""What is known about Anki's formats: packages, card templates, ids, names, media and searches."""
