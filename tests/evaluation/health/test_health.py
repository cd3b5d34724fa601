import numpy as np
import pandas as pd
import pytest

import jpnb
from jpnb.counting.batch import encode
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.health.leakage import find_giveaways
from jpnb.sources import Document
from jpnb.text.analyzer import Analyzer


@pytest.fixture
def mail(sample):
    return pd.DataFrame({"text": sample[0], "label": sample[1]})


@pytest.fixture
def noise(mail):
    """Real texts with labels that nothing in them predicts."""
    return mail.assign(label=np.random.default_rng(0).permutation(len(mail)) % 2)


def stamped(corpus, *stamps):
    """Put a stamp on each document of label 1, in a place that varies."""
    texts = [
        text[: 3 + row % 9] + stamps[row % len(stamps)] + text[3 + row % 9 :] if label else text
        for row, text, label in corpus.itertuples()
    ]
    return corpus.assign(text=texts)


@pytest.mark.parametrize("model", ["multinomial", "nbsvm"])
def test_a_giveaway_is_named_whole_and_removed_with_its_fragments(noise, model):
    corpus = stamped(noise, *["【Goal-NET 週刊速報】"] * 8, "【ＧＯＡＬ-net 週刊速報】", " goal ")
    result = jpnb.evaluate(corpus, models=model, folds=3)
    [found] = result.giveaways.itertuples()
    assert (found.phrase, found.label, found.elsewhere) == ("【Goal-NET 週刊速報】", 1, 0)
    assert found.documents == corpus.text.str.contains("週刊速報").sum()
    assert {"goal", "週刊速報"} <= set(found.fragments)
    assert result.models.accuracy[model] > 0.85
    assert result.health["without_giveaways"]["accuracy_low"] < 0.5


def test_a_links_host_can_be_a_giveaway(noise):
    corpus = stamped(noise, " https://Goal.example/a ", " http://goal.example/b ")
    result = jpnb.evaluate(corpus, models="multinomial", folds=3)
    assert any("goal.example" in phrase for phrase in result.giveaways.phrase)
    assert result.health["without_giveaways"]["accuracy"] < result.models.accuracy.iloc[0] - 0.1


def test_cutting_passages_equals_tokenizing_the_cut_texts(noise):
    corpus, analyzer = stamped(noise, "。【週刊速報】。"), Analyzer(characters=True)
    data = Dataset.of([Document(*row, {}) for row in corpus.itertuples()], [])
    batch = encode(analyzer, data.texts)
    rest = find_giveaways(data, batch, np.arange(len(data))).cut_from(batch, analyzer)
    expected = encode(analyzer, [text.replace("【週刊速報】", "\n\n") for text in data.texts])

    def cells(each):
        return set(zip(each.matrix.rows, each.terms.ids[each.matrix.columns], strict=True))

    lost, truly_lost = cells(batch) - cells(rest), cells(batch) - cells(expected)
    assert len(truly_lost) > 1000
    assert len(truly_lost - lost) < 0.02 * len(truly_lost)
    assert len(lost - truly_lost) < 0.2 * len(truly_lost)


def test_a_phrase_is_not_tidied_into_a_common_word(noise):
    makers = [f"({name}製)" for name in ("日本", "中国", "韓国", "米国", "台湾", "英国", "独")]
    corpus = stamped(noise, *(f"{maker}{end}" for maker in makers for end in "。、は "))
    corpus.loc[corpus.label == 0, "text"] += "\n木製の机と、鉄製の椅子。"
    giveaways = jpnb.evaluate(corpus, models="multinomial", folds=2, tune=False).giveaways
    assert list(giveaways.phrase[giveaways.label == 1]) == ["製)"]
    assert giveaways.elsewhere.max() == 0


def test_columns_that_give_the_label_away(random_corpus):
    texts, labels = random_corpus(0, sizes=(400, 300, 300), words=200, length=10, contrast=0.3)
    rng = np.random.default_rng(0)
    corpus = pd.DataFrame({"text": texts, "label": labels})
    columns = {
        "reason": np.where(corpus.label == 2, rng.choice(["高い", "遅い"], len(corpus)), ""),
        "amount": [f"{1000 * label + rng.integers(900):,}" for label in labels],
        "name": [f"客{row:04}" for row in corpus.label.argsort().argsort()],
        "age": rng.integers(20, 90, len(corpus)),
    }
    result = jpnb.evaluate(
        corpus.assign(**columns),
        models="multinomial",
        analyzer=str.split,
        feature_columns=[*columns],
    )
    found = result.giveaway_columns
    assert dict(zip(found.column, found.labels, strict=True)) == {
        "reason": [2],
        "amount": [0, 1, 2],
    }
    assert "“reason” gives away “2”" in result.advice()[1].text


def test_unrelated_short_sentences_are_no_duplicates():
    subjects = ["来客数", "受注量", "販売量", "求人数", "客単価", "売上高"]
    endings = ["が減少している。", "が減っている。", "が変わらない。", "が少しずつ増えている。"]
    texts = [subject + ending for subject in subjects for ending in endings]
    long = "新型の感染症の影響から、取引先の工場の稼働率が下がっており、受注も売上も減っている。"
    texts += ["！", "？？", long, long.replace("新型の", ""), texts[0]]
    corpus = pd.DataFrame({"text": texts, "label": np.arange(len(texts)) % 2})
    duplicates = jpnb.evaluate(corpus, models="multinomial", folds=2).duplicates
    assert sorted(duplicates.groupby("set").id.agg(list)) == [[0, 28], [26, 27]]


def test_giveaways_are_sought_in_the_training_part_only(noise):
    result = jpnb.evaluate(noise[:60], test=stamped(noise[60:], "【速報】"), models="multinomial")
    assert result.giveaways.empty
    assert result.health["without_giveaways"] is None


def test_giveaways_that_are_the_whole_vocabulary():
    texts = [f"{label} {row}a {row}b {row}c" for row, label in enumerate("xy" * 20)]
    corpus = pd.DataFrame({"text": texts, "label": list("xy" * 20)})
    result = jpnb.evaluate(corpus, models="multinomial", analyzer=str.split, min_df=2)
    assert list(result.giveaways.phrase.sort_values()) == ["x", "y"]
    assert result.health["without_giveaways"] is None
    assert "no vocabulary is left" in result.to_html()


@pytest.mark.parametrize("with_test_set", [False, True])
def test_wrong_labels_are_found_with_their_evidence(random_corpus, with_test_set):
    texts, labels = random_corpus(1, sizes=(150, 150), words=3000, length=60, contrast=1.5)
    corpus = pd.DataFrame({"text": texts, "label": labels})
    corpus = corpus[corpus.text.str.len() > 200].reset_index(drop=True)
    corpus.loc[[4, 5], "label"] = 1
    parts = np.where(corpus.index % 5, "train", "test")
    result = jpnb.evaluate(
        corpus.assign(part=parts),
        split_column="part" if with_test_set else None,
        models="multinomial",
        analyzer=str.split,
    )
    assert sorted(result.suspects.id) == [4, 5]
    for suspect in result.suspects.itertuples():
        assert (suspect.label, suspect.suggested) == (1, 0)
        assert len(suspect.for_suggested) == 6
        assert set(suspect.for_suggested) <= set(corpus.text[suspect.id].split())


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "fisher", "nbsvm"])
def test_a_suspects_evidence_is_that_of_the_model_that_doubted_it(mail, model):
    train, test = mail[mail.index % 4 > 0], mail[mail.index % 4 == 0]
    swapped = test.assign(label=test.label.map({"spam": "ham", "ham": "spam"}))
    suspects = jpnb.evaluate(train, test=swapped, models=model, folds=2).suspects
    suspect = suspects[suspects.part == "test"].iloc[0]
    why = jpnb.Classifier(model).fit(train.text, train.label).explain(mail.text[suspect.id])
    assert suspect.probability == pytest.approx(why.prediction.probability)
    assert suspect.for_suggested[0] == why.supporting()[0].phrase
    assert len({each.phrase for each in why.supporting(20)} & {*suspect.for_suggested}) >= 4


def test_duplicates_and_conflicts(random_corpus):
    texts, labels = random_corpus(2, sizes=(40, 40), words=5000, length=50, contrast=0.1)
    first, second, third = sorted(texts[:40], key=len)[-3:]
    train = pd.DataFrame({"text": [*texts, first, second + "　"], "label": [*labels, 0, 1]})
    test = pd.DataFrame({"text": [third + " 追伸", "新しい文です"], "label": [0, 1]})
    result = jpnb.evaluate(train, test=test, models="multinomial", analyzer=str.split)
    names = "exact_duplicates", "near_duplicates", "conflicting_texts", "test_copies"
    assert [result.health[name] for name in names] == [2, 1, 1, 1]
    assert list(result.conflicts.id) == [texts.index(second), 81]
    assert list(result.duplicates.part).count("test") == 1
    unseen = result.predictions.iloc[1]
    assert result.health["without_test_copies"]["accuracy"] == (unseen.label == unseen.predicted)


def test_groups_on_both_sides_of_a_split_are_counted(mail):
    corpus = mail.assign(part=np.where(mail.index < 150, "train", "test"), shop=mail.index // 20)
    result = jpnb.evaluate(corpus, split_column="part", group_column="shop", textbook=True)
    assert result.health["test_in_training_groups"] == 10
