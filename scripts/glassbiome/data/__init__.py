"""What models learn from: blocks of inputs, an outcome, cohorts and subjects."""
