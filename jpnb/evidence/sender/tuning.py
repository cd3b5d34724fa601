"""Fitting the weights, and choosing the threshold, on what will really happen to a filter.

Random folds flatter it: they test on senders and campaigns that it has seen. So it is tried twice:
on whole senders that were held out, which is first contact, and on the latest mail.
"""

from collections import Counter
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.base import Examples, HeldOut, Tuned
from jpnb.evidence.sender.case import Case, Clue, Directory
from jpnb.evidence.sender.clues import clues_of
from jpnb.evidence.sender.histories import is_notice
from jpnb.evidence.sender.odds import has_both_sides, head_start, spam_log_odds
from jpnb.evidence.sender.rulings import Ruling, ruling_on
from jpnb.evidence.sender.tables import tabulate
from jpnb.evidence.sender.weights import (
    DEFAULT_WEIGHTS,
    RULING,
    WORDS_ALONE,
    Weights,
    bounded_words,
    ruled,
    weigh,
)
from jpnb.settings import Settings

LATER_SHARE, ROUNDS = 0.25, 4
# A rate is not worth printing from fewer messages.
FEWEST_TRIED = 10
# A weight's prior is normal around its default, with this share of it as the deviation.
DEVIATION = 0.2
# The multiples of its default that a weight stays between. An inbox holds few new businesses, so
# it cannot show that one needs less protection, or that words and suspicion may count for more.
CREDIT_RANGE, SUSPICION_RANGE, WORDS_RANGE = (1.0, 1.4), (0.2, 1.2), (0.8, 1.0)
# If the clues get this share of senders wrong, beyond the words' own errors, they mislead.
MISLEADING_SHARE = 0.08
LOWEST_THRESHOLD = 0.9


class Tolerance(NamedTuple):
    """The threshold rises until only this share of good senders reach it, or it is this high."""

    share: float
    highest: float


# Held-out notices read like phishing, and sparing every one of them would spare the phishing too.
FOR_NOTICES, FOR_OTHER_MAIL = Tolerance(0.05, 0.95), Tolerance(0.01, 0.99)
# Where the server catches forgeries, a higher threshold costs less.
FOR_AUTHENTICATED_NOTICES = Tolerance(0.025, 0.95)


class Trial(NamedTuple):
    """One message, judged by words and tables that never saw it."""

    is_spam: bool
    words: float
    case: Case | None
    """None for a document that is not mail."""
    ruling: Ruling | None = None
    clues: tuple[Clue, ...] = ()

    @property
    def is_notice(self) -> bool:
        return self.case is not None and is_notice(self.case.facts)

    def log_odds(self, weights: Weights) -> float:
        if self.ruling:
            return ruled(self.words, self.ruling)
        if self.case is None:
            return self.words
        return weigh(self.words, self.clues, self.case.trust_in_words.share, weights)


def tune(examples: Examples, held_out: HeldOut, settings: Settings) -> Tuned:
    """Return the weights, the spam threshold and the rates to expect."""
    if not has_both_sides(examples.is_spam):
        return Tuned(None, held_out.logits)
    start = head_start(held_out.log_prior, examples.is_spam)
    words = spam_log_odds(held_out.logits, examples.is_spam) - start
    by_row: dict[int, Trial] = {}
    for fold in np.unique(held_out.folds):
        rows = np.flatnonzero(held_out.folds == fold)
        trials = try_without(examples, held_out.places[rows], words[rows], settings)
        by_row |= dict(zip(rows.tolist(), trials, strict=True))
    folded = [by_row[row] for row in range(len(words))]
    later = try_on_later_mail(examples, held_out, settings)

    first_contact = try_on_first_contact(examples, held_out, folded, settings)
    trials = [trial for trial in folded if trial.is_spam or not trial.case] + first_contact + later

    says_little = any(trial.case.directory.tables["says_little"] for trial in folded if trial.case)
    weights = dict(WORDS_ALONE) if says_little else fit_weights(trials)
    log_odds = np.array([trial.log_odds(weights) for trial in folded])
    logits = held_out.logits + np.outer(examples.is_spam, log_odds - words)
    if weights == WORDS_ALONE:
        return Tuned(weights, logits)
    threshold = choose_threshold(trials, weights)
    rates = expected_rates(folded, first_contact, later, weights, threshold)
    digits = 3 + int(start / np.log(10))
    return Tuned(weights, logits, round(float(expit(threshold + start)), digits), rates)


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


def try_held_out(
    examples: Examples, held_out: HeldOut, rows: Ints, settings: Settings
) -> list[Trial]:
    """Judge some rows of `held_out` by words and tables that are made without them all."""
    places = held_out.places[np.sort(rows)]
    words = spam_log_odds(held_out.score_without(places), examples.is_spam)
    start = head_start(held_out.log_prior, examples.is_spam)
    return try_without(examples, places, words - start, settings)


def try_on_first_contact(
    examples: Examples, held_out: HeldOut, folded: list[Trial], settings: Settings
) -> list[Trial]:
    """Judge the ham as if its senders had never written before.

    The folds mostly do that already. They cannot if shared templates chain the senders together.
    """
    ham = {row: trial.case for row, trial in enumerate(folded) if trial.case and not trial.is_spam}
    senders = sorted({case.key for case in ham.values()})
    if 2 * sum(bool(case.history) for case in ham.values()) <= len(ham) or len(senders) < ROUNDS:
        return [folded[row] for row in ham]
    trials = []
    for start in range(ROUNDS):
        chosen = set(senders[start::ROUNDS])
        rows = np.array([row for row, case in ham.items() if case.key in chosen])
        trials += try_held_out(examples, held_out, rows, settings)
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
        if count < FEWEST_TRIED or len(np.unique(times[dated])) < count:
            return []
        latest.append(dated[np.argsort(times[dated], kind="stable")[-count:]])
    return try_held_out(examples, held_out, np.concatenate(latest), settings)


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

    ranges = [_range_of(kind) for kind in kinds]
    multiples = _bounded_regression(features * defaults, is_spam, sizes, ranges)
    weights = dict(zip(kinds, (multiples * defaults).round(2).tolist(), strict=True))
    return dict(WORDS_ALONE) if _are_misleading(weighed, weights) else weights


def _are_misleading(trials: list[Trial], weights: Weights) -> bool:
    """Tell whether the clues cost many senders their right answer. One sender proves nothing."""
    shares = sender_shares(trials)
    errors, words_errors = (
        shares @ [(trial.log_odds(each) > 0) != trial.is_spam for trial in trials]
        for each in (weights, WORDS_ALONE)
    )
    return bool(errors - words_errors > max(MISLEADING_SHARE * shares.sum(), FEWEST_TRIED))


def _range_of(kind: str) -> tuple[float, float]:
    if kind == "words":
        return WORDS_RANGE
    return CREDIT_RANGE if DEFAULT_WEIGHTS[kind] < 0 else SUSPICION_RANGE


def _bounded_regression(
    features: Floats, is_spam: Mask, sizes: Floats, ranges: list[tuple[float, float]]
) -> Floats:
    """Return a logistic regression's coefficients, each with a prior around 1 and in its range.

    Coordinate descent, as importing SciPy's optimizers would take longer than all of tuning.
    """
    coefficients, log_odds = np.ones(len(ranges)), features.sum(axis=1)
    # The loss never curves more than this, so no step overshoots.
    curvatures = sizes @ features**2 / 4 + DEVIATION**-2
    for _ in range(200):
        before = coefficients.copy()
        for place, (column, bounds) in enumerate(zip(features.T, ranges, strict=True)):
            slope = column @ (sizes * (expit(log_odds) - is_spam))
            slope += (coefficients[place] - 1) * DEVIATION**-2
            coefficients[place] = np.clip(before[place] - slope / curvatures[place], *bounds)
            log_odds += column * (coefficients[place] - before[place])
        if np.abs(coefficients - before).max() < 1e-4:
            break
    return coefficients


def expit(log_odds: Floats | float) -> Floats:
    """Return the probabilities that log-odds stand for."""
    return (1 + np.tanh(np.divide(log_odds, 2))) / 2


def amounts_of(trial: Trial) -> dict[str, float]:
    """Return what `weigh` multiplies each weight by."""
    assert trial.case is not None
    words = bounded_words(trial.words, trial.clues, trial.case.trust_in_words.share)
    amounts = dict.fromkeys(DEFAULT_WEIGHTS, 0.0) | {"words": words, "unconfirmed": 1.0}
    for clue in trial.clues:
        amounts[clue.kind] += clue.amount
    return amounts


def choose_threshold(trials: list[Trial], weights: Weights) -> float:
    """Return the spam threshold, as log-odds."""
    ham = [trial for trial in trials if not trial.is_spam]
    notices = [trial for trial in ham if trial.is_notice]
    others = [trial for trial in ham if not trial.is_notice]
    has_server = any(trial.case.verdict != "none" for trial in notices if trial.case)
    for_notices = FOR_AUTHENTICATED_NOTICES if has_server else FOR_NOTICES
    needed = _sparing(notices, weights, for_notices), _sparing(others, weights, FOR_OTHER_MAIL)
    return max(logit(LOWEST_THRESHOLD), *needed)


def _sparing(ham: list[Trial], weights: Weights, tolerance: Tolerance) -> float:
    """Return the lowest log-odds that spare enough of this ham."""
    scores, shares = np.array([trial.log_odds(weights) for trial in ham]), sender_shares(ham)
    # No threshold would spare the rest. They are most often spam that was left in the inbox.
    order = [place for place in np.argsort(-scores) if scores[place] < RULING]
    spared = scores[order][np.cumsum(shares[order]) > tolerance.share * shares.sum()]
    return min(float(spared.max(initial=-np.inf)) + 0.1, logit(tolerance.highest))


def logit(probability: float) -> float:
    """Return a probability's log-odds."""
    return float(np.log(probability / (1 - probability)))


def expected_rates(
    folded: list[Trial],
    first_contact: list[Trial],
    later: list[Trial],
    weights: Weights,
    threshold: float,
) -> dict[str, float]:
    """Return the share that reaches the threshold, for each kind of mail that was tried."""
    first = [trial for trial in first_contact if trial.case and not trial.case.history]
    kinds = {
        "later spam caught" if later else "spam from new senders caught": [
            trial for trial in later or folded if trial.is_spam
        ],
        "later good mail from known senders junked": [
            trial for trial in later if not trial.is_spam and trial.case and trial.case.history
        ],
        "good mail from new senders junked": first,
        "good mail from new businesses junked": [trial for trial in first if trial.is_notice],
    }
    return {
        kind: float(np.mean([trial.log_odds(weights) >= threshold for trial in trials]))
        for kind, trials in kinds.items()
        if len(trials) >= FEWEST_TRIED
    }
