import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from jpnb.sources.document import Request
from jpnb.sources.tables.review.annotate import Annotator, Answer, save_annotated


@pytest.fixture
def annotate():
    """Copy a table with the answers of a stand-in model, and return what was skipped.

    It guesses its first label, is less sure of shorter texts, and gives the text as its reason.
    """

    def annotate(source, output, labels=("a", "b"), **options):
        def classify(documents):
            for document in list(documents):
                text = document.content
                yield Answer([labels[0], f"<{text}>"], [0.5] * len(details), "a", len(text))

        details = [f"p({label})" for label in labels[:2]]
        names = ["tags" if options.get("tags") else "label", "why"]
        request = Request(skipped=Counter(), **options)
        save_annotated(source, output, Annotator(labels, names, details, classify), request)
        return request.skipped

    return annotate


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Open files in LibreOffice and save them in another format, in the folder `saved`."""
    program = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('libreoffice').as_uri()}"

    def convert(suffix, *names):
        command = [program, profile, "--headless", "--convert-to", suffix, "--outdir", "saved"]
        subprocess.run([*command, *names], check=True, capture_output=True, timeout=300)
        return [str(Path("saved", name).with_suffix(f".{suffix}")) for name in names]

    return convert
