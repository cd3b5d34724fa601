"""The verdict on one message, which `jpnb filter` and `jpnb serve` both give."""

import errno
import math
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from jpnb.errors import JpnbError
from jpnb.mail.stamp import verdict_header

if TYPE_CHECKING:
    from jpnb.classifier import Classifier

REQUIRED_SCORE = 5.0
"""SpamAssassin's default, which its clients' recipes assume."""
SMALLEST_PROBABILITY = 1e-6
# What Python, NumPy, the dictionary and a large model map together, with room to spare.
ADDRESS_SPACE_BYTES = 1 << 30


class Outcome(IntEnum):
    """Numbered as bogofilter's exit codes."""

    SPAM = 0
    HAM = 1
    UNSURE = 2
    ERROR = 3


class Verdict(NamedTuple):
    outcome: Outcome
    header: str
    """The value of the `X-JPNB` header."""
    score: float
    """On SpamAssassin's scale: at least `REQUIRED_SCORE` for spam, and only for spam."""


FAILED = Verdict(Outcome.ERROR, "error", 0.0)


def require_one_label(classifier: "Classifier") -> "Classifier":
    """Return the classifier, unless it is a tagger."""
    if classifier.gives_tags:
        raise JpnbError(
            "This model gives tags, and sorting mail needs one label for each message. "
            "Train one without --tags, or tag the mail with `jpnb classify`."
        )
    return classifier


def classify_message(classifier: "Classifier", message: bytes) -> Verdict:
    """Return the verdict on a raw message."""
    prediction, state = classifier.classify(message), classifier.state_
    if prediction.unsure:
        outcome = Outcome.UNSURE
    elif prediction.label in state.spam_labels:
        outcome = Outcome.SPAM
    else:
        outcome = Outcome.HAM
    scores = (
        spam_score(prediction.probabilities[label], state.thresholds[label])
        for label in state.spam_labels
    )
    score = max(scores, default=0.0)
    # Exim compares the numbers itself, so they must agree with the verdict in every case.
    if outcome is Outcome.SPAM:
        score = max(score, REQUIRED_SCORE)
    else:
        score = min(score, REQUIRED_SCORE - 0.1)
    return Verdict(outcome, verdict_header(prediction.verdict, prediction.probability), score)


def spam_score(probability: float, threshold: float) -> float:
    """Return 5 at the threshold, and a point more each time that the odds grow e-fold.

    >>> spam_score(0.9, 0.9), spam_score(0.999, 0.9), spam_score(0.001, 0.9)
    (5.0, 9.7, -4.1)
    """
    return round(REQUIRED_SCORE + log_odds(probability) - log_odds(threshold), 1)


def log_odds(probability: float) -> float:
    bounded = min(max(probability, SMALLEST_PROBABILITY), 1 - SMALLEST_PROBABILITY)
    return math.log(bounded / (1 - bounded))


def describe_failure(error: Exception) -> str:
    """Say for a log why a message was not classified, without quoting the message."""
    # Short of address space, MeCab reports a missing file and NumPy a broken installation.
    is_load_failure = not isinstance(error, JpnbError) or error.__cause__ is not None
    limit = address_space_limit()
    if is_load_failure and limit < ADDRESS_SPACE_BYTES:
        return (
            f"This process may map only {limit / 2**20:.0f} MB of memory, and jpnb needs up to "
            f"{ADDRESS_SPACE_BYTES >> 30} GB. Raise Dovecot's vsz_limit or `ulimit -v`, "
            "or use `jpnb serve`."
        )
    if isinstance(error, JpnbError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this message."
    if isinstance(error, OSError) and error.errno in errno.errorcode:
        return str(error)
    from traceback import extract_tb

    places = "".join(f" at {f.filename}:{f.lineno}" for f in extract_tb(error.__traceback__)[-1:])
    return f"{type(error).__name__}{places}. This is a fault in jpnb or in its installation."


def address_space_limit() -> float:
    """The lower of the limits on address space and on data. Dovecot sets both."""
    try:
        import resource
    except ModuleNotFoundError:  # Windows
        return math.inf
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=math.inf)
