"""Dates and times as people write them in a table."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

# For a time that names no zone, when it is compared with one that does.
JAPAN = timezone(timedelta(hours=9))
YEAR_BEFORE_ERA = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
ERA = re.compile(rf"^({'|'.join(YEAR_BEFORE_ERA)})\.? ?(\d\d?|元)(?!\d)")
QUARTER = re.compile(r"(?:FY)? ?(\d{4})(?:年度?)?[-/ ]?(?:Q([1-4])|([1-4])Q|第([1-4])四半期)")
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)?(?:T?(\d\d)(\d\d)(\d\d)?)?")
YEAR_FIRST = re.compile(
    r"(?:FY ?)?(\d{4})(?:年度?)?(?:[-/. ]?(\d\d?)月?(?:[-/. ]?(?<!\d)(\d\d?)日?)?)?"
    r"(?: ?\(.曜?日?\))?"
    r"(?: ?(?P<before>午前|午後)? ?(?<!\d)(\d\d?)[:時](?:(\d\d?)[:分]?(?:(\d\d?)(?:\.\d+)?秒?)?)?"
    r" ?(?P<after>AM|PM)?(?: ?(?:JST|GMT\+9))?)?"
)
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b")
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def parse_date(cell: str) -> datetime | None:
    """Return the moment that a cell names, or None. 1/2/2025 is not read, as it has two meanings.

    ======================================  ==========================
    2025-03-09T14:05:00+09:00               ISO 8601
    2025/3/9 14:05, 2025.3, 2025年3月9日    the year first
    令和7年3月9日, R7.3.9                   with an era
    202503, 20250309                        digits alone
    2025Q1, 2025年度第1四半期               quarters
    Sun, 9 Mar 2025 14:05:00 +0900          as in mail
    9 Mar 2025; March 9, 2025               with the month's name
    ======================================  ==========================
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).upper().split())
    text = ERA.sub(lambda era: str(YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)
    with suppress(ValueError, OverflowError):
        moment = moment_of(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=JAPAN)
    return None


def moment_of(text: str) -> datetime:
    if quarter := QUARTER.fullmatch(text):
        year, number = map(int, filter(None, quarter.groups()))
        return datetime(year, 3 * number - 2, 1)
    if compact := COMPACT.fullmatch(text):
        return from_parts(*compact.groups())
    if written := YEAR_FIRST.fullmatch(text):
        year_text, month, day, before, hour, minute, second, after = written.groups()
        moment = from_parts(year_text, month, day, hour, minute, second)
        if "年度" in text and month and int(month) < 4:
            moment = moment.replace(year=moment.year + 1)  # A fiscal year starts in April.
        if half := before or after:
            moment = moment.replace(hour=moment.hour % 12 + 12 * (half in ("午後", "PM")))
        return moment
    if text[:4].isdigit():
        return datetime.fromisoformat(text.replace("/", "-"))
    if ":" in text:
        return parsedate_to_datetime(text)
    return parsedate_to_datetime(re.sub("[-,]", " ", text) + " 00:00")


def from_parts(year: str, month: str | None, day: str | None, *clock: str | None) -> datetime:
    hour, minute, second = (int(part or 0) for part in clock)
    return datetime(int(year), int(month or 1), int(day or 1), hour, minute, second)


def parse_dates(cells: Collection[str]) -> dict[str, datetime | None]:
    """Return each cell's moment. The year may come last, if only one reading fits the column."""
    texts = {cell: unicodedata.normalize("NFKC", cell) for cell in cells}
    if any(map(YEAR_LAST.match, texts.values())):
        readings = [
            {cell: parse_date(YEAR_LAST.sub(order, text, 1)) for cell, text in texts.items()}
            for order in (r"\3-\1-\2", r"\3-\2-\1")
        ]
        if len(fitting := [each for each in readings if None not in each.values()]) == 1:
            return fitting[0]
    return {cell: parse_date(cell) for cell in cells}


def sort_keys(cells: set[str]) -> dict[str, float | None]:
    """Return a number for each cell that puts it in order of time, or None if it is no time.

    A column of numbers that are not all dates, such as serial numbers, is in their own order.
    """
    dates = parse_dates(cells)
    numbers = {cell: unicodedata.normalize("NFKC", cell).strip() for cell in cells}
    if None in dates.values() and all(map(NUMBER.fullmatch, numbers.values())):
        return {cell: float(number) for cell, number in numbers.items()}
    return {cell: date.timestamp() if date else None for cell, date in dates.items()}
