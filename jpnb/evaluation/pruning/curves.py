"""How small a vocabulary can be before accuracy suffers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from jpnb._utils.labels import Label
from jpnb.counting.pipeline import Texts
from jpnb.errors import JpnbError
from jpnb.evaluation.pruning.grid import Sweeper, Trial
from jpnb.evaluation.pruning.word_audit import Audit
from jpnb.models import model_class
from jpnb.scoring.defaults import cautious_values, resolve
from jpnb.settings import Settings
from jpnb.training.search import tune

MODELS = ("multinomial", "bernoulli")
CUTOFFS = (1, 2, 3, 5, 10, 20, 50, 100)
CAPS = (10, 30, *(factor * 10**power for power in range(2, 6) for factor in (1, 2, 5)))
SHOWN = ("model", "alpha", "weighting", "closing_words", "min_df", "max_terms")


class Point(NamedTuple):
    curve: str
    """ "cutoff" or "size"."""
    settings: dict[str, Any]
    """What differs from the user's settings, with nothing left to tuning."""


@dataclass(frozen=True, repr=False)
class Pruning:
    labels: dict[Label, int]
    """The documents of each label."""
    folds: int
    is_reliable: bool
    """False if the corpus is so small that the curves are mostly noise."""
    rank_by: str
    curves: pd.DataFrame
    """A row for each model and vocabulary that was tried."""
    settings: dict[str, Any]
    """The recommendation, as keyword arguments to put on top of your own."""
    funnel: pd.DataFrame
    """What each rule removes under the recommendation."""
    general_words: pd.DataFrame
    telling_stopwords: pd.DataFrame
    doubtful_words: pd.DataFrame

    @property
    def best(self) -> dict[str, Any]:
        return self.curves[self.curves.best].to_dict("records")[0]

    @property
    def recommended(self) -> dict[str, Any]:
        """The smallest vocabulary within one standard error of the best."""
        return self.curves[self.curves.recommended].to_dict("records")[0]


def study_pruning(
    texts: Texts,
    labels: Iterable[Label] | None,
    requested: Settings,
    models: Iterable[str],
    folds: int,
) -> Pruning:
    entrants = [requested.but(model=name) for name in dict.fromkeys(models)]
    if not entrants or any(
        each.model == "auto" or model_class(each.model).needs_documents for each in entrants
    ):
        raise JpnbError(f"Pruning needs a model of counts. Name one, such as {MODELS[0]}.")
    sweeper = Sweeper(entrants[0], texts, labels, folds)
    points = [point for entrant in entrants for point in plan(sweeper, entrant)]
    if not points:
        raise JpnbError("The vocabulary is empty before any pruning. Relax the rules, or add text.")
    candidates = [requested.but(**point.settings) for point in points]
    curves = curve_table(points, candidates, sweeper.trials(candidates))
    settings = points[curves.recommended.argmax()].settings
    sample = sweeper.sample
    reasons = sweeper.reasons(requested.but(**settings))
    audit = Audit(sample.counts, sweeper.features, sample.listing, reasons)
    return Pruning(
        dict(zip(sample.counts.labels, sample.counts.documents.tolist(), strict=True)),
        len(sweeper.folds),
        sweeper.plan is not None,
        requested.rank_by,
        curves,
        settings,
        audit.funnel(),
        audit.general_words(),
        audit.telling_stopwords(),
        audit.doubtful_words(),
    )


def plan(sweeper: Sweeper, requested: Settings) -> Iterator[Point]:
    """One model's curves. Smoothing is tuned once; the user's own cutoff and cap only tighten."""
    chosen = cautious_values(requested)
    if requested.tunes and sweeper.plan:
        chosen, _ = tune(requested, sweeper.sample, sweeper.plan)
    lowest = max(requested.min_df or 1, 1)
    if requested.min_df is not None or not sweeper.size(resolve(requested, chosen)):
        chosen |= {"min_df": lowest}
    base = {"model": requested.model} | chosen
    usual = requested.but(**base)
    for cutoff in sorted({lowest, *(each for each in CUTOFFS if each > lowest)}):
        if sweeper.size(usual.but(min_df=cutoff)):
            yield Point("cutoff", base | {"min_df": cutoff})
    if whole := sweeper.size(usual):
        yield from (Point("size", base | {"max_terms": cap}) for cap in CAPS if cap < whole)
        yield Point("size", base)


def curve_table(points: list[Point], tried: list[Settings], trials: list[Trial]) -> pd.DataFrame:
    rows = [
        {"curve": point.curve} | {name: getattr(settings, name) for name in SHOWN} | trial._asdict()
        for point, settings, trial in zip(points, tried, trials, strict=True)
    ]
    table = pd.DataFrame(rows).astype({"alpha": float, "weighting": float, "max_terms": "Int64"})
    best = table.sort_values(["accuracy", "terms"], ascending=[False, True]).iloc[0]
    near = table[table.accuracy >= best.accuracy - best.standard_error]
    smallest = near.sort_values(["terms", "accuracy"], ascending=[True, False]).iloc[0]
    return table.assign(best=table.index == best.name, recommended=table.index == smallest.name)
