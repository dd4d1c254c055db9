"""Splits text into typed tokens."""
