"""`evaluate` and `evaluate_saved`: how good are the models, and can the corpus be trusted?"""

import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

from jpnb import limits
from jpnb._utils.files import StrPath
from jpnb._utils.labels import Label, LabelMatcher, sorted_labels
from jpnb.classifier import Classifier, load
from jpnb.errors import JpnbError
from jpnb.evaluation.batches import Batches
from jpnb.evaluation.candidates import Models, classifiers_for, keyword_labels, suitable
from jpnb.evaluation.compare import compare
from jpnb.evaluation.reading import Reader, read_dataset
from jpnb.evaluation.saved import SavedModel, score_saved
from jpnb.evaluation.study import Study
from jpnb.mail.spam_folder import SpamIntake
from jpnb.reports.evaluation_report import Evaluation
from jpnb.reports.source_names import short_names
from jpnb.scoring.thresholds import check_named_labels, spam_labels
from jpnb.settings import Settings, check_range
from jpnb.sources import Corpus, Source
from jpnb.training.fit import check_labels

Saved: TypeAlias = StrPath | Classifier


def evaluate(
    *sources: Source | Corpus,
    test: Source | Corpus | None = None,
    split_column: str | None = None,
    time_column: str | None = None,
    group_column: str | None = None,
    folds: int = 5,
    by: str | Sequence[str] | None = None,
    order: Sequence[Label] | None = None,
    models: Models = None,
    textbook: bool = False,
    unlabelled: Any = None,
    false_alarm_rate: float = 0.01,
    positive_label: Label | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    sheet: str | Sequence[str] | None = None,
    header_row: int | None = None,
    lines: bool = False,
    tags: bool = False,
    progress: Callable[[str], object] = lambda _: None,
    notify: Callable[[str], None] = lambda _: None,
    **settings: Any,
) -> Evaluation:
    """Train models afresh, compare them on the same held-out documents, and check the corpus.

    To score a model that is already trained, use `evaluate_saved`.

    Parameters
    ----------
    *sources
        Labelled documents: whatever `read_corpus` takes, or a `Corpus`.
    test : source, optional
        The documents to score. Without it, `split_column` or `time_column`, each fold is.
    split_column : str, optional
        A column that says train or test.
    time_column : str, optional
        A column of dates. The later half is cut into `folds` periods, and each is scored by
        models trained on all that came before. Mail uses its own dates, whatever the name.
    group_column : str, optional
        Rows that share its value, such as a customer, are held out together.
    folds : int
        How many parts are held out in turn. Copies always stay together.
    by : str or list of str, optional
        Columns whose values are each scored apart, as `segments`. Mail has "date", "month",
        "year", "sender" and "domain".
    order : list of labels, optional
        The labels as the steps of a scale. Adds `within_one_step` and `weighted_kappa`.
    models : str, list of str, or dict, optional
        The names of the models, which share `settings`. Or your own names, each for an untrained
        `Classifier`. By default, three count-based models.
    textbook : bool
        Start from the settings of `Classifier.textbook`.
    unlabelled : texts, optional
        Text with no label, which every training also learns from, as in `Classifier.fit`.
    false_alarm_rate : float
        With two labels, each model gets the threshold that keeps false alarms within this.
    positive_label : label, optional
        The label that raises an alarm. By default spam, or else the rarer one.
    text_column, label_column, sheet, header_row, lines
        As for `read_corpus`.
    progress, notify : callable, optional
        They hear a sentence for each step, and for what was noticed in the sources.
    **settings
        Any of `Classifier`'s, other than `model`.

    Returns
    -------
    Evaluation
    """
    check_range("folds", folds, Integral, 2, limits.FOLDS)
    check_false_alarm_rate(false_alarm_rate)
    classifiers = classifiers_for(models, textbook, settings)
    first = next(iter(classifiers.values()))
    features = [name for each in classifiers.values() for name in each.feature_columns]
    reader = Reader(
        table_options(text_column, label_column, sheet, header_row, lines),
        [*features, *names_of(by), *filter(None, (split_column, time_column, group_column))],
        SpamIntake(lambda label: bool(spam_labels(first, [label]))),
        notify,
    )
    named = [label for each in classifiers.values() for label in keyword_labels(each)]
    data = read_dataset(reader, sources, test, split_column, time_column, named)
    data = data.grouped_by(group_column).in_order(order)
    trained = sorted_labels(
        [*data.labels_of(data.codes[data.training_rows]), *map(LabelMatcher(data.labels), named)]
    )
    for classifier in classifiers.values():
        check_labels(Settings.of(classifier), trained)
        check_named_labels(classifier, trained)
    classifiers = suitable(classifiers, len(trained), asked_for=models is not None)

    progress(f"Tokenizing {len(data):,} documents")
    batches = Batches(data, unlabelled)
    study = Study.of(
        data,
        batches.default_terms(first).batch,
        folds,
        by=names_of(by),
        time_column=time_column,
        is_spam_filter=bool(spam_labels(first, data.labels)),
    )
    fields = compare(
        study,
        batches,
        classifiers,
        folds=folds,
        positive_label=positive_label,
        false_alarm_rate=false_alarm_rate,
        progress=progress,
    )
    return Evaluation(**fields)


def evaluate_saved(
    model: Saved | Mapping[str, Saved],
    *sources: Source | Corpus,
    against: Saved | Sequence[Saved] | None = None,
    group_column: str | None = None,
    by: str | Sequence[str] | None = None,
    order: Sequence[Label] | None = None,
    false_alarm_rate: float = 0.01,
    positive_label: Label | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    sheet: str | Sequence[str] | None = None,
    header_row: int | None = None,
    lines: bool = False,
    notify: Callable[[str], None] = lambda _: None,
) -> Evaluation:
    """Score trained models on labelled documents, just as they are. Nothing is trained or changed.

    Parameters
    ----------
    model : path, Classifier, or dict
        A model file or a trained classifier, or your own names for several.
    *sources
        Labelled documents that the models have not learned. Any that they have are counted.
    against : path, Classifier, or list of them, optional
        Models to compare with. `best` and `tied` say which wins, and whether by more than noise.
    group_column : str, optional
        Rows that share its value tend to be right or wrong together, which widens the intervals.
    by, order, false_alarm_rate, positive_label, notify
        As for `evaluate`.
    text_column, label_column, sheet, header_row, lines
        As for `read_corpus`. By default, each model reads the text columns that it remembers.

    Returns
    -------
    Evaluation
        With no learning curve and no give-away phrases, since those need training.
    """
    check_false_alarm_rate(false_alarm_rate)
    classifiers = trained_models(model, against)
    states = [each.state_ for each in classifiers.values()]
    features = [name for each in classifiers.values() for name in each.feature_columns]
    spam = LabelMatcher(spam_names := [label for state in states for label in state.spam_labels])
    reader = Reader(
        table_options(text_column, label_column, sheet, header_row, lines),
        [*features, *names_of(by), *filter(None, [group_column])],
        SpamIntake(lambda label: spam(label) in spam_names, states[0].history.subject_tags),
        notify,
        paths=[Path(each.path_) for each in classifiers.values() if each.path_],
    )
    columns = {name: () if text_column else (*c.text_columns,) for name, c in classifiers.items()}
    documents = reader.read_for_each(sources, columns)
    known = [label for state in states for label in state.labels]
    data = reader.dataset([], next(iter(documents.values())), known)
    given = set(data.labels_of(data.codes))
    for name, state in zip(classifiers, states, strict=True):
        if given.isdisjoint(map(LabelMatcher(data.labels), state.labels)):
            raise JpnbError(
                f"{name} knows none of the documents' labels: it has {list(state.labels)!r:.120}, "
                f"and they have {sorted(given)!r:.120}. Check the model and the label column."
            )
    data = data.grouped_by(group_column).in_order(order)
    models = {}
    for name, classifier in classifiers.items():
        started = perf_counter()
        batch = classifier.encode(documents[name])
        models[name] = SavedModel(classifier, batch, perf_counter() - started)
    study = Study.of(data, next(iter(models.values())).batch, folds=1, by=names_of(by))
    return Evaluation(**score_saved(study, models, positive_label, false_alarm_rate))


def trained_models(
    model: Saved | Mapping[str, Saved], against: Saved | Sequence[Saved] | None
) -> dict[str, Classifier]:
    """Return the models by name: the user's own, or else their files', or else their roles."""
    own = dict(model) if isinstance(model, Mapping) else {}
    others = against if isinstance(against, list | tuple) else [against]
    unnamed: list[tuple[str, Any]] = [("model", model)] * (not isinstance(model, Mapping))
    unnamed += [("against", each) for each in others if each is not None]
    opened = [(role, opened_model(each)) for role, each in unnamed]
    files = short_names([os.fspath(each.path_) for _, each in opened if each.path_], folders=0)
    models = {str(name): opened_model(each) for name, each in own.items()}
    for role, each in opened:
        name = files[os.fspath(each.path_)] if each.path_ else role
        models[f"{name} ({len(models) + 1})" if name in models else name] = each
    if not models:
        raise JpnbError("There is no model to score. Give a model file or a trained classifier.")
    return models


def opened_model(model: Any) -> Classifier:
    opened = load(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(opened, Classifier) or not opened.__sklearn_is_fitted__():
        raise JpnbError(
            f"{model!s:.80} is not a trained model. Give a model file or a trained classifier "
            "first, and then the documents. To train and compare models, use evaluate."
        )
    return opened


def check_false_alarm_rate(rate: float) -> None:
    # A rate of 1 was surely meant as 1%.
    check_range("false_alarm_rate", rate, Real, 0, 0.5)


def names_of(columns: str | Sequence[str] | None) -> list[str]:
    return [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or ()))


def table_options(*values: Any) -> dict[str, Any]:
    names = "text_column", "label_column", "sheet", "header_row", "lines"
    return dict(zip(names, values, strict=True))
