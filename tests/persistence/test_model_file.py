import json
import os
import pickle
import shutil
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jpnb
from jpnb.persistence import container
from jpnb.persistence.migration import from_format_1, without_digits

RELEASED = Path(__file__).parents[1] / "model_files"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture
def model(mail_model, tmp_path):
    return shutil.copy(mail_model, tmp_path / "model.jpnb")


def rewritten(path, change, part=0):
    """Change a file's content, and give it a valid checksum."""
    _, parts = container.read(path)
    change(*parts[part])
    with path.open("wb") as file:
        container.write(file, parts)
    return path


@pytest.mark.parametrize("name", ["multinomial", "bernoulli", "nbsvm"])
def test_version_1_files_open_whole(name):
    """Never regenerate these files: they stand for the models that users have."""
    expected = json.loads((RELEASED / "v1-expected.json").read_text(encoding="utf-8"))
    classifier = jpnb.load(RELEASED / f"v1-{name}.jpnb")
    for text, probabilities in expected[name]["answers"].items():
        assert classifier.classify(text).probabilities == pytest.approx(probabilities, abs=1e-9)
    info = classifier.info()
    assert all(info[key] == value for key, value in expected[name]["info"].items())
    if info["can_learn"]:
        with pytest.warns(jpnb.JpnbWarning, match="earlier release"):
            assert classifier.forget(expected["training"]) == (info["documents"], 0)
        assert not any(classifier.info()["terms"].values())


@pytest.mark.parametrize("name", ["mail", "columns", "tags", "keywords"])
def test_version_2_files_open_whole(name):
    """Never regenerate these files either."""
    expected = json.loads((RELEASED / "v2-expected.json").read_text(encoding="utf-8"))[name]
    model = jpnb.load(RELEASED / f"v2-{name}.jpnb")
    for asked, probabilities in expected["answers"]:
        document = asked["mail"].encode() if name == "mail" else asked
        assert model.classify(document).probabilities == pytest.approx(probabilities, abs=1e-6)
    assert {key: model.info()[key] for key in expected["info"]} == expected["info"]
    assert model.learn(document, next(iter(probabilities))).added == 1
    assert model.info()["documents"] == expected["info"]["documents"] + 1


def test_a_version_1_model_goes_on_learning_and_saves_as_version_2(tmp_path):
    training = json.loads((RELEASED / "v1-expected.json").read_text(encoding="utf-8"))["training"]
    classifier = jpnb.load(RELEASED / "v1-multinomial.jpnb")
    ledger, before = classifier.state_.ledger, classifier.predict_proba(training)
    classifier.save(tmp_path / "model")
    classifier = jpnb.load(tmp_path / "model")
    assert (classifier.predict_proba(training) == before).all()
    labels = [ledger.copies(each)[0].label for each in classifier.encode(training).fingerprints]
    assert classifier.learn(training, labels) == (0, 0, len(training))
    # Learning what it knew has given it a sample, and with that it can tune.
    assert classifier.set_params(min_df=1).info()["held_out"]["documents"] == len(training)
    assert classifier.info()["thresholds"]["返品"] == 0.8
    assert classifier.tokenize("楽々便")[0].term == "楽々便"


def test_migration_scrubs_the_numbers_that_version_1_stored():
    words = [b"a\xfea\xfen", b"4980123\xfe<num>\xfen", b"7\xfe<num>\xfen"]
    scrubbed = without_digits(np.frombuffer(b"\xff".join(words), dtype=np.uint8)).tobytes()
    assert scrubbed.split(b"\xff") == [words[0], *[b"<num>\xfe<num>\xfen"] * 2]
    terms = jpnb.load(RELEASED / "v1-multinomial.jpnb").state_.counts.terms
    assert {word.surface for word in terms.words if word.lemma == "<num>"} <= {"<num>"}


def test_a_model_of_other_text_rules_opens_and_forgets_with_a_caveat(model, messages):
    classifier = jpnb.load(rewritten(model, lambda header, _: header.update(text_rules=1)))
    assert classifier.classify(messages["spam"][0]).label == "spam"
    with pytest.warns(jpnb.JpnbWarning, match="read differently"):
        assert classifier.forget(messages["spam"][0]) == (1, 0)


def test_scoring_never_reads_the_sample(model, messages):
    answer = jpnb.load(model).classify(messages["spam"][0])
    with pytest.raises(jpnb.JpnbError, match="would lose its ledger"):
        jpnb.load(model, scoring_only=True).save(model)
    model.write_bytes(model.read_bytes()[:-1000])
    assert jpnb.load(model, scoring_only=True).classify(messages["spam"][0]) == answer


def test_a_model_holds_its_word_lists_and_not_their_paths(sample, tmp_path):
    (tmp_path / "ours.txt").write_text("確認\nmail\n", encoding="utf-8")
    (tmp_path / "words.txt").write_text("楽々便\n", encoding="utf-8")
    lists = {"stopwords": tmp_path / "ours.txt", "user_dict": tmp_path / "words.txt"}
    classifier = jpnb.Classifier(**lists).fit(*sample)
    classifier.save(tmp_path / "whole")
    classifier.save(tmp_path / "small", scoring_only=True)
    assert tmp_path.name.encode() not in (tmp_path / "small").read_bytes()
    for path in lists.values():
        path.unlink()
    for each in (classifier, jpnb.load(tmp_path / "whole")):
        tokens = each.set_params(keep=["を"]).tokenize("確認をお世話になっております")
        assert [token.status for token in tokens if token.kind == "word"][:2] == [
            "stopword",
            "kept",
        ]
        assert each.state_.features.analyzer.phrases == ("お知らせ",)


def test_settings_survive(sample, tmp_path):
    texts, labels = sample[0], [int(label == "spam") for label in sample[1]]
    given = {"prior": {0: 3, 1: 1}, "thresholds": {1: 0.8}, "stopwords": ["mail", "確認"]}
    jpnb.Classifier(**given, keep=["を"]).fit(texts, labels).save(tmp_path / "model")
    loaded = jpnb.load(tmp_path / "model")
    assert {name: loaded.get_params()[name] for name in given} == given
    loaded.learn("確認を", 0)
    assert [t.status for t in loaded.tokenize("確認を") if t.kind == "word"] == ["stopword", "kept"]


def test_a_scoring_only_model_is_small_and_scores_alike(sample, tmp_path):
    classifier = jpnb.Classifier("bernoulli", max_terms=200).fit(*sample)
    classifier.save(tmp_path / "whole")
    classifier.save(tmp_path / "small", scoring_only=True)
    assert (tmp_path / "small").stat().st_size < (tmp_path / "whole").stat().st_size / 10
    small = jpnb.load(tmp_path / "small")
    assert (small.predict_proba(sample[0]) == classifier.predict_proba(sample[0])).all()


def test_a_model_holds_no_code_so_an_analyzer_must_be_given_again(tmp_path):
    jpnb.Classifier.textbook(analyzer=list).fit(["a\n\ud800", "b"], [0, 1]).save(tmp_path / "model")
    with pytest.raises(jpnb.JpnbError, match="analyzer list"):
        jpnb.load(tmp_path / "model")
    assert jpnb.load(tmp_path / "model", analyzer=list).explain("\ud800").label == 0


@pytest.mark.parametrize("content", [b"", b"text,label\n", pickle.dumps(print)])
def test_a_file_that_is_no_model(content, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(jpnb.JpnbError, match="model: is not a jpnb model"):
        jpnb.load(tmp_path / "model")


def test_a_newer_format_or_another_dictionary_is_refused(model):
    with pytest.raises(jpnb.JpnbError, match="was made with the dictionary"):
        jpnb.load(rewritten(model, lambda header, _: header.update(dictionary="ipadic")))
    model.write_bytes(container.MAGIC + b"\3" + model.read_bytes()[9:])
    with pytest.raises(jpnb.JpnbError, match="Upgrade jpnb"):
        jpnb.load(model)


@given(st.data())
def test_any_cut_or_changed_byte_is_noticed(mail_model, tmp_path_factory, data):
    content, path = bytearray(mail_model.read_bytes()), tmp_path_factory.getbasetemp() / "damaged"
    place = data.draw(st.integers(0, 40) | st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[:place] if data.draw(st.booleans()) else content)
    with pytest.raises(jpnb.JpnbError, match="damaged: "):
        jpnb.load(path)


@settings(max_examples=300)
@given(st.data())
def test_a_wrongly_written_file_is_refused_or_usable(mail_model, messages, tmp_path_factory, data):
    def change(header, arrays):
        if data.draw(st.booleans()):
            name = data.draw(st.sampled_from(sorted(arrays)))
            array = arrays[name]
            arrays[name] = data.draw(
                st.sampled_from([array[1:], array + 100, array * 1.0, array[None]])
            )
            return
        key = data.draw(st.sampled_from(sorted(header)))
        while isinstance(header[key], dict) and header[key] and data.draw(st.booleans()):
            header, key = header[key], data.draw(st.sampled_from(sorted(header[key])))
        header[key] = data.draw(st.sampled_from([None, -1, "os.system", [], [[1]], {}]))

    path = rewritten(
        shutil.copy(mail_model, tmp_path_factory.getbasetemp() / "odd"),
        change,
        data.draw(st.integers(0, 1)),
    )
    try:
        classifier = jpnb.load(path)
    except jpnb.JpnbError:
        return
    with suppress(jpnb.JpnbError):
        for text in ("当選のお知らせ", messages["spam"][0]):
            assert 0 <= classifier.explain(text).prediction.probability <= 1
        assert classifier.learn("新しい文", "ham").added == 1
        assert classifier.info()["documents"]


@posix
def test_a_new_model_is_private_and_a_replaced_one_keeps_its_mode(model, tmp_path):
    classifier = jpnb.load(model)
    classifier.save(tmp_path / "new")
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o600
    model.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(model, 1234, 4321)
    before = model.stat()
    (tmp_path / "link").symlink_to(model)
    classifier.save(tmp_path / "link")
    after = model.stat()
    assert after.st_ino != before.st_ino
    assert all(getattr(after, n) == getattr(before, n) for n in ("st_mode", "st_uid", "st_gid"))


def test_an_error_while_editing_saves_nothing(model):
    before = model.read_bytes()
    with pytest.raises(ZeroDivisionError), jpnb.edit(model) as classifier:
        classifier.learn("新しい文", "ham")
        raise ZeroDivisionError
    assert model.read_bytes() == before


def test_eight_learners_at_once_all_count(tmp_path):
    learners = []
    for number in range(8):
        (tmp_path / f"{number}.txt").write_text(f"第{number}の文", encoding="utf-8")
        command = [sys.executable, "-m", "jpnb", "learn", "new.jpnb", f"ham={number}.txt"]
        learners.append(subprocess.Popen(command, cwd=tmp_path))
    assert [learner.wait() for learner in learners] == [0] * 8
    assert jpnb.load(tmp_path / "new.jpnb").info()["documents"] == 8
    assert not list(tmp_path.glob(".*"))


@posix
def test_a_full_disk_leaves_the_old_model(model, run_jpnb):
    import resource

    before = model.read_bytes()
    result = run_jpnb(
        *("learn", model, "ham=-"),
        stdin="新しい文".encode(),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert b"nothing was changed" in result.stderr
    assert model.read_bytes() == before
    assert not list(model.parent.glob("*.tmp"))


KILLED_WRITER = """
import os, sys, jpnb
with jpnb.edit(sys.argv[1]) as classifier:
    classifier.learn("新しい文", "ham")
    os.fsync = lambda descriptor: os._exit(9)
"""


def test_a_killed_writer_leaves_the_old_model_and_no_lasting_litter(model):
    before = model.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, model]).returncode == 9
    assert model.read_bytes() == before
    assert list(model.parent.glob("*.tmp"))
    with jpnb.edit(model) as classifier:
        assert classifier.learn("新しい文", "ham").added == 1
    assert not list(model.parent.glob("*.tmp"))


def as_if_older(path):
    """Leave a model what one of format 1 has after migration: no sample, and no facts."""

    def change(header, arrays):
        header["facts"], arrays["ledger.flags"] = None, arrays["ledger.flags"] | 2
        arrays |= {n: a[: n.endswith("bounds")] for n, a in arrays.items() if "sample." in n}

    return jpnb.load(rewritten(path, change, part=1))


def test_an_older_model_keeps_its_tuning_through_a_few_lessons(model):
    classifier = as_if_older(model)
    before = classifier.info()
    classifier.learn([f"当選{each}のお知らせ" for each in "あいうえお"], "spam")
    assert all(classifier.info()[key] == before[key] for key in ("calibration", "thresholds"))


def test_an_older_ledger_knows_a_message_that_is_now_marked_as_forged(model, messages):
    verdict = b"Authentication-Results: mx.example.jp; dmarc=fail header.from=%s\n"
    domain = jpnb.read_mail(raw := messages["spam"][0]).sender_address.partition("@")[2]
    forged, classifier = verdict % domain.encode() + raw, as_if_older(model)
    assert len(set(classifier.encode([raw, forged]).fingerprints)) == 2
    assert classifier.learn(forged, "spam") == (0, 0, 1)
    assert classifier.info()["documents"] == 201
    assert classifier.learn([forged, raw], ["spam", "ham"]) == (1, 0, 1)
    assert classifier.info()["labels"] == {"ham": 112, "spam": 90}


def test_version_1_figures_are_not_shown_if_adjust_may_have_outdated_them(request):
    path = request.config.rootpath / "tests" / "model_files" / "v1-multinomial.jpnb"
    _, [(header, arrays)] = container.read(path)
    header["learned"] = 0

    def is_outdated(**settings):
        given = {name: getattr(jpnb.Settings, name) for name in header["requested"]} | settings
        parts = from_format_1(header | {"requested": given}, arrays)
        return parts[0].header["history"]["changes_since_tuning"] > 0

    assert is_outdated(max_terms=2)
    assert not is_outdated(thresholds=0.9)
