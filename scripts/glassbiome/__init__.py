"""From shotgun reads to glass-box disease models, validated across cohorts."""

__version__ = "0.2.0"
