"""What a saved model needs in use: a summary of its training data, flags, thresholds and explanations."""
