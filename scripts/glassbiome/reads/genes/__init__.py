"""From reads to the counts of genes and their functions."""
