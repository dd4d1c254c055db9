"""Turns labelled values into notes, for every format that has records: tables, labelled text, JSON, question banks.

A reader yields `model.CardRecord` values and passes them to `mapper.build_notes`. `aliases` gives each label its role.
"""
