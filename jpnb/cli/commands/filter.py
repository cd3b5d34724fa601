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
from jpnb._utils.parallel import reuse_freed_memory
from jpnb.cli.options.inputs import add_model
from jpnb.cli.terminal import notice
from jpnb.mail.stamp import stamp
from jpnb.services.verdict import (
    FAILED,
    Outcome,
    Verdict,
    classify_message,
    describe_failure,
    require_one_label,
)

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
    reuse_freed_memory()

    def classify(message: bytes) -> Verdict:
        classifier = require_one_label(jpnb.load(options.model_file, scoring_only=True))
        verdict = classify_message(classifier, message)
        is_ham = verdict.outcome is Outcome.HAM
        if options.exit_codes and is_ham and not classifier.state_.spam_labels:
            notice("jpnb: no label counts as spam. Name it with `jpnb adjust --spam-label`.")
        return verdict

    # All is written by now, and tearing the interpreter down would add a tenth to the time.
    os._exit(copy_stamped(classify, options.exit_codes))


def on_usage_error(error: Exception, arguments: list[str]) -> int:
    """A slip in a delivery recipe must not stop the mail either."""

    def fail(message: bytes) -> NoReturn:
        raise error

    with open(STDIN, "rb", closefd=False) as source:
        if source.isatty():
            raise error
    return copy_stamped(fail, EXIT_CODES in arguments)


def copy_stamped(classify: Callable[[bytes], Verdict], exit_codes: bool) -> int:
    """Copy stdin to stdout with the header, and return the exit status."""
    try:
        # Buffered files of our own, because an unbuffered stdout may write only a part.
        with (
            open(STDIN, "rb", closefd=False) as source,
            open(STDOUT, "wb", closefd=False) as target,
        ):
            blocks = iter(lambda: source.read(BLOCK), b"")
            message = b"".join(islice(blocks, limits.MESSAGE_BYTES // BLOCK + 1))
            try:
                verdict = classify(message)
            except Exception as error:
                notice(f"jpnb: {describe_failure(error)}")
                verdict = FAILED
            target.write(stamp(message, verdict.header))
            target.writelines(blocks)
    except (OSError, MemoryError, KeyboardInterrupt) as error:
        notice(f"jpnb: the message could not be copied whole ({error!r}). Deliver it again later.")
        return TEMPORARY_FAILURE
    return verdict.outcome if exit_codes else 0
