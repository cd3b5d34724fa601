"""The options that all model-building commands share. Each is a field of `jpnb.Settings`."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb.cli import UsageError
from jpnb.cli.options.inputs import typed
from jpnb.errors import JpnbError
from jpnb.settings import BUILT_IN_LISTS, MODEL_NAMES, RANKINGS, TEXTBOOK, Settings

if TYPE_CHECKING:
    from jpnb.classifier import Classifier

SCHEDULER_TIMEOUT_SECONDS = 10


def add_settings(parser: ArgumentParser, *, with_model: bool = True) -> None:
    """Every option defaults to None, which means that it was not given."""
    switch = BooleanOptionalAction
    add = parser.add_argument_group("model", "Values that you leave out are tuned.").add_argument
    if with_model:
        names = (*MODEL_NAMES, "auto")
        add("--model", choices=names, metavar="NAME", help=f"{', '.join(names)} (multinomial)")
    add("--tags", action="store_true", default=None, help="the label column holds several tags")
    add("--textbook", action="store_true", help="single words, raw counts, and no tuning")
    add("--alpha", type=float, metavar="X", help="smoothing, added to every count")
    add("--weighting", type=float, metavar="X", help="how much general terms are muted, 0 to 1")
    add("--cost", type=float, metavar="X", help="nbsvm's C")
    add("--keywords", type=Path, metavar="FILE", help="a table of label and keyword to learn from")
    add(
        "--feature-column",
        dest="feature_columns",
        action="append",
        type=typed,
        metavar="NAME",
        help="a column whose values are evidence too; repeatable",
    )
    add("--prior", type=prior, help="learned (default), uniform, or LABEL=X,LABEL=X")
    add("--count-once", action=switch, help="count a term once in a document (on)")
    add("--tune", action=switch, help="choose open values on held-out folds (on)")
    add("--calibrate", action=switch, help="temper the probabilities (on)")

    add = parser.add_argument_group("vocabulary").add_argument
    add("--min-df", type=int, metavar="N", help="drop terms in fewer than N documents")
    add("--min-tf", type=int, metavar="N", help="drop terms that occur fewer than N times")
    add("--max-evenness", type=float, metavar="X", help="drop terms spread more evenly, 0 to 1")
    add("--max-terms", type=int, metavar="N", help="keep only the N most telling terms")
    add("--rank-by", choices=RANKINGS, help="how --max-terms ranks terms (chi2)")
    files: dict[str, Any] = {"action": "append", "type": Path, "metavar": "FILE"}
    add("--stopwords", action="append", type=stop_list, metavar="FILE", help="more; or `mail`")
    add("--stop-containing", **files, help="drop every term that contains one of its words")
    add("--default-stopwords", action=switch, help="stop general words and particles (on)")
    add("--stop-pos", action="append", type=typed, metavar="POS", help="such as 助詞; repeatable")
    add("--keep", **files, help="terms that no rule may drop")
    add("--vocabulary", **files, help="the only terms to use")

    add = parser.add_argument_group("text").add_argument
    add("--user-dict", **files, help="words that MeCab should not split: a list, CSV or .dic")
    add("--synonyms", **files, help="lines of a word, and then its other spellings")
    add("--pairs", action=switch, help="adjacent words also make a term (on)")
    add("--closing-words", type=int, metavar="N", help="the last N words also count apart")
    add("--characters", action=switch, help="runs of 1 to 3 characters are terms (for nbsvm)")

    add = parser.add_argument_group("verdicts").add_argument
    add(
        "--threshold",
        dest="thresholds",
        action="append",
        type=threshold,
        metavar="[LABEL=]P",
        help="the probability that a verdict needs; repeatable",
    )
    add(
        "--precision",
        type=float,
        metavar="P",
        help="set thresholds so that P of sure answers are right",
    )
    add(
        "--spam-label",
        type=typed,
        metavar="LABEL",
        help="it needs more proof (spam, Junk, 迷惑メール…)",
    )
    add(
        "--trusted-server",
        dest="trusted_servers",
        action="append",
        metavar="NAME",
        help="your mail server, as its Authentication-Results name it (found from the mail)",
    )
    add_workers(parser)


def add_workers(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("large inputs").add_argument
    add("--workers", type=int, metavar="N", help="worker processes (one for each core)")
    add("--scheduler", metavar="ADDRESS", help="tokenize on this Dask cluster instead")


def stop_list(argument: str) -> str | Path:
    return argument if argument in BUILT_IN_LISTS else Path(argument)


def threshold(argument: str) -> tuple[str, float]:
    label, _, number = typed(argument).rpartition("=")
    return label, float(number)


def prior(argument: str) -> str | dict[str, float]:
    if "=" in argument:
        return dict(map(threshold, argument.split(",")))
    if argument not in ("learned", "uniform"):
        raise ArgumentTypeError("give learned, uniform, or weights such as ham=9,spam=1")
    return argument


def given_settings(options: Namespace) -> dict[str, Any]:
    given: dict[str, Any] = {
        each.name: getattr(options, each.name, None) for each in fields(Settings)
    }
    given = {name: value for name, value in given.items() if value is not None}
    if "thresholds" in given:
        by_label = dict(given["thresholds"])
        if "" in by_label and len(by_label) > 1:
            raise UsageError("Give --threshold once for all labels, or with a label each time.")
        given["thresholds"] = by_label.get("", by_label)
    return given


def asked_settings(options: Namespace) -> dict[str, Any]:
    """The given settings, on top of the textbook's if that was asked for."""
    return (TEXTBOOK if options.textbook else {}) | given_settings(options)


def new_classifier(options: Namespace) -> "Classifier":
    settings = asked_settings(options)
    kind = jpnb.Tagger if settings.pop("tags", False) else jpnb.Classifier
    return kind(**settings, text_columns=getattr(options, "text_column", None) or ())


@contextmanager
def working(classifier: "Classifier", options: Namespace) -> Iterator["Classifier"]:
    """The classifier, with the workers or the cluster that the options ask for."""
    if options.scheduler is None:
        yield classifier.set_params(workers=options.workers) if options.workers else classifier
        return
    try:
        from distributed import Client

        client = Client(options.scheduler, timeout=SCHEDULER_TIMEOUT_SECONDS)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise JpnbError("--scheduler needs Dask. Install jpnb with its dask extra.") from error
    except (OSError, ValueError) as error:
        raise JpnbError(
            f"{options.scheduler}: no Dask scheduler answers there. Check the address."
        ) from error
    with client:
        yield classifier.set_params(client=client)
