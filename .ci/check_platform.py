"""Say so, before pip fails at length, if a compiled dependency has no wheel for this Python."""

import platform
import sys


def obstacle():
    machine = platform.machine().lower()
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before the install)
        return "jpnb needs Python 3.11 or later"
    if sys.version_info >= (3, 15):
        return "fugashi, which brings MeCab, has no wheel for Python 3.15 or later"
    if sys.platform == "darwin" and machine == "x86_64":
        return "turbohtml, which reads HTML mail, has no wheel for Intel Macs"
    if sys.platform == "win32" and machine == "arm64":
        return "fugashi and turbohtml have no wheels for Windows on Arm"
    if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
        return "fugashi, which brings MeCab, has no wheel for Linux without glibc, such as Alpine"
    return None


if obstacle():
    sys.exit(
        f"{obstacle()}. This is Python {platform.python_version()}.\n"
        "jpnb installs on Python 3.11 to 3.14: on Linux with glibc, on Apple silicon, and on "
        "64-bit Intel or AMD Windows. Choose another Python with `make PYTHON=python3.13`."
    )
