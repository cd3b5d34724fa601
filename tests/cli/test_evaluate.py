import json
import mailbox
import shlex

import numpy as np
import pandas as pd
import pytest

import jpnb
from jpnb.cli import main


@pytest.fixture
def tables(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = pd.DataFrame({"text": sample[0], "label": sample[1]})
    parts = {"train": corpus[:120], "a": corpus[120:160], "b": corpus[160:]}
    for name, part in parts.items():
        part.to_csv(f"{name}.csv", index=False)
    return parts


def test_textbook_accuracy_equals_training_and_classifying(tables, capsys):
    command = "evaluate train.csv --test a.csv --test b.csv --textbook --alpha 0.3 --format json"
    assert main(command.split()) == 0
    models = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["models"]
    train, test = tables["train"], pd.concat([tables["a"], tables["b"]])
    assert {"multinomial", "bernoulli"} <= models.keys()
    for name, scores in models.items():
        classifier = jpnb.Classifier.textbook(name, alpha=0.3).fit(train.text, train.label)
        assert scores["accuracy"] == classifier.score(test.text, test.label)


def test_mailboxes_and_a_label_with_control_characters(messages, tmp_path, capsys):
    for label, raws in messages.items():
        box = mailbox.mbox(tmp_path / f"{label}.mbox")
        for raw in raws:
            box.add(raw)
        box.close()
    sources = [f"spam={tmp_path}/spam.mbox", f"ok\x1b[2J={tmp_path}/ham.mbox"]
    options = ["--model", "fisher", "--false-alarm-rate", "0.05", "-o", str(tmp_path / "a.html")]
    assert main(["evaluate", *sources, *options, "--lang", "ja"]) == 0
    summary = capsys.readouterr().out
    assert "201 documents, 2 labels, 5 folds" in summary
    assert "Thresholds on spam for at most 5% false alarms" in summary
    assert "\x1b" not in summary
    assert "誤検知" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("train.csv", "part of this command's input"),
        ("a.csv", "part of this command's input"),
        ("report.pdf", "not a report's name"),
        ("missing/report.html", "folder that exists"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(tables, capsys, monkeypatch, output, message):
    monkeypatch.setattr("jpnb.reports.evaluation.evaluate", pytest.fail)
    assert main(["evaluate", "train.csv", "--test", "a.csv", "-o", output]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["html", "json", "csv", "xlsx"])
def test_texts_that_cannot_be_encoded_or_are_empty(sample, tmp_path, capsys, suffix):
    rows = [
        ("\ud800\0速報" * (label == "spam") + text, label)
        for text, label in zip(*sample, strict=True)
    ]
    rows += [("", "spam"), ("", "ham"), (rows[0][0], "\udc80")]
    lines = (json.dumps({"text": text, "label": label}) for text, label in rows)
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    output = tmp_path / f"report.{suffix}"
    assert main(["evaluate", str(tmp_path / "a.jsonl"), "--textbook", "-o", str(output)]) == 0
    assert "Texts under more than one label: 2" in capsys.readouterr().out
    assert output.stat().st_size


def as_json(capsys, command):
    assert main([*shlex.split(command), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize("rate", [0, 0.3])
def test_the_command_trains_the_model_that_the_threshold_was_found_for(tables, capsys, rate):
    options = f"--model bernoulli --model robinson --no-pairs --false-alarm-rate {rate}"
    report = as_json(capsys, f"evaluate train.csv --test a.csv {options}")
    best = report["models"][report["best"]]
    point = best["threshold"]
    assert point["threshold"] >= 0.5
    assert report["command"] == (
        f"jpnb train train.csv -o model.jpnb --model {report['best']} --no-pairs "
        f"--threshold spam={point['threshold']}"
    )
    as_json(capsys, report["command"].removeprefix("jpnb "))
    tested = as_json(capsys, "test model.jpnb a.csv")["models"]["model.jpnb"]
    assert tested["log_loss"] == pytest.approx(best["log_loss"])
    for name in ("false_alarm_rate", "miss_rate"):
        assert tested["threshold"][f"own_{name}"] == point[name]


def test_the_users_own_threshold_stays_in_the_command(tables, capsys):
    report = as_json(capsys, "evaluate train.csv --model fisher --textbook --threshold 0.7")
    assert report["command"].endswith("--model fisher --textbook --threshold 0.7")


def test_test_says_which_model_is_better(tables, capsys):
    train = tables["train"]
    jpnb.Classifier().fit(train.text, train.label).save("new.jpnb")
    jpnb.Classifier().fit(train.text[:4], ["ham", "spam"] * 2).save("old.jpnb")
    command = ["test", "new.jpnb", "a.csv", "b.csv", "--against", "old.jpnb"]
    command += ["--false-alarm-rate", "0.01"]
    assert main([*command, "-o", "report.html"]) == 0
    summary = capsys.readouterr().out
    assert "new.jpnb clearly beats old.jpnb." in summary
    assert "jpnb adjust new.jpnb --threshold spam=0." in summary
    assert main([*command, "-o", "old.jpnb"]) == 1
    assert "part of this command's input" in capsys.readouterr().err


def test_time_segments_and_order(tables, capsys):
    table = tables["train"]
    table.assign(月=202401 + table.index % 4, 店=table.index % 2).to_csv("t.csv", index=False)
    options = ["--time-column", "月", "--by", "店", "--order", "spam、ham", "--textbook"]
    assert main(["evaluate", "t.csv", *options, "--model", "multinomial"]) == 0
    summary = capsys.readouterr().out
    for part in ("the latest 60 by 月 tested in 2 periods", "multinomial by 店:", "kappa"):
        assert part in summary


def test_a_spam_filter_is_loosened_only_on_request(tables, capsys):
    evaluate = "evaluate train.csv --test a.csv --model multinomial"
    report = as_json(capsys, evaluate)
    assert report["models"]["multinomial"]["threshold"]["own_false_alarm_rate"] == 0
    assert report["command"] == "jpnb train train.csv -o model.jpnb --model multinomial"
    assert "--threshold spam=" in as_json(capsys, f"{evaluate} --false-alarm-rate 0.01")["command"]
    as_json(capsys, report["command"].removeprefix("jpnb "))
    assert as_json(capsys, "test model.jpnb a.csv")["command"] is None
    # A filter that does raise too many false alarms is still tightened.
    test = tables["a"]
    chance = jpnb.load("model.jpnb").predict_proba(test.text)[:, 1]
    test.assign(label=np.where(chance == chance.max(), "spam", "ham")).to_csv("strict.csv")
    assert "--threshold spam=" in as_json(capsys, "test model.jpnb strict.csv")["command"]


@pytest.mark.parametrize("command", ["classify", "explain", "learn", "test"])
@pytest.mark.parametrize("name", ["note.txt", "note.eml"])
def test_mail_and_text_lack_a_feature_column(tables, capsys, tmp_path, command, name):
    train = tables["train"].assign(region=["east", "west"] * 60)
    jpnb.Classifier(feature_columns=["region"]).fit(train).save("model.jpnb")
    (tmp_path / name).write_text(
        "From: a@example.com\nSubject: x\n\n当選" if "eml" in name else "当選"
    )
    source = f"spam={name}" if command in ("learn", "test") else name
    assert main([command, "model.jpnb", source]) == 1
    assert "column 'region'" in capsys.readouterr().err
    with pytest.raises(jpnb.JpnbError, match="column 'region'"):
        jpnb.load("model.jpnb").predict(jpnb.read_corpus(name, columns=["region"]))


def test_unlabelled_text_needs_no_columns_and_has_one_model(tables, capsys):
    tables["train"].assign(region=["east", "west"] * 60).to_csv("regions.csv", index=False)
    report = as_json(
        capsys, "evaluate regions.csv --feature-column region --unlabelled b.csv --folds 2"
    )
    assert list(report["models"]) == ["selftrained"]
    as_json(capsys, report["command"].removeprefix("jpnb "))
    assert jpnb.load("model.jpnb").feature_columns


def test_a_test_on_learned_documents_promises_nothing(tables, capsys):
    jpnb.Classifier().fit(tables["train"]).save("model.jpnb")
    assert main(["test", "model.jpnb", "train.csv", "--false-alarm-rate", "0.01"]) == 0
    advice = capsys.readouterr().out.partition("What to do:\n")[2]
    assert advice.startswith("- This test says little about new documents")
    assert "new documents right" not in advice
    assert "jpnb adjust" not in advice


def test_a_wide_lead_counts_though_the_spam_is_four_campaigns(tables, capsys):
    jpnb.Classifier().fit(tables["train"]).save("model.jpnb")
    test = pd.concat([tables["a"], tables["b"]])
    ham, spam = test[test.label == "ham"], test[test.label == "spam"]
    pd.concat([ham, *[spam[:4]] * 8]).to_csv("campaigns.csv", index=False)
    report = as_json(capsys, "test model.jpnb campaigns.csv")
    assert report["baseline"]["p_value"] > 0.05
    assert report["beats_baseline"]


def test_a_model_given_as_a_source_is_sent_to_test(tables, mail_model, capsys):
    assert main(["evaluate", str(mail_model), "a.csv"]) == 1
    assert "use `jpnb test`" in capsys.readouterr().err


def test_rows_that_are_learned_without_a_label_are_not_called_skipped(tables, capsys):
    pd.concat([tables["a"], tables["b"].assign(label="")]).to_csv("partly.csv", index=False)
    assert main(["train", "partly.csv", "--unlabelled", "partly.csv", "-o", "model.jpnb"]) == 0
    notices = capsys.readouterr().err
    assert notices.count("Read partly.csv") == 1
    assert "no label" not in notices
