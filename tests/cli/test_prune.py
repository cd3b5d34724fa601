import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

import jpnb
from jpnb.cli import main

SAMPLE = Path(__file__).parents[2] / "corpora" / "sample-mail.csv"
AWKWARD = "it's $(my) 郵便.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, AWKWARD)
    Path("mail").write_text("無料\n", encoding="utf-8")


@pytest.mark.skipif(os.name == "nt", reason="the command is quoted for another shell there")
@pytest.mark.parametrize(
    "own",
    [
        "--text-column subject --text-column text --stopwords mail --stopwords ./mail --no-pairs "
        "--rank-by mi --prior ham=3,spam=1 --threshold spam=0.99 --spam-label spam",
        "--textbook --model bernoulli --min-df 2 --threshold 0.8",
    ],
)
def test_the_printed_command_trains_the_recommendation(capsys, own):
    assert main(["prune", AWKWARD, *own.split(), "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert main(shlex.split(report["command"])[1:]) == 0
    pruned = jpnb.load("pruned.jpnb").info()
    assert pruned["terms"]["kept"] == report["recommended"]["terms"]
    assert pruned["terms"]["kept"] < sum(pruned["terms"].values()) / 2

    recommended = [f"--{k.replace('_', '-')}={v}" for k, v in report["settings"].items()]
    assert main(["train", AWKWARD, *own.split(), *recommended, "-o", "expected.jpnb"]) == 0
    assert pruned == jpnb.load("expected.jpnb").info()


def test_the_summary_and_the_stopword_file(capsys):
    assert main(["prune", AWKWARD, "--export-stopwords", "general.txt"]) == 0
    assert "Recommended: " in capsys.readouterr().out
    word = Path("general.txt").read_text("utf-8").splitlines()[1]
    assert main(["vocab", AWKWARD, "--stopwords", "general.txt", "--lookup", word]) == 0
    assert ": stopword" in capsys.readouterr().out

    assert (
        main(["prune", AWKWARD, "--stopwords=general.txt", "--export-stopwords=general.txt"]) == 1
    )
    assert "input" in capsys.readouterr().err


def test_the_figures_are_said_to_leave_out_feature_columns(capsys):
    assert main(["prune", AWKWARD, "--feature-column", "subject", "-o", "page.html"]) == 0
    assert "for the words alone. `jpnb evaluate` adds subject." in capsys.readouterr().out
    assert "for the words alone, without subject." in Path("page.html").read_text("utf-8")
