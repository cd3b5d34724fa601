"""The sorter against a real Dovecot. `Owner` plays the person with a mail program."""

import itertools
import logging
import re
import select
import shlex
import socket
import socketserver
import ssl
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from imapclient import IMAPClient

import jpnb
from jpnb.services.imap import mailbox, sorter
from jpnb.services.imap.sorter import ImapSorter

SEEN, DELETED = rb"\Seen", rb"\Deleted"
UNSURE = b"Subject: zzzz\r\n\r\nqqqq\r\n"


class Owner:
    def __init__(self, server, model):
        self.server, self.model, self.user = server, model, server.new_user()
        self.client = server.log_in(self.user)
        self.deliveries = itertools.count()

    def receive(self, message, folder="INBOX", flags=(), traced=True, date=None):
        """Return the message as the server holds it."""
        if traced:
            message = b"Received: by mail.example id %d\n" % next(self.deliveries) + message
        message = message.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        if not self.client.folder_exists(folder):
            self.client.create_folder(folder)
        self.client.append(folder, message, flags, date)
        return message

    def _fetch(self, folder):
        self.client.select_folder(folder)
        return self.client.fetch(self.client.search(), ["FLAGS", "BODY.PEEK[]"])

    def mail(self, folder="INBOX", flag=None):
        """The messages that a mail program shows, or else those that have a flag."""
        return [
            each[b"BODY[]"]
            for each in self._fetch(folder).values()
            if (flag in each[b"FLAGS"] if flag else DELETED not in each[b"FLAGS"])
        ]

    def select(self, message, folder):
        return [next(u for u, each in self._fetch(folder).items() if each[b"BODY[]"] == message)]

    def move(self, message, source, target):
        self.client.move(self.select(message, source), target)

    def sorter(self, folders=None, **options):
        defaults = {"host": "127.0.0.1", "port": self.server.port, "security": "none"}
        defaults |= {"user": self.user, "password": self.server.password}
        return ImapSorter(self.model, folders=folders or {"spam": "Junk"}, **defaults | options)

    def sort(self, folders=None, **options):
        actions = self.sorter(folders, **options).sort_once()
        return sorted((each.kind, each.folder) for each in actions)

    def command(self, *options, tls=False):
        where = (
            ["--port", self.server.tls_port] if tls else ["--port", self.server.port, "--no-tls"]
        )
        password = ["--password-command", f"echo {shlex.quote(self.server.password)}"]
        login = ["--host", "127.0.0.1", *where, "--user", self.user, *password]
        return ["imap", self.model, *login, "--folder", "spam=Junk", *options]

    def has_taught(self, message, label):
        return jpnb.load(self.model).learn(message, label).skipped == 1

    def renumber(self, folder):
        validity = self.client.folder_status(folder)[b"UIDVALIDITY"]
        update = ["mailbox", "update", "-u", self.user, "--uid-validity", str(validity + 100)]
        self.client.logout()
        self.server.doveadm(*update, folder)
        self.client = self.server.log_in(self.user)
        assert self.client.folder_status(folder)[b"UIDVALIDITY"] != validity


@pytest.fixture
def owner(dovecot, model):
    return Owner(dovecot, model)


@pytest.fixture
def spam(messages):
    return messages["spam"]


@pytest.fixture
def ham(messages):
    return messages["ham"]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(sorter, "FIRST_PAUSE_SECONDS", 0.05)


# Sorting


def test_only_new_unread_mail_that_is_sure_is_moved(owner, spam, ham):
    read = owner.receive(spam[1], flags=[SEEN])
    deleted = owner.receive(spam[2], flags=[DELETED])
    junk, good, unsure = map(owner.receive, (spam[0], ham[0], UNSURE))
    before = owner.model.read_bytes()
    assert owner.sort() == [("leave", "INBOX"), ("leave", "INBOX"), ("move", "Junk")]
    assert (owner.mail(), owner.mail("Junk")) == ([read, good, unsure], [junk])
    assert (owner.mail(flag=SEEN), owner.mail("Junk", SEEN)) == ([read], [])
    assert owner.mail(flag=DELETED) == [deleted]
    owner.client.remove_flags(owner.select(read, "INBOX"), SEEN)
    assert owner.sort() == owner.sort() == []
    assert owner.model.read_bytes() == before
    state_file = owner.sorter().state_file
    assert state_file.parent == owner.model.parent
    assert stat.S_IMODE(state_file.stat().st_mode) == 0o600
    assert b"example" not in state_file.read_bytes()


def test_folders_are_found_or_created_as_people_type_them(owner, spam, ham):
    owner.client.create_folder("ごみ箱")
    junk, good = owner.receive(spam[0]), owner.receive(ham[0])
    owner.sort({"spam": "こ\u3099み箱", "ham": "仕事/見積 & 請求"})
    assert (owner.mail("ごみ箱"), owner.mail("仕事.見積 & 請求")) == ([junk], [good])
    assert "仕事.見積 & 請求" in [name for _, _, name in owner.client.list_sub_folders()]


def test_a_server_that_keeps_folders_under_the_inbox(start_dovecot, model, spam):
    owner = Owner(start_dovecot("namespace {\ninbox = yes\nprefix = INBOX.\n}"), model)
    junk = owner.receive(spam[0])
    owner.sort()
    assert owner.mail("INBOX.Junk") == [junk]


def test_many_messages_take_several_commands(owner, spam, monkeypatch):
    for name in ("UIDS_PER_COMMAND", "UIDS_PER_RESPONSE", "BATCH_MESSAGES"):
        monkeypatch.setattr(mailbox, name, 3)
    sent = [owner.receive(spam[0]) for _ in range(10)]
    owner.sort()
    assert (owner.mail(), owner.mail("Junk")) == ([], sent)


def test_a_message_past_a_limit_stays_and_stops_nothing(owner, spam, monkeypatch):
    monkeypatch.setattr(jpnb.limits, "MESSAGE_BYTES", 5000)
    large, junk = owner.receive(spam[0] + b"\n" * 5000), owner.receive(spam[0])
    owner.sort()
    assert (owner.mail(), owner.mail("Junk")) == ([large], [junk])
    owner.move(large, "INBOX", "Junk")
    assert owner.sort() == []


def test_a_dry_run_changes_nothing(owner, spam, run_jpnb):
    junk, before = owner.receive(spam[0]), owner.model.read_bytes()
    output = run_jpnb(*owner.command("--dry-run")).stdout.decode()
    assert output.splitlines()[1].split()[:4] == ["move", "Junk", "1", "spam"]
    assert jpnb.read_mail(junk).subject in output
    assert owner.mail() == [junk] and not owner.client.folder_exists("Junk")
    assert list(owner.model.parent.iterdir()) == [owner.model]
    owner.sort()
    owner.move(junk, "Junk", "INBOX")
    assert owner.sort(dry_run=True) == [("learn", "INBOX")]
    assert owner.model.read_bytes() == before
    assert owner.sort() == [("learn", "INBOX")]


# Learning


@pytest.mark.parametrize("traced", [True, False])
@pytest.mark.parametrize("way", ["move", "copy", "upload", "through the trash"])
def test_a_rescued_message_is_learned_and_never_moved_again(owner, spam, way, traced):
    junk = owner.receive(spam[0], traced=traced, date=datetime(2026, 1, 1, tzinfo=UTC))
    owner.sort()
    uids = owner.select(junk, "Junk")
    if way == "move":
        owner.client.move(uids, "INBOX")
    elif way == "through the trash":
        owner.client.create_folder("Trash")
        owner.client.move(uids, "Trash")
        assert owner.sort() == []
        owner.move(junk, "Trash", "INBOX")
    else:
        if way == "copy":
            owner.client.copy(uids, "INBOX")
            assert owner.sort() == []
        else:
            owner.client.append("INBOX", junk)
        owner.client.delete_messages(uids)
    assert owner.sort() == [("learn", "INBOX")]
    assert owner.has_taught(junk, "ham")
    with jpnb.edit(owner.model) as classifier:
        classifier.learn(junk, "spam")
    assert owner.sort() == []
    assert (owner.mail(), owner.mail("Junk")) == ([junk], [])


def test_the_owners_moves_teach_and_nothing_else_does(owner, spam, ham):
    old = owner.receive(spam[3], "Junk")
    missed = owner.receive(UNSURE)
    owner.sort()
    owner.receive(ham[0], "Junk")  # by the provider's filter
    assert owner.sort() == []
    owner.move(missed, "INBOX", "Junk")
    owner.move(old, "Junk", "INBOX")
    assert owner.sort() == [("learn", "INBOX"), ("learn", "Junk")]
    assert owner.has_taught(missed, "spam") and owner.has_taught(old, "ham")


def test_a_move_between_two_runs_teaches(owner, spam, ham):
    owner.sort()
    quick = owner.receive(ham[0])
    owner.move(quick, "INBOX", "Junk")
    owner.receive(b"X-JPNB: spam; probability=1.0\n" + ham[1], "Junk")
    assert owner.sort() == [("learn", "Junk")]
    assert owner.has_taught(quick, "spam")


@pytest.mark.parametrize("traced", [True, False])
def test_spam_that_is_sent_again_is_no_rescue(owner, spam, traced):
    message = b"Message-ID: <same@sender.example>\n" + spam[0]
    for day in (1, 2, 3):
        owner.receive(message, traced=traced, date=datetime(2026, 1, day, tzinfo=UTC))
        assert owner.sort() == [("move", "Junk")]
        if day == 2:
            owner.client.select_folder("Junk")
            owner.client.delete_messages(owner.client.search())
            owner.client.expunge()
            assert traced or owner.sort() == []


def test_a_renamed_folder_teaches_nothing(owner, spam):
    junk = owner.receive(spam[0])
    owner.sort()
    owner.sort()
    owner.client.rename_folder("Junk", "Spam")
    assert owner.sort({"spam": "Spam"}) == []
    owner.move(junk, "Spam", "INBOX")
    assert owner.sort({"spam": "Spam"}) == [("learn", "INBOX")]


def test_the_inbox_stands_for_one_label_or_forgets(owner, spam, ham):
    folders = {"spam": "Junk", "ham": "Good"}
    first, second = owner.receive(spam[0], "Junk"), owner.receive(spam[1], "Junk")
    owner.sort(folders)
    owner.move(first, "Junk", "INBOX")
    assert owner.sort(folders) == [("learn", "INBOX")]
    assert owner.has_taught(first, "ham")

    with jpnb.edit(owner.model) as classifier:
        classifier.learn(ham[0], "work")
    folders["work"] = "Work"
    owner.sort(folders)
    owner.move(second, "Junk", "INBOX")
    assert owner.sort(folders) == [("forget", "INBOX")]
    assert jpnb.load(owner.model).forget(second).unknown == 1
    owner.move(second, "INBOX", "Work")
    assert owner.sort(folders) == [("learn", "Work")]
    assert owner.has_taught(second, "work")


def test_moves_wait_for_a_model_that_can_learn(owner, spam):
    whole = owner.model.read_bytes()
    jpnb.load(owner.model).save(owner.model, scoring_only=True)
    junk = owner.receive(spam[0])
    owner.sort()
    owner.move(junk, "Junk", "INBOX")
    owner.receive(spam[0])
    assert owner.sort() == [("move", "Junk")]
    owner.model.write_bytes(whole)
    assert owner.sort() == [("learn", "INBOX")]


def test_a_first_model_is_trained_from_the_folders(owner, spam, ham, table_of):
    owner.model.unlink()
    with pytest.raises(jpnb.JpnbError, match="too little mail"):
        owner.sort()
    for number in range(30):
        owner.receive(spam[number], "Junk")
        owner.receive(ham[number], flags=[SEEN])
    owner.receive(spam[0])
    assert owner.sort(dry_run=True) == [("move", "Junk")] and not owner.model.exists()
    for _ in range(2):  # The second time, Junk also holds the sorter's own guess.
        owner.sort()
        assert table_of(jpnb.load(owner.model))["documents"] == {"ham": 30, "spam": 30}
        owner.model.unlink()
    assert len(owner.mail("Junk")) == 31 and not owner.mail("Junk", SEEN)


# Trouble


def test_renumbered_folders_change_nothing(owner, spam):
    rescued, junk = owner.receive(spam[0]), owner.receive(spam[0])
    owner.sort()
    owner.move(rescued, "Junk", "INBOX")
    owner.sort()
    with jpnb.edit(owner.model) as classifier:
        classifier.learn(rescued, "spam")
    new = owner.receive(spam[0])
    owner.renumber("INBOX")
    owner.renumber("Junk")
    assert owner.sort() == [("move", "Junk")]
    assert (owner.mail(), owner.mail("Junk")) == ([rescued], [junk, new])


class Killed(BaseException):
    pass


CHANGES = ("move", "copy", "delete_messages", "uid_expunge", "expunge")


def interrupt_at(moment, error, monkeypatch):
    """Raise just before or just after the nth command that changes a folder."""
    moments = itertools.count()

    def interrupted(command):
        def call(*arguments, **options):
            if next(moments) == moment:
                raise error
            command(*arguments, **options)
            if next(moments) == moment:
                raise error

        return call

    for name in CHANGES:
        monkeypatch.setattr(IMAPClient, name, interrupted(getattr(IMAPClient, name)))


@pytest.mark.parametrize(
    ("extensions", "commands", "troubles"),
    [
        ("MOVE", 1, ["cut", "kill", "renumber"]),
        ("UIDPLUS", 3, ["kill", "renumber"]),
        ("", 3, ["cut"]),
    ],
)
def test_no_interruption_loses_or_duplicates_mail(
    extensions, commands, troubles, start_dovecot, model, spam, monkeypatch
):
    server, before = start_dovecot(f"imap_capability = IMAP4rev1 {extensions}"), model.read_bytes()
    for moment, trouble in itertools.product(range(2 * commands), troubles):
        owner = Owner(server, model)
        date = datetime(2026, 1, 1, tzinfo=UTC)
        twins = [owner.receive(spam[0], traced=False, date=date)]
        owner.sort()
        twins += [owner.receive(spam[0], traced=False, date=date.replace(day=2)) for _ in range(2)]
        with monkeypatch.context() as patch:
            interrupt_at(moment, ConnectionResetError if trouble == "cut" else Killed, patch)
            if trouble == "cut":
                owner.sort()
            else:
                with pytest.raises(Killed):
                    owner.sort()
        if trouble == "renumber":
            owner.renumber("INBOX")
        owner.sort()
        assert (owner.mail(), owner.mail("Junk")) == ([], twins), (moment, trouble)
        assert trouble == "renumber" or not owner.mail(flag=DELETED)
        assert owner.sort() == []
    assert model.read_bytes() == before


@pytest.mark.parametrize("extensions", ["UIDPLUS", ""])
def test_without_move_the_owners_deleted_mail_is_not_expunged(
    extensions, start_dovecot, model, spam, ham
):
    owner = Owner(start_dovecot(f"imap_capability = IMAP4rev1 {extensions}"), model)
    deleted, junk = owner.receive(ham[0], flags=[DELETED]), owner.receive(spam[0])
    assert [owner.sort(), owner.sort()] == [[("move", "Junk")], []]
    assert (owner.mail(), owner.mail("Junk")) == ([], [junk])
    assert deleted in owner.mail(flag=DELETED)


@contextmanager
def cutting_proxy(port, budgets):
    """Yield a port that leads to `port`. Each connection is cut after its budget of bytes."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            budget = next(budgets, sys.maxsize)
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(OSError):
                other = {server: self.request, self.request: server}
                for each in other:
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while budget > 0:
                    [ready, *_], _, _ = select.select(list(other), [], [])
                    data = ready.recv(min(budget, 1 << 16))
                    other[ready].sendall(data)
                    budget = budget - len(data) if data else 0

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("extensions", ["MOVE", "UIDPLUS"])
def test_a_connection_cut_at_any_byte(extensions, start_dovecot, model, spam, monkeypatch):
    monkeypatch.setattr(sorter, "ATTEMPTS", 1)
    owner = Owner(start_dovecot(f"imap_capability = IMAP4rev1 {extensions}"), model)
    before, sent = model.read_bytes(), []
    budgets = range(0, 9000, 300)
    with cutting_proxy(owner.server.port, iter(budgets)) as port:
        for _ in budgets:
            if not owner.mail():
                sent.append(owner.receive(spam[0]))
            with suppress(jpnb.JpnbError):
                owner.sort(port=port)
    owner.sort()
    assert len(sent) > 1
    assert (owner.mail(), owner.mail(flag=DELETED), owner.mail("Junk")) == ([], [], sent)
    assert model.read_bytes() == before


def test_the_command_watches_and_survives_a_dropped_connection(owner, spam, start, until, run_jpnb):
    owner.client.create_folder("Junk")
    command = owner.command("--interval", 600, "--verbose")
    process = start(sys.executable, "-m", "jpnb", *command, stderr=subprocess.PIPE)
    first = owner.receive(spam[0])
    until(lambda: owner.mail("Junk") == [first])
    assert b"another `jpnb imap`" in run_jpnb(*owner.command("--once"), status=1).stderr
    owner.server.doveadm("kick", owner.user)
    owner.client = owner.server.log_in(owner.user)
    second = owner.receive(spam[0])
    until(lambda: owner.mail("Junk") == [first, second])
    owner.move(first, "Junk", "INBOX")
    until(lambda: owner.has_taught(first, "ham"))
    process.terminate()
    log = process.communicate(timeout=60)[1].decode()
    assert process.returncode == 0 and "Connecting again" in log
    assert log.isascii() and "s3cret" not in log


def test_watching_without_idle(start_dovecot, model, spam, until):
    owner, stop = Owner(start_dovecot("imap_capability = IMAP4rev1"), model), threading.Event()
    owner.client.create_folder("Junk")
    thread = threading.Thread(target=owner.sorter().watch, args=(0.05, stop))
    thread.start()
    try:
        for count in (1, 2):
            owner.receive(spam[0])
            until(lambda count=count: len(owner.mail("Junk")) == count)
    finally:
        stop.set()
        thread.join()


# Logging in


def test_tls_is_verified(owner, run_jpnb):
    server, command = owner.server, owner.command("--once", tls=True)
    assert b"not trusted" in run_jpnb(*command, status=1).stderr
    run_jpnb(*command, "--ca-file", server.ca_file)
    context = ssl.create_default_context(cafile=server.ca_file)
    assert owner.sort(security="starttls", ssl_context=context) == []
    with pytest.raises(jpnb.JpnbError, match="not trusted"):
        owner.sort(security="starttls")
    with pytest.raises(jpnb.JpnbError, match=r"not trusted.*mismatch"):
        owner.sort(host="localhost", port=server.tls_port, security=None, ssl_context=context)
    with pytest.raises(jpnb.JpnbError, match="--starttls"):
        owner.sort(security=None)


def test_no_tls_is_for_loopback_only(owner):
    """The refusal comes before any connection or look-up."""
    with pytest.raises(jpnb.JpnbError, match="in the clear"):
        owner.sorter(host="imap.invalid")


def test_secrets_reach_no_log(owner, caplog):
    caplog.set_level(logging.DEBUG)
    assert owner.sort(oauth2=True, password=lambda: owner.server.password) == []
    assert "XOAUTH2" in owner.server.log
    with pytest.raises(jpnb.JpnbError, match="refused the login") as refusal:
        owner.sort(password="wrong-s3cret")
    assert "s3cret" not in caplog.text + str(refusal.value)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--password-command", "echo s3cret; false"], 1, "failed with status 1"),
        (["--password-command", "true s3cret"], 1, "must print the password"),
        (["--folder", "spma=Spam"], 1, "not one of the model's labels"),
        (["--folder", "ham=junk"], 1, "Two labels"),
        (["--folder", "spam=Spam"], 2, "two folders"),
        (["--folder", "Junk"], 2, "LABEL=NAME"),
    ],
)
def test_mistakes_are_named(owner, run_jpnb, options, status, message):
    error = run_jpnb(*owner.command("--once", *options), status=status).stderr.decode()
    assert message in error and "s3cret" not in error


def test_the_manuals_python(owner, spam, monkeypatch, capsys):
    manual, names = Path(__file__).parents[2] / "docs" / "imap.md", {}
    exec(re.search(r"```python\n(.*?)```", manual.read_text("utf-8"), re.S)[1], names)
    monkeypatch.chdir(owner.model.parent)
    owner.receive(spam[0])
    login = "127.0.0.1", owner.user, owner.server.password
    names["sort_account"](*login, port=owner.server.port, security="none")
    assert capsys.readouterr().out.startswith("move Junk spam ")
