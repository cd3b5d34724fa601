"""What to do about an evaluation, in plain words for a reader with no statistics."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from jpnb.evaluation.result import EvaluationResult, Ranking
from jpnb.reports.html.render import translate

Translate = Callable[[str, str], str]

# Smaller changes of accuracy are not worth anyone's time.
WORTH_A_STEP = 0.01
MOST_NAMED = 3
WEAK_F1 = 0.5


class Step(NamedTuple):
    """One piece of advice."""

    text: str
    is_warning: bool = False
    command: str = ""
    """What to type, if anything."""


def label_advice(result: EvaluationResult, lang: str, command: str) -> list[Step]:
    """Return the steps, the most important first. `command` makes the recommended model."""
    t = partial(translate, lang)
    return [
        verdict(result, t),
        *flattery(result, t),
        *how_to_use(result, t, command),
        *weak_segments(result, t),
        *improvements(result, t),
    ]


def tag_advice(result: Ranking, lang: str, command: str) -> list[Step]:
    """Return the same for taggers."""
    t, best = partial(translate, lang), result.models.iloc[0]
    found, right = in_100(best.recall), in_100(np.nan_to_num(best.precision))
    score, blind = in_100(best.micro_f1), in_100(result.baseline["micro_f1"])
    text = t(
        f"{subject(result)} finds about {found} of 100 tags, and {right} of 100 tags that it gives "
        f"are right. That scores {score} of 100, where guessing scores {blind}.",
        f"{result.best} は付けるべきタグ 100 個のうち約 {found} 個を見つけ、付けたタグの "
        f"{right}% が正解です。100 点中 {score} 点で、当て推量では {blind} 点です。",
    )
    steps = [judged(result, text, t), *seen_before(result, t)]
    if command:
        steps.append(
            Step(t("Train it with this command.", "次のコマンドで学習します。"), False, command)
        )
    tags = result.labels[result.labels.model == result.best]
    if len(weak := tags[tags.f1 < WEAK_F1].sort_values("documents", ascending=False)):
        names = listed(list(weak.label), t)
        text = t(
            f"It is wrong more often than right about {len(weak)} of the {len(tags)} tags: "
            f"{names}. Check those by hand, and tag more examples of them.",
            f"{len(tags)} 種類のうち {len(weak)} 種類のタグ（{names}）は、誤りの方が多くなります。"
            "人が確認し、例を増やしてください。",
        )
        steps.append(Step(text))
    return [*steps, *weak_segments(result, t)]


def subject(result: Ranking) -> str:
    """Return what English calls the best model, once the verdict has begun."""
    is_named = result.beats_baseline and not result.design["saved_models"]
    return "It" if is_named else result.best


def in_100(share: float) -> str:
    """Return a share as a count in 100, with a decimal where rounding would claim all or none.

    >>> [in_100(share) for share in (0.945, 0.998, 0.0004, 1.0)]
    ['94', '99.8', '0.04', '100']
    """
    for digits in range(5):
        if (rounded := round(100 * share, digits)) not in (0, 100):
            break
    return f"{rounded:g}"


def listed(names: list[object], t: Translate) -> str:
    quoted = [t(f"“{name}”", f"「{name}」") for name in names[:MOST_NAMED]]
    return t(", ", "").join(quoted) + t(" and others", "など") * (len(names) > MOST_NAMED)


def verdict(result: EvaluationResult, t: Translate) -> Step:
    best, baseline = result.models.iloc[0], result.baseline
    right = in_100(best.accuracy)
    low, high = math.floor(100 * best.accuracy_low), math.ceil(100 * best.accuracy_high)
    blind, label = in_100(baseline["accuracy"]), baseline["label"]
    if is_mostly_learned(result):
        score = t(
            f"{result.best} gets {right} of 100 of them right.",
            f"{result.best} はこれらの文書 100 件のうち {right} 件に正解します。",
        )
        return judged(result, score, t)
    score = t(
        f"{subject(result)} gets about {right} of 100 new documents right (probably {low} to "
        f"{high}). Always answering “{label}” would get {blind}.",
        f"{result.best} は新しい文書 100 件のうち約 {right} 件に正解します（おそらく {low}〜{high} "
        f"件）。常に「{label}」と答えた場合は {blind} 件です。",
    )
    if result.design["ordered"]:
        near = in_100(best.within_one_step)
        score += t(
            f" {near} of 100 answers are right or one step away.",
            f"100 件中 {near} 件は、正解か 1 段階の違いに収まります。",
        )
    return judged(result, score, t)


def is_mostly_learned(result: Ranking) -> bool:
    design = result.design
    return bool(design["saved_models"] and 2 * result.health["test_copies"] > design["held_out"])


def judged(result: Ranking, score: str, t: Translate) -> Step:
    """Return the verdict, given a sentence on the best model's score."""
    if is_mostly_learned(result):
        opening = t(
            "This test says little about new documents: most of these were trained on. ",
            "テスト用の文書の大半が学習済みのため、新しい文書での成績は分かりません。",
        )
        return Step(opening + score, is_warning=True)
    if not result.beats_baseline:
        opening = t(
            "Do not rely on it yet: it is not clearly better than guessing. Check the labels, "
            "and add more documents. ",
            "当て推量より明らかに良いとは言えないため、まだ実務には使えません。"
            "ラベルを確認し、文書を増やしてください。",
        )
        return Step(opening + score, is_warning=True)
    if result.design["saved_models"]:
        return Step(comparison(result, t) + score)
    rivals = t(" and ", "、").join(result.tied)
    tie = t(f" {rivals} would do about as well.", f"{rivals} でもほぼ同じ結果になります。")
    opening = t(f"Use the {result.best} model. ", f"{result.best} をおすすめします。")
    return Step(opening + score + tie * bool(rivals))


def comparison(result: Ranking, t: Translate) -> str:
    """Return whether a saved model beats the ones that it was tested against."""
    tested, best = result.design["tested"][0], result.best
    if len(result.models) == 1:
        return ""
    others = t(" and ", "、").join(result.models.index[1:])
    if tested != best and tested not in result.tied:
        return t(
            f"Keep {best}: {tested} is clearly worse. ",
            f"{tested} は明らかに劣るため、{best} を使い続けてください。",
        )
    if result.tied:
        tied = t(" and ", "、").join(result.tied)
        return t(
            f"These documents cannot tell {best} from {tied}: the difference could be chance. ",
            f"{best} と {tied} の差は偶然の範囲で、この文書では優劣を決められません。",
        )
    return t(f"{best} clearly beats {others}. ", f"{best} は {others} より明らかに優れています。")


def flattery(result: EvaluationResult, t: Translate) -> Iterator[Step]:
    """Yield the reasons why new documents may do worse than the held-out ones."""
    if len(tested := result.predictions.label.unique()) == 1:
        yield Step(
            t(
                f"Every test document is “{tested[0]}”, so this says nothing of the other labels. "
                "Test on documents of each, from the same period.",
                f"テスト用の文書がすべて「{tested[0]}」のため、ほかのラベルの成績は分かりません。"
                "同じ時期の各ラベルの文書でテストしてください。",
            ),
            is_warning=True,
        )
    yield from seen_before(result, t)
    for column in result.giveaway_columns.itertuples():
        labels = listed(column.labels, t)
        yield Step(
            t(
                f"The column “{column.column}” gives away {labels} by itself. If it is filled in "
                "only after a document is labelled, leave it out and evaluate again.",
                f"列「{column.column}」だけで{labels}が分かってしまいます。ラベルを付けた後に"
                "記入される列なら、外して評価し直してください。",
            ),
            is_warning=True,
        )
    without = result.health["without_giveaways"]
    if without and without["accuracy"] <= result.models.accuracy.iloc[0] - WORTH_A_STEP:
        phrases, right = listed(list(result.giveaways.phrase), t), in_100(without["accuracy"])
        yield Step(
            t(
                f"Part of that comes from phrases such as {phrases}. If new documents will lack "
                f"them, expect {right} of 100.",
                f"この成績の一部は{phrases}の語句によるものです。今後の文書にそれらがなければ、"
                f"100 件中 {right} 件程度になります。",
            ),
            is_warning=True,
        )


def seen_before(result: Ranking, t: Translate) -> Iterator[Step]:
    """Yield a warning if test documents were trained on, or have labels that never were."""
    seen, held_out = result.health["test_copies"], result.design["held_out"]
    unseen, name = result.health["without_test_copies"], result.models.columns[0]
    is_flattered = not unseen or unseen[name] <= result.models[name].iloc[0] - WORTH_A_STEP
    if seen >= WORTH_A_STEP * held_out and (is_flattered or result.design["saved_models"]):
        text = t(
            f"{seen:,} of the {held_out:,} test documents were already seen in training, which "
            "can flatter the score. ",
            f"テスト用 {held_out:,} 件のうち {seen:,} 件は学習済みのため、成績が良く見えています。",
        )
        if unseen:
            score = in_100(unseen[name])
            text += t(
                f"On the others it is {score} of 100.", f"それ以外では 100 点中 {score} です。"
            )
        else:
            text += t("Test on new documents.", "新しい文書でテストしてください。")
        yield Step(text, is_warning=True)
    if untrained := result.design["untrained_labels"]:
        labels = listed(untrained, t)
        yield Step(
            t(
                f"The model had learned no example of {labels}, so it missed them all. Check "
                "their spelling, or label more of them.",
                f"{labels}は学習した例がないため、すべて誤答になりました。"
                "表記を確認するか、例を増やしてください。",
            ),
            is_warning=True,
        )


def how_to_use(result: EvaluationResult, t: Translate, command: str) -> Iterator[Step]:
    label = result.design["positive_label"]
    point = None if label is None else result.thresholds.iloc[0]
    if result.design["saved_models"]:
        yield Step(
            automatic_share(result, t) + ("" if point is None else alarms(result, t, "own_"))
        )
        if command and point is not None:
            opening = t(
                "To set the threshold by these documents: ", "この文書でしきい値を決めるなら："
            )
            yield Step(opening + alarms(result, t), command=command)
        return
    opening = t("Train it with this command. ", "次のコマンドで学習します。")
    if result.has_found_threshold:
        without = t(" Without the threshold: ", "しきい値を指定しない場合は、")
        own = alarms(result, t, "own_")
        yield Step(
            opening + alarms(result, t) + without + own[0].lower() + own[1:], command=command
        )
    else:
        own = "" if point is None else alarms(result, t, "own_")
        yield Step(opening + automatic_share(result, t) + own, command=command)


def automatic_share(result: EvaluationResult, t: Translate) -> str:
    best = result.models.iloc[0]
    if np.isnan(best.sure_accuracy):
        return t(
            "It is sure of none of the documents, so a person must check them all. ",
            "確信をもって判定できる文書がないため、すべて人が確認する必要があります。",
        )
    sure, right = in_100(best.sure_share), in_100(best.sure_accuracy)
    rest = t("Have a person check the rest. ", "残りは人が確認してください。")
    return t(
        f"It is sure of {sure} documents in 100, and {right}% of those answers are right. ",
        f"100 件中 {sure} 件は確信をもって判定し、その {right}% が正解です。",
    ) + rest * bool(best.sure_share < 1)


def alarms(result: EvaluationResult, t: Translate, prefix: str = "") -> str:
    """Return what a threshold does: the one that was found, or with "own_", the model's own."""
    point, label = result.thresholds.iloc[0], result.design["positive_label"]
    caught, false = in_100(1 - point[f"{prefix}miss_rate"]), point[f"{prefix}false_alarm_rate"]
    text = t(
        f"Of 100 “{label}” documents it catches {caught}, and of 100 others it wrongly takes "
        f"{in_100(false)} for “{label}”",
        f"「{label}」100 件のうち {caught} 件を検知し、それ以外の 100 件のうち {in_100(false)} 件を"
        f"誤って「{label}」と判定します",
    )
    if prefix:
        return text + t(".", "。")
    most = in_100(point.false_alarm_rate_high)
    return text + t(
        f" (up to {most} on new documents). For fewer, lower --false-alarm-rate.",
        f"（新しい文書では最大 {most} 件）。減らすには --false-alarm-rate を下げてください。",
    )


def weak_segments(result: Ranking, t: Translate) -> Iterator[Step]:
    segments, score = result.segments, result.models.columns[0]
    if segments.empty:
        return
    worse = segments[(segments.model == result.best) & segments.worse].sort_values(score)
    for column, rows in worse.groupby("column", sort=False):
        values = listed([value or t("(empty)", "（空）") for value in rows.value], t)
        lowest = in_100(rows[score].iloc[0])
        yield Step(
            t(
                f"It does clearly worse where {column} is {values}: down to {lowest} of 100. "
                "Check those documents by hand, and label more of them.",
                f"{column} が{values}の文書では明らかに成績が落ちます（最低で 100 点中 {lowest}）。"
                "人が確認し、その文書のラベルを増やしてください。",
            ),
            is_warning=True,
        )


def improvements(result: EvaluationResult, t: Translate) -> Iterator[Step]:
    cells = result.confusions[result.confusions.model == result.best]
    errors = cells[cells.label != cells.predicted]
    if len(errors):
        given, taken, count = errors.loc[errors.documents.idxmax()].iloc[1:]
        yield Step(
            t(
                f"Its commonest mistake is to take “{given}” for “{taken}” ({count:,}). Read a "
                "few of them, to see whether the model or the labels are at fault.",
                f"最も多い誤りは「{given}」を「{taken}」とするものです（{count:,} 件）。"
                "いくつか読んで、モデルとラベルのどちらに原因があるか確かめてください。",
            )
        )
    doubted, conflicts = result.health["suspect_labels"], result.health["conflicting_texts"]
    counts = [
        t(f"labels that look wrong ({doubted:,})", f"誤りの疑いがあるラベル {doubted:,} 件"),
        t(f"texts that have two labels ({conflicts:,})", f"ラベルが矛盾する本文 {conflicts:,} 件"),
    ]
    if found := [text for text, count in zip(counts, (doubted, conflicts), strict=True) if count]:
        what = t(" and the ", "と、").join(found)
        yield Step(t(f"Review the {what}.", f"{what}を見直してください。"))
    if len(curve := result.learning_curve) > 1:
        before, now = curve.accuracy.iloc[-2:]
        if now - before >= WORTH_A_STEP:
            text = t(
                "Labelling more documents should help: with half as many, it got "
                f"{in_100(before)} of 100 right rather than {in_100(now)}.",
                f"文書を増やすと良くなる見込みです。学習する文書が半分だと、正解は 100 件中 "
                f"{in_100(now)} 件から {in_100(before)} 件に減りました。",
            )
        else:
            text = t(
                "More documents of the same kind will hardly help: half as many did about as well.",
                "学習する文書が半分でも成績はほぼ同じで、同種の文書を増やしても効果は小さそうです。",
            )
        yield Step(text)
