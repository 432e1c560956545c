"""From reads to taxonomic profiles, with Centrifuge or sylph."""
