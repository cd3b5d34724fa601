"""Time the three report pages, beside another checkout of jpnb.

example: python benchmarks/pages.py ldcc-20140209.tar.gz --against ../jpnb-0.1.0
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ENVIRONMENT


def seconds(checkout: Path, *arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "jpnb", *map(str, arguments)],
        cwd=checkout,
        env=ENVIRONMENT | {"PYTHONPATH": str(checkout)},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--against", type=Path, required=True, metavar="CHECKOUT")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    checkouts = Path(__file__).resolve().parents[1], options.against.resolve()
    print("| median seconds | this | other | speed |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for command in ("vocab", "prune", "evaluate"):
            arguments = command, options.corpus.resolve(), "-o", Path(scratch, "page.html")
            runs = [[seconds(each, *arguments) for each in checkouts] for _ in range(options.runs)]
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            print(f"| `{command}` page | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main()
