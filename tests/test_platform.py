import runpy
import sys

import pytest


@pytest.mark.parametrize(
    ("version", "system", "machine", "cause"),
    [
        ((3, 10), "linux", "x86_64", "3.11 or later"),
        ((3, 15), "linux", "x86_64", "fugashi"),
        ((3, 13), "darwin", "x86_64", "Intel Macs"),
    ],
)
def test_make_names_what_cannot_be_installed(version, system, machine, cause, request, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=cause):
        patch.setattr(sys, "version_info", version)
        patch.setattr(sys, "platform", system)
        patch.setattr("platform.machine", lambda: machine)
        runpy.run_path(str(request.config.rootpath / ".ci" / "check_platform.py"))
