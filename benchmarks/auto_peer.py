"""What people write for accuracy today: tf-idf of one to three characters, and a linear SVM.

usage: auto_peer.py CORPUS.jsonl MODEL.pickle
"""

import json
import pickle
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

if __name__ == "__main__":
    corpus, model = map(Path, sys.argv[1:])
    with corpus.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
    pipeline = make_pipeline(vectorizer, LinearSVC())
    pipeline.fit([row["text"] for row in rows], [row["label"] for row in rows])
    model.write_bytes(pickle.dumps(pipeline))
