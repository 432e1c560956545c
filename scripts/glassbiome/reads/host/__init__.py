"""Removal of the host's reads."""
