"""Tables on disk: other profilers' formats, and the workflow's own TSV files."""
