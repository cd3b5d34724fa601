import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb._utils.labels import (
    LabelMatcher,
    format_tags,
    lookalike_warnings,
    match_label,
    parse_tags,
)
from jpnb.errors import JpnbError

ONES = [1, 1.0, "1", "1.0", np.int64(1), np.float32(1), np.str_("1")]


@pytest.mark.parametrize("known", [1, 1.0, "1", "1.0"])
@pytest.mark.parametrize("name", ONES, ids=repr)
def test_every_spelling_of_a_number_is_the_known_label(name, known):
    assert repr(match_label(name, [known])) == repr(known)


@pytest.mark.parametrize(
    ("name", "classes", "expected"),
    [
        ("3", [1, 2], 3),
        (3.0, ["1", "2"], "3"),
        ("2.5", [1, 2], 2.5),
        ("01", [1, 2], "01"),
        ("nan", [1.5], "nan"),
        ("１", [1], "１"),
        ("True", [False, True], True),
        ("FALSE", [False, True], False),
        ("1.0", ["1", "1.0"], "1.0"),
        (None, ["None"], None),
    ],
)
def test_a_label_takes_the_known_type_only_where_nothing_is_lost(name, classes, expected):
    assert repr(match_label(name, classes)) == repr(expected)


def test_the_first_spelling_wins():
    assert list(map(LabelMatcher(), ["1", 1, 2.0, "2"])) == ["1", "1", "2", "2"]


def test_lookalike_labels_are_named():
    first, second = lookalike_warnings(["Spam", "ｸﾚｰﾑ", "spam", "クレーム", "ham", "ham"])
    assert "'Spam' and 'spam'" in first
    assert "'ｸﾚｰﾑ' and 'クレーム'" in second


@pytest.mark.parametrize(
    "cell",
    [
        *(f"配送{separator} 返品" for separator in ",、;/|\n，；／｜"),
        "配送,返品,配送,",
        '["配送", "返品"]',
        "['配送', '返品']",
        "['配送' '返品']",
        "__label__配送 __label__返品",
        {"配送", "返品"},
        np.array(["配送", "返品"]),
    ],
    ids=repr,
)
def test_tags_come_in_any_usual_form(cell):
    assert parse_tags(cell) == ("返品", "配送")


@pytest.mark.parametrize("cell", [None, "", " ", "[]", [], float("nan"), pd.NA, "(none)"], ids=repr)
def test_a_cell_may_hold_no_tag(cell):
    assert parse_tags(cell) == ()


def test_a_tag_is_text():
    assert parse_tags(1.0) == parse_tags("1.0") == parse_tags([1]) == ("1",)
    assert parse_tags("[至急]") == ("[至急]",)
    with pytest.raises(JpnbError, match="cannot be a label"):
        parse_tags([["a"]])


@given(st.sets(st.text("あa,/[]'\"", min_size=1), max_size=4))
def test_written_tags_are_read_back(tags):
    assert parse_tags(format_tags(tags)) == tuple(sorted(tags))
