"""Print how much of each kind of later mail jpnb, bogofilter and bsfilter call spam.

Each filter is trained on the earlier mail of `mailboxes.py` and runs with its default settings,
first with authentication results and then without. A filter that is not installed is left out.
"""

import shutil
import subprocess
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from mailboxes import Mailboxes, make_mailboxes, read_spam

import jpnb

Messages = list[bytes]
Filter = Callable[[Messages, Messages, list[Messages], Path], list[int]]
"""Takes spam and ham to train on, then sets of mail. Counts the spam that it sees in each."""


def run_jpnb(spam: Messages, ham: Messages, tests: list[Messages], folder: Path) -> list[int]:
    labels = ["spam"] * len(spam) + ["ham"] * len(ham)
    classifier = jpnb.Classifier(workers=1).fit(spam + ham, labels)
    return [sum(each.verdict == "spam" for each in classifier.classify_all(test)) for test in tests]


def run_bogofilter(spam: Messages, ham: Messages, tests: list[Messages], folder: Path) -> list[int]:
    def run(option: str, messages: Messages) -> list[str]:
        return output_of("bogofilter", "-C", "-d", folder, option, "-B", *saved(messages, folder))

    run("-s", spam)
    run("-n", ham)
    return [sum(line.split()[1] == "S" for line in run("-T", test)) for test in tests]


def run_bsfilter(spam: Messages, ham: Messages, tests: list[Messages], folder: Path) -> list[int]:
    def run(option: str, messages: Messages) -> list[str]:
        return output_of("bsfilter", "--homedir", folder, option, *saved(messages, folder))

    run("--add-spam", spam)
    run("--add-clean", ham)
    run("--update", [])
    return [len(run("--list-spam", test)) for test in tests]


def saved(messages: Messages, folder: Path) -> list[Path]:
    paths = [folder / f"{number}.eml" for number in range(len(messages))]
    for path, message in zip(paths, messages, strict=True):
        path.write_bytes(message)
    return paths


def output_of(*command: str | Path) -> list[str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    # Both programs give their verdict as a status of up to 2.
    if result.returncode > 2 or "Error" in result.stderr:
        raise SystemExit(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout.splitlines()


FILTERS: dict[str, Filter] = {
    "jpnb": run_jpnb,
    "bogofilter": run_bogofilter,
    "bsfilter": run_bsfilter,
}


def measure(run: Filter, boxes: Mailboxes, authenticated: bool) -> list[int]:
    sets = [boxes.spam, boxes.ham, *boxes.later_spam.values(), *boxes.later_ham.values()]
    spam, ham, *tests = ([each.as_bytes(authenticated) for each in messages] for messages in sets)
    with TemporaryDirectory() as folder:
        return run(spam, ham, tests, Path(folder))


def print_table(boxes: Mailboxes, names: list[str]) -> None:
    columns = [[measure(FILTERS[name], boxes, each) for each in (True, False)] for name in names]
    print(f"Trained on {len(boxes.spam)} spam and {len(boxes.ham)} ham.")
    print("Called spam, with authentication results / without:\n")
    print("| mail | messages |", " | ".join(names), "|")
    print("|---|---:|" + "---:|" * len(names))
    for row, (kind, messages) in enumerate((boxes.later_spam | boxes.later_ham).items()):
        cells = (f"{with_results[row]} / {without[row]}" for with_results, without in columns)
        print(f"| {kind} | {len(messages)} |", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("spam", type=Path, help="real spam: an mbox, a Maildir or a folder")
    parser.add_argument(
        "--filter", dest="names", action="append", choices=FILTERS, help="repeatable"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the good mail")
    parser.add_argument(
        "--earlier", action="store_true", help="split the training spam again, to try out a change"
    )
    options = parser.parse_args()
    real_spam = read_spam(options.spam)
    if options.earlier:
        real_spam = make_mailboxes(real_spam).spam
    installed = [name for name in FILTERS if name == "jpnb" or shutil.which(name)]
    print_table(make_mailboxes(real_spam, seed=options.seed), options.names or installed)
