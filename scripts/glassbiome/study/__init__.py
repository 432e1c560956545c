"""The config and the sample sheet: reading and checking."""
