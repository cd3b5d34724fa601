"""Batches → a model, afresh or from an old one, tuned on its own sample."""
