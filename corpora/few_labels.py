"""Print what unlabelled text and keywords add to a few labels, on five corpora and a 90:10 one.

example: python corpora/few_labels.py FOLDER

FOLDER holds the files that accuracy.py reads. Labelled and unlabelled texts are drawn from each
train part. Use --inside-train while choosing a method: it leaves the test parts alone.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from accuracy import FILES, read_parts
from review_order import marked
from sklearn.metrics import f1_score

import jpnb
from jpnb.evaluation.metrics import calibration_error

UNLABELLED, MOST_TRAINING, MOST_TESTS = 4000, 6000, 3000
# Model-written, from the labels' names and general knowledge of each source. They were not tuned.
KEYWORDS = {
    "livedoor": {
        "dokujo-tsushin": "独女 恋愛 結婚",
        "it-life-hack": "パソコン ソフト 裏技",
        "kaden-channel": "家電 テレビ 話題",
        "livedoor-homme": "ゴルフ 転職 年収",
        "movie-enter": "映画 監督 公開",
        "peachy": "美容 スイーツ コスメ",
        "smax": "スマートフォン Android ドコモ",
        "sports-watch": "選手 野球 サッカー",
        "topic-news": "ネット掲示板 批判 ネットユーザー",
    },
    "ews-sentiment": {"良い": "好調 増加 回復", "悪い": "悪化 減少 厳しい"},
    "ews-domain": {
        "家計動向": "来客 客単価 店",
        "企業動向": "受注 取引先 生産",
        "雇用": "求人 採用 求職",
    },
    "chabsa": {"positive": "増加 増益 好調", "negative": "減少 減益 損失"},
}


class Task:
    """A corpus, tokenized once with runs of characters and once without."""

    def __init__(self, name, texts, labels, test_texts, test_labels):
        self.keywords = {label: words.split() for label, words in KEYWORDS.get(name, {}).items()}
        texts, self.labels = drawn(texts, labels, MOST_TRAINING)
        test_texts, self.test_labels = drawn(test_texts, test_labels, MOST_TESTS)
        self.texts = texts
        self.words = jpnb.Classifier().encode(texts)
        self.characters = jpnb.Classifier(characters=True).encode(texts)
        self.tests = jpnb.Classifier(characters=True).encode(test_texts)

    def draw(self, each, seed):
        """Return labelled rows, and unlabelled ones. Without `each`, half are labelled."""
        order = np.random.default_rng(seed).permutation(len(self.labels))
        by_label = (order[self.labels[order] == label][:each] for label in np.unique(self.labels))
        labelled = np.concatenate(list(by_label)) if each else order[: len(order) // 2]
        return labelled, order[~np.isin(order, labelled)][:UNLABELLED]

    def score(self, classifier):
        answers = list(classifier.classify_all(self.tests))
        guesses = np.array([answer.label for answer in answers])
        right, sure = guesses == self.test_labels, np.array([not a.unsure for a in answers])
        error = calibration_error(np.array([answer.probability for answer in answers]), right)
        f1 = f1_score(self.test_labels, guesses, average="macro")
        return f1, right.mean(), sure.mean(), (sure & right).mean(), error


def drawn(texts, labels, most):
    rows = np.random.default_rng(0).permutation(len(labels))[:most]
    return texts[rows], labels[rows]


def nine_to_one(texts, labels):
    """The survey's better grades against its worse ones, of which few are kept."""
    better, worse = (np.char.endswith(labels, end).nonzero()[0] for end in ("better", "worse"))
    rows = np.concatenate([better, np.random.default_rng(0).permutation(worse)[: len(better) // 9]])
    return texts[rows], np.where(np.isin(rows, better), "better", "worse")


def labels_alone(each, task, seed):
    labelled, _ = task.draw(each, seed)
    return jpnb.Classifier().fit(task.words.take(labelled), task.labels[labelled])


def with_unlabelled(each, task, seed):
    labelled, unlabelled = task.draw(each, seed)
    texts, others = task.characters.take(labelled), task.characters.take(unlabelled)
    return jpnb.Classifier().fit(texts, task.labels[labelled], unlabelled=others)


def keyword_script(task, seed):
    """Train on the texts in which one label's keywords are the most."""
    texts, names = task.texts[:UNLABELLED], np.array(list(task.keywords))
    votes = np.array([[sum(w in t for w in task.keywords[n]) for n in names] for t in texts])
    rows = ((votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1).nonzero()[0]
    return jpnb.Classifier().fit(task.words.take(rows), names[votes[rows].argmax(axis=1)])


def with_keywords(task, seed):
    others = task.characters.take(np.arange(min(UNLABELLED, len(task.labels))))
    return jpnb.Classifier(keywords=task.keywords).fit([], [], unlabelled=others)


def reviewed(sizes, task, seed):
    """Start from keywords, and in each round learn the rows that `classify -o` would mark."""
    classifier = with_keywords(task, seed)
    waiting = np.arange(min(UNLABELLED, len(task.labels)))
    for size in sizes:
        rows = marked(classifier, task.texts, task.characters, waiting, None)[:size]
        classifier.partial_fit(task.characters.take(np.array(rows)), task.labels[rows])
        waiting = np.setdiff1d(waiting, rows)
    return classifier


# name: (how it trains, whether the draw of labels matters enough to repeat it)
METHODS = {
    "10 a label": (partial(labels_alone, 10), True),
    "10 a label, and unlabelled": (partial(with_unlabelled, 10), True),
    "50 a label": (partial(labels_alone, 50), True),
    "50 a label, and unlabelled": (partial(with_unlabelled, 50), True),
    "half labelled": (partial(labels_alone, None), False),
    "half labelled, and unlabelled": (partial(with_unlabelled, None), False),
    "3 keywords a label, a script": (keyword_script, False),
    "3 keywords a label": (with_keywords, False),
    "keywords, and 10 marked rows": (partial(reviewed, [10]), False),
    "keywords, and 50 marked rows": (partial(reviewed, [50]), False),
    "keywords, and 200 marked rows": (partial(reviewed, [50] * 4), False),
}


def read_tasks(folder, inside_train):
    tasks = {}
    for file in FILES:
        name, parts = file.split(".")[0], read_parts(folder / file)
        if inside_train:
            texts, labels = drawn(*parts[:2], None)
            cut = len(labels) // 4
            parts = texts[cut:], labels[cut:], texts[:cut], labels[:cut]
        tasks[name] = Task(name, *parts)
        if name == "ews":
            tasks["90:10"] = Task("90:10", *nine_to_one(*parts[:2]), *nine_to_one(*parts[2:]))
    return tasks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=5, help="how often labels are drawn")
    parser.add_argument("--inside-train", action="store_true")
    arguments = parser.parse_args()
    tasks = read_tasks(arguments.folder, arguments.inside_train)
    header = ["", *tasks, "macro-F1", "accuracy", "unsure", "right if sure", "calibration error"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for name, (train, repeats) in METHODS.items():
        seeds = range(arguments.draws if repeats else 1)
        scores = {
            corpus: np.mean([task.score(train(task, seed)) for seed in seeds], axis=0)
            for corpus, task in tasks.items()
            if task.keywords or "keywords" not in name
        }
        f1, accuracy, sure, sure_and_right, error = np.mean(list(scores.values()), axis=0)
        cells = [f"{100 * scores[each][0]:.1f}" if each in scores else "" for each in tasks]
        cells += [f"{100 * f1:.1f}", f"{100 * accuracy:.1f}", f"{1 - sure:.0%}"]
        cells += [f"{sure_and_right / sure:.0%}", f"{error:.3f}"]
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
