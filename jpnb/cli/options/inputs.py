"""The options that name a command's input, and the guard that keeps output off it."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from jpnb.cli import UsageError
from jpnb.cli.progress import Progress
from jpnb.cli.terminal import notice
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb.classifier import Classifier
    from jpnb.sources import Document


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model_file", metavar="MODEL", type=Path, help="the model file")


def add_sources(parser: ArgumentParser, *, labelled: bool, or_text: bool = False) -> None:
    kinds = "a table, folder, archive, mailbox, message or text file, or - for stdin"
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="*" if or_text else "+",
        help=kinds + ("; LABEL=PATH labels all that is in PATH" if labelled else ""),
    )
    if or_text:
        parser.add_argument(
            "--text", action="append", type=typed, help="a text, in place of sources; repeatable"
        )
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        action="append",
        type=typed,
        help="a table's text column, if it has no usual name; repeat it to join columns",
    )
    parser.add_argument(
        "--label-column",
        metavar="NAME",
        type=typed,
        help="a table's label column, if it has no usual name" if labelled else "ignored",
    )


def typed(argument: str) -> str:
    """In an ASCII locale, Python hands over an argument's bytes undecoded."""
    if argument.isprintable():
        return argument
    from jpnb._utils.charsets import decode

    undecoded = any("\udc80" <= character <= "\udcff" for character in argument)
    return decode(os.fsencode(argument)) if undecoded else argument


@contextmanager
def reading(
    options: Namespace,
    doing: str,
    classifier: "Classifier",
    *,
    labelled: bool = False,
    show_progress: bool = True,
) -> Iterator["Iterable[Document]"]:
    """The documents that the options name. Afterwards, say what was skipped."""
    from jpnb.sources import Document, read_documents

    texts = getattr(options, "text", None)
    if bool(texts) == bool(options.sources):
        raise UsageError("Give either sources or --text.")
    if texts:
        yield [Document(number, text, None, {}) for number, text in enumerate(texts, 1)]
        return
    skipped: Counter[str] = Counter()
    documents = read_documents(
        *options.sources,
        text_column=options.text_column,
        label_column=options.label_column if labelled else None,
        labelled=labelled,
        skipped=skipped,
        usual_columns=classifier.text_columns,
    )
    with Progress(doing, wanted=show_progress) as progress:
        yield progress.track(documents)
    report_skipped(skipped)


def report_skipped(skipped: Counter[str]) -> None:
    for what, count in skipped.items():
        notice(f"Skipped {what}: {count:,}")


def refuse_to_overwrite_input(output: Path | None, options: Namespace) -> None:
    """Input is every source and every option that holds a `Path`, other than the outputs."""
    from jpnb.sources import source_paths

    if output is None or not output.exists():
        return
    given = [each for v in vars(options).values() for each in (v if isinstance(v, list) else [v])]
    inputs = [each for each in given if isinstance(each, Path) and each is not output]
    inputs += source_paths(
        *getattr(options, "sources", ()), *(getattr(options, "test", None) or ())
    )
    for path in filter(Path.exists, inputs):
        if path.samefile(output) or (
            path.resolve() in output.resolve().parents and is_data(output)
        ):
            raise JpnbError(f"{output}: is part of this command's input. Write to another file.")


def is_data(path: Path) -> bool:
    """Whether a file inside a source folder could be one of its documents."""
    return path.suffix.lower() not in (".jpnb", ".html")
