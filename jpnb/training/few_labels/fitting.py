"""A model's state → the same state with a model fitted to its labels, keywords and other text."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax, softmax

from jpnb._utils.arrays import Floats, Ints, Mask, Matrix
from jpnb.counting.counts import Counts
from jpnb.counting.reservoir import Reservoir
from jpnb.errors import JpnbError, JpnbWarning, LimitError
from jpnb.evidence.base import HeldOut
from jpnb.limits import NBSVM_WEIGHTS
from jpnb.models.base import Summary
from jpnb.models.selftrained import Selftrained
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.defaults import CAUTIOUS_MIN_DF, Tuning, resolve
from jpnb.scoring.state import FEWEST_TO_BE_SURE, ModelState
from jpnb.scoring.thresholds import CAUTIOUS_SPAM_THRESHOLD
from jpnb.settings import FEW_LABELS_MODEL, Settings
from jpnb.training.cross_validation import FEWEST_PER_LABEL, held_together, plan_folds, split
from jpnb.training.few_labels.keywords import Keywords
from jpnb.training.few_labels.learner import Learned, Learner
from jpnb.training.few_labels.polarity import polarity
from jpnb.training.few_labels.self_training import Seeds
from jpnb.training.few_labels.vectors import Vectors
from jpnb.training.final_model import with_model
from jpnb.training.folds import FOLDS, Sample
from jpnb.training.model_choice import min_df_for, suits_nbsvm
from jpnb.training.search import tune
from jpnb.training.verdicts import tune_verdicts
from jpnb.vocabulary.selection import Listing, Reason, kept_places, select

# More terms than this added time, but no accuracy.
MOST_TERMS = 60_000
# In fewer documents than this, a term that occurs once is worth keeping.
FEWEST_TO_DROP_RARE = 200
# From this many labelled documents on, the model that was asked for competes.
MANY_LABELS = 500


def fit(state: ModelState) -> ModelState:
    """Return the state with its vocabulary, model and tuning made afresh.

    With many labels, the model that was asked for is fitted to them alone, and kept if better.
    """
    if state.requested.max_evenness < 1:
        raise JpnbError(
            "max_evenness needs the label of every document. Leave it unset, or train without "
            "unlabelled text and keywords."
        )
    keywords = Keywords.of(state)
    listing = state.features.lists.apply(state.counts.terms)
    kept = state.sample or Reservoir().collect(state.counts.terms)
    sample = Sample.of(kept, state.require_ledger("learn"), state.counts, listing)
    plan = plan_folds(sample, state.requested) if state.requested.tunes else None
    if len(state.labels) < 2:
        return with_model(replace(state, chosen={"model": Settings.model}, tuning=None), listing)

    folds = plan.folds if plan else small_folds(sample, state.requested)
    fitted = self_trained(state, sample, keywords, listing, folds)
    if not (plan and fitted.tuning and has_many_labels(sample)):
        # The user has heard it by the time the model learns.
        if not state.history.learned:
            for notice in notices(fitted, keywords):
                warnings.warn(notice, JpnbWarning, stacklevel=2)
        return fitted
    name = rival_name(state.requested, sample)
    chosen, tuning = tune(state.requested.but(model=name), sample, plan)
    rivals = {FEW_LABELS_MODEL: fitted.tuning.accuracy, name: tuning.accuracy}
    if fitted.tuning.loss < tuning.loss:
        return replace(fitted, tuning=replace(fitted.tuning, rivals=rivals))
    tuning = replace(tuning, rivals=rivals)
    return with_model(replace(state, chosen=chosen | {"model": name}, tuning=tuning), listing)


def small_folds(sample: Sample, requested: Settings) -> list[Ints]:
    """Return folds of a sample that is too small to search settings on. Two scales need less."""
    if not requested.tunes or len(sample.codes) < FOLDS:
        return []
    folds = split(sample, held_together(sample, requested), FOLDS)
    return folds if len(folds) > 1 else []


def has_many_labels(sample: Sample) -> bool:
    """Tell whether the labelled documents alone could make a good model of every label."""
    return len(sample.codes) >= MANY_LABELS and bool(sample.counts.documents.all())


def notices(state: ModelState, keywords: Keywords) -> Iterator[str]:
    """Yield what did not work as the user may expect."""
    if state.requested.model not in (Settings.model, "auto", FEW_LABELS_MODEL):
        yield (
            f"The {state.requested.model} model cannot learn from unlabelled text or keywords, so "
            f"this is a {FEW_LABELS_MODEL} model until {MANY_LABELS} documents have a label."
        )
    holders = state.model.summary["holders"].tolist()
    unmatched = [word for word, count in zip(keywords.words, holders, strict=True) if not count]
    if state.unlabelled and unmatched:
        yield (
            f"No text has the {'keywords' if unmatched[1:] else 'keyword'} "
            f"{', '.join(unmatched):.200}. Check the spelling, or add words that the texts use."
        )
    is_unseen = (state.model.summary["matches"] == 0) & (state.counts.documents == 0)
    codes = np.intersect1d(is_unseen.nonzero()[0], keywords.codes)
    if state.unlabelled and len(codes) and not unmatched:
        names = ", ".join(str(state.labels[code]) for code in codes)
        yield f"No text starts out as {names:.200}. Add keywords that only such texts use."


def rival_name(requested: Settings, sample: Sample) -> str:
    if requested.model not in ("auto", FEW_LABELS_MODEL):
        return requested.model
    return "nbsvm" if suits_nbsvm(requested, sample) else Settings.model


def self_trained(
    state: ModelState, sample: Sample, keywords: Keywords, listing: Listing, folds: list[Ints]
) -> ModelState:
    terms, labels = state.counts.terms, len(state.labels)
    labelled, unlabelled = sample.batch.over(terms).matrix, still_unlabelled(state)
    everything = Matrix.stack([labelled, unlabelled, keywords.batch.matrix])
    is_keyword = keywords.batch.matrix.used_columns(len(terms))
    settings, reasons = select_terms(state, everything, listing, is_keyword)
    vocabulary = terms.take(kept_places(reasons))
    if labels * len(vocabulary) > NBSVM_WEIGHTS:
        raise LimitError(
            f"Learning from unlabelled text would need more than {NBSVM_WEIGHTS:,} weights, one "
            "for each label and term. Set max_terms."
        )

    matrix = everything.keep(reasons == Reason.KEPT.value)
    vectors = Vectors.of(matrix, vocabulary, polarity(vocabulary, state.features.analyzer))
    matches = keywords.match(Matrix.stack([labelled, unlabelled]), labels, len(labelled))
    learner = Learner(
        vectors,
        Seeds(np.arange(len(labelled)), sample.codes, sample.weights.astype(float)),
        matches.seeds,
        matches.belief,
    )
    learned = learner.learn(folds)
    shares = learned.blend.shares
    summary: Summary = {
        "ids": vocabulary.ids,
        "weights": np.vstack([learned.weights.T * vectors.idf, vectors.idf**2], dtype=np.float32),
        "intercepts": (learned.intercepts - np.log(shares))[:, None],
        "shortest": np.array([vectors.shortest]),
        "proportions": shares,
        "matches": matches.sizes,
        "holders": matches.holders,
    }
    chosen = {"model": FEW_LABELS_MODEL, "min_df": settings.min_df}
    model = Selftrained(settings, summary)
    state = replace(state, chosen=chosen, reasons=reasons, model=model, tuning=None, fallback=None)
    return replace(state, tuning=measure(state, sample, folds, learner, learned))


def still_unlabelled(state: ModelState) -> Matrix:
    """Return the unlabelled documents, less those that have been given a label since."""
    batch = (state.unlabelled or Reservoir().collect(state.counts.terms)).batch
    is_new = ~np.isin(batch.fingerprints, state.require_ledger("learn").fingerprints)
    return batch.matrix.take((is_new & (batch.matrix.sizes > 0)).nonzero()[0])


def select_terms(
    state: ModelState, documents: Matrix, listing: Listing, is_keyword: Mask
) -> tuple[Settings, Ints]:
    """Apply the usual rules to the counts of all the documents, labelled or not."""
    terms = state.counts.terms
    df = np.bincount(documents.columns, minlength=len(terms))
    tf = np.bincount(documents.columns, documents.values, len(terms)).astype(np.int64)
    pooled = Counts((0,), np.array([len(documents)]), terms, np.arange(len(df) + 1), df * 0, df, tf)
    least = CAUTIOUS_MIN_DF if len(documents) >= FEWEST_TO_DROP_RARE else 1
    min_df = max(least, min_df_for(MOST_TERMS, df))
    settings = resolve(state.requested, {"model": FEW_LABELS_MODEL, "min_df": min_df})
    pinned = listing.pinned | is_keyword & (listing.reasons == Reason.KEPT.value)
    reasons = select(pooled, listing._replace(pinned=pinned), settings.but(max_terms=None))
    if settings.max_terms is not None:
        # Ranking by the labels would leak them into the folds, so the commonest terms stay.
        kept = kept_places(reasons)
        order = np.lexsort((-df.take(kept), ~pinned.take(kept)))
        reasons[kept.take(order[settings.max_terms :])] = Reason.OVER_THE_CAP
    return settings, reasons


def measure(
    state: ModelState, sample: Sample, folds: list[Ints], learner: Learner, learned: Learned
) -> Tuning | None:
    """Return the held-out figures and thresholds, if enough documents have a true label."""
    sizes = np.bincount(sample.codes, minlength=len(state.labels))
    if not folds or np.count_nonzero(sizes >= FEWEST_TO_BE_SURE) < 2:
        return None
    rows, log_shares = np.concatenate(folds), np.log(learned.blend.shares)

    def with_prior(logits: Floats, log_prior: Floats = state.log_prior[:, 0]) -> Floats:
        return (logits - log_shares + log_prior).T

    def score_without(places: Ints) -> Floats:
        return with_prior(learner.logits_without(sample.places.searchsorted(places), learned.blend))

    # The loss is compared with other models', which expect the labelled documents' proportions.
    log_p = log_softmax(with_prior(learned.held_out, np.log(np.maximum(sizes, 0.5))), axis=0)
    loss = -float(log_p[sample.codes.take(rows), np.arange(len(rows))].mean())
    held_out = HeldOut(
        sample.places.take(rows),
        np.arange(len(folds)).repeat([len(fold) for fold in folds]),
        with_prior(learned.held_out),
        score_without,
        state.log_prior[:, 0],
    )
    tuning = tune_verdicts(
        state.settings, state.labels, sample.ledger, held_out, CAUTIOUS[FEW_LABELS_MODEL], loss
    )
    if tuning.coverage and learner.has_corpus and not tuning.weights:
        # The labelled documents may be the closest calls, of which far fewer are sure.
        confidence = softmax(with_prior(learned.corpus), axis=0).max(axis=0)
        automatic = float((confidence >= tuning.coverage.threshold).mean())
        tuning = replace(tuning, coverage=tuning.coverage._replace(automatic=automatic))
    if np.count_nonzero(sizes >= FEWEST_PER_LABEL) >= 2:
        return tuning
    threshold = max(tuning.spam_threshold, CAUTIOUS_SPAM_THRESHOLD)
    return replace(tuning, spam_threshold=threshold, rates={})
