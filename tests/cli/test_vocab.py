import csv
import json
import shutil
from pathlib import Path

import pytest

import jpnb
from jpnb.cli import main

SAMPLE = str(Path(__file__).parents[2] / "corpora" / "sample-mail.csv")


def json_rows(capsys, *arguments):
    assert main(["vocab", *map(str, arguments), "--format", "jsonl"]) == 0
    return list(map(json.loads, capsys.readouterr().out.splitlines()))


def test_rows_are_those_of_the_api(capsys, mail_model):
    expected = jpnb.load(mail_model).vocabulary_report(3, label="spam", against="ham")
    rows = json_rows(capsys, mail_model, "--top", 3, "--label", "spam", "--against", "ham")
    assert rows == expected.to_dict("records")


def test_a_lookup_finds_any_spelling_and_says_why(capsys, mail_model):
    words = [f"--lookup={word}" for word in ("振り込み", "お知らせ", "ぬるぽ")]
    rows = json_rows(capsys, mail_model, "--min-df", 5, *words)
    assert [(row["label"], row["df"], row["status"]) for row in rows] == [
        ("ham", 3, "too rare"),
        ("spam", 1, "too rare"),
        (None, None, "stop phrase"),
        (None, None, "not seen"),
    ]


def test_a_model_and_its_corpus_give_examples(mail_model, tmp_path):
    page = tmp_path / "words.html"
    for sources in ([], [SAMPLE]):
        assert main(["vocab", str(mail_model), *sources, "-o", str(page)]) == 0
        assert ('"examples":""' not in page.read_text("utf-8")) == bool(sources)


def test_labels_stay_text(capsys, tmp_path):
    rows = [{"text": "当選", "label": "=1+1\x1b[2J"}, {"text": "会議", "label": "ham"}]
    corpus, table = tmp_path / "corpus.jsonl", tmp_path / "words.csv"
    corpus.write_text("\n".join(map(json.dumps, rows)))
    assert main(["vocab", str(corpus)]) == 0
    assert "=1+1\\x1b[2J against the rest" in capsys.readouterr().out
    assert main(["vocab", str(corpus), "--all", "-o", str(table)]) == 0
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert [(row["label"][:2], row["term"]) for row in csv.DictReader(file)] == [
            *[("'=", "当選"), ("'=", "会議"), ("ha", "会議"), ("ha", "当選")]
        ]


def test_a_models_words_do_not_wait_for_pandas(run_jpnb, mail_model):
    imports = run_jpnb("vocab", mail_model, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"numpy" in imports
    assert b"pandas" not in imports


@pytest.mark.parametrize("command", ["vocab", "prune"])
@pytest.mark.parametrize(
    ("output", "message"),
    [("mail.csv", "input"), ("x.pdf", "report's name"), ("absent/x.html", "folder")],
)
def test_a_bad_output_is_refused(capsys, tmp_path, monkeypatch, command, output, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "mail.csv")
    Path("unreadable.xlsx").write_text("The refusal must come before this is opened.")
    assert main([command, "mail.csv", "unreadable.xlsx", "-o", output]) == 1
    assert message in capsys.readouterr().err
    assert Path("mail.csv").read_bytes() == Path(SAMPLE).read_bytes()


def test_examples_are_found_whichever_way_a_label_is_spelt():
    texts = ["当選しました", "会議を開きます"]
    classifier = jpnb.Classifier().fit(texts, [1.0, 0.0])
    [finding] = jpnb.VocabularyReport(classifier, texts, ["1", "0"]).look_up("当選")
    assert finding.examples == ("当選しました",)


def test_labels_that_have_only_keywords_are_not_listed():
    keywords = {"spam": ["当選"], "ham": ["会議"], "shop": ["注文"]}
    texts = ["当選しました", "会議を開きます", "注文を受けました"]
    classifier = jpnb.Classifier(keywords=keywords).fit([], [], unlabelled=texts)
    with pytest.raises(jpnb.JpnbError, match="fewer than two labels"):
        jpnb.VocabularyReport(classifier)
    classifier.fit(texts[:2], ["spam", "ham"], unlabelled=texts[2:])
    report = jpnb.VocabularyReport(classifier)
    assert set(report.terms.label) == {"spam", "ham"}
    assert "当選" in report.to_html()
    with pytest.raises(jpnb.JpnbError, match="no document"):
        jpnb.VocabularyReport(classifier, label="shop")
