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
    thresholds = info["thresholds"]
    rows = [(str(label), count, thresholds[label]) for label, count in info["labels"].items()]
    print_table(("label", "documents", "threshold"), rows)
    say()
    fates = [(fate, count) for fate, count in info["terms"].items() if count or fate == "too rare"]
    print_table(("terms", "count"), fates)


def facts(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    settings, versions = info["settings"], info["versions"]
    yield "model", info["model"] + ("" if info["can_learn"] else " (cannot learn or forget)")
    if info["candidates"]:
        tried = (f"{name} {accuracy:.1%}" for name, accuracy in info["candidates"].items())
        yield "chosen from", ", ".join(tried)
    changes = info["changes_since_training"]
    since = f" ({counted(changes, 'change')} by learn and forget)" if changes else ""
    yield "documents", f"{info['documents']:,}{since}"
    yield "counting", counting(settings)
    if settings["text_columns"]:
        yield "text columns", ", ".join(settings["text_columns"])
    values = (
        f"{name} {settings[name]:g}" + " (tuned)" * (name in info["tuned_settings"])
        for name in NUMERIC_SETTINGS
        if settings[name] is not None
    )
    yield "settings", ", ".join(values)
    if held_out := info["held_out"]:
        yield "held out", f"{held_out['accuracy']:.1%} of {held_out['documents']:,} documents right"
    else:
        yield (
            "held out",
            "never tuned" + ", so settings are fixed and cautious" * settings["calibrate"],
        )
    yield "versions", ", ".join(f"{name.replace('_', ' ')} {v}" for name, v in versions.items())


def counting(settings: dict[str, Any]) -> str:
    kinds = {
        "words": True,
        "pairs": settings["pairs"],
        "closing words": settings["closing_words"],
        "characters": settings["characters"],
    }
    terms = settings["analyzer"] or ", ".join(kind for kind, used in kinds.items() if used)
    return f"{terms}; {'once in a document' if settings['count_once'] else 'every occurrence'}"
