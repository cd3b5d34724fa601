import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

import jpnb
from jpnb import limits
from jpnb.cli import COMMANDS, main

PHISHING = "至急、24時間以内に本人確認をしないとアカウントを停止します。"
HOSTILE = "\x1b]0;x\x07\x9b2J\u202e"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, mail_model, request):
    shutil.copy(mail_model, tmp_path / "mail.jpnb")
    shutil.copy(request.config.rootpath / "corpora" / "sample-mail.csv", tmp_path / "mail.csv")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(line, *more, status=0):
        assert main([*line.split(), *more]) == status
        return capsys.readouterr()

    return run


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def records(output):
    return [json.loads(line) for line in output.out.splitlines()]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"  jpnb {command} " in capsys.readouterr().out


def test_train_says_how_it_counted_and_what_it_dropped(run):
    write("more.csv", "text,label\nラベルのない行,\n\n無料です,spam\n")
    output = run("train mail.csv more.csv -o new.jpnb --min-df 3 --alpha 0.5 --threshold spam=0.8")
    assert all(
        part in output.out for part in ("once in a document", "too rare", "0.800", "held out")
    )
    assert "rows with no label: 1" in output.err
    [info] = records(run("info new.jpnb --format json"))
    assert (info["documents"], info["settings"]["min_df"], info["settings"]["alpha"]) == (
        202,
        3,
        0.5,
    )


def test_the_command_and_the_api_make_one_model(run):
    run("train mail.csv -o cli.jpnb --textbook --model bernoulli --prior ham=3,spam=1")
    classifier = jpnb.Classifier.textbook("bernoulli", prior={"ham": 3.0, "spam": 1.0})
    corpus = jpnb.read_corpus("mail.csv")
    classifier.fit(corpus.texts, corpus.labels).save("api.jpnb")
    assert Path("cli.jpnb").read_bytes() == Path("api.jpnb").read_bytes()


def test_classify_gives_a_row_for_each_document(run):
    write(
        "new.csv",
        f"no,text\n1,{PHISHING}\n2,\n3,明日の会議の資料を送ります\n",
    )
    rows = records(run("classify mail.jpnb new.csv --format jsonl"))
    assert [list(row) for row in rows] == [
        ["id", "label", "probability", "unsure", "probabilities"]
    ] * 3
    assert [(row["id"], row["label"]) for row in rows] == [(2, "spam"), (3, "ham"), (4, "ham")]
    assert rows[1]["unsure"] is True
    table = list(csv.DictReader(io.StringIO(run("classify mail.jpnb new.csv --format csv").out)))
    assert [json.loads(row["probabilities"]) for row in table] == [r["probabilities"] for r in rows]
    run("classify mail.jpnb new.csv -o out.jsonl --top 1")
    first = json.loads(Path("out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first["probabilities"] == {"spam": rows[0]["probability"]}


def test_classify_fills_in_the_users_table(run):
    write("new.csv", f"no,本文,label\n007,={PHISHING},x\n")
    run("classify mail.jpnb new.csv -o out.csv")
    [row] = csv.DictReader(io.StringIO(Path("out.csv").read_text(encoding="utf-8-sig")))
    assert (row["no"], row["本文"], row["label"]) == (
        "007",
        f"'={PHISHING}",
        "x",
    )
    assert (row["jpnb_label"], row["jpnb_p(spam)"]) == ("spam", row["jpnb_probability"])


def test_a_refused_document_keeps_its_row_and_fails_the_run(run, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 5)
    output = run("classify mail.jpnb --format jsonl --text 会議 --text 長すぎる文章です", status=1)
    assert [row["id"] for row in records(output)] == [1, 2]
    assert "document 2" in output.err


def test_tables_align_with_wide_characters(run):
    lines = run("tokenize 振込とＰＣとabc").out.splitlines()
    assert len({cell_len(line[: line.index("word")]) for line in lines[1:]}) == 1


def test_tokenize_gives_terms_and_reasons(run):
    rows = records(run("tokenize 振込のお知らせ --format jsonl"))
    assert [(row["written"], row["term"], row["status"]) for row in rows] == [
        ("振込", "振り込み", "kept"),
        ("の", "の", "part of speech"),
        ("お知らせ", "お知らせ", "stop phrase"),
    ]


def test_explain_marks_the_evidence_and_adds_up(run):
    assert "[+" in run("explain mail.jpnb --text 当選しました").out
    [record] = records(run("explain mail.jpnb --text 当選しました --format jsonl"))
    parts = [term["contribution"] for term in record["terms"]] + [*record["remainder"].values()]
    assert sum(parts) == pytest.approx(record["score"])


@pytest.mark.parametrize(
    "line",
    [
        "info odd.jpnb",
        "classify odd.jpnb odd.jsonl --top 2",
        "classify odd.jpnb odd.jsonl --format jsonl",
        "explain odd.jpnb odd.jsonl",
        "vocab odd.jpnb",
    ],
)
def test_control_characters_never_reach_the_terminal(line, run):
    rows = [{"text": f"当選{HOSTILE}です", "label": f"a{HOSTILE}"}, {"text": "会議", "label": "b"}]
    write("odd.jsonl", "\n".join(map(json.dumps, rows)))
    run("train odd.jsonl -o odd.jpnb")
    assert not set(run(line).out) & set("\x1b\x07\x9b\u202e")


def test_learn_move_and_forget(run, messages):
    Path("one.eml").write_bytes(messages["spam"][0])
    Path("empty.mbox").touch()
    assert "Added 1," in run("learn new.jpnb spam=one.eml --textbook").out
    assert "moved 1," in run("learn new.jpnb ham=one.eml --textbook").out
    assert "Spam is a new label" in run("learn mail.jpnb Spam=one.eml").err
    assert "Added 0," in run("learn new.jpnb ham=empty.mbox").out
    assert "another alpha" in run("learn new.jpnb ham=one.eml --alpha 3", status=1).err
    assert records(run("forget new.jpnb one.eml one.eml --format json")) == [
        {"forgotten": 1, "unknown": 1}
    ]


def test_learn_matches_a_label_that_is_a_number(run):
    jpnb.Classifier().fit(["当選", "会議"], [1, 0]).save("numbers.jpnb")
    write("one.txt", "賞金")
    run("learn numbers.jpnb 1=one.txt")
    assert jpnb.load("numbers.jpnb").info()["labels"] == {0: 1, 1: 2}


def test_adjust_and_merge(run):
    [info] = records(run("adjust mail.jpnb --model robinson --min-df 3 --format json"))
    assert (info["model"], info["tuned"]) == ("robinson", True)
    assert "scores" in records(run("classify mail.jpnb --text 当選 --format jsonl"))[0]
    [small] = records(run("adjust mail.jpnb --scoring-only -o small.jpnb --format json"))
    assert (small["terms"]["too rare"], small["can_learn"]) == (0, False)
    assert (
        records(run("merge mail.jpnb mail.jpnb -o twice.jpnb --format json"))[0]["documents"] == 402
    )


def test_train_does_not_replace_what_was_learned(run):
    write("one.txt", "新しい文")
    run("learn mail.jpnb ham=one.txt")
    assert "--force" in run("train mail.csv -o mail.jpnb", status=1).err
    assert jpnb.load("mail.jpnb").info()["documents"] == 202
    run("train mail.csv -o mail.jpnb --force")
    assert jpnb.load("mail.jpnb").info()["documents"] == 201


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train mail.csv -o mail.csv --force", "input"),
        ("train mail.csv -o stop.txt --stopwords stop.txt --force", "input"),
        ("train mail.csv -o stop.txt", "not a model"),
        ("classify mail.jpnb mail.csv -o mail.csv", "input"),
        ("classify mail.jpnb mail.csv -o ./mail.jpnb", "input"),
        ("classify mail.jpnb . -o stop.txt", "input"),
        ("merge mail.jpnb mail.jpnb -o mail.jpnb", "input"),
        ("learn mail.csv spam=stop.txt", "not a jpnb model"),
        ("train empty.csv -o x", "empty"),
        ("train one.csv -o x", "second label"),
        ("train stop.txt -o x", "no labelled document"),
        ("train mail.csv -o x --label-column nope", "nope"),
        ("train mail.csv -o x --min-df 999", "--min-df"),
        ("train mail.csv -o x --alpha -1", "alpha cannot be -1"),
        ("train missing.csv -o x", "missing.csv"),
        ("train mail.csv -o no/x", "folder does not exist"),
        ("info mail.csv", "not a jpnb model"),
        ("forget missing.jpnb mail.csv", "no such model"),
        ("adjust mail.jpnb --model nbsvm", "Train it again"),
        ("adjust mail.jpnb --no-pairs", "Train the model again"),
        ("adjust mail.jpnb --threshold spma=0.9", "not a label"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(line, cause, run):
    write("stop.txt", "確認")
    write("empty.csv", "")
    write("one.csv", "text,label\n文,a\n")
    before = {path: path.read_bytes() for path in Path().glob("[!.]*")}
    output = run(line, status=1)
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert cause in output.err
    assert {path: path.read_bytes() for path in Path().glob("[!.]*")} == before


@pytest.mark.parametrize("line", ["frobnicate", "train", "classify mail.jpnb", "info mail.jpnb -x"])
def test_a_usage_error_is_one_line(line, run):
    assert run(line, status=2).err.count("\n") == 1


@pytest.mark.parametrize(
    ("env", "encoding"),
    [
        ({"PYTHONIOENCODING": "cp932"}, "cp932"),
        ({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "utf-8"),
    ],
)
def test_output_survives_any_console(env, encoding, run_jpnb):
    text = "当選🍣𠮷"
    table = run_jpnb("classify", "mail.jpnb", "--text", text, env=env).stdout.decode(encoding)
    assert "当選" in table
    output = run_jpnb("explain", "mail.jpnb", "--text", text, "--format", "jsonl", env=env).stdout
    assert json.loads(output.decode(encoding))["text"] == text


def test_a_closed_pipe_is_quiet():
    write("many.csv", "text\n" + "会議の資料\n" * 20_000)
    command = [
        sys.executable,
        "-m",
        "jpnb",
        "classify",
        "mail.jpnb",
        "many.csv",
        "--format",
        "jsonl",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only(run_jpnb):
    assert b"Training" not in run_jpnb("train", "mail.csv", "-o", "new.jpnb").stderr
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "jpnb", "train", "mail.csv", "-o", "new.jpnb"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"201 documents" in os.read(screen, 100_000)
    os.close(screen)
    os.close(terminal)


def test_a_name_may_start_with_a_dash(run):
    write("-new.txt", "会議")
    assert records(run("classify --format jsonl -- mail.jpnb -new.txt"))[0]["id"] == "-new.txt"


def test_a_model_remembers_its_text_columns(run):
    run("train mail.csv --text-column subject --text-column text -o both.jpnb")
    assert "skipped 201" in run("learn both.jpnb mail.csv").out
    write("new.jsonl", json.dumps({"text": "", "subject": PHISHING}))
    assert records(run("classify both.jpnb new.jsonl --format jsonl"))[0]["label"] == "spam"
    write("other.csv", "本文\n\n会議\n")
    assert "subject" in run("classify both.jpnb other.csv -o out.csv", status=1).err


def settings_of(name):
    return jpnb.load(name).get_params()


def test_adjust_adds_to_thresholds_and_lists_until_they_are_reset(run):
    write("one.txt", "確認")
    write("two.txt", "会議")
    run("adjust mail.jpnb --threshold spam=0.999 --stopwords one.txt")
    Path("one.txt").unlink()
    run("adjust mail.jpnb --threshold ham=0.8 --stopwords two.txt")
    assert settings_of("mail.jpnb")["thresholds"] == {"spam": 0.999, "ham": 0.8}
    assert settings_of("mail.jpnb")["stopwords"] == ["確認", "会議"]
    run("adjust mail.jpnb --reset stopwords --reset threshold")
    assert settings_of("mail.jpnb")["thresholds"] is None
    assert jpnb.load("mail.jpnb").tokenize("確認")[0].status == "kept"


def test_train_keeps_what_its_owner_adjusted(run):
    run("adjust mail.jpnb --threshold spam=0.999 --min-df 4")
    assert "thresholds" in run("train mail.csv -o mail.jpnb --min-df 2").err
    run("train mail.csv -o mail.jpnb")
    assert settings_of("mail.jpnb")["thresholds"] == {"spam": 0.999}
    assert "Dropping" in run("train mail.csv -o mail.jpnb --force").err
    assert settings_of("mail.jpnb")["thresholds"] is None


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
@pytest.mark.parametrize(
    "line", ["vocab mail.jpnb -o out.html", "classify public.jpnb private.csv -o out.csv"]
)
def test_output_is_as_private_as_its_input(line, run):
    Path(shutil.copy("mail.csv", "private.csv")).chmod(0o640)
    Path(shutil.copy("mail.jpnb", "public.jpnb")).chmod(0o644)
    run(line)
    assert not Path(line.split()[-1]).stat().st_mode & 0o007


def test_a_read_only_file_is_not_replaced(run):
    Path("mail.jpnb").chmod(0o400)
    assert "read-only" in run("adjust mail.jpnb --min-df 3", status=1).err
    assert settings_of("mail.jpnb")["min_df"] is None


def test_tags_work_in_every_command_of_a_model(run):
    topics = {"配送": "荷物が届きません", "返品": "返品したいです", "支払い": "請求が違います"}
    sets = [[tag for at, tag in enumerate(topics) if number >> at & 1] for number in range(8)] * 6
    rows = [
        f"第{'甲乙丙丁戊己'[n // 8]}便。{'。'.join(topics[t] for t in tags)},{'、'.join(tags)}"
        for n, tags in enumerate(sets)
    ]
    write("tags.csv", "\n".join(["text,label", *rows]))
    assert "--tags" in run("train tags.csv -o tags.jpnb", status=1).err
    assert "micro-F1 100.0%" in run("train tags.csv --tags -o tags.jpnb").out
    asking = "--text 荷物が届きません。返品したいです --format jsonl"
    assert {*records(run(f"classify tags.jpnb {asking}"))[0]["tags"]} == {"配送", "返品"}
    assert {each["label"] for each in records(run(f"explain tags.jpnb {asking}"))} == {
        "配送",
        "返品",
    }
    write("more.csv", "text,label\n色が違う,返品;色\n")
    assert "Added 1" in run("learn tags.jpnb more.csv").out
    assert records(run("info tags.jpnb --format json"))[0]["labels"]["色"] == 1
    assert "Forgot 1" in run("forget tags.jpnb more.csv").out
    [info] = records(run("adjust tags.jpnb --threshold 返品=0.9 --format json"))
    assert info["thresholds"]["返品"] == 0.9 and "色" not in info["labels"]
    assert "all with tags" in run("merge tags.jpnb mail.jpnb -o both.jpnb", status=1).err
