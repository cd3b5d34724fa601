import gzip
import io
import mailbox
import os
import shutil
import sys
import tarfile
import unicodedata
import zipfile
from pathlib import Path

import pytest

from jpnb.errors import JpnbError
from jpnb.sources import mbox as messages
from jpnb.sources import read_corpus, read_documents, source_paths

OPENING = "http://news.example.com/1/\n2012-04-26T16:55:00+0900\n"
FILES = {
    "README.txt": "説明",
    "スポーツ/LICENSE.txt": "条件",
    "スポーツ/.DS_Store": "\0",
    "スポーツ/試合.txt": OPENING + "勝ちました\nhttp://example.com/\n",
    "予定表/2024/会議.TXT": "会議は明日です".encode("cp932"),
    "予定表/Thumbs.db": "\0",
    "予定表/写真.png": b"\x89PNG",
    "予定表/目次.csv": "text\n会議\n",
}
EXPECTED = [("勝ちました\nhttp://example.com/\n", "スポーツ"), ("会議は明日です", "予定表")]
MESSAGES = [
    f"From: a@example.com\nSubject: {number}\n\nFrom here\nこんにちは\n\n".encode()
    for number in range(3)
]


def pairs(*sources):
    return [(document.content, document.label) for document in read_documents(*sources)]


def unmarked_zip(names_to_bytes, wrapper=""):
    """Write names as Windows and Macs do, with no flag for their encoding."""

    class Unmarked(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return names_to_bytes(self.filename), self.flag_bits

    with zipfile.ZipFile("a.zip", "w") as archive:
        for name, content in reversed(FILES.items()):
            archive.writestr(Unmarked(wrapper + name), content)
            archive.writestr(Unmarked(f"__MACOSX/{wrapper}{name}"), "\0")
    return "a.zip"


@pytest.mark.parametrize(
    "pack",
    [
        lambda: "outer/data",
        lambda: "outer",
        lambda: shutil.make_archive("a", "zip", "outer"),
        lambda: shutil.make_archive("a", "zip", "outer/data"),
        lambda: shutil.make_archive("a", "gztar", "outer"),
        lambda: shutil.make_archive("a", "tar", "outer/data"),
        lambda: unmarked_zip(lambda name: name.encode("cp932"), "資料/"),
        lambda: unmarked_zip(lambda name: name.replace("/", "\\").encode("cp932")),
        lambda: unmarked_zip(lambda name: unicodedata.normalize("NFD", name).encode()),
    ],
)
def test_label_folders_read_the_same_however_they_are_packed(pack, write):
    for name, content in FILES.items():
        write(f"outer/data/{name}", content)
    corpus = read_corpus(pack())
    assert list(zip(corpus.texts, corpus.labels, strict=True)) == EXPECTED
    assert corpus.skipped == {"files that are not documents": 4}
    assert corpus.ids[0].endswith("試合.txt")


def test_a_packed_flat_folder_has_no_label(write):
    write("inbox/a.txt", "あ")
    archive = shutil.make_archive("a", "zip", base_dir="inbox")
    assert pairs("inbox") == pairs(archive) == [("あ", None)]
    with pytest.raises(JpnbError, match=r"documents with no label: 1.*LABEL=PATH"):
        list(read_documents("inbox", labelled=True))


def test_a_file_has_one_text_however_it_is_reached(write):
    write("data/a/1.txt", OPENING + "あ")
    assert pairs("data") == pairs("a=data/a") == pairs("a=data/a/1.txt") == [("あ", "a")]
    assert pairs(write("2.txt", "http://example.com/\n")) == [("http://example.com/\n", None)]


def test_tables_are_read_from_a_folder_that_holds_nothing_else(write):
    write("data/a.csv", "text,label\nあ,a\n")
    corpus = read_corpus(shutil.make_archive("a", "zip", "data"))
    assert (corpus.texts, corpus.labels) == (["あ"], ["a"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are any bytes")
def test_links_and_names_in_cp932(write):
    write(os.fsdecode("data/問い合わせ/あ.txt".encode("cp932")), "あ")
    Path("data/loop").symlink_to(Path("data").resolve())
    Path("data/broken.txt").symlink_to("nowhere")
    corpus = read_corpus("data")
    assert (corpus.ids, corpus.labels) == (["data/問い合わせ/あ.txt"], ["問い合わせ"])
    assert corpus.skipped == {"files that are not documents": 1}


@pytest.mark.parametrize("kind", [mailbox.mbox, mailbox.Maildir, mailbox.MH])
def test_mailboxes_give_back_their_messages(kind):
    for label in ("ham", "spam"):
        Path("mail", label).mkdir(parents=True)
        box = kind(f"mail/{label}/box")
        for message in MESSAGES:
            box.add(message)
        box.close()
    assert sorted(pairs("mail/ham/box")) == [(message, None) for message in MESSAGES]
    expected = [(message, label) for message in MESSAGES for label in ("ham", "spam")]
    assert sorted(pairs("mail")) == expected
    assert sorted(pairs(shutil.make_archive("a", "gztar", base_dir="mail"))) == expected


def test_a_labelled_maildir_is_only_its_cur_and_new(write):
    for name in ("cur/1.host,S=9", "new/2.example.com", "tmp/3", ".Junk/cur/4", "dovecot-uidlist"):
        write(f"box/{name}", MESSAGES[0])
    corpus = read_corpus("ham=box")
    assert [mail.subject for mail in corpus.texts] == ["0", "0"]
    assert corpus.labels == ["ham", "ham"]
    assert corpus.skipped == {
        "undelivered messages": 1,
        "messages in hidden Maildir subfolders": 1,
        "files that are not documents": 1,
    }
    assert len(read_corpus("spam=box/.Junk")) == 1


def test_new_is_a_label_outside_a_maildir(write):
    write("data/new/1.txt", "新品")
    write("data/used/1.txt", "中古")
    assert read_corpus("data").labels == ["new", "used"]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("separator", [b"From - Sat Jan  2 08:00:00 2027\n", b"From \n"])
@pytest.mark.parametrize("block", [7, 1 << 20])
def test_mbox_separators_and_escapes(ending, separator, block, write, pipe, monkeypatch):
    monkeypatch.setattr(messages, "BLOCK_BYTES", block)
    stored = b"Subject: a\n\n>From me\n>>From you\n\nFrom 10:00 on\nhttp://example.com/\n"
    message = stored.replace(b">From", b"From").replace(b"\n", ending)
    data = (separator + stored + b"\n").replace(b"\n", ending) * 2
    found = list(read_documents(write("box.gz", gzip.compress(data))))
    assert found == [("box.gz:1", message, None, {}), ("box.gz:2", message, None, {})]
    assert pairs(pipe(data)) == [(message, None)] * 2


def test_one_message_is_told_from_a_note(write, pipe):
    assert pairs(pipe(MESSAGES[0])) == pairs(write("a.txt", MESSAGES[0])) == [(MESSAGES[0], None)]
    assert pairs(write("b.txt", "Date: 明日\n会議")) == [("Date: 明日\n会議", None)]
    assert pairs(write("Trash", "")) == []
    with pytest.raises(JpnbError, match="not an mbox"):
        pairs(write("a.mbox", "会議"))


def test_ways_to_name_sources(write):
    write("a=b.txt", "あ")
    write("b.csv", "text,label\nい,x\n")
    assert pairs(["a=b.txt", " 至急 =a=b.txt"], {1: [Path("b.csv")]}) == [
        ("あ", None),
        ("あ", "至急"),
        ("い", "1"),
    ]
    assert source_paths("a=b.txt", "x=b.csv", "-") == [Path("a=b.txt"), Path("b.csv")]


@pytest.mark.parametrize("source", ["missing.csv", "x=missing", "x=", "=a.txt", "", "あ" * 999, 3])
def test_a_bad_source_is_refused_before_any_is_read(source, write):
    with pytest.raises(JpnbError):
        read_documents(write("a.txt", "あ"), source)


def test_a_corpus_describes_itself(write):
    corpus = read_corpus(write("a.csv", "text,label,組\nあ,a,1\nい,,2\n"), columns=["組"])
    assert repr(corpus) == "<Corpus: 1 documents, 1 labels; skipped 1 rows with no label>"
    assert corpus.to_frame().to_dict("records") == [
        {"id": 2, "text": "あ", "label": "a", "組": "1"}
    ]


def test_damaged_and_encrypted_archives(write):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for number in range(40):
            archive.addfile(tarfile.TarInfo(f"a/{number}.txt"))
    tar = packed.getvalue()
    zipped = Path(unmarked_zip(str.encode)).read_bytes()
    for name, data, cause in [
        ("a.tar", tar[:1100], "cut short"),
        ("a.tar", tar[:1024] + b"x" + tar[1025:], "damaged"),
        ("a.tgz", gzip.compress(tar)[:-20], "cut short"),
        ("a.zip", zipped[:-30], "damaged"),
        ("a.zip", zipped.replace("勝".encode(), "負".encode()), "damaged"),
        ("a.zip", zipped.replace(b"\x14\x03\x14\x00\x00", b"\x14\x03\x14\x00\x01"), "encrypted"),
    ]:
        with pytest.raises(JpnbError, match=f"^{name}.*{cause}"):
            pairs(write(name, data))
