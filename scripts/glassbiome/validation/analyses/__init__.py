"""The analyses. Each reads held-out scores or the data themselves, and writes its tables."""
