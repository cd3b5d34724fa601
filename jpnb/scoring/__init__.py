"""A model's state, and how it turns a batch into probabilities and verdicts."""
