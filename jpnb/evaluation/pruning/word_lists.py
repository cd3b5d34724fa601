"""The suggested word lists as text, each in the form that its option reads back."""

from collections.abc import Iterable

import pandas as pd


def stopwords(general_words: pd.DataFrame) -> str:
    """Return a list for --stopwords."""
    entries = dict.fromkeys(filter(None, general_words.entry))
    return as_text("Frequent words that do not separate the labels", entries)


def user_dict(compounds: pd.DataFrame) -> str:
    """Return a list for --user-dict: a compound a line, with its documents and an example."""
    lines = (
        commented(row.term, f"{row.total_df} documents: {row.example}")
        for row in compounds.itertuples()
    )
    return as_text("Compounds to keep whole. Delete the lines that you do not want", lines)


def synonyms(spellings: pd.DataFrame) -> str:
    """Return a list for --synonyms: the commonest spelling, and then the others."""
    lines = []
    for term, rows in spellings.groupby("term", sort=False):
        counts = ", ".join(map(str, [rows.total_df.iloc[0], *rows.other_df]))
        comment = f"{counts} documents: {rows.other_example.iloc[0]}"
        lines.append(commented(",".join([str(term), *rows.other]), comment))
    return as_text("Spellings to merge. Delete those that are different words", lines)


def commented(entry: object, comment: str) -> str:
    # A line break in an example would start an entry.
    return f"{entry}  # " + "".join(each if each.isprintable() else " " for each in comment)


def as_text(title: str, lines: Iterable[str]) -> str:
    return "\n".join([f"# {title}", *lines, ""])
