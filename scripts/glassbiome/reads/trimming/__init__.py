"""Removal of adapters, poly-G tails and poor bases."""
