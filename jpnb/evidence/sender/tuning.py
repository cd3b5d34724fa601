"""Fitting the weights, and choosing the threshold, on what will really happen to a filter.

Random folds flatter it: they test on senders and campaigns that it has seen. So it is tried twice:
on whole senders that were held out, which is first contact, and on the latest mail.
"""

from collections import Counter
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.base import Examples, HeldOut, Tuned
from jpnb.evidence.sender.case import Case, Directory
from jpnb.evidence.sender.clues import Clue, clues_of
from jpnb.evidence.sender.odds import has_both_sides, spam_log_odds
from jpnb.evidence.sender.rulings import Ruling, ruling_on
from jpnb.evidence.sender.tables import tabulate
from jpnb.evidence.sender.weights import DEFAULT_WEIGHTS, Weights, bounded_words, ruled, weigh
from jpnb.settings import Settings

LATER_SHARE, FEWEST_LATER = 0.25, 10
# A weight's prior is normal, with this share of its default as the deviation, and it stays
# between these multiples of its default.
DEVIATION, LEAST_MULTIPLE, MOST_MULTIPLE = 0.2, 0.6, 1.4
# The words get no more say than by default. They part a mailing list from spam with ease, which
# says little about the next shop.
MOST_WORDS_MULTIPLE = 1.0
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.9, 0.99
# The threshold rises until no more than this share of new senders' good mail reaches it.
TOLERATED_SHARE = 0.01


class Trial(NamedTuple):
    """One message, judged by words and tables that never saw it."""

    is_spam: bool
    words: float
    case: Case | None
    """None for a document that is not mail."""
    ruling: Ruling | None = None
    clues: tuple[Clue, ...] = ()

    def log_odds(self, weights: Weights) -> float:
        if self.case is None:
            return self.words
        if self.ruling:
            return ruled(self.words, self.ruling)
        return weigh(self.words, self.clues, self.case.trust_in_words, weights)


def tune(examples: Examples, held_out: HeldOut, settings: Settings) -> Tuned:
    """Return the weights, the spam threshold and the rates to expect."""
    if not has_both_sides(examples.is_spam):
        return Tuned(None, held_out.logits)
    words = spam_log_odds(held_out.logits, examples.is_spam)
    by_row = {}
    for fold in np.unique(held_out.folds):
        rows = np.flatnonzero(held_out.folds == fold)
        trials = try_without(examples, held_out.places[rows], words[rows], settings)
        by_row |= dict(zip(rows.tolist(), trials, strict=True))
    folded = [by_row[row] for row in range(len(words))]
    later = try_on_later_mail(examples, held_out, settings)

    weights = fit_weights(folded + later)
    log_odds = np.array([trial.log_odds(weights) for trial in folded])
    logits = held_out.logits + np.outer(examples.is_spam, log_odds - words)
    if 2 * sum(trial.case is not None for trial in folded) < len(folded):
        return Tuned(weights, logits)
    threshold = choose_threshold(folded + later, weights)
    return Tuned(weights, logits, threshold, expected_rates(folded, later, weights, threshold))


def try_without(examples: Examples, places: Ints, words: Floats, settings: Settings) -> list[Trial]:
    """Judge the examples at `places` by tables made from all the others."""
    others = np.delete(np.arange(len(examples.codes)), places)
    rest = examples._replace(
        codes=examples.codes[others], facts=[examples.facts[place] for place in others]
    )
    directory = Directory(tabulate(rest, settings), settings.trusted_servers)
    trials = []
    for place, log_odds in zip(places.tolist(), words.tolist(), strict=True):
        is_spam, facts = bool(examples.is_spam[examples.codes[place]]), examples.facts[place]
        if facts is None:
            trials.append(Trial(is_spam, log_odds, None))
            continue
        case = Case(facts, directory)
        ruling = ruling_on(case)
        trials.append(Trial(is_spam, log_odds, case, ruling, () if ruling else clues_of(case)))
    return trials


def try_on_later_mail(examples: Examples, held_out: HeldOut, settings: Settings) -> list[Trial]:
    """Judge the latest spam and the latest ham, or nothing if too little of it is dated."""
    times = np.array([time_of(examples.facts[place]) for place in held_out.places])
    is_spam: Mask = examples.is_spam[examples.codes[held_out.places]]
    latest = []
    # Each side has its own cut, as a junk folder often goes back a month and an inbox years.
    for side in (is_spam, ~is_spam):
        dated = np.flatnonzero(side & ~np.isnan(times))
        count = int(LATER_SHARE * len(dated))
        if count < FEWEST_LATER or len(np.unique(times[dated])) < count:
            return []
        latest.append(dated[np.argsort(times[dated], kind="stable")[-count:]])
    places = held_out.places[np.sort(np.concatenate(latest))]
    words = spam_log_odds(held_out.score_without(places), examples.is_spam)
    return try_without(examples, places, words, settings)


def time_of(facts: SenderFacts | None) -> float:
    try:
        return parsedate_to_datetime((facts or {}).get("date", "")).timestamp()
    except (ValueError, OverflowError):
        return np.nan


def sender_shares(trials: list[Trial]) -> Floats:
    """Return a weight for each trial, such that a sender's trials add up to one."""
    senders = [(trial.is_spam, trial.case and trial.case.key) for trial in trials]
    sizes = Counter(senders)
    return np.array([1 / sizes[sender] if sender[1] else 1.0 for sender in senders])


def fit_weights(trials: list[Trial]) -> dict[str, float]:
    """Fit a logistic regression, with a prior around the defaults, to the mail that is weighed."""
    weighed = [trial for trial in trials if trial.case and not trial.ruling]
    is_spam = np.array([trial.is_spam for trial in weighed], dtype=bool)
    if not has_both_sides(is_spam):
        return dict(DEFAULT_WEIGHTS)
    kinds, defaults = list(DEFAULT_WEIGHTS), np.array(list(DEFAULT_WEIGHTS.values()))
    features = np.array([[amounts[kind] for kind in kinds] for amounts in map(amounts_of, weighed)])
    # One sender's thousand messages are far from a thousand examples, and spam's share of the
    # training mail is an accident of what the user kept.
    sizes = np.sqrt(sender_shares(weighed))
    totals = np.bincount(is_spam, sizes)
    sizes *= totals.min() / totals[is_spam.astype(int)]

    def loss(multiples: Floats) -> tuple[float, Floats]:
        log_odds = features @ (multiples * defaults)
        misfit = sizes @ (np.logaddexp(0, log_odds) - is_spam * log_odds)
        slope = defaults * (features.T @ (sizes * (expit(log_odds) - is_spam)))
        deviations = (multiples - 1) / DEVIATION
        return misfit + deviations @ deviations / 2, slope + deviations / DEVIATION

    most = [MOST_WORDS_MULTIPLE if kind == "words" else MOST_MULTIPLE for kind in kinds]
    bounds = [(LEAST_MULTIPLE, each) for each in most]
    best = minimize(loss, np.ones(len(kinds)), jac=True, bounds=bounds, method="L-BFGS-B").x
    return dict(zip(kinds, (best * defaults).round(2).tolist(), strict=True))


def amounts_of(trial: Trial) -> Counter[str]:
    """Return what `weigh` multiplies each weight by."""
    assert trial.case is not None
    words = bounded_words(trial.words, trial.clues, trial.case.trust_in_words)
    amounts = Counter({"words": words, "unconfirmed": 1.0})
    for clue in trial.clues:
        amounts[clue.kind] += clue.amount
    return amounts


def choose_threshold(trials: list[Trial], weights: Weights) -> float:
    """Return the lowest threshold that spares all but a tolerated share of the ham's senders."""
    ham = [trial for trial in trials if not trial.is_spam]
    # No threshold would spare these. They are most often spam that was left in the inbox.
    ham = [trial for trial in ham if trial.log_odds(weights) < logit(HIGHEST_THRESHOLD)]
    if not ham:
        return HIGHEST_THRESHOLD
    scores, shares = np.array([trial.log_odds(weights) for trial in ham]), sender_shares(ham)
    order = np.argsort(-scores)
    worst_spared = scores[order][np.cumsum(shares[order]) > TOLERATED_SHARE * shares.sum()][0]
    above_it = np.ceil(1000 * expit(worst_spared + 0.1)) / 1000
    return float(np.clip(above_it, LOWEST_THRESHOLD, HIGHEST_THRESHOLD))


def expected_rates(
    folded: list[Trial], later: list[Trial], weights: Weights, threshold: float
) -> dict[str, float]:
    """Return the share that reaches the threshold, for each kind of mail that was tried."""
    ham = [(trial, trial.case) for trial in folded if trial.case and not trial.is_spam]
    first = [(trial, case) for trial, case in ham if not case.history]
    kinds = {
        "later spam caught" if later else "spam from new senders caught": [
            trial for trial in later or folded if trial.is_spam
        ],
        "later good mail from known senders junked": [
            trial for trial in later if not trial.is_spam and trial.case and trial.case.history
        ],
        "good mail from new senders junked": [trial for trial, _ in first],
        "good mail from new businesses junked": [t for t, case in first if "notice" in case.facts],
    }
    return {
        kind: float(np.mean([trial.log_odds(weights) >= logit(threshold) for trial in trials]))
        for kind, trials in kinds.items()
        if len(trials) >= FEWEST_LATER
    }
