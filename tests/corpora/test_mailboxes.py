"""The mail scripts, run on the model-written sample's spam in place of real spam."""

import importlib
import mailbox
from email import message_from_bytes
from pathlib import Path

import pytest

import jpnb


@pytest.fixture(scope="module")
def scripts():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "corpora")
        return importlib.import_module("mailboxes"), importlib.import_module("mail_filters")


@pytest.fixture(scope="module")
def boxes(scripts, messages, tmp_path_factory):
    path = tmp_path_factory.mktemp("spam") / "spam.mbox"
    box = mailbox.mbox(path)
    for number, raw in enumerate(messages["spam"]):
        message = message_from_bytes(raw)
        message["Date"] = f"1 Jan {1930 + number * 37 % 90} 00:00 +0000"
        # The sample's senders share the reserved domains that the generator uses.
        message.replace_header("From", f"<u@spam{number}.test>")
        box.add(message)
    box.close()
    return scripts[0].make_mailboxes(scripts[0].read_spam(path))


def test_the_split_is_by_date(boxes):
    later = [*boxes.later_spam.values(), *boxes.later_ham.values()]
    last = max(message.date for message in boxes.spam + boxes.ham)
    assert last < min(message.date for messages in later for message in messages)


def test_new_senders_are_new(boxes):
    known = {message.domain for message in boxes.ham}
    new = {message.domain for message in boxes.later_ham["commercial mail from new senders"]}
    assert known.isdisjoint(new)


def test_copies_are_caught_and_known_senders_spared(scripts, boxes):
    few = boxes._replace(
        later_spam={"copies": boxes.later_spam["copies, foreign sender"][:40]},
        later_ham={"known": boxes.later_ham["mail from known senders"][::4]},
    )
    assert scripts[1].measure(scripts[1].run_jpnb, few, authenticated=True) == [40, 0]


def test_training_says_what_to_expect(boxes):
    messages = [message.as_bytes(True) for message in boxes.spam + boxes.ham]
    labels = ["spam"] * len(boxes.spam) + ["ham"] * len(boxes.ham)
    tuning = jpnb.Classifier(workers=1).fit(messages, labels).state_.tuning
    assert tuning.rates.keys() == {
        "later spam caught",
        "later good mail from known senders junked",
        "good mail from new senders junked",
        "good mail from new businesses junked",
    }
    assert tuning.rates["later good mail from known senders junked"] == 0
    assert 0.9 <= tuning.spam_threshold <= 0.99
