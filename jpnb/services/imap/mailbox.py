"""The IMAP commands that the sorter needs. None of them marks a message as read."""

import logging
import time
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple

from jpnb import limits
from jpnb.errors import JpnbError
from jpnb.mail import Mail, read_mail
from jpnb.services.imap.identity import FIELDS, Identity, identify

if TYPE_CHECKING:
    from imapclient import IMAPClient

logger = logging.getLogger(__name__)

INBOX = "INBOX"
SEEN, DELETED = rb"\Seen", rb"\Deleted"
# Servers limit a command's line to about 8 KB, and imaplib a response's line to 1 MB.
UIDS_PER_COMMAND, UIDS_PER_RESPONSE = 500, 50_000
BATCH_MESSAGES, BATCH_BYTES = 50, 20_000_000


class Folder(NamedTuple):
    name: str
    validity: int
    """UIDVALIDITY: when it changes, the folder's UIDs mean other messages."""
    uid_next: int
    size: int
    modseq: int | None
    """Grows with every change, on servers that keep it."""


class Summary(NamedTuple):
    uid: int
    identity: Identity
    headers: bytes
    is_read: bool


@dataclass(frozen=True)
class Download:
    uid: int
    content: bytes | None = None
    """None if the message is past the size limit."""
    is_read: bool = False
    is_deleted: bool = False

    @cached_property
    def mail(self) -> Mail:
        if self.content is None:
            return Mail(refusal=f"It is larger than the limit of {limits.MESSAGE_BYTES:,} bytes.")
        return read_mail(self.content)


class Renumbered(ConnectionError):
    """A folder's UIDVALIDITY changed while it was in use. The remedy is to start again."""


class Mailbox:
    """An account's folders, through a client that has logged in."""

    def __init__(self, client: "IMAPClient") -> None:
        self.client = client

    # Folders

    def find(self, name: str) -> tuple[str, bool]:
        """Return the server's name for a folder as a user typed it, and whether it exists."""
        if name == INBOX:
            return name, True
        listed = self.client.list_folders()
        existing = [
            each for flags, _, each in listed if rb"\noselect" not in map(bytes.lower, flags)
        ]
        if name in existing:
            return name, True
        prefix, separator = self._namespace(listed)
        spelled = name.replace("/", separator)
        spelled = spelled if spelled.startswith(prefix) else prefix + spelled
        for each in existing:
            if comparable(each) in (comparable(name), comparable(spelled)):
                return each, True
        return unicodedata.normalize("NFC", spelled), False

    def _namespace(self, listed: Sequence[tuple[Any, bytes | None, str]]) -> tuple[str, str]:
        """What the user's folders start with, such as "INBOX.", and what separates their parts."""
        if self.client.has_capability("NAMESPACE") and (own := self.client.namespace().personal):
            prefix, separator = own[0]
            return prefix, separator or "/"
        return "", next((separator.decode() for _, separator, _ in listed if separator), "/")

    def create(self, name: str) -> None:
        try:
            self.client.create_folder(name)
        except self.client.AbortError:
            raise
        except self.client.Error as error:
            raise JpnbError(
                f"The folder {name} cannot be created ({error}). Give another name."
            ) from error
        # Many mail programs show only the folders that are subscribed.
        self.client.subscribe_folder(name)
        logger.info("Created the folder %s.", name)

    def examine(self, name: str, *, writable: bool = False) -> Folder:
        """Open a folder. The commands that take no folder act on this one."""
        found = self.client.select_folder(name, readonly=not writable)
        validity, size = found[b"UIDVALIDITY"], found[b"EXISTS"]
        return Folder(name, validity, found.get(b"UIDNEXT", 0), size, found.get(b"HIGHESTMODSEQ"))

    def reopen(self, folder: Folder, *, writable: bool = False) -> None:
        """Open a folder, and make sure that the UIDs we hold still apply."""
        if self.examine(folder.name, writable=writable).validity != folder.validity:
            raise Renumbered(f"{folder.name} was renumbered")

    # Reading the open folder

    def uids(self, folder: Folder) -> set[int]:
        """Return the UIDs of the messages that are not marked as deleted."""
        if not folder.size:
            return set()
        positions = ",".join(map(str, range(UIDS_PER_RESPONSE, folder.size, UIDS_PER_RESPONSE)))
        edges = [1, *sorted(self.client.search([positions]) if positions else ()), "*"]
        return {
            uid
            for first, last in pairwise(edges)
            for uid in self.client.search(["UNDELETED", "UID", f"{first}:{last}"])
        }

    def summaries(self, uids: Collection[int]) -> Iterator[Summary]:
        items = ["FLAGS", "INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[HEADER.FIELDS ({FIELDS})]"]
        for uid, fetched in self._fetch(uids, items):
            headers = section(fetched)
            if headers is not None:
                size, date = fetched[b"RFC822.SIZE"], fetched.get(b"INTERNALDATE")
                yield Summary(
                    uid, identify(headers, size, date), headers, SEEN in fetched[b"FLAGS"]
                )

    def download(self, uids: Collection[int]) -> Iterator[list[Download]]:
        """Yield whole messages, in batches of bounded size. Those that have gone are left out."""
        batch: list[int] = []
        batch_bytes = 0
        for uid, fetched in self._fetch(uids, ["RFC822.SIZE"]):
            size = fetched.get(b"RFC822.SIZE") or 0
            if size > limits.MESSAGE_BYTES:
                yield [Download(uid)]
                continue
            if batch and (len(batch) == BATCH_MESSAGES or batch_bytes + size > BATCH_BYTES):
                yield self._download_batch(batch)
                batch, batch_bytes = [], 0
            batch.append(uid)
            batch_bytes += size
        if batch:
            yield self._download_batch(batch)

    def _download_batch(self, uids: list[int]) -> list[Download]:
        return [
            Download(uid, content, SEEN in fetched[b"FLAGS"], DELETED in fetched[b"FLAGS"])
            for uid, fetched in self._fetch(uids, ["FLAGS", "BODY.PEEK[]"])
            if (content := section(fetched)) is not None
        ]

    def _fetch(self, uids: Collection[int], items: list[str]) -> Iterator[tuple[int, Any]]:
        for some in in_chunks(uids):
            yield from sorted(self.client.fetch(some, items).items())

    # Changing the open folder

    @property
    def can_move(self) -> bool:
        return bool(self.client.has_capability("MOVE"))

    def move(self, uids: Collection[int], target: str) -> None:
        self.client.move(list(uids), target)

    def copy(self, uids: Collection[int], target: str) -> None:
        self.client.copy(list(uids), target)

    def remove_originals(self, uids: Collection[int]) -> None:
        """Complete a move by COPY, and expunge nothing else."""
        self.client.delete_messages(list(uids), silent=True)
        if self.client.has_capability("UIDPLUS"):
            self.client.uid_expunge(list(uids))
        elif set(self.client.search(["DELETED"])) <= set(uids):
            self.client.expunge()
        # Otherwise EXPUNGE would take what the owner has marked too. Their program will do it.

    # Waiting

    def wait(self, seconds: float, stop: Event) -> None:
        """Return when the server reports a change in the open folder, or after `seconds`."""
        if not self.client.has_capability("IDLE"):
            stop.wait(seconds)
            return
        self.client.idle()
        deadline = time.monotonic() + seconds
        while not stop.is_set() and (started := time.monotonic()) < deadline:
            # A closed connection shows only as a check that ends early. DONE then raises.
            if self.client.idle_check(timeout=1) or time.monotonic() - started < 0.9:
                break
        self.client.idle_done()


def comparable(name: str) -> str:
    """A Mac splits the dakuten off a kana, and users type junk for Junk."""
    return unicodedata.normalize("NFC", name).casefold()


def section(fetched: dict[bytes, Any]) -> bytes | None:
    """The BODY[...] item, whose name servers spell in several ways. NIL means a message gone."""
    return next((value for name, value in fetched.items() if name.startswith(b"BODY[")), None)


def in_chunks(uids: Iterable[int]) -> Iterator[list[int]]:
    ordered = sorted(uids)
    for start in range(0, len(ordered), UIDS_PER_COMMAND):
        yield ordered[start : start + UIDS_PER_COMMAND]
