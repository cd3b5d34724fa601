import bz2
import gzip
import lzma
import plistlib
import shutil
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jpnb.errors import EmptyCorpusError, JpnbError
from jpnb.mail import read_mail
from jpnb.sources import mbox, read_corpus, read_documents
from jpnb.sources.mailbox_names import decode_mailbox_name

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ENVELOPE = "From - Mon Jan  5 10:00:00 2026\n"
JUNK = "&j,dg0TDhMPww6w-"
WORK = "&TtVOiw-"


def message(subject, headers="", body="本文\n"):
    return f"{headers}From: a@example.jp\nSubject: {subject}\n\n{body}"


def box(*messages):
    return "".join(f"{ENVELOPE}{each}\n" for each in messages)


def emlx(subject, flags=1):
    data = message(subject).encode()
    return b"%-10d\n%s%s" % (len(data), data, plistlib.dumps({"flags": flags}))


def labels(*sources):
    corpus = read_corpus(*sources)
    return {mail.subject: label for mail, label in zip(corpus.texts, corpus.labels, strict=True)}


@pytest.mark.parametrize(
    ("headers", "is_deleted"),
    [
        ("X-Mozilla-Status: 0009\n", True),
        ("X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000\n", True),
        ("Status: RO\nX-Status: AD\n", True),
        ("x-status: D\r\n", True),
        ("X-Mozilla-Status: 0001\nX-Mozilla-Status2: 10000000\n", False),
        ("X-Mozilla-Status: 0000\nX-Mozilla-Status: 0008\n", False),
        ("X-Status: Delivered\n", False),
        ("X-Status: AF\n", False),
    ],
)
def test_deleted_messages_are_counted_and_not_read(headers, is_deleted, write):
    live = message("b", body="X-Status: D\n")
    corpus = read_corpus(write("Inbox", box(message("a", headers), live)))
    assert corpus.ids == ["Inbox:1", "Inbox:2"][is_deleted:]
    assert corpus.skipped == Counter({"deleted messages": is_deleted})


def test_an_emptied_mailbox_is_empty(write):
    internal = message("DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA", "X-IMAP: 1 2\n")
    write("Junk", box(internal, message("a", "X-Status: D\n")))
    with pytest.raises(EmptyCorpusError, match="internal messages: 1; deleted messages: 1"):
        list(read_documents("spam=Junk", labelled=True))


def test_deleted_files(write):
    for name in ("cur/1.T,S=9:2,ST", "cur/2.host;2,RTab", "cur/3.HOST:2,St", "new/4.T"):
        write(f"maildir/{name}", message(name[4]))
    for name in ("1", ",2", "#3", ".mh_sequences"):
        write(f"mh/{name}", message(name))
    assert list(labels("maildir")) == ["3", "4"]
    assert list(labels("mh")) == ["1"]
    assert read_corpus("maildir", "mh").skipped == {"deleted messages": 4}


STORES = {
    "thunderbird": {
        "Crash Reports/InstallTime2026": "1",
        "x.default/prefs.js": "user_pref();",
        "x.default/pkcs11.txt": "library=",
        "x.default/cache2/entries/ABC": "text",
        "x.default/Mail/Local Folders/Inbox": box(message("in")),
        "x.default/Mail/Local Folders/Inbox.msf": "// <!-- <mdb:mork",
        "x.default/Mail/Local Folders/Inbox.mozmsgs/1.wdseml": message("copy"),
        "x.default/Mail/Local Folders/Trash": box(message("trash")),
        "x.default/Mail/Local Folders/popstate.dat": "state",
        f"x.default/ImapMail/imap.example.jp/{WORK}.sbd/v1.a": box(message("work")),
        f"x.default/ImapMail/imap.example.jp/{WORK}.sbd/v1.a.msf": "// <!-- <mdb:mork",
        f"x.default/ImapMail/imap.example.jp/[Gmail].sbd/{JUNK}": box(message("junk")),
        "x.default/ImapMail/imap.example.jp/[Gmail].sbd/All Mail": box(message("copy")),
        "x.default/ImapMail/imap.example.jp/Sent": box(message("sent")),
    },
    "thunderbird's maildir": {
        "Inbox.msf": "",
        "Inbox/cur/1.eml": message("in"),
        "迷惑メール/cur/1.eml": message("junk"),
        "仕事.sbd/v1.a/cur/1.eml": message("work"),
    },
    "apple": {
        f"V10/{'0' * 8}-0000-0000-0000-{'0' * 12}/Inbox.mbox/A/Data/Messages/1.emlx": emlx("in"),
        "V10/迷惑メール.mbox/B/Data/1/Messages/2.partial.emlx": emlx("junk"),
        "V10/迷惑メール.mbox/B/Data/1/Messages/3.emlx": emlx("deleted", flags=3),
        "V10/迷惑メール.mbox/B/Data/1/Attachments/2/2/a.txt": "添付",
        "V10/仕事.mbox/v1.a.mbox/mbox": box(message("work")),
    },
    "becky": {
        "1a2b.mb/!!!!Inbox/5e0f.bmf": message("in") + ".\n",
        "1a2b.mb/!!!!Inbox/Folder.idx": "index",
        "1a2b.mb/!!!!Inbox/#Attach/1.txt": "添付",
        "1a2b.mb/!Trash/5e0f.bmf": message("trash") + ".\n",
        "1a2b.mb/迷惑メール/1.bmf": message("junk") + ".\n",
        "1a2b.mb/仕事/v1.a/1.bmf": message("work") + ".\n",
    },
}


@pytest.mark.parametrize("kind", STORES)
@pytest.mark.parametrize("archive", [None, "zip", "xztar"])
def test_a_mail_programs_folders_are_labels(kind, archive, write):
    for name, content in STORES[kind].items():
        write(f"mail/{name}", content)
    source = shutil.make_archive("a", archive, base_dir="mail") if archive else "mail"
    assert labels(source) == {"in": "Inbox", "junk": "迷惑メール", "work": "仕事/v1.a"}
    assert "junk" not in labels({"ham": source})


def test_a_maildir_tree(write):
    for folder, subject in [
        ("cur", "in"),
        (f".INBOX.{JUNK}/new", "junk"),
        (f".{WORK}.2026/cur", "work"),
        (".Trash/cur", "trash"),
        (".Sent/cur", "sent"),
    ]:
        write(f"Maildir/{folder}/1.host", message(subject))
    expected = {"in": "INBOX", "junk": "INBOX.迷惑メール", "work": "仕事.2026"}
    assert labels("Maildir") == expected
    assert labels(shutil.make_archive("a", "gztar", base_dir="Maildir")) == expected
    assert labels("ham=Maildir", "spam=Maildir/.Trash") == {"in": "ham", "trash": "spam"}
    assert len(list(read_documents("Maildir"))) == 1


def test_label_folders_come_before_the_mailboxes_in_them(write):
    write("mail/ham/cur/1", message("in"))
    write("mail/ham/.Junk/cur/1", message("hidden"))
    write("mail/spam/Junk", box(message("junk")))
    write("mail/spam/Junk.msf", "")
    assert labels("mail") == {"in": "ham", "junk": "spam"}


def test_mh_folders_are_no_thunderbird_profile(write):
    write("home/Mail/example.jp/1", message("a"))
    write("home/Mail/example.com/1", message("b"))
    assert labels("home") == {"a": "example.jp", "b": "example.com"}


def test_a_folder_of_mailboxes(write):
    write("mail/Inbox", box(message("in")))
    write("mail/Junk.mbox", box(message("junk")))
    write("years/2025.mbox", box(message("a")))
    write("years/2026.mbox", box(message("b")))
    assert labels("mail") == {"in": "Inbox", "junk": "Junk"}
    assert labels("years") == {"a": None, "b": None}


def test_takeout(write):
    filed = {
        "Inbox,Important,Category Updates": "Inbox",
        "Archived,Opened": "Inbox",
        "Spam,Unread": "Spam",
        'Inbox,\n "Trips, 2026"': "Trips, 2026",
        "=?UTF-8?B?6L+35oOR44Oh44O844OrLOacquiqrQ==?=": "迷惑メール",
        "Trash,Receipts": None,
        "Sent": None,
    }
    messages = (message(n, f"X-Gmail-Labels: {names}\n") for n, names in enumerate(filed))
    path = write("Takeout/Mail/All mail Including Spam and Trash.mbox", box(*messages))
    expected = {str(n): label for n, label in enumerate(filed.values()) if label}
    assert labels(path) == labels(shutil.make_archive("a", "zip", base_dir="Takeout")) == expected
    assert list(labels({"ham": path})) == ["0", "1", "3", "6"]
    write("Trash.mbox", box(message("a", "X-Gmail-Labels: Trash\n")))
    assert labels("old=Trash.mbox") == {"a": "old"}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8"), max_size=12))
def test_mailbox_names_decode_as_imapclient_encodes(name):
    imap_utf7 = pytest.importorskip("imapclient.imap_utf7")
    assert decode_mailbox_name(imap_utf7.encode(name).decode()) == name


def test_becky_undoes_doubled_dots(write):
    data = (message("a", body="..\n...x\n") + ".\n" + message("b") + ".\n").replace("\n", "\r\n")
    assert [mail.body for mail in read_corpus(write("1.bmf", data)).texts] == [".\n..x", "本文"]


def test_emlx_reads_as_its_message(write):
    expected = read_mail(message("a").encode())
    assert read_mail(write("1.emlx", emlx("a"))) == expected
    assert read_mail(emlx("a").replace(b"\n", b"\r\n")) == expected
    assert read_corpus("1.emlx").texts == [expected]


@pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])
def test_compressed_maildir_files(module, write):
    packed = module.compress(message("a").encode())
    write("box/cur/1.host,S=40:2,SZ", packed)
    assert read_corpus("box").texts == [read_mail(message("a").encode())]
    assert "compressed" in read_mail(packed).refusal
    for damaged in (packed[:-9], packed[:12] + b"\xff" * 30):
        with pytest.raises(JpnbError, match=r"a\.eml: is damaged"):
            read_corpus(write("a.eml", damaged))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"!BDN" + b"x" * 20, "Outlook data file"),
        (b"Dovecot-LZ4\x0d\x2a\x9b\xc5 From: a", "LZ4"),
        (b"CRYPTED\x03\x07\x02", "encrypted"),
        (b"2 M1e C5f000000\n\x01\x02N 00\nFrom: a\n", "dbox"),
    ],
)
def test_what_cannot_be_read_is_named(data, kind, write):
    with pytest.raises(JpnbError, match=f"^box/cur/1: is .*{kind}"):
        read_corpus(write("box/cur/1", data))
    write("box/cur/2", b"\0\1\2\3")
    corpus = read_corpus("box")
    assert len(corpus) == 0
    first, second = corpus.skipped
    assert "box/cur/1" in first and kind in first and "box/cur/2" in second


@pytest.mark.parametrize("block", [7, 1 << 20])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_content_length(block, ending, write, monkeypatch):
    monkeypatch.setattr(mbox, "BLOCK_BYTES", block)
    body = "pasted:\n\n" + box(message("inner"))
    size = len(body.replace("\n", ending).encode())
    right = message("a", f"Content-Length: {size}\n", body)
    wrong = [message("b", f"Content-Length: {length}\n") for length in (2, 30, 10**8, 10**9)]
    corpus = read_corpus(write("box", box(right, *wrong, right).replace("\n", ending)))
    assert [mail.subject for mail in corpus.texts] == list("abbbba")
    assert "Subject: inner" in corpus.texts[-1].body


@pytest.mark.parametrize(
    ("second", "ending", "count"),
    [
        ("From b@example.jp Thu Jan  1 09:00:00 2026\n", "\n", 1),
        ("From b@example.jp Mon Jan  5 10:00:00 2026\n", "", 1),
        ("From b@example.jp Mon Jan  5 10:00:00 2026\n", "\n", 2),
        ("From b@example.jp Tue Jan  6 09:00:00 2026\n", "", 2),
        (ENVELOPE, "", 2),
    ],
)
def test_a_piped_message_may_have_another_pasted_in(second, ending, count, pipe):
    assert len(read_corpus(pipe(box(message("a")) + second + message("b") + ending))) == count


def test_mail_that_an_editor_saved_again(write):
    expected = [read_mail(message("a").encode())]
    assert read_corpus(write("a.eml", message("a").encode("utf-16"))).texts == expected
    for data in (box(message("a")).replace("\n", "\r"), box(message("a")).encode("utf-16")):
        with pytest.raises(JpnbError, match=r"^Inbox: is an mbox .* Export"):
            read_corpus(write("Inbox", data))
