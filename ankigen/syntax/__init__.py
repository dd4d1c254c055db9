"""The lexical rules that all stages share: lines, spans, cloze deletions, HTML and placeholders."""
