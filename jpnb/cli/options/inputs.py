"""The options that name a command's input, and the guard that keeps output off it."""

import os
from argparse import Action, ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jpnb.cli import UsageError
from jpnb.cli.progress import Progress
from jpnb.cli.terminal import notice
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb.classifier import Classifier
    from jpnb.sources import Document

STDIN = "-"
SOURCE_OPTIONS = ("sources", "test", "unlabelled")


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
        action=Once,
        type=typed,
        help="a table's label column, if it has no usual name",
    )
    parser.add_argument(
        "--sheet",
        metavar="NAME",
        action="append",
        type=typed,
        help="a workbook's sheet, by name or number; repeatable (default: the visible ones)",
    )
    parser.add_argument(
        "--header-row",
        metavar="N",
        action=Once,
        type=int,
        help="the row that names a table's columns (default: found by the names)",
    )
    parser.add_argument(
        "--lines", action="store_true", help="read each line of a text file as a document"
    )


class Once(Action):
    """Stores a value, and refuses a second, which would silently replace the first."""

    def __call__(
        self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest) is not None:
            parser.error(f"{flag} is given twice. Give it once.")
        setattr(options, self.dest, value)


def typed(argument: str) -> str:
    """In an ASCII locale, Python hands over an argument's bytes undecoded."""
    if argument.isprintable():
        return argument
    from jpnb._utils.charsets import decode

    undecoded = any("\udc80" <= character <= "\udcff" for character in argument)
    return decode(os.fsencode(argument)) if undecoded else argument


@contextmanager
def source_keywords(
    options: Namespace, classifier: "Classifier | None" = None
) -> Iterator[dict[str, Any]]:
    """Yield the keywords of `read_documents` that the options and a model call for.

    If the block succeeds, say which sheets and columns were read.
    """
    notes: list[str] = []
    keywords = {
        "text_column": options.text_column,
        "label_column": options.label_column,
        "sheet": options.sheet,
        "header_row": options.header_row,
        "lines": options.lines,
        "tags": getattr(options, "tags", False),
        "notify": notes.append,
    }
    if classifier is not None:
        keywords["usual_columns"] = classifier.text_columns
        keywords["columns"] = classifier.feature_columns
        keywords["tags"] = classifier.gives_tags
    yield keywords
    for note in dict.fromkeys(notes):
        notice(note)


@contextmanager
def reading(
    options: Namespace,
    doing: str,
    classifier: "Classifier",
    *,
    labelled: bool = False,
    show_progress: bool = True,
) -> Iterator["Iterable[Document]"]:
    """Yield the documents that the options name. Afterwards, say what was skipped."""
    from jpnb.sources import Document, read_documents

    texts = getattr(options, "text", None)
    if bool(texts) == bool(options.sources):
        raise UsageError("Give either sources or --text.")
    if texts and classifier.feature_columns:
        names = ", ".join(classifier.feature_columns)
        raise UsageError(f"The model also reads {names}, which --text lacks. Give a table.")
    if texts:
        yield [Document(number, text, None, {}) for number, text in enumerate(texts, 1)]
        return
    skipped: Counter[str] = Counter()
    with (
        source_keywords(options, classifier) as keywords,
        Progress(doing, wanted=show_progress) as progress,
    ):
        yield progress.track(
            read_documents(*options.sources, labelled=labelled, skipped=skipped, **keywords)
        )
    if is_also_unlabelled(options):
        skipped = Counter({what: n for what, n in skipped.items() if "with no label" not in what})
    report_skipped(skipped)


def is_also_unlabelled(options: Namespace) -> bool:
    """Tell whether the rows that training skips are all learned from as unlabelled text."""
    from jpnb.sources import source_paths

    unlabelled = {
        path.resolve() for path in source_paths(getattr(options, "unlabelled", None) or ())
    }
    return bool(unlabelled) and unlabelled >= {e.resolve() for e in source_paths(*options.sources)}


def unlabelled_documents(options: Namespace, classifier: "Classifier") -> Iterator["Document"]:
    """Yield the documents of --unlabelled: of a source that is also trained on, those it skips."""
    from jpnb.sources import read_documents, source_paths

    if STDIN in options.unlabelled and any(map(is_stdin, options.sources)):
        raise UsageError("Standard input can be read only once. Save it to a file, and name that.")
    trained_on = source_paths(*options.sources)
    with source_keywords(options, classifier) as keywords:
        keywords["columns"] = ()  # Only the words of these documents are learned from.
        for source in options.unlabelled:
            paths = source_paths(source)
            is_again = any(path.samefile(each) for path in paths for each in trained_on)
            quiet: dict[str, Any] = {"notify": lambda _: None} if is_again else {}
            for document in read_documents(source, unlabelled=is_again, **keywords | quiet):
                if document.id == source and isinstance(document.content, str):
                    keywords["notify"](f"{source}: is one text. For a text a line, give --lines.")
                yield document._replace(label=None)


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
    sources = [each for name in SOURCE_OPTIONS for each in getattr(options, name, None) or ()]
    inputs += source_paths(*sources)
    is_input = any(
        path.samefile(output) or (path.resolve() in output.resolve().parents and is_data(output))
        for path in filter(Path.exists, inputs)
    )
    if is_input or (any(map(is_stdin, sources)) and comes_on_stdin(output)):
        raise JpnbError(f"{output}: is part of this command's input. Write to another file.")


def is_stdin(source: str) -> bool:
    return source == STDIN or source.endswith(f"={STDIN}")


def comes_on_stdin(path: Path) -> bool:
    """Compare the openings, which catches `cat file |` as well as `<file`."""
    from jpnb.sources.streams import open_input

    if not path.is_file() or not path.stat().st_size:
        return False
    with open_input(STDIN) as piped, open_input(path) as file:
        return piped.head == file.head


def is_data(path: Path) -> bool:
    """Whether a file inside a source folder could be one of its documents."""
    return path.suffix.lower() not in (".jpnb", ".html")
