"""Which jobs must run again: decided from the content of their inputs, their settings and their versions."""
