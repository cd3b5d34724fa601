"""`ImapSorter`, which keeps a connection and works on it in rounds."""

import imaplib
import logging
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from urllib.parse import quote

from jpnb._utils.files import StrPath
from jpnb._utils.labels import Label, match_label
from jpnb.errors import JpnbError
from jpnb.services.imap.login import PLAIN_PORT, TLS_PORT, Account, Security
from jpnb.services.imap.mailbox import INBOX, Mailbox
from jpnb.services.imap.model import SharedModel, TrialModel
from jpnb.services.imap.rounds import Action, Round
from jpnb.services.imap.state import State, open_state

logger = logging.getLogger(__name__)

ATTEMPTS = 3
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1, 300
# Servers may drop a client that has idled for 30 minutes.
LONGEST_IDLE_SECONDS = 25 * 60
DROPS = (imaplib.IMAP4.abort, ConnectionError, TimeoutError, ssl.SSLEOFError)

Model = SharedModel | TrialModel


class ImapSorter:
    """Sort an account's new unread mail into folders, and learn from its owner's moves.

    Parameters
    ----------
    model_file : str or Path
        If there is no model there, one is trained from the folders.
    host, user : str
    password : str or callable
        The password or OAuth token. A function is called for each connection, so that it can
        return a fresh token.
    folders : dict
        The name of each label's folder. Mail of other labels stays in the inbox.
    port : int, optional
        By default 993, or 143 for "starttls" and "none".
    security : {"tls", "starttls", "none"}, optional
        By default "starttls" on port 143, and otherwise "tls". "none" is for loopback only.
    oauth2 : bool, default=False
        Whether `password` is an OAuth 2 access token.
    ssl_context : ssl.SSLContext, optional
        By default, the server's certificate is verified against the system's authorities.
    dry_run : bool, default=False
        Change neither the account, the model nor the state.

    Attributes
    ----------
    state_file : Path
        Where the sorter remembers the account's messages, beside the model.
    """

    def __init__(
        self,
        model_file: StrPath,
        *,
        host: str,
        user: str,
        password: str | Callable[[], str],
        folders: Mapping[Label, str],
        port: int | None = None,
        security: Security | None = None,
        oauth2: bool = False,
        ssl_context: ssl.SSLContext | None = None,
        dry_run: bool = False,
    ) -> None:
        self.model_file, self.dry_run = Path(model_file), dry_run
        self.folders = {
            label: INBOX if name.upper() == INBOX else name for label, name in folders.items()
        }
        if not set(self.folders.values()) - {INBOX}:
            raise JpnbError("Give a folder other than the inbox, as in --folder spam=Junk.")
        security = security or ("starttls" if port == PLAIN_PORT else "tls")
        port = port or (TLS_PORT if security == "tls" else PLAIN_PORT)
        get_password = password if callable(password) else lambda: password
        self._account = Account(host, port, user, get_password, security, oauth2, ssl_context)
        account_name = quote(f"{user}@{host}".lower(), safe="@")
        self.state_file = self.model_file.with_name(f"{self.model_file.name}.{account_name}.imap")

    def sort_once(self) -> list[Action]:
        """Learn what the owner has moved, sort what is new, and log out.

        Returns
        -------
        list of Action
            Named tuples of `kind` ("move", "leave", "learn" or "forget"), `folder`, `uid`,
            `label`, `probability` and `subject`.

        Raises
        ------
        JpnbError
            If the server cannot be reached, refuses, or keeps dropping the connection.
        """
        actions: list[Action] = []
        with self._open() as (state, model):
            attempt = 1
            while True:
                try:
                    with self._connect(state) as mailbox:
                        for action in self._rounds_until_done(mailbox, state, model):
                            actions.append(self._logged(action))
                    return actions
                except Interruption as error:
                    if attempt == ATTEMPTS or not error.is_drop:
                        raise
                    logger.warning("%s Connecting again.", error.cause)
                    time.sleep(FIRST_PAUSE_SECONDS)
                    attempt += 1

    def watch(self, interval: float = 30, stop: Event | None = None) -> None:
        """Keep sorting, and connect again whenever the connection is lost.

        Parameters
        ----------
        interval : float, default=30
            Seconds between looks at the folders. With IDLE, new mail is sorted at once.
        stop : threading.Event, optional
            Set it from another thread to make this call return.

        Raises
        ------
        JpnbError
            If the first login or the first round is refused, which suggests a wrong setting.
        """
        stop, has_worked, pause = stop or Event(), False, FIRST_PAUSE_SECONDS
        with self._open() as (state, model):
            while not stop.is_set():
                try:
                    with self._connect(state) as mailbox:
                        logger.info("Watching %s on %s.", self._account.user, self._account)
                        for _ in self._rounds_forever(mailbox, state, model, interval, stop):
                            has_worked, pause = True, FIRST_PAUSE_SECONDS
                except JpnbError as error:
                    if not (has_worked or isinstance(error, Interruption)):
                        raise
                    cause = error.cause if isinstance(error, Interruption) else error
                    logger.warning("%s Connecting again in %d s.", cause, pause)
                    stop.wait(pause)
                    pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _rounds_until_done(self, mailbox: Mailbox, state: State, model: Model) -> Iterator[Action]:
        """End with a round that moves nothing, which notes where the moved mail has landed."""
        has_moved = True
        while has_moved:
            has_moved = False
            for action in self._round(mailbox, state, model).run():
                has_moved |= action.kind == "move"
                yield action

    def _rounds_forever(
        self, mailbox: Mailbox, state: State, model: Model, interval: float, stop: Event
    ) -> Iterator[None]:
        """Work until nothing changes, wait for a change, and so on. Yield before each wait."""
        worked_on = None
        while not stop.is_set():
            this_round = self._round(mailbox, state, model)
            snapshot = this_round.snapshot()
            if snapshot == worked_on:
                yield
                mailbox.wait(min(interval, LONGEST_IDLE_SECONDS), stop)
            else:
                for action in this_round.run():
                    self._logged(action)
                worked_on = snapshot

    def _round(self, mailbox: Mailbox, state: State, model: Model) -> Round:
        return Round(mailbox, state, model, self.folders, self.dry_run)

    @contextmanager
    def _open(self) -> Iterator[tuple[State, Model]]:
        model: Model = (TrialModel if self.dry_run else SharedModel)(self.model_file)
        if model.exists:
            known = model.current().state_.labels
            for label in self.folders:
                if match_label(label, known) not in known and len(known) > 1:
                    raise JpnbError(
                        f"{label} is not one of the model's labels {list(known)!r:.200}. "
                        "Correct it, or teach the model one such message with `jpnb learn`."
                    )
        with open_state(self.state_file, dry_run=self.dry_run) as state:
            yield state, model

    @contextmanager
    def _connect(self, state: State) -> Iterator[Mailbox]:
        try:
            with self._account.connect() as client:
                yield Mailbox(client)
        except (OSError, imaplib.IMAP4.error) as error:
            state.rollback()
            is_drop = isinstance(error, DROPS) and not isinstance(error, ConnectionRefusedError)
            raise Interruption(f"{self._account}: {error!s:.300}.", is_drop) from error

    def _logged(self, action: Action) -> Action:
        kind, folder, uid, label, probability, _ = action
        if self.dry_run:
            return action
        if kind == "move":
            logger.info("Moved UID %d to %s (%s, %.3f).", uid, folder, label, probability)
        elif kind == "leave":
            logger.debug("Left UID %d (%s).", uid, "unsure" if label is None else label)
        elif kind == "learn":
            logger.info("Learned UID %d of %s as %s.", uid, folder, label)
        else:
            logger.info("Forgot UID %d of %s, which stands for no single label.", uid, folder)
        return action


class Interruption(JpnbError):
    """The server was out of reach, dropped the connection, or failed a command."""

    def __init__(self, cause: str, is_drop: bool) -> None:
        super().__init__(f"{cause} Check the server and the network. Running again is safe.")
        self.cause, self.is_drop = cause, is_drop
