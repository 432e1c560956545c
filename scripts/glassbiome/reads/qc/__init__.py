"""Read QC: what became of each sample's reads."""
