"""Show a model's labels, thresholds, settings and versions.

example:
  jpnb info mail.jpnb --format json
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import jpnb
from jpnb.cli.options.inputs import add_model
from jpnb.cli.output import counted, print_json, print_table
from jpnb.cli.terminal import say
from jpnb.scoring.state import FEWEST_TO_BE_SURE

NUMERIC_SETTINGS = ("alpha", "weighting", "cost", "min_df", "closing_words", "max_terms")


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_summary_format(parser)


def add_summary_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("table", "json"), default="table")


def run(options: Namespace) -> None:
    print_summary(jpnb.load(options.model_file).info(), options.format)


def print_summary(info: dict[str, Any], form: str) -> None:
    if form == "json":
        print_json(info)
        return
    print_table((), facts(info))
    say()
    columns = {name: values for name, values in label_columns(info).items() if values}
    header = ["tag" if info["settings"]["tags"] else "label", *columns]
    rows = ((str(label), *(each[label] for each in columns.values())) for label in info["labels"])
    print_table(header, rows)
    say()
    fates = [(fate, count) for fate, count in info["terms"].items() if count or fate == "too rare"]
    print_table(("terms", "count"), fates)


def label_columns(info: dict[str, Any]) -> dict[str, dict[Any, Any]]:
    """Return each column's value for each label. A column that does not apply is empty."""
    return {
        "documents": info["labels"],
        "keyword matches": info["keyword_matches"],
        "estimated share": info["estimated_shares"],
        "threshold": info["thresholds"],
        "F1": (info["held_out"] or {}).get("f1", {}),
    }


def facts(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    settings, versions = info["settings"], info["versions"]
    model = info["model"] + ", with a network" * info["network"]
    yield "model", model + ("" if info["can_learn"] else " (cannot learn or forget)")
    if info["candidates"]:
        tried = (f"{name} {accuracy:.1%}" for name, accuracy in info["candidates"].items())
        yield "chosen from", ", ".join(tried)
    changes = info["changes_since_training"]
    since = f" ({counted(changes, 'change')} by learn and forget)" if changes else ""
    yield "documents", f"{info['documents']:,}{since}"
    if info["copies_set_aside"]:
        yield "set aside", f"{info['copies_set_aside']:,} copies, which would drown the rest"
    if info["unlabelled"]:
        yield "unlabelled", f"{info['unlabelled']:,} texts"
    yield "counting", counting(settings)
    for name in ("text_columns", "feature_columns"):
        if settings[name]:
            yield name.replace("_", " "), ", ".join(settings[name])
    values = (
        f"{name} {settings[name]:g}" + " (tuned)" * (name in info["tuned_settings"])
        for name in NUMERIC_SETTINGS
        if settings[name] is not None
    )
    yield "settings", ", ".join(values)
    yield "held out", held_out(info)
    if info["expected"]:
        yield "expect", ", ".join(f"{rate:.1%} {name}" for name, rate in info["expected"].items())
    if settings["precision"] is not None:
        yield "precision", coverage(info)
    yield "versions", ", ".join(f"{name.replace('_', ' ')} {v}" for name, v in versions.items())


def held_out(info: dict[str, Any]) -> str:
    if (figures := info["held_out"]) and "micro_f1" in figures:
        scores = f"micro-F1 {figures['micro_f1']:.1%} and macro-F1 {figures['macro_f1']:.1%}"
        return f"{scores} on {figures['documents']:,} documents"
    if figures:
        return f"{figures['accuracy']:.1%} of {figures['documents']:,} documents right"
    if info["tuned"]:
        return "not measured since the last change; `jpnb adjust --tune` measures it"
    if not info["settings"]["tune"]:
        return "not tuned"
    if not info["documents"]:
        return "no document has a label, so nothing is measured"
    if info["estimated_shares"]:
        return f"not measured until two labels have {FEWEST_TO_BE_SURE} documents each"
    return "too few documents are kept to tune on, so the settings are cautious"


def coverage(info: dict[str, Any]) -> str:
    wanted = f"{100 * info['settings']['precision']:g}%"
    has_tags = info["settings"]["tags"]
    if reached := info["coverage"]:
        return (
            f"{wanted} asked for: {reached['automatic']:.0%} of the documents will be automatic, "
            f"{reached['precision']:.1%} of {'the tags given' if has_tags else 'them'} right"
        )
    if not has_tags and min(info["thresholds"].values(), default=1) < 1:
        return f"{wanted} asked for"
    can_tune = info["settings"]["tune"] and info["settings"]["alpha"] != 0
    remedy = "Label more documents" if can_tune else "It needs tuning: leave out --no-tune"
    return f"too little is known to reach {wanted}, so every answer is unsure. {remedy}"


def counting(settings: dict[str, Any]) -> str:
    kinds = {
        "words": True,
        "pairs": settings["pairs"],
        "closing words": settings["closing_words"],
        "characters": settings["characters"],
    }
    terms = settings["analyzer"] or ", ".join(kind for kind, used in kinds.items() if used)
    return f"{terms}; {'once in a document' if settings['count_once'] else 'every occurrence'}"
