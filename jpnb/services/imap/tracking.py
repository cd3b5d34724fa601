"""Telling from the folders' contents what has happened since they were last listed.

| a message appears in a folder, and | so it is |
|---|---|
| had left that folder, or was on its way there | the same as before: renumbered, or our own move |
| had left another folder | moved by the owner |
| is still in another folder | a second copy, perhaps half of a move |
| is unknown, in the inbox | new |
| is unknown, elsewhere | filed by a filter, unless it can have crossed the inbox unseen |
"""

from collections.abc import Iterable
from typing import NamedTuple

from jpnb._utils.labels import Label
from jpnb.services.imap.identity import Identity, is_filters_guess
from jpnb.services.imap.mailbox import INBOX, Folder, Mailbox
from jpnb.services.imap.state import Record, State, Status

IN_TRANSIT = (Status.MOVING, Status.COPIED)


class Arrival(NamedTuple):
    uid: int
    identity: Identity
    is_read: bool
    is_filters_guess: bool


class Changes(NamedTuple):
    """How a folder differs from the state."""

    folder: Folder
    departed: set[int]
    arrivals: list[Arrival]
    is_first_listing: bool
    is_renumbered: bool
    missed: int
    """How many messages came and went between the two listings, by the gaps in the UIDs."""


def list_changes(mailbox: Mailbox, state: State, name: str, label: Label | None) -> Changes:
    folder = mailbox.examine(name)
    validity, uid_next = state.folders().get(name, (None, 0))
    is_same = validity == folder.validity
    before, now = state.uids(name), mailbox.uids(folder)
    arrivals = [
        Arrival(each.uid, each.identity, each.is_read, is_filters_guess(each.headers, label))
        for each in mailbox.summaries(now - before if is_same else now)
    ]
    folder = folder._replace(uid_next=max(folder.uid_next, max(now, default=0) + 1))
    missed = folder.uid_next - uid_next - sum(each.uid >= uid_next for each in arrivals)
    return Changes(
        folder,
        departed=before - now if is_same else before,
        arrivals=arrivals,
        is_first_listing=validity is None,
        is_renumbered=validity is not None and not is_same,
        missed=max(missed, 0) if is_same else 0,
    )


def record_changes(state: State, changes: dict[str, Changes]) -> None:
    """Bring the state up to date, in one transaction. The inbox comes first in `changes`."""
    just_left = record_departures(state, changes)
    arrivals = [
        (Record(None, *each.identity, name, each.uid, Status.SETTLED), each)
        for name, folder in changes.items()
        for each in folder.arrivals
    ]
    # Returns are matched first, so that no other copy of a message makes one look like a move.
    arrivals = [pair for pair in arrivals if not match_return(state, pair[0], just_left)]
    for record in state.present(Status.SECOND_COPY):
        if not match_return(state, record, just_left):
            match_move(state, record, just_left, teaches=True)
    unexplained = []
    for record, arrival in arrivals:
        is_first_listing = changes[record.folder].is_first_listing
        if match_move(state, record, just_left, teaches=not is_first_listing):
            continue
        others = {each.folder for each in state.present_copies(record.identity)}
        if others - {record.folder} and not is_first_listing:
            record.status = Status.SECOND_COPY
        elif record.folder == INBOX:
            record.status = Status.SETTLED if arrival.is_read else Status.NEW
        elif not (is_first_listing or others or arrival.is_filters_guess):
            unexplained.append((record, arrival))
        state.save(record)
    state.set_folders(each.folder for each in changes.values())
    state.set_status(moved_unseen(unexplained, changes[INBOX].missed), Status.TO_LEARN)


def record_departures(state: State, changes: dict[str, Changes]) -> set[int | None]:
    """Return the ids of the records whose messages have left their folders."""
    departed = {name: state.uids(name) for name in state.folders().keys() - changes.keys()}
    departed |= {name: each.departed for name, each in changes.items()}
    just_left = set()
    for name, uids in departed.items():
        for uid in uids:
            record = state.at(name, uid)
            if record.status is Status.SECOND_COPY:
                state.delete(record)
                continue
            if record.status in IN_TRANSIT and not changes[name].is_renumbered:
                mark_as_moved(record)
            record.uid = None
            state.save(record)
            just_left.add(record.id)
    return just_left


def mark_as_moved(record: Record) -> None:
    """Note that our move is complete. The next listing finds the message's new UID."""
    record.folder, record.target = record.target or record.folder, None
    record.uid, record.status = None, Status.GUESSED


def match_return(state: State, record: Record, just_left: set[int | None]) -> bool:
    """Tell whether a message is where it was expected, and update its earlier record if so."""
    for earlier in absent_copies_of(state, record, just_left):
        if earlier.target == record.folder:
            mark_as_moved(earlier)
        if earlier.folder == record.folder:
            continue_record(state, earlier, record)
            return True
    return False


def match_move(state: State, record: Record, just_left: set[int | None], teaches: bool) -> bool:
    """Tell whether a message has come from another folder, and update its earlier record if so."""
    for earlier in absent_copies_of(state, record, just_left):
        # A folder that is watched for the first time may be an old one, renamed.
        if teaches:
            earlier.status = Status.TO_LEARN
        elif earlier.status is not Status.GUESSED:
            earlier.status = Status.SETTLED
        earlier.target = None
        continue_record(state, earlier, record)
        return True
    return False


def continue_record(state: State, earlier: Record, record: Record) -> None:
    earlier.folder, earlier.uid, earlier.delivered = record.folder, record.uid, record.delivered
    state.delete(record)
    state.save(earlier)


def absent_copies_of(state: State, record: Record, just_left: set[int | None]) -> list[Record]:
    # A program that moves a message by uploading it again may give it a new date.
    return [
        each
        for each in state.absent_copies(record.key)
        if each.delivered == record.delivered or each.id in just_left
    ]


def moved_unseen(unexplained: list[tuple[Record, Arrival]], missed: int) -> Iterable[Record]:
    """Pick the messages that the owner filed before we saw them in the inbox.

    If there are more than passed through it, some were filed by the provider's own filter.
    """
    if len(unexplained) > missed:
        unexplained = [(record, arrival) for record, arrival in unexplained if arrival.is_read]
    return [record for record, _ in unexplained] if len(unexplained) <= missed else []
