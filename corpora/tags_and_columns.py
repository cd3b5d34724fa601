"""Print how well tags are found, beside the peers, and what a feature column adds to the words.

example: python corpora/tags_and_columns.py FOLDER

FOLDER holds chabsa-tags.csv and ews.jsonl.gz. fastText takes part if it is installed.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from accuracy import FASTTEXT, normalise, words
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import jpnb


def read_parts(path, columns=(), **options):
    table = jpnb.read_corpus(path, columns=["split", *columns], **options).to_frame()
    return table[table.split != "test"], table[table.split == "test"]


def balanced_linear_svc(train, texts):
    table = MultiLabelBinarizer()
    features = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), preprocessor=normalise, sublinear_tf=True
    )
    model = make_pipeline(features, OneVsRestClassifier(LinearSVC(class_weight="balanced")))
    model.fit(train.text, table.fit_transform(train.label))
    return table.inverse_transform(model.predict(texts))


def fasttext_one_versus_all(train, texts):
    import fasttext

    with TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        rows = train.sample(frac=1, random_state=0).itertuples()
        lines = (
            " ".join([*(f"__label__{t}" for t in row.label), *words(row.text)]) for row in rows
        )
        path.write_text("\n".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(path), **FASTTEXT | {"lr": 0.5}, loss="ova", thread=1, seed=1, verbose=0
        )
    found, _ = model.predict([" ".join(words(text)) for text in texts], k=-1, threshold=0.35)
    return [[tag.removeprefix("__label__") for tag in tags] for tags in found]


def tagger(model):
    return lambda train, texts: jpnb.Tagger(model).fit(train.text, train.label).predict(texts)


def print_tags(path):
    train, test = read_parts(path, tags=True)
    table = MultiLabelBinarizer().fit([*train.label, *test.label]).transform
    methods = {
        "jpnb, default (`auto`)": tagger("auto"),
        "jpnb, `multinomial`": tagger("multinomial"),
        "tf-idf of characters + balanced `LinearSVC`": balanced_linear_svc,
    }
    if find_spec("fasttext"):
        methods["fastText, one-versus-all, at 0.35"] = fasttext_one_versus_all
    print("| | micro-F1 | macro-F1 | seconds |\n|---|---|---|---|")
    for name, method in methods.items():
        started = time.perf_counter()
        found, seconds = table(method(train, test.text)), time.perf_counter() - started
        scores = (
            100 * f1_score(table(test.label), found, average=average, zero_division=0)
            for average in ("micro", "macro")
        )
        print("| {} | {:.1f} | {:.1f} | {:.1f} |".format(name, *scores, seconds), flush=True)


def print_columns(path):
    """Each comment's reason, from its text and its sector."""
    parts = read_parts(path, ["domain"], label_column="reason")
    train, test = (part[["text", "domain", "label"]] for part in parts)
    print("\n| training rows | text | sector pasted on | as a column |\n|---|---|---|---|")
    for size in (2000, len(train)):
        rows = train.iloc[np.random.default_rng(0).permutation(len(train))[:size]]
        pasted, pasted_test = (part.domain + "\n" + part.text for part in (rows, test))
        scores = (
            jpnb.Classifier().fit(rows.text, rows.label).score(test.text, test.label),
            jpnb.Classifier().fit(pasted, rows.label).score(pasted_test, test.label),
            jpnb.Classifier(feature_columns=["domain"]).fit(rows).score(test, test.label),
        )
        print(f"| {size:,} | {' | '.join(f'{100 * each:.1f}' for each in scores)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print_tags(folder / "chabsa-tags.csv")
    print_columns(folder / "ews.jsonl.gz")


if __name__ == "__main__":
    main()
