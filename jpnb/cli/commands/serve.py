"""Keep a model in memory, and answer the clients of SpamAssassin's spamd.

spamc, Exim and spamass-milter work unchanged. The server follows a replaced model, and on
SIGTERM it finishes the requests in hand.

examples:
  jpnb serve mail.jpnb --socket ~/jpnb.sock --allow-learn
  spamc -U ~/jpnb.sock <message.eml
  spamc -U ~/jpnb.sock -L spam <message.eml
"""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from jpnb.cli import UsageError
from jpnb.cli.options.inputs import add_model
from jpnb.cli.options.services import add_verbose, log_to_stderr, port_number, seconds
from jpnb.cli.terminal import notice
from jpnb.errors import JpnbError
from jpnb.services.spamd.listening import LOOPBACK, PRIVATE, listen_on_path, listen_on_port


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--socket", metavar="PATH", type=Path, help="listen on a Unix socket")
    where.add_argument(
        "--port", metavar="N", type=port_number, help="listen on a TCP port; spamd's is 783"
    )
    parser.add_argument(
        "--socket-mode",
        metavar="MODE",
        type=octal_mode,
        help="660 lets the socket's group in (default: 600, its owner alone)",
    )
    parser.add_argument(
        "--socket-group", metavar="NAME", help="let this group use the socket; implies mode 660"
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        help=f"the port's address (default: {LOOPBACK}); the protocol has no passwords",
    )
    parser.add_argument(
        "--allow-learn", action="store_true", help="let clients change the model (spamc -L)"
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=seconds,
        default=10,
        help="refuse a client that is silent for this long (default: %(default)s)",
    )
    add_verbose(parser, "each message's size and verdict")


def octal_mode(text: str) -> int:
    if len(text.removeprefix("0")) > 3 or not text or text.strip("01234567"):
        raise ArgumentTypeError(f"{text!r} is not a mode such as 660")
    return int(text, 8)


def run(options: Namespace) -> None:
    if os.name != "posix":
        raise JpnbError("`jpnb serve` needs a Unix system. Use `jpnb filter` here.")
    import asyncio

    from jpnb.services.spamd.server import Server

    mode, group = options.socket_mode, options.socket_group
    if options.socket is None:
        if mode is not None or group is not None:
            raise UsageError("--socket-mode and --socket-group go with --socket, not --port.")
        listening = listen_on_port(options.port, options.host or LOOPBACK)
    else:
        if options.host is not None:
            raise UsageError("--host goes with --port, not --socket.")
        if mode is None:
            mode = PRIVATE if group is None else 0o660
        listening = listen_on_path(options.socket, mode, group)

    log_to_stderr(options)
    server = Server(options.model_file, allow_learn=options.allow_learn, timeout=options.timeout)
    if not server.model.current().state_.spam_labels:
        notice("jpnb: no label counts as spam. Name it with `jpnb adjust --spam-label`.")
    with listening as listener:
        asyncio.run(server.serve(listener))
