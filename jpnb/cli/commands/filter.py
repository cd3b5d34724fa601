"""Copy a message from stdin to stdout, with one X-JPNB header line added.

Mail always flows: if it cannot be classified, the header says `error`. The exit status is 0,
or 75 if the message could not be copied whole.

example:
  jpnb filter mail.jpnb <message.eml
"""

import gc
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from itertools import islice
from typing import NoReturn

import jpnb
from jpnb import limits
from jpnb.cli import describe
from jpnb.cli.options.inputs import add_model
from jpnb.cli.terminal import notice
from jpnb.mail.stamp import stamp, verdict_header

SPAM, HAM, UNSURE, ERROR = range(4)
TEMPORARY_FAILURE = 75
EXIT_CODES = "--exit-codes"
STDIN, STDOUT, BLOCK = 0, 1, 1 << 20


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        EXIT_CODES,
        action="store_true",
        help="exit as bogofilter does: 0 spam, 1 ham, 2 unsure, 3 error",
    )


def run(options: Namespace) -> NoReturn:
    gc.disable()  # The process is about to end, and collecting would only slow its imports.

    def judge(message: bytes) -> tuple[str, int]:
        classifier = jpnb.load(options.model_file)
        prediction = classifier.classify(message)
        if options.exit_codes and prediction.verdict and not classifier.state_.spam_labels:
            notice("jpnb: no label counts as spam. Name it with `jpnb adjust --spam-label`.")
        is_spam = prediction.label in classifier.state_.spam_labels
        code = UNSURE if prediction.unsure else SPAM if is_spam else HAM
        return verdict_header(prediction.verdict, prediction.probability), code

    # All is written by now, and tearing the interpreter down would add a tenth to the time.
    os._exit(pass_on(judge, options.exit_codes))


def on_usage_error(error: Exception, arguments: list[str]) -> int:
    """A slip in a delivery recipe must not stop the mail either."""

    def judge(message: bytes) -> NoReturn:
        raise error

    with open(STDIN, "rb", closefd=False) as source:
        if source.isatty():
            raise error
    return pass_on(judge, EXIT_CODES in arguments)


def pass_on(judge: Callable[[bytes], tuple[str, int]], exit_codes: bool) -> int:
    try:
        # Buffered files of our own, because an unbuffered stdout may write only a part.
        with (
            open(STDIN, "rb", closefd=False) as source,
            open(STDOUT, "wb", closefd=False) as target,
        ):
            blocks = iter(lambda: source.read(BLOCK), b"")
            message = b"".join(islice(blocks, limits.MESSAGE_BYTES // BLOCK + 1))
            try:
                value, code = judge(message)
            except Exception as error:
                notice(f"jpnb: {describe(error)}")
                value, code = "error", ERROR
            target.write(stamp(message, value))
            target.writelines(blocks)
    except (OSError, MemoryError, KeyboardInterrupt) as error:
        notice(f"jpnb: the message could not be copied whole ({error!r}). Deliver it again later.")
        return TEMPORARY_FAILURE
    return code if exit_codes else 0
