"""The `jpnb` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

import jpnb
from jpnb._utils.files import StrPath, as_private_as
from jpnb.cli.terminal import notice, prepare_streams
from jpnb.errors import JpnbError, JpnbWarning

COMMANDS = {
    "train": "build a model from labelled documents",
    "classify": "label documents, or fill the labels into a table",
    "explain": "show the evidence for a document's label",
    "learn": "add documents to a model, or start one",
    "forget": "take documents out of a model",
    "filter": "copy a message to stdout with an X-JPNB header",
    "serve": "answer SpamAssassin's clients, such as spamc, from a resident model",
    "imap": "sort an IMAP account, and learn from its owner's moves",
    "vocab": "list the words that tell the labels apart",
    "prune": "find out how small the vocabulary can be",
    "evaluate": "compare the models, and check a corpus's health",
    "test": "score saved models as they are, on labelled documents",
    "adjust": "change a model's cutoff, kind or thresholds without the corpus",
    "merge": "sum models that were trained on separate shards",
    "info": "show a model's labels, settings and versions",
    "tokenize": "show how a text becomes terms",
}
STDIN = 0
FAILURE, USAGE, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


class UsageError(JpnbError):
    pass


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    # Our matrices are too small for BLAS's threads, which only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    try:
        status = dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more as it exits, and would complain again.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except (JpnbError, OSError, MemoryError) as error:
        notice(f"jpnb: {describe(error)}")
        return USAGE if isinstance(error, UsageError) else FAILURE
    return status or 0


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'the output'}: {error.strerror}. Check the path and the disk."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer --workers, or less input at a time."
    return str(error)


def dispatch(arguments: list[str]) -> int | None:
    """Import just the command that was asked for: a mail filter starts once for each message."""
    name = arguments[0] if arguments else "--help"
    if name not in COMMANDS:
        overview().parse_args([name])
    command = import_module(f"{__name__}.commands.{name}")
    # Measuring the terminal and laying out a usage line take 2 ms, and only the help shows them.
    wants_help = any(each.startswith(("-h", "--h")) for each in arguments)
    parser = Parser(
        prog=f"jpnb {name}",
        usage=None if wants_help else "",
        description=command.__doc__,
        formatter_class=partial(
            argparse.RawDescriptionHelpFormatter, width=None if wants_help else 80
        ),
    )
    command.add_arguments(parser)
    # Options may stand between sources, but that kind of parsing does not honour `--`.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    try:
        options = parse(arguments[1:])
    except UsageError as error:
        if hasattr(command, "on_usage_error"):
            return command.on_usage_error(error, arguments)
        raise
    with as_private_as(input_files(options)), warnings.catch_warnings():
        warnings.simplefilter("always", JpnbWarning)
        warnings.showwarning = lambda message, *_, **__: notice(str(message))
        return command.run(options)


def input_files(options: argparse.Namespace) -> Iterator[StrPath | int]:
    """Yield the models and the documents that a command reads. Its reports quote them."""
    for name in ("model_file", "models", "sources", "test", "against"):
        given = getattr(options, name, None) or []
        for each in given if isinstance(given, list) else [given]:
            # A source may be LABEL=PATH, and what is no file is passed over.
            for path in (str(each), str(each).partition("=")[2]):
                yield STDIN if path == "-" else path


def overview() -> Parser:
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="jpnb",
        description=f"{jpnb.__doc__}\n\ncommands:\n{listing}",
        epilog="`jpnb COMMAND --help` shows a command's options and examples.",
        usage="jpnb COMMAND ...",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"jpnb {jpnb.__version__}")
    return parser
