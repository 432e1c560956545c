"""Downloads of references and sequencing runs."""
