"""The seed index, which finds genes and screens for the host: minimizers, and a check of each hit without gaps."""
