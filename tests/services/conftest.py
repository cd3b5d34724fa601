"""Real servers on loopback or Unix sockets, each in a temporary folder of its own."""

import grp
import itertools
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import trustme
from imapclient import IMAPClient

PASSWORD = '合言葉 "s3cret"'
IS_ROOT = os.geteuid() == 0
# Mail servers refuse to deliver as root.
MAIL_USER = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.getuid())
MAIL_GROUP = grp.getgrgid(MAIL_USER.pw_gid).gr_name

DOVECOT_SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap lmtp
listen = 127.0.0.1
hostname = mail.example
postmaster_address = postmaster@mail.example
sendmail_path = /bin/false
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user.pw_uid} gid={user.pw_gid} home={folder}/home/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
WITHOUT_ROOT = f"""
default_login_user = {MAIL_USER.pw_name}
default_internal_user = {MAIL_USER.pw_name}
default_internal_group = {MAIL_GROUP}
"""


def find_program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/local/sbin:/usr/sbin")
    if path is None and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert path, f".ci/run must install {name}"
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def open_folder():
    """Unlike pytest's, this one can be entered by other users, and is short enough for sockets."""
    with tempfile.TemporaryDirectory(prefix="jpnb-", dir="/tmp") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@pytest.fixture(scope="session")
def program():
    return find_program


@pytest.fixture(scope="session")
def until():
    return wait_for


@pytest.fixture(scope="session")
def free_port():
    return unused_port


@pytest.fixture(scope="session")
def mail_user():
    return MAIL_USER


@pytest.fixture
def folder():
    with open_folder() as path:
        yield path


@pytest.fixture
def model(mail_model, folder):
    """A copy of the sample model, to change."""
    return Path(shutil.copy(mail_model, folder))


@pytest.fixture
def start(folder):
    """Starts a process that lasts until the test ends."""
    with ExitStack() as stack:
        yield lambda *command, **options: stack.enter_context(running(command, **options))


class Spamd:
    """A `jpnb serve` that has begun to listen."""

    def __init__(self, process, log_file):
        self.process, self.log_file = process, log_file
        wait_for(lambda: "Serving" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        path, port = re.search(r"Serving .* on (\S+?)(?: port (\d+))?\.\n", self.log).groups()
        self.address = (path, int(port)) if port else path

    @property
    def log(self):
        return self.log_file.read_text("utf-8")

    def connect(self, data=b""):
        client = socket.socket(socket.AF_UNIX if isinstance(self.address, str) else socket.AF_INET)
        client.connect(self.address)
        client.settimeout(60)
        client.sendall(data)
        return client

    @staticmethod
    def reply(client):
        with client, client.makefile("rb") as stream:
            return stream.read()

    @staticmethod
    def request(command, message, version="1.5", headers=""):
        head = f"{command} SPAMC/{version}\r\n{headers}Content-length: {len(message)}\r\n\r\n"
        return head.encode() + message

    def ask(self, *request, **options):
        return self.reply(self.connect(self.request(*request, **options)))

    def spamc(self, message, *options, status=0):
        if isinstance(self.address, str):
            where = ["-U", self.address]
        else:
            where = ["-d", "127.0.0.1", "-p", str(self.address[1])]
        command = [find_program("spamc"), *where, "--connect-retries=1", *options]
        result = subprocess.run(command, input=message, capture_output=True, timeout=60)
        assert result.returncode == status
        return result.stdout

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0


@contextmanager
def running_spamd(folder, *arguments, command=(sys.executable, "-m", "jpnb", "serve"), **options):
    log_file = Path(tempfile.mkdtemp(dir=folder), "log")
    with (
        log_file.open("wb") as log,
        running([*command, *arguments], stderr=log, **options) as process,
    ):
        server = Spamd(process, log_file)
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def serve(folder):
    """Starts `jpnb serve` with the given arguments."""
    with ExitStack() as stack:
        yield lambda *given, **options: stack.enter_context(
            running_spamd(folder, *given, **options)
        )


@pytest.fixture(scope="module")
def spamd(mail_model):
    """A server with the default settings, for tests that change nothing."""
    with open_folder() as path, running_spamd(path, mail_model, "--socket", path / "s") as server:
        yield server


class Dovecot:
    """A Dovecot with stock limits, at which every user has the same password."""

    password = PASSWORD
    numbers = itertools.count()

    def __init__(self, folder, settings):
        self.folder, self.port, self.tls_port = folder, unused_port(), unused_port()
        self.settings_file, self.ca_file = folder / "dovecot.conf", folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "home").mkdir()
        os.chown(folder / "home", MAIL_USER.pw_uid, MAIL_USER.pw_gid)
        scheme = "{PLAIN.HEX}" + PASSWORD.encode().hex()
        base = DOVECOT_SETTINGS.format(**vars(self), user=MAIL_USER, password=scheme)
        self.settings_file.write_text(base + ("" if IS_ROOT else WITHOUT_ROOT) + settings)

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def new_user(self):
        return f"user{next(self.numbers)}"

    def log_in(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=60)
        # imaplib sends an APPEND in pieces, and would wait 40 ms for each.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.plain_login(user, PASSWORD)
        return client

    def doveadm(self, *arguments):
        command = [find_program("doveadm"), "-c", self.settings_file, *arguments]
        subprocess.run(command, check=True, timeout=60)


@contextmanager
def running_dovecot(settings="", launcher=()):
    with open_folder() as folder:
        server = Dovecot(folder, settings)
        with running(
            [*launcher, find_program("dovecot"), "-F", "-c", server.settings_file]
        ) as process:
            wait_for(lambda: is_listening(server.port) or process.poll() is not None)
            assert process.poll() is None
            yield server


@pytest.fixture(scope="module")
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def start_dovecot():
    """Starts a Dovecot with further settings."""
    with ExitStack() as stack:
        yield lambda *given: stack.enter_context(running_dovecot(*given))
