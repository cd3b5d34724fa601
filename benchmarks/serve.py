"""Times `jpnb serve` through spamc beside bsfilter and bogofilter, and watches its memory.

    python benchmarks/serve.py [one] [many] [memory] [--messages N]

It needs Debian's spamc, bsfilter and bogofilter, and no corpus: the messages are made from the
sentences of the sample corpora. No message is classified twice.
"""

import argparse
import csv
import mailbox
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from inputs import write_mbox
from measure import ENVIRONMENT, Command

CORPORA = Path(__file__).parent.parent / "corpora"
JPNB = [sys.executable, "-m", "jpnb"]
TIMED_MESSAGES, CLIENTS, MESSAGES_PER_CLIENT = 60, 50, 6
PARTS = ("one", "many", "memory")


def sentences(label: str) -> list[str]:
    """The sample's lines, also with their halves exchanged, so that there are thousands."""
    with (CORPORA / "sample-mail.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file) if row["label"] == label]
    lines = [line for text in texts for line in text.replace("。", "。\n").splitlines()]
    lines, chance = [line for line in lines if 10 < len(line) < 60], random.Random(label)
    pairs = (chance.sample(lines, 2) for _ in range(20_000))
    return [first[: len(first) // 2] + second[len(second) // 2 :] for first, second in pairs]


class Benchmark:
    def __init__(self, folder: Path) -> None:
        self.folder, self.model, self.socket = folder, folder / "mail.jpnb", folder / "socket"
        self.spam = write_mbox(folder / "spam.mbox", sentences("spam"), 200)
        self.ham = write_mbox(folder / "ham.mbox", sentences("ham"), 200)
        Command([*JPNB, "train", f"spam={self.spam}", f"ham={self.ham}", "-o", self.model]).run()
        # -x makes spamc fail, where it would pass the message on unclassified.
        self.spamc = ["spamc", "-x", "-U", self.socket]

    def peers(self) -> dict[str, list]:
        bsfilter = ["bsfilter", "--homedir", self.folder / "bsfilter"]
        bogofilter = ["bogofilter", "-d", self.folder / "bogofilter"]
        if not (self.folder / "bsfilter").exists():
            for options in (["--add-spam", self.spam], ["--add-clean", self.ham], ["--update"]):
                Command([*bsfilter, "--mbox", *options]).run()
            Command([*bogofilter, "-M", "-s"], self.spam).run()
            Command([*bogofilter, "-M", "-n"], self.ham).run()
        return {
            "bsfilter": [*bsfilter, "--pipe", "--insert-flag"],
            "bogofilter": [*bogofilter, "-p", "-e"],
        }

    def new_messages(self, name: str, count: int) -> list[Path]:
        box = mailbox.mbox(write_mbox(self.folder / name, sentences("spam"), count))
        paths = [self.folder / f"{name}{number}.eml" for number in range(count)]
        for number, path in enumerate(paths):
            path.write_bytes(box.get_bytes(number))
        return paths

    @contextmanager
    def server(self):
        command = [*JPNB, "serve", self.model, "--socket", self.socket]
        with subprocess.Popen(command, stderr=subprocess.PIPE, env=ENVIRONMENT) as process:
            try:
                assert b"Serving" in process.stderr.readline()
                yield psutil.Process(process.pid)
            finally:
                process.terminate()

    def one(self) -> None:
        """Each program copies one message and adds its verdict.

        When they take turns, each finds the processor's caches cold, as on a quiet mail server.
        """
        programs = {"spamc": self.spamc, **self.peers(), "filter": [*JPNB, "filter", self.model]}
        paths = self.new_messages("one", 2 * TIMED_MESSAGES)
        first, second = paths[:TIMED_MESSAGES], paths[TIMED_MESSAGES:]
        with self.server():
            rounds = [[Command(each, path).run() for each in programs.values()] for path in first]
            in_a_row = [
                [Command(each, path).run() for path in second] for each in programs.values()
            ]
        size = statistics.mean(path.stat().st_size for path in paths)
        for title, times in (("taking turns", zip(*rounds, strict=True)), ("in a row", in_a_row)):
            print(f"One message of {size / 1000:.0f} KB, {title}, the median of {TIMED_MESSAGES}:")
            medians = list(map(statistics.median, times))
            for name, seconds in zip(programs, medians, strict=True):
                print(f"  {name:<11}{seconds * 1000:7.1f} ms{seconds / medians[0]:7.1f} × spamc's")

    def many(self) -> None:
        paths = self.new_messages("many", CLIENTS * MESSAGES_PER_CLIENT)
        print(f"{CLIENTS} clients at once, {len(paths)} messages:")
        with self.server():
            for name, program in {"spamc": self.spamc, **self.peers()}.items():
                started = time.perf_counter()
                with ThreadPoolExecutor(CLIENTS) as clients:
                    waits = list(clients.map(Command.run, [Command(program, p) for p in paths]))
                rate = len(paths) / (time.perf_counter() - started)
                print(
                    f"  {name:<11}{rate:7.0f} a second; median wait "
                    f"{statistics.median(waits) * 1000:.0f} ms, longest {max(waits) * 1000:.0f} ms"
                )

    def memory(self, count: int) -> None:
        """Each message has a new sender, link and words, so that anything kept would show."""
        lines, chance = sentences("spam"), random.Random(0)
        print("The server's memory, in MB (resident, and without the files that it maps):")
        with self.server() as process:
            for number in range(1, count + 1):
                word = "".join(chr(chance.randrange(0x4E00, 0x9FA0)) for _ in range(4))
                message = (
                    f"From: a@s{number}.example\nSubject: {word}\n\n"
                    f"{chance.choice(lines)} id{chance.random()} https://l{number}.example/\n"
                ).encode()
                with socket.socket(socket.AF_UNIX) as client, client.makefile("rb") as reply:
                    client.connect(str(self.socket))
                    head = b"PROCESS SPAMC/1.5\r\nContent-length: %d\r\n\r\n" % len(message)
                    client.sendall(head + message)
                    assert b"probability=" in reply.read()
                if number % (count // 10) == 0:
                    used = process.memory_info()
                    own = used.rss - getattr(used, "shared", 0)
                    print(f"  after {number:>9,}{used.rss / 1e6:6.0f}{own / 1e6:6.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help="default: all three")
    parser.add_argument("--messages", type=int, default=100_000, help="for the memory run")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder))
        for part in options.parts or PARTS:
            if part == "memory":
                benchmark.memory(options.messages)
            else:
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
