"""Time `train --model auto` beside an untuned tf-idf and LinearSVC script, as whole processes.

example: python benchmarks/auto.py ldcc-20140209.tar.gz ews.jsonl.gz

Both train on each corpus's train part, and are scored on its test part.
"""

import argparse
import pickle
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from inputs import write_jsonl
from measure import Command, side_by_side

import jpnb

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "corpora"))

from accuracy import read_parts  # noqa: E402


def compare(path: Path, folder: Path, repeats: int) -> list[str]:
    texts, labels, *test = read_parts(path)
    corpus = write_jsonl(folder / "train.jsonl", zip(texts, labels.tolist(), strict=True))
    ours, theirs = folder / "auto.jpnb", folder / "peer.pickle"
    train = [sys.executable, "-m", "jpnb", "train", corpus, "--model", "auto", "--force"]
    commands = [[*train, "-o", ours], [sys.executable, HERE / "auto_peer.py", corpus, theirs]]
    figures = side_by_side(list(map(Command, commands)), repeats)
    models = {ours: jpnb.load(ours), theirs: pickle.loads(theirs.read_bytes())}
    cells = [
        f"{seconds:.1f} s, {megabytes:.0f} MB, {100 * model.score(*test):.1f}%, "
        f"file {file.stat().st_size / 1e6:.0f} MB"
        for (seconds, megabytes), (file, model) in zip(figures, models.items(), strict=True)
    ]
    return [path.name, *cells, f"{figures[1][0] / figures[0][0]:.2f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| corpus | `train --model auto` | tf-idf + `LinearSVC` | ratio |\n|---|---|---|---|")
    for path in arguments.corpora:
        with TemporaryDirectory() as folder:
            print("|", " | ".join(compare(path, Path(folder), arguments.repeats)), "|", flush=True)


if __name__ == "__main__":
    main()
