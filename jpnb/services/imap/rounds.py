"""One round of work on an account: list the folders, learn from the owner, and sort."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from jpnb._utils.labels import Label, match_label
from jpnb.classifier import Classifier
from jpnb.errors import JpnbError, LimitError
from jpnb.mail import Mail
from jpnb.services.imap import moving
from jpnb.services.imap.first_model import train_from_folders
from jpnb.services.imap.mailbox import INBOX, Download, Folder, Mailbox
from jpnb.services.imap.model import SharedModel, TrialModel
from jpnb.services.imap.state import Record, State, Status
from jpnb.services.imap.tracking import list_changes, record_changes
from jpnb.services.verdict import describe_failure

logger = logging.getLogger(__name__)

Kind = Literal["move", "leave", "learn", "forget"]


class Action(NamedTuple):
    """What the sorter did with one message, or would do in a dry run.

    Attributes
    ----------
    kind : {"move", "leave", "learn", "forget"}
        New mail is moved or left. What the owner moved is learned, or is forgotten if it went
        to an inbox that stands for no single label.
    folder : str
        Where the message is afterwards.
    uid : int
        Its UID in the folder where it was found.
    label : Label or None
        The verdict, or the label that was learned. None if unsure.
    probability : float or None
        That of the best label, for new mail.
    subject : str
        For showing to the owner. It is never logged.
    """

    kind: Kind
    folder: str
    uid: int
    label: Label | None
    probability: float | None
    subject: str


class Round:
    """Looks the folders up, and creates the missing ones. `run` does the rest."""

    def __init__(
        self,
        mailbox: Mailbox,
        state: State,
        model: SharedModel | TrialModel,
        folder_names: Mapping[Label, str],
        dry_run: bool,
    ) -> None:
        self.mailbox, self.state, self.model, self.dry_run = mailbox, state, model, dry_run
        self.destinations: dict[Label, str] = {}
        """The server's name for each label's folder."""
        self.labels: dict[str, Label] = {}
        """The label of each folder that exists, by the server's name. The inbox may have none."""
        self.folders: dict[str, Folder] = {}
        known = model.current().state_.labels if model.exists else ()
        for typed_label, typed_name in folder_names.items():
            label = match_label(typed_label, known)
            name, exists = mailbox.find(typed_name)
            if name != INBOX and name in self.destinations.values():
                raise JpnbError(f"Two labels have the folder {name}. Give each its own.")
            self.destinations[label] = name
            if not exists and not dry_run:
                mailbox.create(name)
            if exists or not dry_run:
                self.labels[name] = label

    def snapshot(self) -> list[Folder]:
        """Return what changes whenever a folder does, and leave the inbox open."""
        return [self.mailbox.examine(name) for name in reversed(self._watched())]

    def _watched(self) -> list[str]:
        return list(dict.fromkeys([INBOX, *self.labels]))

    def run(self) -> Iterator[Action]:
        mailbox, state = self.mailbox, self.state
        if not self.dry_run:
            moving.resume_copied(mailbox, state)
        changes = {
            name: list_changes(mailbox, state, name, self.labels.get(name))
            for name in self._watched()
        }
        record_changes(state, changes)
        self.folders = {name: each.folder for name, each in changes.items()}
        if not self.dry_run:
            moving.resume_uncertain(mailbox, state, self.folders)
        if not self.model.exists:
            self.model.create(train_from_folders(mailbox, state, self.folders, self.labels))
        try:
            yield from self._learn()
        except JpnbError as error:
            # The moves stay on record, to be learned when the model can.
            logger.warning("The owner's moves were not learned. %s", error)
        yield from self._sort()

    def _download(
        self, folder: str, status: Status, *, writable: bool = False
    ) -> Iterator[list[tuple[Record, Download]]]:
        """Yield a folder's messages of this status in batches, with their records."""
        records = {each.uid: each for each in self.state.present(status) if each.folder == folder}
        if records:
            self.mailbox.reopen(self.folders[folder], writable=writable)
            for batch in self.mailbox.download(moving.uids_of(records.values())):
                yield [(records[each.uid], each) for each in batch]

    # Learning

    def _learn(self) -> Iterator[Action]:
        for folder in self.folders:
            for batch in self._download(folder, Status.TO_LEARN):
                # Learning is repeatable, so a stop between these two steps does no harm.
                with self.model.edit() as classifier:
                    label = self._label_of(folder, classifier)
                    taught = [each for _, each in batch if teach(classifier, each.mail, label)]
                self.state.set_status([record for record, _ in batch], Status.SETTLED)
                for each in taught:
                    kind: Kind = "forget" if label is None else "learn"
                    yield Action(kind, folder, each.uid, label, None, each.mail.subject)

    def _label_of(self, folder: str, classifier: Classifier) -> Label | None:
        """Return the label that a folder stands for. Only the inbox can have none."""
        known, spam_labels = classifier.state_.labels, classifier.state_.spam_labels
        given = [label for label, name in self.destinations.items() if name == folder]
        without_folder = [label for label in known if label not in self.destinations]
        not_spam = [label for label in known if label not in spam_labels]
        fitting = given or without_folder or not_spam
        return fitting[0] if len(fitting) == 1 else None

    # Sorting

    def _sort(self) -> Iterator[Action]:
        for batch in self._download(INBOX, Status.NEW, writable=not self.dry_run):
            classifier = self.model.current()
            by_folder: dict[str, list[Record]] = defaultdict(list)
            actions: dict[str, list[Action]] = defaultdict(list)
            for record, download in batch:
                if download.is_read or download.is_deleted:
                    by_folder[INBOX].append(record)
                else:
                    action = self._decide(classifier, download.uid, download.mail)
                    by_folder[action.folder].append(record)
                    actions[action.folder].append(action)
            for folder, records in by_folder.items():
                if folder == INBOX or self.dry_run:
                    self.state.set_status(records, Status.SETTLED)
                else:
                    moving.move(self.mailbox, self.state, records, folder)
                yield from actions[folder]

    def _decide(self, classifier: Classifier, uid: int, mail: Mail) -> Action:
        try:
            prediction = classifier.classify(mail)
        except Exception as error:
            logger.warning("UID %d was not classified. %s", uid, describe_failure(error))
            return Action("leave", INBOX, uid, None, None, mail.subject)
        verdict = prediction.verdict
        folder = INBOX if verdict is None else self.destinations.get(verdict, INBOX)
        kind: Kind = "leave" if folder == INBOX else "move"
        return Action(kind, folder, uid, verdict, prediction.probability, mail.subject)


def teach(classifier: Classifier, mail: Mail, label: Label | None) -> bool:
    """Learn a message, or forget it if there is no label. Return False if it is past a limit."""
    try:
        if label is None:
            classifier.forget(mail)
        else:
            classifier.learn(mail, label)
    except LimitError as error:
        logger.warning("A message was not learned. %s", error)
        return False
    return True
