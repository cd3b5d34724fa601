"""One evaluation from start to end: the models' scores, the curves and the corpus's health."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from jpnb._utils.labels import Label, require_label
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.errors import JpnbError
from jpnb.evaluation import metrics
from jpnb.evaluation import roc as alarms
from jpnb.evaluation.cross_validation import Answers, Outcome, pooled, try_out
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.health.duplicates import conflict_table, duplicate_table, seen_in_training
from jpnb.evaluation.health.label_errors import suspect_table
from jpnb.evaluation.health.leakage import find_giveaways
from jpnb.evaluation.intervals import ERROR_RATE, p_value
from jpnb.evaluation.learning_curve import learning_curve
from jpnb.evaluation.splits import cross_validation, independent_groups, main_rounds
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.thresholds import spam_labels
from jpnb.text.analyzer import Analyzer
from jpnb.training.near_duplicates import near_duplicate_groups


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Every figure is measured on documents that the model never saw."""

    design: dict[str, Any]
    """What was held out, and how."""
    models: pd.DataFrame
    """A row for each model, indexed by its name, the most accurate first."""
    baseline: dict[str, Any]
    """The accuracy of always answering the commonest label."""
    labels: pd.DataFrame
    """Precision, recall and F1 for each model and label."""
    confusions: pd.DataFrame
    """For each model, how many documents of each label got each prediction."""
    reliability: pd.DataFrame
    learning_curve: pd.DataFrame
    """Of the best model."""
    trade_off: pd.DataFrame
    """False alarms against misses, for each model. Empty unless there are two labels."""
    thresholds: pd.DataFrame
    """Each model's threshold for the chosen false-alarm rate. Empty likewise."""
    predictions: pd.DataFrame
    """The best model's answer for each held-out document."""
    health: dict[str, Any]
    """Totals of the four tables below, and the best model's accuracy without the leaks."""
    duplicates: pd.DataFrame
    conflicts: pd.DataFrame
    suspects: pd.DataFrame
    giveaways: pd.DataFrame

    @property
    def best(self) -> str:
        """The most accurate model; of equals, the one with the lowest log-loss."""
        return str(self.models.index[0])

    @property
    def tied(self) -> list[str]:
        """The other models that the best one does not beat by more than noise."""
        return list(self.models.index[self.models.p_value >= ERROR_RATE])

    @property
    def beats_baseline(self) -> bool:
        is_ahead = self.models.accuracy.iloc[0] > self.baseline["accuracy"]
        return bool(is_ahead and self.baseline["p_value"] < ERROR_RATE)


class Study:
    """Holds what the steps share: the tokenized corpus, its groups and the rounds."""

    def __init__(
        self,
        data: Dataset,
        classifiers: dict[str, Classifier],
        folds: int,
        progress: Callable[[str], object],
    ) -> None:
        self.data, self.classifiers, self.folds, self.progress = data, classifiers, folds, progress
        self.tokenized: dict[Analyzer, tuple[Batch, float]] = {}
        progress(f"Tokenizing {len(data):,} documents")
        # Copies are found on the default terms, so the folds are the same whatever is compared.
        first = next(iter(classifiers.values()))
        shared = "analyzer", "user_dict", "workers", "client"
        self.terms, _ = self.tokenize(Classifier(**{name: getattr(first, name) for name in shared}))
        self.copies = near_duplicate_groups(self.terms)
        self.groups = independent_groups(data, self.copies, folds)
        self.rounds = main_rounds(data, self.groups, self.copies, folds)

    def tokenize(self, classifier: Classifier) -> tuple[Batch, float]:
        """The corpus as this classifier counts it, and the seconds that took."""
        analyzer = FeatureSpec.of(classifier).analyzer
        if analyzer not in self.tokenized:
            started = perf_counter()
            self.tokenized[analyzer] = classifier.encode(self.data.texts), perf_counter() - started
        return self.tokenized[analyzer]

    def entrant(self, name: str) -> tuple[Classifier, Batch]:
        return self.classifiers[name], self.tokenize(self.classifiers[name])[0]

    def findings(self, positive_label: Label | None, false_alarm_rate: float) -> dict[str, Any]:
        """The fields of `Findings`."""
        data, groups = self.data, self.groups
        positive = self.positive_code(positive_label)
        models, answers, outcomes = self.compare()
        best, leader = next(iter(answers.items()))

        def for_each(table: Callable[[Answers], pd.DataFrame]) -> pd.DataFrame:
            tables = pd.concat({name: table(each) for name, each in answers.items()})
            return tables.droplevel(1).reset_index(names="model")

        trade_off = thresholds = pd.DataFrame()
        if positive is not None:
            trade_off = for_each(lambda each: alarms.trade_off(each, positive))
            points = (
                alarms.operating_point(each, positive, false_alarm_rate, groups)
                for each in answers.values()
            )
            thresholds = pd.DataFrame(points, index=models.index)
        self.progress(f"Drawing the learning curve of {best}")
        return {
            "design": self.design(positive, false_alarm_rate),
            "models": models,
            "baseline": self.baseline(leader),
            "labels": for_each(lambda each: metrics.by_label(data, each)),
            "confusions": for_each(lambda each: metrics.confusions(data, each)),
            "reliability": for_each(lambda each: metrics.reliability(each, groups)),
            "learning_curve": learning_curve(
                data, self.entrant(best), self.rounds, outcomes, groups
            ),
            "trade_off": trade_off,
            "thresholds": thresholds,
            "predictions": self.predictions(leader),
            **self.check_health(best, outcomes),
        }

    def compare(self) -> tuple[pd.DataFrame, dict[str, Answers], list[Outcome]]:
        """The table of scores and the answers, the best model first; and that one's outcomes."""
        entrants = list(map(self.entrant, self.classifiers))
        self.progress(f"Training {', '.join(self.classifiers)}")
        scores: dict[str, dict[str, float]] = {}
        answers: dict[str, Answers] = {}
        trials = try_out(self.data, entrants, self.rounds)
        for (name, classifier), outcomes in zip(self.classifiers.items(), trials, strict=True):
            answers[name] = pooled(outcomes)
            scores[name] = metrics.overall(self.data, answers[name], self.groups) | {
                "tokenize_seconds": self.tokenize(classifier)[1],
                "train_seconds": float(np.mean([each.train_seconds for each in outcomes])),
                "predict_seconds": sum(each.predict_seconds for each in outcomes),
            }
            ranking = sorted(scores, key=lambda n: (-scores[n]["accuracy"], scores[n]["log_loss"]))
            if name == ranking[0]:
                best_outcomes = outcomes  # The others' trained models need not stay in memory.
        leader = answers[ranking[0]]
        models = pd.DataFrame(map(scores.get, ranking), index=pd.Index(ranking, name="model"))
        models["p_value"] = [np.nan] + [
            p_value(leader.correct, answers[name].correct, self.groups[leader.rows])
            for name in ranking[1:]
        ]
        return models, {name: answers[name] for name in ranking}, best_outcomes

    def positive_code(self, asked_for: Label | None) -> int | None:
        """The label that raises an alarm: the one asked for, else spam, else the rarer one."""
        labels, codes = self.data.labels, self.data.codes
        held_out = np.concatenate([codes[each.test] for each in self.rounds])
        if len(labels) != 2 or len(np.unique(held_out)) != 2:
            if asked_for is not None:
                raise JpnbError("A positive label needs exactly two labels, both of them held out.")
            return None
        spam = spam_labels(next(iter(self.classifiers.values())), labels)
        if asked_for is not None or spam:
            return labels.index(require_label(spam[0] if asked_for is None else asked_for, labels))
        return int(np.bincount(codes)[1] <= np.bincount(codes)[0])

    def design(self, positive: int | None, false_alarm_rate: float) -> dict[str, Any]:
        data = self.data
        held_out = np.concatenate([each.test for each in self.rounds])
        untrained = [
            np.setdiff1d(data.codes[test], data.codes[train]) for train, test in self.rounds
        ]
        return {
            "documents": len(data),
            "labels": list(data.labels),
            "folds": None if data.is_test.any() else len(self.rounds),
            "held_out": len(held_out),
            "held_out_groups": len(np.unique(self.groups[held_out])),
            "grouped": data.groups is not None,
            "untrained_labels": data.labels_of(np.unique(np.concatenate(untrained))),
            "positive_label": None if positive is None else data.labels[positive],
            "false_alarm_rate": None if positive is None else false_alarm_rate,
            "skipped": dict(data.skipped),
        }

    def baseline(self, leader: Answers) -> dict[str, Any]:
        data, groups = self.data, self.groups[leader.rows]
        commonest = int(np.bincount(data.codes[data.training_rows]).argmax())
        correct = np.equal(leader.truth, commonest)
        lead = {"p_value": p_value(leader.correct, correct, groups)}
        return {"label": data.labels[commonest]} | metrics.accuracy(correct, groups) | lead

    def predictions(self, answers: Answers) -> pd.DataFrame:
        folds = [number for number, each in enumerate(self.rounds, 1) for _ in each.test]
        table = {
            "id": [self.data.ids[row] for row in answers.rows],
            "fold": folds,
            "label": self.data.labels_of(answers.truth),
            "predicted": self.data.labels_of(answers.predicted),
            "probability": answers.confidence,
        }
        return pd.DataFrame(table).take(answers.rows.argsort()).reset_index(drop=True)

    def check_health(self, best: str, outcomes: list[Outcome]) -> dict[str, Any]:
        data = self.data
        self.progress("Checking the corpus")
        duplicates = duplicate_table(data, self.copies)
        conflicts = conflict_table(duplicates)
        suspects, doubted = suspect_table(data, outcomes + self.outcomes_in_training(best))
        giveaways = find_giveaways(data, self.terms, self.copies)
        health = {
            "exact_duplicates": len(duplicates) - duplicates.wording.nunique(),
            "near_duplicates": duplicates.wording.nunique() - duplicates.set.nunique(),
            "conflicting_texts": conflicts.wording.nunique(),
            "suspect_labels": doubted,
            **self.leaks_into_test(pooled(outcomes)),
            "without_giveaways": None,
        }
        if len(giveaways.table):
            self.progress(f"Training {best} without the give-away phrases")
            classifier = self.classifiers[best]
            batch = giveaways.drop_terms(classifier.encode(giveaways.texts))
            health["without_giveaways"] = self.accuracy_on(classifier, batch)
        tables = {"duplicates": duplicates, "conflicts": conflicts, "suspects": suspects}
        return tables | {"giveaways": giveaways.table, "health": health}

    def outcomes_in_training(self, name: str) -> list[Outcome]:
        """A test set leaves the training labels unexamined, so they get folds of their own."""
        rounds = cross_validation(self.data, self.groups, self.copies, self.folds)
        if not self.data.is_test.any() or not all(len(each.train) for each in rounds):
            return []
        try:
            [outcomes] = try_out(self.data, [self.entrant(name)], rounds)
        except JpnbError:  # The user's cutoff leaves a smaller part no vocabulary.
            return []
        return outcomes

    def leaks_into_test(self, answers: Answers) -> dict[str, Any]:
        data = self.data
        seen = seen_in_training(data, self.copies)
        shared = 0 if data.groups is None else seen_in_training(data, data.groups).sum()
        unseen = None
        if seen.any() and not seen.all():
            unseen = metrics.accuracy(answers.correct[~seen], self.groups[answers.rows[~seen]])
        return {
            "test_copies": int(seen.sum()),
            "test_in_training_groups": int(shared),
            "without_test_copies": unseen,
        }

    def accuracy_on(self, classifier: Classifier, batch: Batch) -> dict[str, float] | None:
        """None if the give-aways were all the vocabulary that there was."""
        try:
            [outcomes] = try_out(self.data, [(classifier, batch)], self.rounds)
        except JpnbError:
            return None
        answers = pooled(outcomes)
        return metrics.accuracy(answers.correct, self.groups[answers.rows])
