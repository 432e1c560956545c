"""The parts of DeepCoDA, whose terms are log-contrasts. `fitting.py` shows the order of the steps."""
