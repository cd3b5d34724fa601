"""Learning from a few labels or keywords, and from much text that has no label."""

from jpnb.training.few_labels.fitting import fit

__all__ = ["fit"]
