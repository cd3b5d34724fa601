"""Moving mail out of the inbox, so that a stop at any moment loses and duplicates nothing.

Each step is saved before the next is taken: MOVING, then COPIED if the server lacks MOVE, and
then GUESSED.
"""

from collections.abc import Iterable

from jpnb.services.imap.mailbox import INBOX, Folder, Mailbox
from jpnb.services.imap.state import Record, State, Status
from jpnb.services.imap.tracking import IN_TRANSIT, mark_as_moved


def move(mailbox: Mailbox, state: State, records: list[Record], target: str) -> None:
    """Move messages of the inbox, which must be open for writing."""
    for record in records:
        record.target = target
    state.set_status(records, Status.MOVING)
    if mailbox.can_move:
        mailbox.move(uids_of(records), target)
        finish(state, records)
    else:
        mailbox.copy(uids_of(records), target)
        remove_originals(mailbox, state, records)


def remove_originals(mailbox: Mailbox, state: State, records: list[Record]) -> None:
    state.set_status(records, Status.COPIED)
    mailbox.remove_originals(uids_of(records))
    finish(state, records)


def finish(state: State, records: list[Record]) -> None:
    for record in records:
        mark_as_moved(record)
    state.set_status(records, Status.GUESSED)


def resume_copied(mailbox: Mailbox, state: State) -> None:
    """Complete the moves whose copies are known to be made. Call this before listing the folders.

    An original may be marked as deleted already, and a listing would take it for gone.
    """
    if records := state.present(Status.COPIED):
        validity, _ = state.folders()[INBOX]
        if mailbox.examine(INBOX, writable=True).validity == validity:
            remove_originals(mailbox, state, records)


def resume_uncertain(mailbox: Mailbox, state: State, folders: dict[str, Folder]) -> None:
    """Complete the moves whose copies a listing has found, and start the others afresh."""
    copied, claimed = [], set()
    for record in [each for status in IN_TRANSIT for each in state.present(status)]:
        candidates = (
            each
            for each in state.present_copies(record.identity)
            if (each.status, each.folder) == (Status.SECOND_COPY, record.target)
            and each.id not in claimed
        )
        # Equal headers are not proof enough to remove a message.
        original = content_of(mailbox, record, folders)
        for candidate in candidates:
            if original is not None and content_of(mailbox, candidate, folders) == original:
                claimed.add(candidate.id)
                copied.append(record)
                break
        else:
            record.target = None
            state.set_status([record], Status.NEW)
    if copied:
        mailbox.reopen(folders[INBOX], writable=True)
        remove_originals(mailbox, state, copied)


def content_of(mailbox: Mailbox, record: Record, folders: dict[str, Folder]) -> bytes | None:
    mailbox.reopen(folders[record.folder])
    return next(
        (each.content for batch in mailbox.download(uids_of([record])) for each in batch), None
    )


def uids_of(records: Iterable[Record]) -> list[int]:
    return [record.uid for record in records if record.uid is not None]
