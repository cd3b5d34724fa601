"""Tokenizing a dataset once for all the classifiers that count it alike."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.evaluation.candidates import changed
from jpnb.evaluation.cross_validation import Candidate
from jpnb.evaluation.dataset import Dataset
from jpnb.scoring.features import FeatureSpec

# Copies are found on the default terms, so that the folds are the same whatever is compared.
SHARED_WITH_DEFAULT_TERMS = ("analyzer", "user_dict", "feature_columns", "workers", "client")


class Batches:
    """The dataset, and any unlabelled text, as each untrained classifier counts it."""

    def __init__(self, data: Dataset, unlabelled: Any = None) -> None:
        self.data = data
        self.unlabelled = list(unlabelled) if isinstance(unlabelled, Iterator) else unlabelled
        self.labelled_batches: dict[object, tuple[Batch, float]] = {}
        self.unlabelled_batches: dict[object, Batch] = {}

    def of(self, classifier: Classifier) -> tuple[Batch, float]:
        """Return the dataset's batch, and the seconds that making it took."""
        if (key := key_of(classifier)) not in self.labelled_batches:
            started = perf_counter()
            batch = classifier.encode(self.data.documents)
            self.labelled_batches[key] = batch, perf_counter() - started
        return self.labelled_batches[key]

    def default_terms(self, like: Classifier) -> Batch:
        shared = {name: getattr(like, name) for name in SHARED_WITH_DEFAULT_TERMS}
        return self.of(Classifier(**shared))[0]

    def candidate(self, classifier: Classifier) -> Candidate:
        key = key_of(self.counter(classifier))
        if self.unlabelled is not None and key not in self.unlabelled_batches:
            words_only = changed(self.counter(classifier), feature_columns=())
            self.unlabelled_batches[key] = words_only.encode(self.unlabelled)
        batch, _ = self.of(self.counter(classifier))
        return Candidate.of(classifier, batch, self.unlabelled_batches.get(key))

    def counter(self, classifier: Classifier) -> Classifier:
        """Return what tokenizes for a classifier. With few labels, characters count by default."""
        if classifier.characters is None and (self.unlabelled is not None or classifier.keywords):
            return changed(classifier, characters=True)
        return classifier

    def features(self, classifier: Classifier) -> FeatureSpec:
        return FeatureSpec.of(self.counter(classifier))

    def seconds(self, classifier: Classifier) -> float:
        return self.of(self.counter(classifier))[1]


def key_of(classifier: Classifier) -> object:
    return FeatureSpec.of(classifier).analyzer, tuple(classifier.feature_columns)
