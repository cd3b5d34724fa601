"""Time every command on corpora of very different shapes, to find the worst gap.

example: python benchmarks/wide.py ldcc-20140209.tar.gz ews.jsonl.gz
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from inputs import write_jsonl
from measure import Command
from run import JPNB

import jpnb

COMMANDS = (
    "--help",
    "train {corpus} -o {model} --force",
    "info {model}",
    "classify {model} {corpus}",
    "classify {model} {corpus} -o {copy}",
    "test {model} {corpus} -o {page}",
    "explain {model} {one}",
    "learn {model} {label}={one}",
    "forget {model} {one}",
    "adjust {model} --min-df 2",
    "vocab {model}",
    "vocab {corpus} -o {page}",
    "prune {corpus} -o {page}",
    "evaluate {corpus} -o {page}",
    "train {corpus} -o {model} --force --model auto",
    "train {corpus} -o {model} --force --tags --model multinomial",
)


def shapes(livedoor: str, survey: str) -> dict[str, list[tuple[str, str]]]:
    news, short = (
        list(zip(corpus.texts, corpus.labels, strict=True))
        for corpus in map(jpnb.read_corpus, (livedoor, survey))
    )
    # Neighbours in sorted order start alike, which gives each of the labels something to learn.
    ordered = sorted(text for text, _ in short[:20_000])
    many = [(text, f"l{row * 500 // len(ordered)}") for row, text in enumerate(ordered)]
    return {
        "10 documents": news[:5] + news[-5:],
        "livedoor": news,
        "survey": short,
        "500 labels": many,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("livedoor")
    parser.add_argument("survey", help="the Economy Watchers Survey, as a table")
    corpora = shapes(**vars(parser.parse_args()))
    print("| seconds |", " | ".join(corpora), "|\n" + "|---" * (len(corpora) + 1) + "|")
    with TemporaryDirectory() as scratch:
        folder, places = Path(scratch), []
        (folder / "one.txt").write_text("新しい" + corpora["livedoor"][0][0], encoding="utf-8")
        for name, rows in corpora.items():
            places.append(
                {
                    "corpus": write_jsonl(folder / f"{name}.jsonl", rows),
                    "model": folder / f"{name}.jpnb",
                    "label": rows[0][1],
                    "one": folder / "one.txt",
                    "page": folder / "page.html",
                    "copy": folder / "copy.csv",
                }
            )
        for line in COMMANDS:
            runs = (Command([JPNB, *(word.format(**at) for word in line.split())]) for at in places)
            shown = line.replace("{", "").replace("}", "").replace(" --force", "")
            print(f"| `{shown}` |", " | ".join(f"{run.run():.2f}" for run in runs), "|", flush=True)


if __name__ == "__main__":
    main()
