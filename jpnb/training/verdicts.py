"""From the words' held-out logits to the groups' weights, the thresholds and what to expect."""

from collections.abc import Iterator

import numpy as np

from jpnb._utils.labels import Label
from jpnb.counting.ledger import Flag, Ledger
from jpnb.evidence import group_class
from jpnb.evidence.base import Examples, HeldOut, Json
from jpnb.scoring.calibration import Calibration, log_softmax
from jpnb.scoring.defaults import Tuning
from jpnb.scoring.state import active_groups
from jpnb.scoring.thresholds import coverage_at, spam_mask, spam_odds, spam_threshold
from jpnb.settings import Settings


def examples_by_group(
    settings: Settings, labels: tuple[Label, ...], ledger: Ledger
) -> Iterator[tuple[str, Examples]]:
    """Yield each group of evidence that has facts about any document, and those facts."""
    present = {name for facts in ledger.facts for name in facts}
    for name in filter(present.__contains__, active_groups(settings)):
        facts = [each.get(name) for each in ledger.facts]
        if name == "columns":
            # Its values are counted, as terms are, so a flood would distort them likewise.
            for place in ledger.flagged(Flag.SET_ASIDE).nonzero()[0].tolist():
                facts[place] = None
        yield name, Examples(labels, spam_mask(settings, labels), ledger.codes_in(labels), facts)


def tabulate(settings: Settings, labels: tuple[Label, ...], ledger: Ledger) -> dict[str, Json]:
    """Return what the documents teach each group of evidence."""
    groups = examples_by_group(settings, labels, ledger)
    return {name: group_class(name).tabulate(examples, settings) for name, examples in groups}


def tune_verdicts(
    settings: Settings,
    labels: tuple[Label, ...],
    ledger: Ledger,
    held_out: HeldOut,
    calibration: Calibration,
    loss: float,
) -> Tuning:
    """Tune each group of evidence in turn, and then set the thresholds."""
    weights, rates, threshold = {}, {}, None
    for name, examples in examples_by_group(settings, labels, ledger):
        tuned = group_class(name).tune(examples, held_out, settings)
        held_out, weights[name] = held_out._replace(logits=tuned.logits), tuned.weights
        if tuned.spam_threshold is not None:
            threshold, rates = tuned.spam_threshold, dict(tuned.rates)

    codes = ledger.codes_in(labels).take(held_out.places)
    probabilities, is_spam = np.exp(log_softmax(held_out.logits)), spam_mask(settings, labels)
    spamminess = probabilities[is_spam].sum(axis=0)
    ham, spam = spamminess[~is_spam.take(codes)], spamminess[is_spam.take(codes)]
    if threshold is None:
        threshold = spam_threshold(ham, spam, spam_odds(held_out.log_prior, is_spam))
    if len(ham) and len(spam) and not rates:
        caught, junked = (float((each >= threshold).mean()) for each in (spam, ham))
        rates = {"spam caught": caught, "other mail junked": junked}
    correct, coverage = probabilities.argmax(axis=0) == codes, None
    if settings.precision is not None:
        coverage = coverage_at(settings.precision, probabilities.max(axis=0), correct)
    accuracy = float(correct.mean())
    return Tuning(calibration, threshold, accuracy, loss, len(codes), {}, weights, rates, coverage)
