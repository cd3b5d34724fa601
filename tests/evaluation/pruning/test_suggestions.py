import random

import pytest

import jpnb

PLACES = ["駅前", "郊外", "都心", "山間", "港町", "城下", "離島", "高原"]
ABOUT = {
    "jobs": ["有効求人倍率が上がる", "面接と採用が増える", "見積書を待つ", "残業が減る"],
    "phones": ["画面が割れる", "電池と充電が弱い", "電波が届く", "新作のケースを買う"],
}
OTHER_WORDS = [
    "フォームに書く",
    "ホームに戻る",
    "値上げの話",
    "値上がりの話",
    "ビールを飲む",
    "ビルを建てる",
]


@pytest.fixture(scope="module")
def corpus():
    """Model-written sentences, in which three words have several spellings."""
    chance, texts, labels = random.Random(0), [], []
    for label, phrases in ABOUT.items():
        for number in range(60):
            parts = [*chance.sample(phrases, 2), chance.choice(OTHER_WORDS)]
            if label == "phones":
                parts.append(
                    ["スマホ", "スマートフォン", "スマホ", "スマフォ"][number % 4] + "の件"
                )
            elif number % 10 == 0:
                parts.append("見積もり書が来た")
            places = "と".join(chance.sample(PLACES, 3))
            texts.append(f"{places}では、{'、'.join(parts)}。\u2028改行")
            labels.append(label)
    return texts, labels


@pytest.fixture(scope="module")
def report(corpus):
    return jpnb.prune(*corpus, models="multinomial")


def test_compounds_come_with_counts_and_examples(report, corpus):
    row = report.compounds.set_index("term").loc["有効求人倍率"]
    assert (row.parts, row.label) == ("有効|求人|倍率", "jobs")
    assert row.total_df == sum("有効求人倍率" in text for text in corpus[0])
    assert all(each.term in each.example for each in report.compounds.itertuples())
    assert not {"有効求人", "求人倍率"} & set(report.compounds.term)


def test_only_spellings_of_one_word_are_merged(report, corpus):
    table = report.spellings
    assert sorted(zip(table.term, table.other, strict=True)) == [
        *(("スマホ", "スマフォ"), ("スマホ", "スマートフォン"), ("見積書", "見積もり書"))
    ]
    for row in table.itertuples():
        assert row.other_df == sum(row.other in text for text in corpus[0])
        assert row.term in row.example
        assert row.other in row.other_example


def test_the_lists_are_read_back(report, corpus, tmp_path):
    report.save_user_dict(compounds := tmp_path / "compounds.txt")
    report.save_synonyms(synonyms := tmp_path / "synonyms.txt")
    classifier = jpnb.Classifier(user_dict=compounds, synonyms=synonyms, min_df=1)
    table = classifier.fit(*corpus).vocabulary_report()
    df = table[~table.pos.str.contains("|", regex=False)].groupby("term").df.sum()
    assert df["有効求人倍率"] == report.compounds.set_index("term").total_df["有効求人倍率"]
    assert df["スマホ"] == 60
    assert not {"倍率", "スマフォ", "スマートフォン", "見積もり書"} & set(df.index)
    assert len(classifier.state_.features.analyzer.dictionary.entries) == len(report.compounds)

    again = jpnb.prune(*corpus, classifier=classifier, models="multinomial")
    assert again.compounds.empty
    assert again.spellings.empty


def test_a_batch_has_no_text_to_quote(corpus):
    texts, labels = corpus
    report = jpnb.prune(jpnb.Classifier().encode(texts), labels, models="multinomial")
    assert report.compounds.empty
    assert "スマホ" in report.to_html()
