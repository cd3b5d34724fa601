import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.evaluation.health.concordance import Concordance, literal


def grown(texts, seed):
    concordance = Concordance(texts)
    return concordance.commonest(concordance.grow(concordance.find(literal(seed))))[0][0]


@pytest.mark.parametrize(
    ("line", "seed", "phrase"),
    [
        ("{}【Daily Goal】{}", "goal", "【Daily Goal】"),
        ("{}\n・ＮＥＴ－ＬＡＢ編集部：\n{}", "lab", "ＮＥＴ－ＬＡＢ編集部"),
        ("{}「お客様相談室{}", "相談", "お客様相談室"),
        ("{}★◆◇{}", "◆", "★◆◇"),
    ],
)
def test_a_term_grows_into_its_phrase_as_written(line, seed, phrase):
    assert grown([line.format(each, each) for each in "犬猫鳥魚虫馬"], seed) == phrase


def test_a_phrase_does_not_end_inside_a_latin_word():
    assert grown([f"goal net{end}" for end in ("work", "work", "ball", "ting")], "goal") in (
        "goal network",
        "goal netball",
        "goal netting",
    )


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("max", "climax max maximum s-max", ["max", "max"]),
        ("第1回", "第25回 第回", ["第25回"]),
        ("0円", "1200円と円", ["1200円"]),
        ("(a+b)", "(a+b) aab", ["(a+b)"]),
    ],
)
def test_patterns(phrase, text, found):
    assert re.findall(literal(phrase), text) == found


@given(st.lists(st.text("あいİ㌔\n\0\ud800", max_size=8), min_size=1, max_size=6))
def test_cutting_touches_nothing_else(texts):
    concordance = Concordance(texts)
    spans = concordance.find("あい")
    rows, whole, rest = concordance.surroundings([spans, spans])
    assert whole == [texts[row] for row in rows] == [text for text in texts if "あい" in text]
    assert rest == [text.replace("あい", "\n\n") for text in whole]
    holders = [row for row, text in enumerate(texts) for _ in range(text.count("あい"))]
    assert concordance.rows(spans).tolist() == holders
