"""How small a vocabulary can be before accuracy suffers."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.errors import JpnbError
from jpnb.evaluation.pruning.grid import Sweeper, Trial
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


class Curves(NamedTuple):
    """Each model and vocabulary that was tried. The lists have a value for each row of `table`."""

    table: pd.DataFrame
    settings: list[dict[str, Any]]
    reasons: list[Ints]
    """What becomes of each of the corpus's terms."""


def models_to_try(requested: Settings, models: Iterable[str]) -> list[Settings]:
    """Return the user's settings with each model in turn."""
    candidates = [requested.but(model=name) for name in dict.fromkeys(models)]
    if not candidates or any(
        each.model == "auto" or model_class(each.model).needs_documents for each in candidates
    ):
        raise JpnbError(f"Pruning needs a model of counts. Name one, such as {MODELS[0]}.")
    return candidates


def trace_curves(sweeper: Sweeper, models: list[Settings]) -> Curves:
    """Cross-validate each model under a range of cutoffs, and under a range of caps."""
    with ThreadPoolExecutor(sweeper.threads) as pool:
        tuned = list(zip(models, pool.map(partial(tuned_values, sweeper), models), strict=True))
    planned = [(point, model) for model, chosen in tuned for point in plan(sweeper, model, chosen)]
    if not planned:
        raise JpnbError("The vocabulary is empty before any pruning. Relax the rules, or add text.")
    points = [point for point, _ in planned]
    candidates = [model.but(**point.settings) for point, model in planned]
    table = curve_table(points, candidates, sweeper.trials(candidates))
    return Curves(table, [each.settings for each in points], list(map(sweeper.reasons, candidates)))


def tuned_values(sweeper: Sweeper, requested: Settings) -> dict[str, Any]:
    """Return values for the open settings. They are tuned once, and hold for all the points."""
    if requested.tunes and sweeper.plan:
        return tune(requested, sweeper.sample, sweeper.plan)[0]
    return cautious_values(requested)


def plan(sweeper: Sweeper, requested: Settings, chosen: dict[str, Any]) -> Iterator[Point]:
    """Yield one model's points. The user's own cutoff and cap only tighten them."""
    lowest = max(requested.min_df or 1, 1)
    if requested.min_df is not None or not sweeper.size(resolve(requested, chosen)):
        chosen = chosen | {"min_df": lowest}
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
