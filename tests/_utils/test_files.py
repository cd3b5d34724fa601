import os
import stat

import pytest

from jpnb._utils.files import as_private_as, replacing


@pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)(), reason="only root may use any group")
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("group", "mode", "expected"), [(0, 0o640, 0o040), (54321, 0o640, 0), (54321, 0o644, 0o044)]
)
def test_a_file_of_one_group_is_not_shown_to_another(group, mode, expected, exists, tmp_path):
    source, report = tmp_path / "source", tmp_path / "report"
    source.touch()
    os.chown(source, -1, group)
    source.chmod(mode)
    umask = os.umask(0o022)
    try:
        if exists:
            report.touch()
        with as_private_as([source]), replacing(report):
            pass
    finally:
        os.umask(umask)
    assert stat.S_IMODE(report.stat().st_mode) == 0o600 | expected
