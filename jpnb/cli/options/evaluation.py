"""The options that `evaluate` and `test` share."""

import re
from argparse import Namespace, _ArgumentGroup
from typing import Any

from jpnb.cli.options.inputs import Once, typed

NAMES = ("group_column", "by", "order", "false_alarm_rate", "positive_label")


def add_scoring_options(group: _ArgumentGroup) -> None:
    add = group.add_argument
    column: dict[str, Any] = {"type": typed, "metavar": "NAME"}
    add("--group-column", action=Once, **column, help="rows that share its value stay together")
    add("--by", action="append", **column, help="score each of its values apart; repeatable")
    add(
        "--order",
        action=Once,
        type=scale,
        metavar="A,B,C",
        help="the labels are steps of a scale, in this order",
    )
    add(
        "--false-alarm-rate",
        type=float,
        metavar="X",
        help="with two labels, find the threshold that keeps false alarms within this (0.01)",
    )
    add(
        "--positive-label",
        type=typed,
        metavar="LABEL",
        help="the label that raises an alarm (spam, or else the rarer one)",
    )


def scale(argument: str) -> list[str]:
    return [each.strip() for each in re.split("[,、，]", typed(argument)) if each.strip()]


def scoring_keywords(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in NAMES}
