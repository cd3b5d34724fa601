"""Compare labelling the rows that `classify -o` marks with labelling rows at random.

example: python corpora/review_order.py FOLDER

FOLDER holds the corpora of accuracy.py. Each run starts from 50 random labels of up to 3,000
training texts, and adds 50 in each of four rounds. The figures are macro-F1 on the test part.
"""

import argparse
from pathlib import Path

import numpy as np
from accuracy import FILES, read_parts
from sklearn.metrics import f1_score

import jpnb
from jpnb.sources.tables.review.next_rows import MARKED_ROWS, ReviewQueue

MOST_TEXTS = 3000
ROUNDS = 4


def marked(classifier, texts, batch, waiting, random):
    queue = ReviewQueue()
    for row, each in zip(waiting, classifier.classify_all(batch.take(waiting)), strict=True):
        (_, best), (_, second) = each.top(2)
        queue.offer(row, texts[row], each.label, best - second)
    return list(queue.ranks())


def at_random(classifier, texts, batch, waiting, random):
    return random.choice(waiting, MARKED_ROWS, replace=False)


def model_after_rounds(choose, texts, batch, labels, seed):
    random = np.random.default_rng(seed)
    known = random.choice(len(texts), MARKED_ROWS, replace=False)
    classifier = jpnb.Classifier(workers=1).fit(batch.take(known), labels[known])
    for _ in range(ROUNDS):
        waiting = np.setdiff1d(np.arange(len(texts)), known)
        known = np.append(known, choose(classifier, texts, batch, waiting, random))
        classifier.fit(batch.take(known), labels[known])
    return classifier


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print(f"{'corpus':20} random  marked  runs won")
    for name in FILES:
        texts, labels, test_texts, test_labels = read_parts(options.folder / name)
        rows, test_rows = (
            np.random.default_rng(0).permutation(len(part))[:MOST_TEXTS]
            for part in (texts, test_texts)
        )
        batch, test = map(jpnb.Classifier(workers=1).encode, (texts[rows], test_texts[test_rows]))
        scores = np.zeros((2, options.runs))
        for way, choose in enumerate((at_random, marked)):
            for seed in range(options.runs):
                model = model_after_rounds(choose, texts[rows], batch, labels[rows], seed)
                predicted = model.predict(test)
                scores[way, seed] = 100 * f1_score(
                    test_labels[test_rows], predicted, average="macro"
                )
        means, wins = scores.mean(axis=1), (scores[1] > scores[0]).sum()
        print(f"{name:20} {means[0]:6.1f}  {means[1]:6.1f}  {wins} of {options.runs}", flush=True)


if __name__ == "__main__":
    main()
