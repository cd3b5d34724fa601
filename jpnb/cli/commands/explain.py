"""Show the terms for and against a document's label, highlighted in its text.

examples:
  jpnb explain mail.jpnb message.eml
  jpnb explain news.jpnb --text "新しいスマホが発売された" --against sports-watch
"""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb.cli import FAILURE, UsageError
from jpnb.cli.options.inputs import add_model, add_sources, reading, typed
from jpnb.cli.output import print_json, print_table
from jpnb.cli.terminal import inert, notice, say
from jpnb.errors import LimitError

if TYPE_CHECKING:
    from jpnb import Classifier, Explanation

STYLES = {
    3: "bold white on blue",
    2: "bold blue",
    1: "blue",
    0: "",
    -1: "dark_orange",
    -2: "bold dark_orange",
    -3: "bold black on dark_orange",
}
MARKS = {1: "[+{}+]", 0: "{}", -1: "[-{}-]"}


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_sources(parser, labelled=False, or_text=True)
    add = parser.add_argument
    add("--against", type=typed, metavar="LABEL", help="the rival label (the runner-up)")
    add("--tag", action="append", type=typed, help="for a tagger: the tag to explain (those given)")
    add("--top", type=int, default=8, metavar="N", help="terms to list on each side (8)")
    add("--format", choices=("table", "jsonl", "json"), default="table", help="JSON has all terms")


def run(options: Namespace) -> int:
    classifier, status = jpnb.load(options.model_file, scoring_only=True), 0
    with reading(options, "Explaining", classifier, show_progress=False) as documents:
        for document in documents:
            try:
                explanations = explain(classifier, document, options)
            except LimitError as error:
                notice(f"jpnb: document {document.id} is left out, as {error}")
                status = FAILURE
                continue
            for explanation in explanations:
                if options.format == "table":
                    show(document.id, explanation, options.top, classifier.gives_tags)
                else:
                    print_json({"id": document.id} | as_record(explanation))
    return status


def explain(classifier: "Classifier", document: Any, options: Namespace) -> list["Explanation"]:
    """A tagger explains each tag that it gives, or else the one that comes nearest."""
    if not classifier.gives_tags:
        if options.tag:
            raise UsageError("--tag is for a model of tags. Name a rival label with --against.")
        return [classifier.explain(document, options.against)]
    if options.against:
        raise UsageError("A tag is weighed against its absence. Choose one with --tag.")
    answer: Any = classifier.classify(document)
    return [classifier.explain(document, tag) for tag in options.tag or answer.tags or [None]]


def as_record(explanation: "Explanation") -> dict[str, Any]:
    prediction = explanation.prediction
    return {
        "label": prediction.label,
        "probability": prediction.probability,
        "probabilities": prediction.probabilities,
        "unsure": prediction.unsure,
        "rival": explanation.rival,
        "score": finite(explanation.score),
        "remainder": {name: finite(value) for name, value in explanation.remainder.items()},
        "groups": {name: finite(value) for name, value in explanation.groups.items()},
        "terms": [
            e._asdict() | {"contribution": finite(e.contribution)} for e in explanation.terms
        ],
        "text": explanation.text,
    }


def finite(number: float) -> float | str:
    """JSON has no infinity, which a model without smoothing can give."""
    return number if math.isfinite(number) else str(number)


def show(name: object, explanation: "Explanation", top: int, is_tag: bool) -> None:
    prediction, rival = explanation.prediction, explanation.rival
    unsure = (" (not given)" if is_tag else " (unsure)") if prediction.unsure else ""
    say(
        f"{name}: {prediction.label} {prediction.probability:.3f}{unsure}, "
        f"against {rival} {prediction.probabilities[rival]:.3f}"
    )
    say()
    print_highlighted(explanation)
    say()
    words = replace(explanation, terms=[e for e in explanation.terms if e.group == "words"])
    words = words.by_phrase()
    listed = words.supporting(top) + words.opposing(top)[::-1]
    rows: list[tuple[Any, ...]] = [
        (each.contribution, each.phrase, each.term, each.count, *each.documents.values())
        for each in listed
    ]
    rest = sum(each.contribution for each in words.terms if each not in listed)
    others = {f"{len(words.terms) - len(listed):,} other terms": rest}
    parts = [item for item in (others | explanation.remainder).items() if item[1]]
    if len(explanation.groups) == 1:
        parts.append(("total", explanation.score))
    rows += [(float(value), f"({part})", None, None, None, None) for part, value in parts]
    header = ["weight", "phrase", "counted as", "count", f"in {prediction.label}", f"in {rival}"]
    print_table(header, rows, indent=2)
    say()
    if len(explanation.groups) > 1:
        print_groups(explanation)


def print_groups(explanation: "Explanation") -> None:
    words = explanation.groups["words"] + sum(explanation.remainder.values())
    findings = [(e.contribution, e.group, e.term) for e in explanation.terms if e.group != "words"]
    rows = [(words, "words", "all of the above"), *findings, (explanation.score, "(total)", "")]
    print_table(["weight", "group", "finding"], rows, indent=2)
    say()


def print_highlighted(explanation: "Explanation") -> None:
    """In colour on a terminal. Elsewhere the stronger evidence is marked [+so+] and [-so-]."""
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    pieces = [(inert_lines(piece), shade) for piece, shade in explanation.highlights()]
    if console.color_system and not console.no_color:
        console.print(Text.assemble(*((piece, STYLES[shade]) for piece, shade in pieces)))
        return
    for side, run in groupby(pieces, key=lambda each: int(each[1] / 2)):
        print(MARKS[side].format("".join(piece for piece, _ in run)), end="")
    print()


def inert_lines(text: str) -> str:
    return "\n".join(map(inert, text.replace("\r", "").replace("\t", " ").split("\n")))
