"""Sort an IMAP account's new unread mail into folders, and learn from its owner's moves.

Mail that is unsure, or whose label has no folder, stays in the inbox. Nothing is deleted or marked
as read. If MODEL does not exist, it is first trained from the folders as they are.

example:
  jpnb imap mail.jpnb --host imap.example.jp --user me@example.jp \\
      --password-command 'pass show mail' --folder spam=Junk --dry-run
"""

import signal
import ssl
import subprocess
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jpnb.cli import UsageError
from jpnb.cli.options.inputs import add_model, typed
from jpnb.cli.options.services import add_verbose, log_to_stderr, port_number, seconds
from jpnb.cli.output import print_table
from jpnb.cli.terminal import say
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb.services.imap.rounds import Action


def add_arguments(parser: ArgumentParser) -> None:
    # Otherwise `--password SECRET` would pass for `--password-command`, and be run.
    parser.allow_abbrev = False
    add_model(parser)
    parser.add_argument("--host", required=True, help="the IMAP server")
    parser.add_argument(
        "--port", metavar="N", type=port_number, help="default: 993, or 143 if not begun with TLS"
    )
    security = parser.add_mutually_exclusive_group()
    security.add_argument(
        "--starttls",
        dest="security",
        action="store_const",
        const="starttls",
        help="switch to TLS after connecting, as is the default on port 143",
    )
    security.add_argument(
        "--no-tls",
        dest="security",
        action="store_const",
        const="none",
        help="do without TLS; for a server on loopback only",
    )
    parser.add_argument(
        "--ca-file", metavar="FILE", type=Path, help="trust this PEM certificate as the issuer"
    )
    parser.add_argument("--user", required=True, type=typed, help="the name to log in with")
    parser.add_argument(
        "--password-command",
        metavar="COMMAND",
        required=True,
        help="a shell command whose first line of output is the password or token",
    )
    parser.add_argument(
        "--oauth2", action="store_true", help="the command prints an OAuth 2 access token"
    )
    parser.add_argument(
        "--folder",
        metavar="LABEL=NAME",
        required=True,
        action="extend",
        nargs="+",
        type=label_and_folder,
        help="the folder for a label, created if missing; repeatable",
    )
    parser.add_argument("--once", action="store_true", help="sort what is there and exit, for cron")
    parser.add_argument(
        "--dry-run", action="store_true", help="show what --once would do, and change nothing"
    )
    parser.add_argument(
        "--interval",
        metavar="SECONDS",
        type=seconds,
        default=30,
        help="how often to look for the owner's moves (default: %(default)s)",
    )
    add_verbose(parser, "the mail that is left in the inbox")


def label_and_folder(argument: str) -> tuple[str, str]:
    from jpnb.sources.document import clean_label

    label, _, name = typed(argument).replace("＝", "=", 1).partition("=")
    if not (cleaned := clean_label(label)) or not name.strip():
        raise ArgumentTypeError(f"{argument!r} is not LABEL=NAME, such as spam=Junk")
    return cleaned, name.strip()


def run(options: Namespace) -> None:
    from jpnb.services.imap.sorter import ImapSorter

    folders = dict(options.folder)
    if len(folders) < len(set(options.folder)):
        raise UsageError("A label has two folders. Give each label one.")
    sorter = ImapSorter(
        options.model_file,
        host=options.host,
        port=options.port,
        user=options.user,
        password=partial(read_password, options.password_command),
        folders=folders,
        security=options.security,
        oauth2=options.oauth2,
        ssl_context=trusting(options.ca_file) if options.ca_file else None,
        dry_run=options.dry_run,
    )
    log_to_stderr(options)
    if options.dry_run:
        print_plan(sorter.sort_once())
    elif options.once:
        sorter.sort_once()
    else:
        # The sorter may stop at any moment, so there is nothing to finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        sorter.watch(options.interval)


def read_password(command: str) -> str:
    """Errors quote neither the command nor its output: either may hold the password."""
    result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, check=False)
    if result.returncode:
        raise JpnbError(f"--password-command failed with status {result.returncode}. Try it alone.")
    try:
        lines = result.stdout.splitlines()
        password = lines[0].decode("utf-8-sig") if lines else ""
    except UnicodeDecodeError:
        raise JpnbError("--password-command must print the password in UTF-8.") from None
    if not password:
        raise JpnbError("--password-command must print the password on its first line.")
    return password


def trusting(ca_file: Path) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise JpnbError(f"{ca_file}: is not a readable PEM certificate. Check the path.") from error


def print_plan(actions: "list[Action]") -> None:
    if not actions:
        say("There is no new unread mail, and no move to learn from.")
        return
    rows = (
        (kind, folder, uid, "unsure" if label is None else label, probability, subject[:60])
        for kind, folder, uid, label, probability, subject in actions
    )
    print_table(("would", "folder", "uid", "label", "probability", "subject"), rows)
