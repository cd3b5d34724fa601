"""Writing a new model file without losing what cannot be made again."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from jpnb._utils.files import locked
from jpnb.cli.options.inputs import refuse_to_overwrite_input
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb.classifier import Classifier


def add_output(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "-o", "--output", metavar="MODEL", type=Path, required=required, help="the file to write"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace it even if it holds learned documents"
    )


def check_output(options: Namespace) -> None:
    from jpnb.persistence.container import is_model
    from jpnb.persistence.model_file import changes_since_training

    path = options.output
    refuse_to_overwrite_input(path, options)
    if not path.resolve().parent.is_dir():
        raise JpnbError(f"{path}: its folder does not exist. Make it, or choose another.")
    if options.force or not path.is_file() or not path.stat().st_size:
        return
    if not is_model(path):
        raise JpnbError(f"{path}: exists, and is not a model. Choose another name, or add --force.")
    try:
        changes = changes_since_training(path)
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
