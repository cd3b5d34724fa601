import csv
import os
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import jpnb

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

SAMPLE = Path(__file__).parent.parent / "corpora" / "sample-mail.csv"


@pytest.fixture(scope="session")
def sample_rows():
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def sample(sample_rows):
    """The sample corpus's texts and labels."""
    texts = [f"{row['subject']}\n\n{row['text']}" for row in sample_rows]
    return texts, [row["label"] for row in sample_rows]


@pytest.fixture(scope="session")
def messages(sample_rows):
    """The sample corpus as raw messages, by label."""
    by_label = {"spam": [], "ham": []}
    for row in sample_rows:
        message = EmailMessage()
        message["From"], message["Subject"] = row["from"], row["subject"]
        message.set_content(row["text"])
        by_label[row["label"]].append(bytes(message))
    return by_label


@pytest.fixture(scope="session")
def mail_model(messages, tmp_path_factory):
    """A saved model of the sample messages. Copy it before changing it."""
    path = tmp_path_factory.mktemp("model") / "mail.jpnb"
    labels = [label for label, raws in messages.items() for _ in raws]
    jpnb.Classifier().fit(messages["spam"] + messages["ham"], labels).save(path)
    return path


@pytest.fixture(scope="session")
def run_jpnb():
    """Runs the command in a process of its own."""

    def run(*arguments, stdin=b"", status=0, env=None, **options):
        result = subprocess.run(
            [sys.executable, "-m", "jpnb", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=120,
            **options,
        )
        assert result.returncode == status, result.stderr.decode()
        assert b"Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def random_corpus():
    """Makes texts of space-separated words, with each label's own taste in words."""

    def make(seed, sizes=(40, 30, 20), words=60, length=12, contrast=1.0):
        chance = np.random.default_rng(seed)
        texts, labels = [], []
        for label, size in enumerate(sizes):
            taste = np.exp(contrast * chance.normal(size=words))
            for _ in range(size):
                drawn = chance.choice(words, chance.integers(1, 2 * length), p=taste / taste.sum())
                texts.append(" ".join(f"w{word}" for word in drawn))
                labels.append(label)
        return texts, labels

    return make


@pytest.fixture(scope="session")
def table_of():
    """Gives a classifier's counts and ledger as plain values, to compare."""

    def table(classifier):
        counts, ledger = classifier.state_.counts, classifier.state_.ledger
        columns = counts.terms.ids[counts.owners], counts.codes, counts.df, counts.tf
        return {
            "documents": dict(zip(counts.labels, counts.documents.tolist(), strict=True)),
            "terms": counts.terms.ids.tolist(),
            "cells": list(zip(*(column.tolist() for column in columns), strict=True)),
            "ledger": (ledger.labels, ledger.fingerprints.tolist(), ledger.codes.tolist()),
        }

    return table
