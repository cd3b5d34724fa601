import json

import pytest

from jpnb.errors import JpnbError
from jpnb.sources import read_corpus, read_documents

TAGGED = [("あ", ("a", "b")), ("い", ()), ("う", ("b",))]
FORMS = {
    "commas.csv": 'text,tags\nあ,"b, a"\nい,\nう,b\n',
    "lines.csv": '本文,分類\nあ,"a\nb"\nい\nう,b\n',
    "json.csv": 'text,タグ,label\nあ,"[""a"", ""b""]",x\nい,[],x\nう,"[""b""]",x\n',
    "rows.csv": "text,tag\nあ,a\nい,\nう,b\nあ,b\n",
    "lists.jsonl": "\n".join(
        json.dumps({"text": text} | ({"labels": tags} if tags else {})) for text, tags in TAGGED
    ),
    "fasttext.txt": "__label__b __label__a あ\nい\n__label__b う\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_tags(name, write):
    corpus = read_corpus(write(name, FORMS[name]), tags=True)
    assert list(zip(corpus.texts, corpus.labels, strict=True)) == TAGGED
    assert [each.label for each in read_documents(name, tags=True, labelled=True)] == corpus.labels
    assert repr(corpus) == "<Corpus: 3 documents, 2 tags>"


def test_a_folder_is_a_tag(write):
    for name in ("tree/a/1.txt", "tree/b/1.txt"):
        write(name, "あ")
    assert read_corpus("tree", tags=True).labels == [("a", "b")]


def test_copies_stay_copies(write):
    write("a.csv", "text,tags\nあ,a\nあ,b\nあ,a\nあ,b\nい,\nい,\n")
    assert read_corpus("a.csv", tags=True).labels == [("a", "b"), ("a", "b"), (), ()]
    assert len(list(read_documents("a.csv", tags=True))) == 6


def with_labels(write, labels):
    lines = (json.dumps({"text": "あ", "label": label}) for label in labels)
    return write("a.jsonl", "\n".join(lines))


@pytest.mark.parametrize(
    "labels",
    [
        ["配送", "返品", "配送,返品"],
        ["配送", "返品", "配送/返品"],
        ["配送、返品", "返品、支払い"],
        ['["配送", "返品"]'],
        [["配送"]],
    ],
    ids=str,
)
def test_plain_lists_name_the_option(labels, write):
    with pytest.raises(JpnbError, match=r"row \d is a list.*--tags"):
        read_corpus(with_labels(write, labels))


def test_several_fasttext_labels_name_the_option(write):
    with pytest.raises(JpnbError, match=r"line 1 has several labels.*--tags"):
        read_corpus(write("a.txt", FORMS["fasttext.txt"]))


@pytest.mark.parametrize(
    ("labels", "is_pointed_out"),
    [
        (["配送", "返品/交換", "[至急]", "[1]"], False),
        (["1,000円未満", "2024/01"], False),
        (["家電/その他", "食品/その他", "その他/不明"], True),
        (["配送", "配送,返品"], True),
    ],
    ids=str,
)
def test_a_label_may_hold_a_separator(labels, is_pointed_out, write):
    notes = []
    found = read_documents(with_labels(write, labels), labelled=True, notify=notes.append)
    assert [each.label for each in found] == labels
    assert any("--tags" in note for note in notes) == is_pointed_out


def test_a_table_whose_tagging_stopped_early_is_refused(write):
    def read(header, rest):
        rows = [header, "あ,a", "い,", "う,b", *(f"文{number},{rest}" for number in range(30))]
        return read_corpus(write("partly.csv", "\n".join(rows)), tags=True)

    with pytest.raises(JpnbError, match="stop after 3 rows, and the last 30 are empty"):
        read("text,tags", "")
    assert read("text,tags,jpnb_correct", "").labels == [("a",), ("b",)]
    assert read("text,tags", "(none)").labels.count(()) == 31
