"""Where references and indexes lie, how they are checked, and how the aligners' indexes are built."""
