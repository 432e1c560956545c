"""The parts of DeepCoDA, whose terms are log-contrasts."""
