"""Users who share a model's group take turns at its lock."""

import multiprocessing
import os
import tempfile
from pathlib import Path

import pytest

from jpnb._utils.files import locked, replacing

GROUP, USERS, TURNS = 61000, (61001, 61002), 40

pytestmark = pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can act as two users"
)


def start_as(user, work, path):
    def become_and_work():
        os.setgroups([GROUP])
        os.setgid(user)
        os.setuid(user)
        os.umask(0o077)
        work(path)

    process = multiprocessing.get_context("fork").Process(target=become_and_work)
    process.start()
    return process


def count_up(path):
    for _ in range(TURNS):
        with locked(path):
            count = int(path.read_text())
            with replacing(path) as file:
                file.write(b"%d" % (count + 1))


def die_holding_the_lock(path):
    with locked(path):
        os._exit(0)


@pytest.mark.parametrize("mode", [0o660, 0o640, 0o644], ids=oct)
def test_two_users_of_one_group_lose_no_update(mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_text("0")
        with locked(path):  # Imports the lock's modules while they can still be read.
            pass
        for each, its_mode in ((path.parent, 0o770), (path, mode)):
            os.chown(each, USERS[0], GROUP)
            each.chmod(its_mode)
        start_as(USERS[0], die_holding_the_lock, path).join()
        writers = [start_as(user, count_up, path) for user in reversed(USERS)]
        for writer in writers:
            writer.join()
        assert [writer.exitcode for writer in writers] == [0, 0]
        assert path.read_text() == str(2 * TURNS)
