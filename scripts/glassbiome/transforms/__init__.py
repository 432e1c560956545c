"""The steps between abundances and a model: clades, zero replacement, log-ratios, screening and bins."""
