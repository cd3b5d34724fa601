"""The `jpnb train` command line that a report recommends."""

import os
import shlex
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jpnb.cli.commands import train

# `train` has these too, but they mean something else there.
ABOUT_THE_REPORT = ("output", "format")


def train_command(options: Namespace, recommended: Mapping[str, Any], model_file: str) -> str:
    """Return the command that trains on the same sources, with the user's own options.

    `recommended` holds settings by their names in Python, and overrides those options.
    """
    parser = ArgumentParser()
    train.add_arguments(parser)
    given = vars(options) | dict(recommended)
    words = ["jpnb", "train", *options.sources, "-o", model_file]
    # Asking the parser, so that a new option of `train` is never left out.
    for action in parser._actions:
        value = given.get(action.dest)
        if not action.option_strings or action.dest in ABOUT_THE_REPORT or value is action.default:
            continue
        flag = next(each for each in action.option_strings if each.startswith("--"))
        if action.dest == "thresholds" and isinstance(value, Mapping):
            value = list(value.items())
        for each in value if isinstance(value, list) else [value]:
            words += option_words(flag, each)
    return command_line(words)


def command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def option_words(flag: str, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield flag if value else flag.replace("--", "--no-", 1)
    elif value is not None:
        text = option_text(value)
        yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def option_text(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(map(option_text, value.items()))
    if isinstance(value, tuple):
        return "=".join(str(part) for part in value if part != "")
    # A file that is named like a built-in list must stay a file.
    is_bare = isinstance(value, Path) and len(value.parts) == 1 and not value.suffix
    return f".{os.sep}{value}" if is_bare else str(value)
