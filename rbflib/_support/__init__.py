"""Checks, warnings and storage."""
