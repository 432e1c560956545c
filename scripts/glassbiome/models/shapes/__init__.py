"""The parts of the Explainable Boosting Machine, whose terms are shape functions."""
