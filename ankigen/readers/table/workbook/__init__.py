"""Reads the visible cells of an .xlsx or .ods file as the spreadsheet displays them."""
