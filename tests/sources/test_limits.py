import bz2
import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import openpyxl
import pytest

from jpnb import limits
from jpnb.errors import LimitError
from jpnb.sources import read_documents

# The allowance is lowered only so that the test's files are quick to make.
COUNT_UNDER_CAPS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (80 << 20, 80 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from jpnb import errors, limits, sources
limits.ARCHIVE_ALLOWANCE_BYTES = 5_000_000
try:
    print(sum(1 for _ in sources.read_documents(sys.argv[1])))
except errors.LimitError as error:
    print(error)
assert not {"pandas", "numpy", "openpyxl"} & set(sys.modules)
"""
needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")


def count_under_caps(name):
    command = [sys.executable, "-c", COUNT_UNDER_CAPS, name]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def zipped(name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def tar_member(name, data):
    info = tarfile.TarInfo(name)
    info.size = len(data)
    return info.tobuf() + data + bytes(-len(data) % tarfile.BLOCKSIZE)


BOMBS = {
    "a.csv.gz": lambda filler: gzip.compress(b"text" + filler),
    "joined.jsonl.gz": lambda filler: gzip.compress(b" " * 1_000_000) * 100,
    "a.mbox.bz2": lambda filler: bz2.compress(b"From \nTo: a\n\n" + filler),
    "a.zip": lambda filler: zipped("a/1.txt", filler),
    "nested.zip": lambda filler: zipped("a/1.txt.gz", gzip.compress(filler)),
    "a.tar.gz": lambda filler: gzip.compress(tar_member("a/1.txt", filler)),
    "a.xlsx": lambda filler: zipped("xl/sharedStrings.xml", filler),
}


@needs_caps
@pytest.mark.parametrize("name", BOMBS)
def test_what_expands_too_far_is_refused(name, write):
    write(name, BOMBS[name](b"\n" * 10_000_000))
    assert count_under_caps(name).startswith(f"{name}: expands to over 5 MB")


@needs_caps
@pytest.mark.parametrize("cell", ["XFD1048576", "CB1000000"])
def test_a_far_away_cell_is_refused(cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = "text"
    book.save("a.xlsx")
    assert "Delete stray cells" in count_under_caps("a.xlsx")


def write_ods(name, gap_rows, gap_columns):
    cell = '<table:table-cell office:value-type="string"><text:p>text</text:p></table:table-cell>'
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<table:table table:name="a"><table:table-row>{cell}</table:table-row>'
            f'<table:table-row table:number-rows-repeated="{gap_rows}"></table:table-row>'
            f'<table:table-row><table:table-cell table:number-columns-repeated="{gap_columns}"/>'
            f"{cell}</table:table-row></table:table>",
        )
    return name


@needs_caps
def test_a_far_away_cell_is_refused_in_opendocument_too():
    assert count_under_caps(write_ods("near.ods", 3, 3)) == "1"
    assert "Delete stray cells" in count_under_caps(write_ods("far.ods", 1_000_000, 80))


def test_a_far_away_cell_that_is_only_formatted_does_no_harm():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "あ"
    book.active["XFD1048576"].number_format = "0.0"
    book.save("a.xlsx")
    assert [document.content for document in read_documents("a.xlsx")] == ["あ"]


@needs_caps
@pytest.mark.parametrize(
    ("name", "opening", "each", "closing"),
    [
        ("a.csv", b"text\n", b"%b\n", b""),
        ("a.jsonl", b"", b'{"text": "%b"}\n', b""),
        ("a.mbox", b"", b"From \nSubject: a\n\n%b\n\n", b""),
        ("a.tar", b"", None, bytes(1024)),
    ],
    ids=["csv", "jsonl", "mbox", "tar"],
)
def test_more_than_fits_in_memory_is_streamed(name, opening, each, closing, tmp_path):
    text = b"word " * 10_000
    document = each % text if each else tar_member("a/1.txt", text)
    with (tmp_path / name).open("wb") as file:
        file.writelines([opening, *[document] * 2000, closing])
    assert count_under_caps(name) == "2000"
    (tmp_path / name).unlink()


@pytest.mark.parametrize(
    ("name", "opening"),
    [("a.txt", ""), ("a.eml", ""), ("a.jsonl", '{"text": "'), ("a.mbox", "From \nTo: a\n\n")],
)
def test_one_oversized_document_is_refused(name, opening, write, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 1000)
    with pytest.raises(LimitError, match=f"^{name}.*over the limit"):
        list(read_documents(write(name, opening + "a" * 3_000_000)))


def test_an_oversized_cell_is_refused(write):
    write("a.csv", 'text\n"' + "words\n" * 2_000_000)
    with pytest.raises(LimitError, match="row 2"):
        list(read_documents("a.csv"))
