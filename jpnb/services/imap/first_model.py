"""Training a first model from the folders as they are."""

import logging
from collections.abc import Iterator

from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.errors import JpnbError
from jpnb.scoring.state import FEWEST_TO_BE_SURE
from jpnb.services.imap.mailbox import INBOX, Folder, Mailbox
from jpnb.services.imap.moving import uids_of
from jpnb.services.imap.state import State, Status
from jpnb.sources import Document

logger = logging.getLogger(__name__)

DEFAULT_INBOX_LABEL = "ham"


def train_from_folders(
    mailbox: Mailbox, state: State, folders: dict[str, Folder], labels: dict[str, Label]
) -> Classifier:
    """Train on each folder's mail, under the label that `labels` gives its name."""
    uids = {name: state.uids(name) for name in folders}
    for record in state.present(Status.GUESSED):
        uids[record.folder].discard(record.uid)
    # Unread mail in the inbox is still to be sorted. It counts only for want of anything else.
    unsorted = set(uids_of(state.present(Status.NEW)))
    has_read_mail = len(uids[INBOX] - unsorted) >= FEWEST_TO_BE_SURE
    if has_read_mail:
        uids[INBOX] -= unsorted
    # With no label for staying, every message would have to go to some folder.
    if DEFAULT_INBOX_LABEL not in labels.values() and (has_read_mail or len(labels) == 1):
        labels = {INBOX: DEFAULT_INBOX_LABEL} | labels

    sizes = {name: len(uids[name]) for name in labels}
    listing = ", ".join(f"{size:,} in {name} ({labels[name]})" for name, size in sizes.items())
    if sum(size >= FEWEST_TO_BE_SURE for size in sizes.values()) < 2:
        raise JpnbError(
            f"There is no such model, and too little mail to train one: {listing}. Check the "
            f"model's path, or file at least {FEWEST_TO_BE_SURE} messages in each of two folders."
        )
    logger.info("There is no model yet. Training one on the mail: %s.", listing)

    def documents() -> Iterator[Document]:
        for name, label in labels.items():
            mailbox.reopen(folders[name])
            for batch in mailbox.download(uids[name]):
                for each in batch:
                    if each.mail.refusal:
                        logger.warning("Skipped UID %d of %s: it is past a limit.", each.uid, name)
                    else:
                        yield Document(f"{name}/{each.uid}", each.mail, label, {})

    return Classifier().fit(documents())
