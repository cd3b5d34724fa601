"""Writing a new model file without losing what cannot be made again."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jpnb
from jpnb._utils.files import locked
from jpnb.cli.options.inputs import refuse_to_overwrite_input
from jpnb.cli.options.settings import asked_settings
from jpnb.cli.terminal import notice
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb.classifier import Classifier


def add_output(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "-o", "--output", metavar="MODEL", type=Path, required=required, help="the file to write"
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace it even if it holds learned documents, and drop its adjusted settings",
    )


def check_output(options: Namespace) -> None:
    from jpnb.persistence.container import is_model
    from jpnb.persistence.model_file import read_history

    path = options.output
    refuse_to_overwrite_input(path, options)
    if not path.resolve().parent.is_dir():
        raise JpnbError(f"{path}: its folder does not exist. Make it, or choose another.")
    if options.force or not path.is_file() or not path.stat().st_size:
        return
    if not is_model(path):
        raise JpnbError(f"{path}: exists, and is not a model. Choose another name, or add --force.")
    try:
        changes = read_history(path).learned
    except JpnbError as error:
        raise JpnbError(f"{error} To replace it, add --force.") from error
    if changes:
        raise JpnbError(
            f"{path}: holds changes made by learn or forget ({changes:,}), which would be lost. "
            "Choose another name, or add --force."
        )


def save_new(classifier: "Classifier", options: Namespace, *, scoring_only: bool = False) -> None:
    with locked(options.output):
        check_output(options)  # Again, since someone may have learned into it meanwhile.
        classifier.save(options.output, scoring_only=scoring_only)


def owners_settings(options: Namespace) -> dict[str, Any]:
    """Return what `adjust` set in the model that is being replaced, and no option sets anew."""
    try:
        state = jpnb.load(options.output, scoring_only=True).state_
    except JpnbError:
        return {}
    given = {*asked_settings(options), *(["text_columns"] if options.text_column else [])}
    adjusted = state.history.adjusted
    kept = {name: getattr(state.requested, name) for name in adjusted if name not in given}
    if replaced := [name for name in adjusted if name in given]:
        notice(f"Your options replace what adjust set in {options.output}: {', '.join(replaced)}.")
    if kept and options.force:
        notice(f"Dropping what adjust had set in {options.output}: {', '.join(kept)}.")
    elif kept:
        notice(f"Keeping what adjust set in {options.output}: {', '.join(kept)}. --force drops it.")
    return {} if options.force else kept


def marked_as_adjusted(classifier: "Classifier", names: Iterable[str]) -> "Classifier":
    """Inherited settings must outlast the next training too."""
    state = classifier.state_
    history = state.history._replace(adjusted=tuple(names))
    return classifier.from_state(replace(state, history=history))
