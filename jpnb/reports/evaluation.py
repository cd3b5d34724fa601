"""`evaluate` and `evaluate_saved`: how good are the models, and can the corpus be trusted?"""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from jpnb import limits
from jpnb._utils.labels import Label, label_text
from jpnb.errors import JpnbError
from jpnb.evaluation.batches import Batches
from jpnb.evaluation.candidates import (
    Models,
    classifiers_for,
    keyword_labels,
    shared_text_columns,
    suitable,
)
from jpnb.evaluation.compare import compare
from jpnb.evaluation.reading import Reader, read_dataset, tags_as_label
from jpnb.evaluation.saved import (
    Saved,
    SavedModel,
    require_common_label,
    score_saved,
    trained_models,
)
from jpnb.evaluation.study import Study
from jpnb.evaluation.tags import compare_taggers, score_saved_taggers
from jpnb.mail.spam_folder import SpamIntake
from jpnb.reports.evaluation_report import Evaluation, TagEvaluation
from jpnb.scoring.thresholds import spam_labels
from jpnb.settings import FEW_LABELS_MODEL, Settings, check_range
from jpnb.sources import Corpus, Source
from jpnb.tagger import Tagger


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
    false_alarm_rate: float | None = None,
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
) -> Evaluation | TagEvaluation:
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
        `Classifier`. By default, three count-based models, or with keywords or unlabelled text
        the one model that learns from them.
    textbook : bool
        Start from the settings of `Classifier.textbook`.
    unlabelled : texts, optional
        Text with no label, which every training also learns from, as in `Classifier.fit`.
    false_alarm_rate : float, optional
        With two labels, each model gets the threshold that keeps false alarms within this, or
        0.01. Unless it is given, a spam filter's own threshold is never loosened.
    positive_label : label, optional
        The label that raises an alarm. By default spam, or else the rarer one.
    text_column, label_column, sheet, header_row, lines
        As for `read_corpus`.
    tags : bool
        The label column holds any number of tags. The models are then `Tagger`s.
    progress, notify : callable, optional
        They hear a sentence for each step, and for what was noticed in the sources.
    **settings
        Any of `Classifier`'s, other than `model`.

    Returns
    -------
    Evaluation, or TagEvaluation for tags
    """
    check_range("folds", folds, Integral, 2, limits.FOLDS)
    check_false_alarm_rate(false_alarm_rate)
    own = models.values() if isinstance(models, Mapping) else ()
    tags = tags or any(map(has_tags, sources)) or any(isinstance(each, Tagger) for each in own)
    refuse_with_tags(tags, order=order, positive_label=positive_label, unlabelled=unlabelled)
    classifiers = classifiers_for(models, textbook, tags, settings)
    if models is None and not tags and (unlabelled is not None or settings.get("keywords")):
        # Each of the usual models would become this one, and they would all tie.
        classifiers = {FEW_LABELS_MODEL: classifiers[Settings.model]}
    first = next(iter(classifiers.values()))
    features = [name for each in classifiers.values() for name in each.feature_columns]
    reader = Reader(
        table_options(text_column, label_column, sheet, header_row, lines, tags),
        [*features, *names_of(by), *filter(None, (split_column, time_column, group_column))],
        SpamIntake(lambda label: bool(spam_labels(first, [label]))),
        notify,
    )
    named = [label for each in classifiers.values() for label in keyword_labels(each)]
    usual_columns = () if text_column else shared_text_columns(classifiers)
    data = read_dataset(reader, sources, test, split_column, time_column, named, usual_columns)
    data = data.grouped_by(group_column).in_order(order)
    classifiers = suitable(classifiers, data, named, asked_for=models is not None)

    progress(f"Tokenizing {len(data):,} documents")
    batches = Batches(data, unlabelled)
    study = Study.of(
        data,
        batches.default_terms(first),
        folds,
        by=names_of(by),
        time_column=time_column,
        is_spam_filter=not tags and bool(spam_labels(first, data.labels)),
    )
    if tags:
        progress(f"Training {', '.join(classifiers)}")
        return TagEvaluation(**compare_taggers(study, batches, classifiers))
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
    false_alarm_rate: float | None = None,
    positive_label: Label | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    sheet: str | Sequence[str] | None = None,
    header_row: int | None = None,
    lines: bool = False,
    notify: Callable[[str], None] = lambda _: None,
) -> Evaluation | TagEvaluation:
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
    Evaluation, or TagEvaluation for tags
        With no learning curve and no give-away phrases, since those need training.
    """
    check_false_alarm_rate(false_alarm_rate)
    classifiers = trained_models(model, against)
    tags = next(iter(classifiers.values())).gives_tags
    refuse_with_tags(tags, order=order, positive_label=positive_label)
    states = [each.state_ for each in classifiers.values()]
    features = [name for each in classifiers.values() for name in each.feature_columns]
    spam = {label_text(label) for state in states for label in state.spam_labels}
    reader = Reader(
        table_options(text_column, label_column, sheet, header_row, lines, tags),
        [*features, *names_of(by), *filter(None, [group_column])],
        SpamIntake(lambda label: label_text(label) in spam, states[0].history.subject_tags),
        notify,
        paths=[each.path_ for each in classifiers.values() if each.path_],
    )
    columns = {name: () if text_column else (*c.text_columns,) for name, c in classifiers.items()}
    documents = reader.read_for_each(sources, columns)
    known = [label for state in states for label in state.classes]
    known = [tags_as_label([tag]) for tag in known] if tags else known
    data = reader.dataset([], next(iter(documents.values())), known)
    for name, classifier in classifiers.items():
        require_common_label(name, classifier, data)
    data = data.grouped_by(group_column).in_order(order)
    models = {name: SavedModel.of(each, documents[name]) for name, each in classifiers.items()}
    study = Study.of(data, next(iter(models.values())).batch, folds=1, by=names_of(by))
    if tags:
        return TagEvaluation(**score_saved_taggers(study, models))
    return Evaluation(**score_saved(study, models, positive_label, false_alarm_rate))


def has_tags(source: object) -> bool:
    return isinstance(source, Corpus) and any(type(each) is tuple for each in source.labels[:1])


def refuse_with_tags(tags: bool, **options: object) -> None:
    for name, value in options.items():
        if tags and value is not None:
            raise JpnbError(
                f"{name} (--{name.replace('_', '-')}) does not apply to tags. Leave it out."
            )


def check_false_alarm_rate(rate: float | None) -> None:
    if rate is not None:
        # A rate of 1 was surely meant as 1%.
        check_range("false_alarm_rate", rate, Real, 0, 0.5)


def names_of(columns: str | Sequence[str] | None) -> list[str]:
    return [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or ()))


def table_options(*values: Any) -> dict[str, Any]:
    names = "text_column", "label_column", "sheet", "header_row", "lines", "tags"
    return dict(zip(names, values, strict=True))
