import csv
import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jpnb.errors import JpnbError, LimitError
from jpnb.sources import read_corpus, read_documents
from jpnb.sources.document import Request
from jpnb.sources.tables.review.annotate import is_table

OURS = ["jpnb_label", "jpnb_why", "jpnb_review", "jpnb_correct", "jpnb_p(a)", "jpnb_p(b)"]


def rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def column(name, heading):
    header, *body = rows(name)
    return [row[header.index(heading)] for row in body]


def edit(name, changes):
    """Type into cells, each given by its row's number and its column's name."""
    table = rows(name)
    for (number, heading), value in changes.items():
        table[number - 1][table[0].index(heading)] = value
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)


def labels(name, **options):
    return {each.id: each.label for each in read_documents(name, labelled=True, **options)}


def test_every_row_and_column_of_a_csv_is_kept(annotate, write):
    table = "一覧\n\n番号;本文;分類\n007;請求書です;b\n\n-8;=1\n9;;b\n\n合計;3\n"
    skipped = annotate(write("a.csv", table.encode("cp932")), "b.csv")
    assert [row[:9] for row in rows("b.csv")] == [
        ["一覧"],
        [],
        ["番号", "本文", "分類", *OURS],
        ["007", "請求書です", "b", "a", "<請求書です>", "", "", "0.5", "0.5"],
        [],
        ["-8", "'=1", "", "a", "<=1>", "1", "", "0.5", "0.5"],
        ["9", "", "b", "", "", "", "", "", ""],
        [],
        ["合計", "3"],
    ]
    assert skipped == {"title rows": 1, "empty rows": 3, "rows with no text": 1, "footer rows": 1}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.text("あ='-<&\"\n_x0A", min_size=1), min_size=1, max_size=4))
def test_copies_of_copies_hold_the_same_documents(annotate, write, texts):
    write("a.jsonl", "".join(json.dumps({"text": f"{t}。", "label": "-x"}) + "\n" for t in texts))
    names = ["a.jsonl", "b.csv", "c.xlsx", "d.xlsx", "e.tsv"]
    for source, output in pairwise(names):
        annotate(source, output)
        corpus = read_corpus(output)
        assert (corpus.texts, set(corpus.labels)) == ([f"{t}。" for t in texts], {"-x"})


def test_a_correction_comes_first_and_a_guess_never(annotate, write):
    annotate(write("a.csv", "本文,分類\nあ,b\nい,b\nう,\nえ,\n"), "b.csv")
    edit("b.csv", {(3, "jpnb_correct"): "c", (4, "jpnb_correct"): "b"})
    assert labels("b.csv") == {2: "b", 3: "c", 4: "b"}
    assert labels(pd.read_csv("b.csv")) == {0: "b", 1: "c", 2: "b"}
    assert labels("b.csv", label_column="jpnb_correct") == {3: "c", 4: "b"}
    assert read_corpus("b.csv", unlabelled=True).texts == ["え"]
    with pytest.raises(JpnbError, match="never learned from"):
        labels("b.csv", label_column="jpnb_label")


def test_a_table_needs_no_label_column_of_its_own(annotate, write):
    annotate(write("a.csv", "本文\nあ\nい\n"), "b.csv")
    with pytest.raises(JpnbError, match=r"no labelled document.*jpnb_correct"):
        labels("b.csv")
    edit("b.csv", {(3, "jpnb_correct"): "b"})
    assert labels("b.csv") == {3: "b"}


def test_a_second_round_refreshes_our_columns_and_keeps_the_edits(annotate, write):
    annotate(write("a.csv", "本文,jpnb_memo\nあ,x\nいい,y\n"), "b.csv")
    edit("b.csv", {(2, "jpnb_correct"): "b"})
    annotate("b.csv", "c.csv", labels=("c", "a"))
    assert rows("c.csv")[0] == [*rows("b.csv")[0], "jpnb_p(c)"]
    names = ["jpnb_memo", "jpnb_label", "jpnb_correct", "jpnb_review", "jpnb_p(b)"]
    assert [column("c.csv", name) for name in names] == [
        *(["x", "y"], ["c", "c"], ["b", ""], ["", "1"], ["", ""])
    ]


def test_a_guess_that_was_typed_over_is_not_lost_silently(annotate, write):
    annotate(write("a.csv", "本文,分類\nあ,b\nい,\n"), "b.csv")
    edit("b.csv", {(2, "jpnb_label"): "b", (3, "jpnb_label"): "b"})
    for step in (lambda: labels("b.csv"), lambda: annotate("b.csv", "c.csv")):
        with pytest.raises(JpnbError, match=r"row 3, jpnb_label was changed to 'b'.*jpnb_correct"):
            step()
    edit("b.csv", {(3, "jpnb_correct"): "b"})
    assert labels("b.csv") == {2: "b", 3: "b"}


@pytest.mark.parametrize(("label", "saved"), [(1, "1.0"), ("01", "1"), (True, "True")])
def test_a_guess_that_a_program_respelled_was_not_typed_over(label, saved, annotate, write):
    annotate(write("a.csv", "本文,分類\nあ,b\n"), "b.csv", labels=(label, 2))
    edit("b.csv", {(2, "jpnb_label"): saved})
    assert labels("b.csv") == {2: "b"}


def test_the_closest_unlabelled_rows_are_marked_once_each(annotate, write):
    texts = ["あ" * length for length in range(60, 0, -1)]
    write("a.csv", "text,label\nい,a\n" + "".join(f"{text},\n" for text in [*texts, "あ"]))
    annotate("a.csv", "b.csv")
    assert column("b.csv", "jpnb_review") == [*[""] * 11, *map(str, range(50, 0, -1)), ""]


def test_an_untouched_row_is_not_taken_to_have_no_tags(annotate, write):
    write("a.csv", "本文,タグ\nあ,a、b\nい,\nう,\nえ,a\nえ,b\n")
    annotate("a.csv", "b.csv", tags=True)
    edit("b.csv", {(4, "jpnb_correct"): "(none)", (6, "jpnb_correct"): "b, c"})
    assert labels("b.csv", tags=True) == {2: ("a", "b"), 4: (), 5: ("b", "c")}


@pytest.mark.parametrize("on_stdin", [False, True])
def test_json_lines_get_a_column_for_every_key(on_stdin, annotate, write, pipe):
    data = '{"text": "あ"}\n{"more": [1], "text": "い"}\n'
    source = pipe(data) if on_stdin else write("a.jsonl", data)
    assert is_table(source, Request())
    annotate(source, "b.csv")
    assert [row[:3] for row in rows("b.csv")] == [
        *(["text", "more", "jpnb_label"], ["あ", "", "a"], ["い", "[1]", "a"])
    ]


def test_a_new_key_on_every_line_is_refused(annotate, write):
    write("a.jsonl", "".join(f'{{"text": "あ", "k{n}": 1}}\n' for n in range(4000)))
    with pytest.raises(LimitError, match=r"empty cells.*\.jsonl"):
        annotate("a.jsonl", "b.csv")


def test_lines_become_a_table_that_the_same_model_can_learn(annotate, write):
    annotate(write("a.txt", "あ\n\nい\n"), "b.csv", lines=True, usual_columns=["件名", "本文"])
    found = read_documents("b.csv", usual_columns=["件名", "本文"])
    assert [each.content for each in found] == ["あ", "い"]


def test_other_sources_are_not_tables(annotate, write):
    assert not is_table(write("a.txt", "こんにちは"), Request())
    assert not is_table(".", Request())
    with pytest.raises(JpnbError, match="not a table"):
        annotate("a.txt", "b.csv")


def test_the_input_is_never_replaced(annotate, write):
    with pytest.raises(JpnbError, match="also the input"):
        annotate(write("a.csv", "text\na\n"), "./a.csv")
    assert rows("a.csv") == [["text"], ["a"]]


@pytest.mark.parametrize("output", ["b.csv", "b.xlsx"])
@pytest.mark.parametrize("table", ["", "本文\n"])
def test_an_empty_export_gives_an_empty_copy(table, output, annotate, write):
    assert annotate(write("a.csv", table), output) == Counter()
    assert len(read_corpus(output)) == 0
