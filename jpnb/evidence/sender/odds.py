"""Between the labels' logits and one number: the log-odds of spam against all the other labels."""

import numpy as np

from jpnb._utils.arrays import Floats, Mask


def spam_log_odds(logits: Floats, is_spam: Mask) -> Floats:
    """Take logits with a row for each label."""
    return np.logaddexp.reduce(logits[is_spam]) - np.logaddexp.reduce(logits[~is_spam])


def head_start(log_prior: Floats, is_spam: Mask) -> float:
    """Return the log-odds of spam before a message is read, or 0 if they favour ham.

    They are kept out of the weighing, and the threshold rises with them. So a mailbox of 3,000
    spam and 30 ham asks as much proof of a message as an even one.
    """
    return max(float(spam_log_odds(log_prior.ravel(), is_spam)), 0.0)


def has_both_sides(is_spam: Mask) -> bool:
    """Tell whether there is spam to tell from other mail. If not, the sender is only words."""
    return bool(is_spam.any() and not is_spam.all())
