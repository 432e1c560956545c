"""Readers of the profile tables that other programs write."""
