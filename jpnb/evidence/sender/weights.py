"""How much each clue weighs, and how the words' say is bounded beside them. All in log-odds."""

import math
from collections.abc import Iterable, Mapping, Sequence

from jpnb.evidence.sender.case import Clue
from jpnb.evidence.sender.rulings import Ruling

Weights = Mapping[str, float]

# Tuning starts here and stays near, since a mailbox shows few new businesses and not every trick.
DEFAULT_WEIGHTS: Weights = {
    "words": 1.0,
    "unconfirmed": -0.3,
    "known sender": -4.5,
    "forged sender": -0.5,
    "mixed sender": -2.0,
    "colleague": -1.0,
    "known list": -1.0,
    "spammer": 2.0,
    "sender's ending": 1.0,
    "link's ending": 1.0,
    "random domain": 1.5,
    "imitation": 3.5,
    "resemblance": 1.0,
    "name shows a domain": 3.0,
    "spam's name": 2.0,
    "names a business": 2.0,
    "confirmed sender": -3.5,
    "authenticated": -0.5,
    "excused failure": 0.5,
    "fails DMARC": 4.0,
    "fails SPF": 2.0,
    "links home only": -4.0,
    "links home": -3.4,
    "harmless links": -2.5,
    "usual links": -1.5,
    "discussion": -2.5,
    "links elsewhere": 1.2,
    "misleading link": 2.0,
    "image only": 2.0,
    "hidden text": 1.5,
    "disguised letters": 2.0,
}

# In place of the weights, where tuning finds that the clues mislead. Rulings still hold.
WORDS_ALONE: Weights = {"words": 1.0}

# Genuine notices and phishing use the same words, so the words alone can only say so much.
WORDS_LIMIT = 6.0
# Innocent words are free to copy. Clues that add up to this much leave them no say.
SILENCING_SUSPICION = 6.0
# How far past even odds a ruling puts a message.
RULING = 8.0
# For `unpadded`: the total of clues that speak for a sender, and the margin with no clues.
VOUCHED, PASSAGE_MARGIN = -1.0, 2.0


def suspicion(clues: Sequence[Clue], weights: Weights) -> float:
    """Return the clues' total."""
    return sum(weights[clue.kind] * clue.amount for clue in clues)


def bounded_words(log_odds: float, clues: Sequence[Clue], trust: float) -> float:
    """Return what the words say, before their weight."""
    if log_odds > 0:
        return trust * WORDS_LIMIT * math.tanh(log_odds / WORDS_LIMIT)
    say = min(max(1 - suspicion(clues, DEFAULT_WEIGHTS) / SILENCING_SUSPICION, 0), 1)
    return say * WORDS_LIMIT * math.tanh(log_odds / WORDS_LIMIT)


def unpadded(log_odds: float, passages: Iterable[float], clues: Sequence[Clue]) -> float:
    """Return the log-odds of the most spam-like passage, if the rest may just be padding.

    Any long message has a passage that looks worse than the whole. So the passage gives up a
    margin, which shrinks as the clues add up, and is ignored if they speak for the sender.
    """
    total = suspicion(clues, DEFAULT_WEIGHTS)
    if total <= VOUCHED:
        return log_odds
    return max(log_odds, max(passages, default=-math.inf) - max(PASSAGE_MARGIN - total, 0))


def weigh(log_odds: float, clues: Sequence[Clue], trust: float, weights: Weights) -> float:
    """Return the log-odds of spam from the words' log-odds and the clues."""
    if weights == WORDS_ALONE:
        return min(log_odds, log_odds * trust)
    words = weights["words"] * bounded_words(log_odds, clues, trust)
    return words + weights["unconfirmed"] + suspicion(clues, weights)


def ruled(log_odds: float, ruling: Ruling) -> float:
    """Return the log-odds of spam after a ruling. Words that disagree with it are set aside."""
    return max(log_odds, 0) + RULING if ruling.is_spam else min(log_odds, 0) - RULING
