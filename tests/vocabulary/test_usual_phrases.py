import pytest

import jpnb


def report_of(*groups, top=None, **settings):
    """Label a has each (text, copies); label b has something else."""
    texts = [text for text, copies in groups for _ in range(copies)]
    labels = ["a"] * len(texts) + ["b"] * len(texts)
    classifier = jpnb.Classifier(tune=False, **settings).fit(texts + ["猫"] * len(texts), labels)
    return classifier.vocabulary_report(top, label="a")


def phrases_of(*groups, **settings):
    table = report_of(*groups, **settings)
    return dict(zip(table.term, table.phrase, strict=True))


@pytest.mark.parametrize(
    ("text", "term", "phrase"),
    [
        ("お客様へ", "客様", "お客様"),
        ("インバウンドが戻る", "バウンド", "インバウンド"),
        ("前年同月比で増えた", "同月比", "前年同月比"),
        ("利益は3億円減少した", "円減少", "<num>円減少"),
        ("消費が冷え込んでいる", "が冷え込ん", "冷え込む"),
        ("景気は変わらない", "は変わら", "変わらない"),
        ("無料のWi-Fiです", "fi", "wi-fi"),
    ],
)
def test_a_term_is_named_by_the_phrase_that_it_always_stands_in(text, term, phrase):
    assert phrases_of((text, 10))[term] == phrase


def test_a_chain_passes_through_a_common_word():
    phrases = phrases_of(("有効求人倍率は高い", 10), ("求人が多い", 40))
    assert phrases["有効求人"] == phrases["倍率"] == "有効求人倍率"
    assert phrases["求人"] == "求人"


def test_no_phrase_is_invented():
    phrases = phrases_of(("新型コロナウイルスの話", 50), ("コロナ禍の話", 5))
    assert phrases["コロナ"] == "新型コロナウイルス"
    assert phrases["コロナ禍"] == "コロナ禍"


def test_a_top_list_leaves_out_a_piece_of_many_compounds():
    groups = [(f"{each}量が多い", 10) for each in ("販売", "受注", "生産")]
    assert sorted(report_of(*groups, top=10).term) == ["受注量", "多い", "生産量", "販売量"]


def test_a_stopped_word_does_not_come_back_in_a_phrase():
    table = report_of(("新型コロナウイルスの話", 10), top=10, stop_containing=["コロナ"])
    assert "ウイルス" in set(table.term)
    assert not table.term.str.contains("コロナ").any()


def test_a_verb_keeps_a_form_that_was_written():
    groups = ("お勧めします", 10), ("本を勧める", 1), ("申し訳ございません", 10), ("ございます", 12)
    terms = set(report_of(*groups, top=10).term)
    assert "お勧め" in terms
    assert not {"お勧める", "申し訳ございます"} & terms
