"""What `serve` and `imap` share: ports, seconds and a log."""

import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from jpnb.cli.terminal import notice


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise ArgumentTypeError("must be more than 0 seconds, and at most a day")
    return float(text)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(f"jpnb: {record.getMessage()}")


def add_verbose(parser: ArgumentParser, adds: str) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help=f"also log {adds}")


def log_to_stderr(options: Namespace) -> None:
    """Only jpnb's own log: those of libraries may quote mail or passwords."""
    logger = logging.getLogger("jpnb")
    logger.setLevel(logging.DEBUG if options.verbose else logging.INFO)
    logger.handlers = [NoticeHandler()]
