"""Keeps the GUID, ids and card numbers of each note stable from one build to the next."""
