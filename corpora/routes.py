"""Print how a filter does after each route to the same documents, beside one trained afresh.

example: python corpora/routes.py ews.jsonl.gz

The survey's good grades stand for ham and its bad ones for spam, which is far harder than mail.
"""

import argparse
from pathlib import Path

import numpy as np

import jpnb
from jpnb.evaluation.metrics import calibration_error

TESTED, NIGHTLY = 2000, 100
GRADES = {"ham": ("better", "slightly_better"), "spam": ("worse", "slightly_worse")}


def read_sides(path):
    corpus = jpnb.read_corpus(path)
    order = np.random.default_rng(0).permutation(len(corpus))
    return [
        list(dict.fromkeys(corpus.texts[row] for row in order if corpus.labels[row] in grades))
        for grades in GRADES.values()
    ]


def trained(ham, spam):
    return jpnb.Classifier().fit(ham + spam, ["ham"] * len(ham) + ["spam"] * len(spam))


def grown(classifier, texts, label):
    for start in range(0, len(texts), NIGHTLY):
        classifier.learn(texts[start : start + NIGHTLY], label)
        classifier.info()
    return classifier


def on_errors(ham, spam):
    """Learn only the messages that were not sorted right, a night's worth at a time."""
    classifier, learned = jpnb.Classifier(), {"ham": [], "spam": []}
    for start in range(0, len(ham), NIGHTLY // 5):
        for label, texts in (("ham", ham), ("spam", spam)):
            texts = texts[start : start + NIGHTLY // 5]
            answers = list(classifier.classify_all(texts))
            wrong = [text for text, each in zip(texts, answers, strict=True) if each.label != label]
            classifier.learn(wrong, label)
            learned[label] += wrong
    return classifier, trained(learned["ham"], learned["spam"])


def routes(ham, spam):
    """Yield each history, the model that it gives, and one trained on the same documents."""
    yield (
        "300:300, then 2,700 more spam",
        grown(trained(ham[:300], spam[:300]), spam[300:3000], "spam"),
        trained(ham[:300], spam[:3000]),
    )
    whole = trained(ham[:3000], spam[:3000])
    yield (
        "3,000:20, grown to 3,000:3,000",
        grown(trained(ham[:3000], spam[:20]), spam[20:3000], "spam"),
        whole,
    )
    for few in (30, 10):
        yield (
            f"learn alone, to {few}:3,000",
            grown(grown(jpnb.Classifier(), ham[:few], "ham"), spam[:3000], "spam"),
            trained(ham[:few], spam[:3000]),
        )
    shards = trained(ham[:2970], spam[:30]), trained(ham[2970:3000], spam[30:3000])
    yield "shards sorted by label, merged", shards[0].merge(shards[1]), whole
    yield (
        "300:300 and 3,000 copies of one spam; without them",
        trained(ham[:300], spam[:300] + spam[:1] * 3000),
        trained(ham[:300], spam[:300]),
    )
    yield "errors only, of 3,000:3,000", *on_errors(ham[:3000], spam[:3000])


def figures(classifier, ham, spam):
    answers = list(classifier.classify_all(ham + spam))
    is_spam = np.arange(len(answers)) >= len(ham)
    junked = np.array([each.verdict == "spam" for each in answers])
    correct = np.array([each.label == "spam" for each in answers]) == is_spam
    error = calibration_error(np.array([each.probability for each in answers]), correct)
    counts = f"{junked[~is_spam].sum():,} | {junked[is_spam].sum():,}"
    return f"{counts} | {correct.mean():.1%} | {error:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("survey", type=Path)
    ham, spam = read_sides(parser.parse_args().survey)
    columns = "ham junked | spam caught | accuracy | calibration error"
    print(f"| history | {columns} | afresh: {columns} |")
    for history, *classifiers in routes(ham[TESTED:], spam[TESTED:]):
        cells = (figures(each, ham[:TESTED], spam[:TESTED]) for each in classifiers)
        print(f"| {history} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
