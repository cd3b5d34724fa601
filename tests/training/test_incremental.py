import copy
import pickle
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.mail.stamp import stamp

TEXTS = ["当選しました", "会議の資料", "会議は3時", "会議は4時", "当選の資料です", ""]
steps = st.tuples(
    st.sampled_from(["learn", "forget", "partial_fit", "look"]),
    st.lists(st.sampled_from(TEXTS), max_size=3),
    st.sampled_from(["ham", "spam", "news"]),
)


@given(st.lists(steps, max_size=10))
def test_counts_always_equal_a_fresh_count_of_the_ledger(table_of, history):
    classifier, ledger = jpnb.Classifier(), []
    for action, texts, label in history:
        if action == "learn":
            classifier.learn(texts, label)
            ledger += [(text, label) for text in dict.fromkeys(texts) if text not in dict(ledger)]
            ledger = [(text, label if text in texts else old) for text, old in ledger]
        elif action == "forget":
            classifier.forget(texts)
            ledger = [row for row in ledger if row[0] not in texts]
        elif action == "partial_fit":
            classifier.partial_fit(texts, [label] * len(texts))
            ledger += [(text, label) for text in texts]
        else:
            assert classifier.info()["documents"] == len(ledger)
    fresh = jpnb.Classifier().partial_fit([row[0] for row in ledger], [row[1] for row in ledger])
    assert table_of(classifier) == table_of(fresh)
    assert classifier.classify("会議の資料") == fresh.classify("会議の資料")


def test_learning_equals_fitting(sample, table_of):
    grown = jpnb.Classifier()
    for text, label in zip(*sample, strict=True):
        grown.learn(text, label)
    fitted = jpnb.Classifier().fit(*sample)
    assert table_of(grown) == table_of(fitted)
    assert (grown.predict_proba(sample[0]) == fitted.predict_proba(sample[0])).all()


def test_a_message_counts_once_wherever_it_has_been(messages):
    classifier, raw = jpnb.Classifier(), messages["spam"][0]
    travelled = stamp(b"Status: RO\n" + raw + b"\n", "spam; probability=1.0").replace(
        b"\n", b"\r\n"
    )
    assert classifier.learn(raw, "spam") == (1, 0, 0)
    assert classifier.learn(travelled, "spam") == (0, 0, 1)
    assert classifier.learn(jpnb.read_mail(travelled), "ham") == (0, 1, 0)
    assert classifier.info()["labels"] == {"ham": 1}
    assert classifier.forget([raw, "知らない文"]) == (1, 1)


def test_forgotten_words_leave_the_file(mail_model, table_of, tmp_path):
    classifier = jpnb.load(mail_model)
    classifier.learn("合言葉はズンドコベロンチョ", "ham")
    classifier.save(tmp_path / "model")
    assert "ベロンチョ".encode() in (tmp_path / "model").read_bytes()
    with jpnb.edit(tmp_path / "model") as classifier:
        classifier.forget("合言葉はズンドコベロンチョ")
    assert "ベロンチョ".encode() not in (tmp_path / "model").read_bytes()
    assert table_of(jpnb.load(tmp_path / "model")) == table_of(jpnb.load(mail_model))


def test_counts_outgrow_the_narrow_types_they_were_saved_in(tmp_path):
    classifier = jpnb.Classifier.textbook(analyzer=str.split).fit(
        ["a"] * 127 + ["b"], [0] * 127 + [1]
    )
    classifier.save(tmp_path / "model")
    classifier = jpnb.load(tmp_path / "model").partial_fit(["a"] * 3, [0] * 3)
    assert classifier.explain("a").terms[0].documents[0] == 130


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "robinson", "auto"])
def test_a_growing_model_is_unsure_until_it_knows_two_labels(model, messages, tmp_path):
    path, spam = tmp_path / "model", messages["spam"]
    for raws, label in (([], "spam"), (spam[:60], "spam"), (messages["ham"][:2], "ham")):
        with jpnb.edit(path, create=jpnb.Classifier(model)) as classifier:
            classifier.learn(raws, label)
        assert all(each.unsure for each in jpnb.load(path).classify_all(spam))
    classifier.learn(messages["ham"], "ham")
    assert sum(each.verdict == "spam" for each in classifier.classify_all(spam[:60])) > 30
    assert classifier.info()["tuned"]


def test_learning_tunes_again_but_never_changes_what_the_user_set(sample):
    texts, labels = sample
    classifier = jpnb.Classifier(alpha=0.7, thresholds={"ham": 0.8}).fit(texts[:60], labels[:60])
    before = classifier.info()
    classifier.learn(texts[60:], labels[60:])
    after = classifier.info()
    assert (after["settings"]["alpha"], after["thresholds"]["ham"]) == (0.7, 0.8)
    assert after["calibration"] != before["calibration"]
    assert after["held_out"]["documents"] == len(texts)


def test_merged_shards_equal_one_training(sample, table_of):
    texts, labels = sample
    first, *others = (jpnb.Classifier().fit(texts[at::3], labels[at::3]) for at in range(3))
    assert table_of(first.merge(*others)) == table_of(jpnb.Classifier().fit(texts, labels))
    with pytest.raises(jpnb.JpnbError, match="count text differently"):
        first.merge(jpnb.Classifier.textbook().fit(texts, labels))


def test_models_that_cannot_learn_say_why(sample, mail_model, tmp_path):
    with pytest.raises(jpnb.JpnbError, match="fitted to all the documents"):
        jpnb.Classifier("nbsvm", tune=False).fit(*sample).learn("当選", "spam")
    jpnb.load(mail_model).save(tmp_path / "small", scoring_only=True)
    with pytest.raises(jpnb.JpnbError, match="scoring only"):
        jpnb.load(tmp_path / "small").forget("当選")


@pytest.mark.parametrize(
    ("settings", "label"),
    [({"model": "robinson"}, "c"), ({"prior": {"a": 1, "b": 2}}, "c")],
)
def test_a_refused_label_leaves_the_model_usable(settings, label):
    classifier = jpnb.Classifier(**settings).fit(TEXTS[:2], ["a", "b"])
    with pytest.raises(jpnb.JpnbError):
        classifier.learn("第三の文", label)
    assert classifier.info()["labels"] == {"a": 1, "b": 1}


def test_a_mailboxs_escaping_does_not_make_a_new_message():
    copies = [b"Subject: a\n\nhello\n" + marks + b"From here\n" for marks in (b"", b">", b">>")]
    assert jpnb.Classifier().learn(copies, "ham") == (1, 0, 2)


def test_learning_the_training_rows_again_changes_nothing():
    texts, labels = ["確認しました"] * 4 + ["会議です", "当選です"], list("AAABAB")
    classifier = jpnb.Classifier().fit(texts, labels)
    before = classifier.state_
    assert classifier.learn(texts, labels) == (0, 0, 6)
    assert classifier.state_ is before
    assert classifier.learn("確認しました", "B") == (0, 1, 0)
    assert classifier.info()["labels"] == {"A": 1, "B": 5}


@pytest.mark.parametrize("call", ["learn", "partial_fit"])
def test_a_call_that_raises_midway_keeps_nothing(call, sample, table_of, monkeypatch):
    monkeypatch.setattr("jpnb.counting.pipeline.BATCH_CHARACTERS", 100)
    classifier, expected = (jpnb.Classifier(workers=1).fit(TEXTS[:2], ["a", "b"]) for _ in "12")
    for each in (classifier, expected):
        each.learn("先に覚えた文", "a")
    with pytest.raises(jpnb.JpnbError, match="cannot be a label"):
        getattr(classifier, call)(sample[0][:50], ["c"] * 49 + [None])
    assert table_of(classifier) == table_of(expected)


SECRET = "カード番号は4980123456789012、暗証はゑゐヱヰホゲラッチョ。振込はhttps://himitsu.example/x"


@pytest.mark.parametrize("settings", [{}, {"characters": True}])
def test_forgetting_leaves_nothing_of_a_document(settings, tmp_path):
    texts, labels = ["振り込みは3日です", "会議は4時です"] * 3, ["a", "b"] * 3
    classifier = jpnb.Classifier(**settings).fit(texts, labels)
    classifier.save(tmp_path / "before")
    classifier.learn(SECRET, "a")
    classifier.save(tmp_path / "during")
    assert b"4980123456789012" not in (tmp_path / "during").read_bytes()
    assert b"himitsu" in (tmp_path / "during").read_bytes()
    with jpnb.edit(tmp_path / "during") as classifier:
        classifier.forget(SECRET)
    content = (tmp_path / "during").read_bytes()
    assert [w for w in ("himitsu", "ホゲ", "暗証", "振込") if w.encode() in content] == []
    before, after = (jpnb.load(tmp_path / name).state_ for name in ("before", "during"))
    assert after.counts.terms.ids.tolist() == before.counts.terms.ids.tolist()
    assert after.sample.batch.fingerprints.tolist() == before.sample.batch.fingerprints.tolist()


def test_a_forgotten_sender_leaves_the_file(mail_model, tmp_path):
    raw = "From: 内緒商店 <info@naisho.example>\nSubject: ご案内\n\n本文です".encode()
    classifier = jpnb.load(mail_model)
    classifier.learn(raw, "ham")
    classifier.save(tmp_path / "model")
    with jpnb.edit(tmp_path / "model") as classifier:
        classifier.forget(raw)
    assert b"naisho" not in (tmp_path / "model").read_bytes()


def test_a_slow_learn_does_not_stall_another_classifier(mail_model):
    started, finish = threading.Event(), threading.Event()

    def slowly():
        started.set()
        assert finish.wait(60)
        yield "遅い文"

    learner = threading.Thread(target=jpnb.load(mail_model).learn, args=(slowly(), "ham"))
    learner.start()
    assert started.wait(60)
    assert jpnb.load(mail_model).learn("速い文", "ham").added == 1
    assert learner.is_alive()
    finish.set()
    learner.join()


def test_a_label_is_the_same_in_any_spelling():
    classifier = jpnb.Classifier().fit(TEXTS[:2], [1, 2])
    classifier.learn(["一つ目", "二つ目"], ["1", 2.0])
    classifier.merge(jpnb.Classifier().fit(TEXTS[2:4], ["2", "10"]))
    assert classifier.info()["labels"] == {1: 2, 2: 3, 10: 1}
    assert classifier.score(TEXTS[:2], ["1", "2"]) == classifier.score(TEXTS[:2], [1, 2]) > 0
    with pytest.warns(jpnb.JpnbWarning, match="differ only in width, case or spacing"):
        jpnb.Classifier().fit(TEXTS[:2], ["Spam", "spam"])


def test_forgetting_a_label_that_the_prior_needs_is_refused_at_once():
    classifier = jpnb.Classifier(prior=[1, 2]).fit(TEXTS[:2], ["a", "b"])
    with pytest.raises(jpnb.JpnbError, match="prior that names its labels"):
        classifier.forget(TEXTS[0])
    assert classifier.info()["labels"] == {"a": 1, "b": 1}
    classifier.set_params(prior={"a": 1, "b": 2}).forget(TEXTS[0])
    assert classifier.info()["labels"] == {"b": 1}


def test_a_model_of_two_labels_can_rename_one():
    classifier = jpnb.Classifier("robinson").fit(TEXTS[:2], ["a", "b"])
    assert classifier.learn(TEXTS[1], "c").moved == 1
    assert classifier.info()["labels"] == {"a": 1, "c": 1}


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c))]
)
def test_a_copy_learns_on_its_own(duplicate):
    classifier = jpnb.Classifier().fit(TEXTS[:2], ["a", "b"])
    classifier.learn(TEXTS[2], "a")
    twin = duplicate(classifier)
    twin.learn(TEXTS[3], "b")
    assert classifier.info()["labels"] == {"a": 2, "b": 1}
    assert twin.info()["labels"] == {"a": 2, "b": 2}


def test_a_pickle_holds_nothing_of_a_forgotten_document():
    classifier = jpnb.Classifier().fit([*TEXTS[:2], SECRET], ["a", "b", "a"])
    classifier.forget(SECRET)
    assert b"himitsu" not in pickle.dumps(classifier)


def test_a_model_of_keywords_may_forget_before_its_first_use(tmp_path):
    classifier = jpnb.Classifier(keywords={"a": ["会議"], "b": ["当選"]})
    classifier.learn(TEXTS[:3], "c")
    classifier.forget(TEXTS[0])
    classifier.save(tmp_path / "model")
    assert jpnb.load(tmp_path / "model").info()["labels"] == {"a": 0, "b": 0, "c": 2}


def test_settings_that_cannot_work_are_refused_by_the_first_lesson():
    classifier = jpnb.Classifier(keywords={"a": ["会議"], "b": ["当選"]}, max_evenness=0.9)
    with pytest.raises(jpnb.JpnbError, match="max_evenness"):
        classifier.learn(TEXTS[0], "b")
    assert classifier.set_params(max_evenness=1).learn(TEXTS[0], "b").added == 1
    assert classifier.info()["labels"] == {"a": 0, "b": 1}
