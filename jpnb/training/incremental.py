"""Learning and forgetting. Updates wait here, so that a loop of them refits once."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from jpnb._utils.arrays import locate
from jpnb._utils.labels import Label, LabelMatcher, lookalike_warnings, sorted_labels
from jpnb.counting.batch import Batch, encode
from jpnb.counting.counts import Counts, RunningSum
from jpnb.counting.inputs import Texts
from jpnb.counting.ledger import Entry, Flag, Ledger
from jpnb.counting.pipeline import LabelledBatch
from jpnb.counting.reservoir import Kept, Reservoir
from jpnb.errors import JpnbError, JpnbWarning
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState
from jpnb.text.mail_text import Content
from jpnb.training.intake import Intake
from jpnb.training.refit import keyword_labels, labels_in_use, refit

Action = Literal["learn", "add", "forget"]


class Learned(NamedTuple):
    """What `learn` did.

    Attributes
    ----------
    added : int
        Documents that were new.
    moved : int
        Documents that were known under another label.
    skipped : int
        Documents that were already known under this label.
    """

    added: int
    moved: int
    skipped: int


class Forgotten(NamedTuple):
    """What `forget` did.

    Attributes
    ----------
    forgotten : int
        Documents that were taken out, each with all its copies.
    unknown : int
        Documents that the model did not hold.
    """

    forgotten: int
    unknown: int


def relabelled(copies: list[Entry], given: list[Entry]) -> list[Entry]:
    """Return a document's copies after it is learned under these labels, all in one call.

    Copies under one of the labels stay. The others move, and a label that has no copy gets one.
    """
    labels = {entry.label for entry in given}
    result = [copy for copy in copies if copy.label in labels]
    movers = [copy for copy in copies if copy.label not in labels]
    for entry in given:
        if all(copy.label != entry.label for copy in result):
            result.append(entry._replace(weight=movers.pop().weight) if movers else entry)
    result += [given[0]._replace(weight=copy.weight) for copy in movers]
    # A document from an older model gains the facts that were not noted then.
    return [copy if copy.facts else copy._replace(facts=given[0].facts) for copy in result]


def counted(copies: list[Entry]) -> Counter[Label]:
    """Return how many times a document is in the counts of each label."""
    times: Counter[Label] = Counter()
    for copy in copies:
        if not copy.flags & Flag.SET_ASIDE:
            times[copy.label] += copy.weight
    return times


def require_learning(state: ModelState, purpose: str) -> Ledger:
    if state.model.needs_documents and not state.has_few_labels:
        raise JpnbError(
            f"The {state.settings.model} model cannot {purpose}: its weights are fitted to all "
            "the documents at once. Train it again, or use a count-based model such as multinomial."
        )
    return state.require_ledger(purpose)


class Changes:
    """What is to be added to a model's counts, ledger and sample, and taken from them."""

    def __init__(self, state: ModelState) -> None:
        self.added, self.removed = RunningSum(), RunningSum()
        self.copies: dict[int, list[Entry]] = {}
        """For each document that changes, all the copies that it is to have."""
        self.drawn = Reservoir(state.most_sampled, state.sample.cutoff) if state.sample else None
        self.forgotten_words: set[bytes] = set()
        self.sizes: Counter[Label] = Counter()
        """For each label, how many more entries the ledger is to have."""
        self.subject_tags = state.history.subject_tags
        self.documents = 0

    def extend(self, later: "Changes") -> None:
        self.added.add(later.added.total())
        self.removed.add(later.removed.total())
        self.copies |= later.copies
        if self.drawn and later.drawn:
            self.drawn.extend(later.drawn)
        self.forgotten_words |= later.forgotten_words
        self.sizes.update(later.sizes)
        self.documents += later.documents


class Call:
    """One call of `learn`, `partial_fit` or `forget`. If it raises, nothing of it remains."""

    def __init__(self, pending: "PendingUpdates", action: Action) -> None:
        self.pending, self.action, self.state = pending, action, pending.state
        self.changes = Changes(self.state)
        self.labels = sorted_labels([*self.state.labels, *pending.changes.sizes])
        self.before: dict[int, list[Entry]] = {}
        self.given: dict[int, list[Entry]] = {}
        self.renamed: set[int] = set()
        self.rows = 0

    def take(self, labelled: LabelledBatch) -> None:
        batch, _, given, weights, *_ = labelled.accepted()
        labels: list[Any] = [None] * len(given) if self.action == "forget" else self.admit(given)
        self.rows += len(batch)
        gains: list[tuple[int, Label, int]] = []
        losses: list[tuple[int, Label, int]] = []
        entries = map(Entry, labels, weights.tolist(), [0] * len(batch), batch.facts)
        for row, (fingerprint, entry) in enumerate(
            zip(batch.fingerprints.tolist(), entries, strict=True)
        ):
            if batch.contexts and (unmarked := batch.contexts[row].unmarked):
                self.take_over(fingerprint, unmarked, entry.label)
            gained, lost = self.update(fingerprint, entry)
            gains += [(row, *each) for each in gained.items()]
            losses += [(row, *each) for each in lost.items()]
        for total, cells in ((self.changes.added, gains), (self.changes.removed, losses)):
            if cells:
                rows, their_labels, times = zip(*cells, strict=True)
                total.add(Counts.of(batch.take(np.array(rows)), their_labels, np.array(times)))
        if self.action == "forget":
            self.changes.forgotten_words.update(batch.terms.packed)
        elif self.changes.drawn:
            self.draw(batch, self.changes.drawn, {row for row, _, _ in gains})

    def admit(self, labels: list[Label]) -> list[Label]:
        """Spell the labels as the model does, and warn of a new one that looks like another."""
        known = self.labels
        spelt = list(map(LabelMatcher(known), labels))
        together = sorted_labels([*known, *spelt])
        if len(together) > len(known):
            for message in set(lookalike_warnings(together)) - set(lookalike_warnings(known)):
                warnings.warn(message, JpnbWarning, stacklevel=2)
        self.labels = together
        return spelt

    def take_over(self, fingerprint: int, unmarked: int, label: Label) -> None:
        """Recognise a forged message in an older ledger, which did not tell it from its twin."""
        if self.action == "add" or fingerprint in self.before or self.pending.copies(fingerprint):
            return
        copies = self.changes.copies.get(unmarked, self.pending.copies(unmarked))
        same = [
            copy
            for copy in copies
            if copy.flags & Flag.EARLIER_RULES and not copy.facts and label in (None, copy.label)
        ]
        if same:
            rest = [copy for copy in copies if copy not in same]
            for key, kept in ((fingerprint, same), (unmarked, rest)):
                self.before[key], self.changes.copies[key] = kept, list(kept)
            self.renamed |= {fingerprint, unmarked}

    def update(self, fingerprint: int, entry: Entry) -> tuple[Counter[Label], Counter[Label]]:
        """Give a document its new copies. Return the counts that it gains, and that it loses."""
        if fingerprint not in self.before:
            self.before[fingerprint] = self.pending.copies(fingerprint)
            self.changes.copies[fingerprint] = list(self.before[fingerprint])
        old = self.changes.copies[fingerprint]
        if self.action == "add":
            old.append(entry)
            return counted([entry]), Counter()
        new = []
        if self.action == "learn":
            given = self.given.setdefault(fingerprint, [])
            if any(each.label == entry.label for each in given):
                return Counter(), Counter()
            given.append(entry)
            new = relabelled(self.before[fingerprint], given)
        self.changes.copies[fingerprint] = new
        return counted(new) - counted(old), counted(old) - counted(new)

    def draw(self, batch: Batch, reservoir: Reservoir, added: set[int]) -> None:
        """Offer the sample the documents that it lacks, known ones from an older model too."""
        assert self.state.sample
        is_kept = locate(self.state.sample.batch.fingerprints, batch.fingerprints)[1]
        rows = (~is_kept).nonzero()[0]
        for fingerprint in batch.fingerprints.take(rows).tolist():
            reservoir.note_copies(fingerprint, len(self.changes.copies[fingerprint]))
        reservoir.add(batch.take(rows))
        # The sample can only hold terms that the counts list.
        known = [r for r in rows.tolist() if r not in added]
        known = [r for r in known if int(batch.fingerprints[r]) in reservoir.fingerprints]
        if known:
            self.changes.added.add(Counts.empty(batch.take(np.array(known)).terms))

    def finish(self) -> Counter[str]:
        """Return how many documents were "added", "moved", "removed" or left the "same"."""
        outcomes: Counter[str] = Counter()
        inexact = 0
        for fingerprint, old in self.before.items():
            new = self.changes.copies[fingerprint]
            had, has = (Counter(copy.label for copy in copies) for copies in (old, new))
            self.changes.sizes.update(has)
            self.changes.sizes.subtract(had)
            outcomes["added"] += max(len(new) - len(old), 0)
            if had - has:
                outcomes["moved" if new else "removed"] += 1
                inexact += any(copy.flags & Flag.EARLIER_RULES for copy in old)
            elif not new and self.pending.is_unlabelled(fingerprint):
                outcomes["removed"] += 1
            elif new == old and fingerprint not in self.renamed:
                del self.changes.copies[fingerprint]
        self.changes.documents = outcomes.total()
        outcomes["same"] = self.rows - outcomes.total()
        if inexact:
            warnings.warn(
                f"Documents that an earlier release counted: {inexact:,}. A few of their terms may "
                "have been read differently then, and stay behind. Train again to be exact.",
                JpnbWarning,
                stacklevel=2,
            )
        return outcomes


class PendingUpdates:
    """The calls that a model has taken, and not yet applied."""

    def __init__(self, state: ModelState) -> None:
        self.state = state
        self.ledger = require_learning(state, "learn or forget")
        if not state.labels:
            refit(state, tune_now=True)  # Refuse settings that cannot work, before taking anything.
        self.changes = Changes(state)
        sizes = np.bincount(self.ledger.codes, minlength=len(self.ledger.labels))
        self.sizes = Counter(dict(zip(self.ledger.labels, sizes.tolist(), strict=True)))

    def labels_with(self, *later: Changes) -> tuple[Label, ...]:
        """Return the labels that the model is to have, with these further changes."""
        sizes = self.sizes.copy()
        for changes in (self.changes, *later):
            sizes.update(changes.sizes)
        return sorted_labels([*+sizes, *keyword_labels(self.state.requested, self.state.labels)])

    def copies(self, fingerprint: int) -> list[Entry]:
        pending = self.changes.copies.get(fingerprint)
        return self.ledger.copies(fingerprint) if pending is None else pending

    def is_unlabelled(self, fingerprint: int) -> bool:
        kept = self.state.unlabelled
        if kept is None or fingerprint in self.changes.copies:
            return False
        return bool(locate(kept.batch.fingerprints, np.array([fingerprint], np.uint64))[1][0])

    def is_known(self, content: Content) -> bool:
        [fingerprint] = encode(self.state.features.analyzer, [content]).fingerprints.tolist()
        return bool(self.copies(fingerprint))

    def take(self, action: Action, texts: Texts, labels: Any, weights: Any) -> Counter[str]:
        """Take one call. Return how many documents were "added", "moved", "removed" or "same"."""
        call = Call(self, action)
        intake = Intake(
            self.state.requested, self.state.features.analyzer, self.changes.subject_tags
        )
        if action == "forget":
            batches = intake.unlabelled(texts, self.is_known)
        else:
            batches = intake.labelled(texts, labels, weights)
        for batch in batches:
            call.take(batch)
        outcomes = call.finish()
        # Refuse now what `apply` would refuse at every later use.
        remaining = self.labels_with(call.changes)
        self.state.model.check(len(remaining))
        prior_weights(self.state.requested, remaining)
        if call.changes.copies or (call.changes.drawn and call.changes.drawn.parts):
            self.changes.extend(call.changes)
            self.changes.subject_tags = intake.spam.subject_tags
        return outcomes

    def apply(self) -> ModelState:
        state, changes = self.state, self.changes
        newly_drawn = changes.drawn and changes.drawn.parts
        if not (changes.copies or newly_drawn):
            return state
        ledger = self.ledger.updated(changes.copies)
        counts, sample, unlabelled = state.counts + changes.added.total(), None, None
        gone = np.array([each for each, copies in changes.copies.items() if not copies], np.uint64)
        if state.sample and changes.drawn:
            reservoir = Reservoir.of([state.sample], ledger, state.most_sampled)
            reservoir.extend(changes.drawn)
            sample = reservoir.collect(counts.terms).without(gone)
        if state.unlabelled:
            unlabelled = state.unlabelled.over(counts.terms).without(gone)
        if changes.removed.total().labels or len(gone):
            counts = tidied(counts - changes.removed.total(), state, ledger, [sample, unlabelled])
            counts = replace(counts, terms=counts.terms.without_spellings(changes.forgotten_words))
        # Known documents that fill an older model's sample are news to tuning too.
        filled = len(sample.batch) - len(state.sample.batch) if sample and state.sample else 0
        history = state.history._replace(
            learned=state.history.learned + changes.documents,
            subject_tags=changes.subject_tags,
            changes_since_tuning=state.history.changes_since_tuning
            + max(changes.documents, filled),
        )
        return refit(
            replace(state, history=history).with_documents(counts, ledger, sample, unlabelled)
        )


def tidied(counts: Counts, state: ModelState, ledger: Ledger, samples: list[Kept | None]) -> Counts:
    """Drop the labels and terms that no document has any longer."""
    needed = np.zeros(len(counts), dtype=bool)
    for kept in filter(None, samples):
        needed |= kept.batch.matrix.used_columns(len(counts))
    return counts.compact(labels_in_use(state.requested, counts, ledger), needed)
