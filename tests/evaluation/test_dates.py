from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.evaluation.dates import JAPAN, parse_date, sort_keys


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2025-03-09", "2025/3/9", "2025.3.9", "20250309", "2025年3月9日(日)"], (2025, 3, 9)),
        (
            ["２０２５年０３月０９日", "令和7年3月9日", "R7.3.9", "r07/03/09", "㋿7年3月9日"],
            (2025, 3, 9),
        ),
        (["202510", "2025-10", "2025.10", "2025年10月", "2025Q4", "2025 4q"], (2025, 10, 1)),
        (["9 Mar 2025", "March 9, 2025", "09-Mar-2025"], (2025, 3, 9)),
        (["令和元年5月", "R1.5"], (2019, 5, 1)),
        (["平成31年", "2019", "2019年度", "FY2019"], (2019, 1, 1)),
        (["2024年度3月"], (2025, 3, 1)),
        (
            ["2025/3/9 14:05", "2025年3月9日 午後2時5分", "2025/03/09 2:05:00 PM"],
            (2025, 3, 9, 14, 5),
        ),
        (
            ["2025-03-09T05:05:00Z", "2025-03-09 14:05:00+09:00", "202503091405"],
            (2025, 3, 9, 14, 5),
        ),
        (["Sun, 9 Mar 2025 00:05:00 -0500", "2025-03-09 14:05:00.000"], (2025, 3, 9, 14, 5)),
    ],
)
def test_ways_to_write_a_date(cells, expected):
    assert [parse_date(cell) for cell in cells] == [datetime(*expected, tzinfo=JAPAN)] * len(cells)


@pytest.mark.parametrize(
    "cell", ["3/9/2025", "25/3/9", "3月", "2025-13", "202513", "東京", "45000", ""]
)
def test_what_is_no_date_or_has_two_meanings(cell):
    assert parse_date(cell) is None


@given(st.text("0123456789/-.:年月日時 RQT+", max_size=24))
def test_no_cell_raises(cell):
    assert sort_keys({cell}).keys() == {cell}


@pytest.mark.parametrize(
    "cells",
    [
        ["2021.2", "2021.10", "2022.1"],
        ["20/09/2024", "01/10/2024", "02/01/2025"],
        ["9/20/2024", "10/1/2024 9:00", "1/2/2025"],
        ["9", "10", "2021", "45000.5"],
        ["H31.4.30", "2019/5/1", "201906", "2019-10-02"],
    ],
)
def test_cells_sort_by_time_or_number_and_not_as_text(cells):
    assert sorted(sorted(cells, reverse=True), key=sort_keys(set(cells)).get) == cells
