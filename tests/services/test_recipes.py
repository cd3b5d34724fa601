"""The recipes of docs/delivery.md, run by the real programs. Only paths and names are replaced.

No mail can leave: Postfix has no SMTP client, Exim no router, and Dovecot no sendmail.
"""

import os
import re
import shlex
import shutil
import smtplib
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import jpnb

MANUAL = Path(__file__).parents[2] / "docs" / "delivery.md"
FORGERY = b"X-JPNB: forged\r\nX-Spam-Flag: forged\r\n"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="this mail server starts only as root")


class Machine:
    """A temporary folder that stands in for the machine of the manual."""

    def __init__(self, folder, user):
        self.folder, self.user = folder, user
        self.places = {
            "/opt/jpnb": folder / "jpnb",
            "/var/lib/jpnb": folder,
            "/run/jpnb": folder,
            "/usr/local/lib/sieve": folder / "sieve",
            "user=jpnb": f"user={user.pw_name}",
        }
        self.write("jpnb/bin/jpnb", f'#!/bin/sh\nexec {sys.executable} -m jpnb "$@"\n')

    def with_mounts(self, mounts):
        """The start of a command that sees each source folder at its target, as no other does."""
        steps = [shlex.join(["mount", "--bind", str(a), str(b)]) for a, b in mounts.items()]
        return ["unshare", "--mount", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]

    def install_for_everyone(self):
        """Python and the checkout may lie in root's home. Return the mounts that share them."""
        python, checkout, packages = (self.folder / name for name in ("python", "src", "packages"))
        mounts = {
            sys.base_prefix: python,
            Path(jpnb.__file__).parent: checkout / "jpnb",
            sysconfig.get_path("purelib"): packages,
        }
        for target in mounts.values():
            target.mkdir(parents=True)
        variables = f"LD_LIBRARY_PATH={python}/lib PYTHONPATH={checkout}:{packages}"
        executable = python / Path(sys.executable).resolve().relative_to(sys.base_prefix)
        self.write("jpnb/bin/jpnb", f'#!/bin/sh\n{variables} exec {executable} -m jpnb "$@"\n')
        return mounts

    def blocks(self, title):
        """The code blocks of a section of the manual."""
        section = re.search(
            rf"^### {title}\n(.*?)(?=^##|\Z)", MANUAL.read_text("utf-8"), re.S | re.M
        )
        text = section[1]
        for printed, ours in self.places.items():
            text = text.replace(printed, str(ours))
        return re.findall(r"^```\S+\n(.*?)^```", text, re.S | re.M)

    def write(self, name, text, mode=0o755):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        path.chmod(mode)
        return path


@pytest.fixture
def machine(folder, mail_user):
    umask = os.umask(0o022)
    yield Machine(folder, mail_user)
    os.umask(umask)


@pytest.fixture
def start_service(machine, model, serve):
    """Runs the systemd unit's command."""

    def start(*options):
        command = re.search("ExecStart=(.*)", machine.blocks("systemd")[1])[1]
        return serve(*options, command=shlex.split(command))

    return start


@pytest.fixture
def spam(messages):
    return FORGERY + messages["spam"][0].replace(b"\n", b"\r\n")


@pytest.fixture
def ham(messages):
    return FORGERY + messages["ham"][0].replace(b"\n", b"\r\n")


def values(name, message):
    """The first word of each header of this name."""
    return re.findall(rb"(?m)^%s: (\w+)" % name.encode(), message)


def take_delivered(maildir, until):
    [path] = until(lambda: list(maildir.glob("**/new/*")))
    message = path.read_bytes()
    path.unlink()
    return path.parent.parent.name, message


@pytest.mark.parametrize("agent", ["procmail", "maildrop"])
def test_delivery_agents(agent, program, machine, folder, messages, mail_model, serve, until):
    for part in ("cur", "new", "tmp"):
        (folder / "Maildir" / part).mkdir(parents=True)
    [recipe] = machine.blocks(agent)
    spam, ham = messages["spam"][0], messages["ham"][0]

    def deliver(message):
        rules = machine.write("rules", recipe.replace("$HOME", str(folder)), 0o600)
        options = ["-m"] if agent == "procmail" else []
        subprocess.run([program(agent), *options, rules], input=message, check=True, timeout=60)
        name, delivered = take_delivered(folder / "Maildir", until)
        assert message in delivered
        return name, *values("X-JPNB", delivered)

    assert deliver(spam) == ("Maildir", b"error")
    model = shutil.copy(mail_model, folder)
    assert [deliver(spam), deliver(ham)] == [(".Junk", b"spam"), ("Maildir", b"ham")]

    spamc = re.search(r"`(spamc -U \$HOME.*)`", MANUAL.read_text("utf-8"))[1]
    recipe = recipe.replace("$HOME/jpnb/bin/jpnb filter $HOME/mail.jpnb", spamc)
    assert deliver(spam) == ("Maildir",)
    serve(model, "--socket", folder / "jpnb.sock")
    assert deliver(spam) == (".Junk", b"spam")


def test_systemd_accepts_the_unit(program, machine):
    unit = machine.write("jpnb.service", machine.blocks("systemd")[1], 0o644)
    result = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True)
    assert (result.returncode, b"jpnb.service" in result.stderr) == (0, False), result.stderr


# Dovecot


@pytest.fixture
def sieve_server(machine, start_dovecot, program):
    """Starts Dovecot with the recipe that sorts, and with further settings."""

    def start(more_settings="", launcher=()):
        wrapper, script, settings, _, compile_command = machine.blocks(
            "Dovecot: sorting with Sieve"
        )
        machine.write("sieve/jpnb", wrapper)
        machine.write("sieve/sort.sieve", script, 0o644)
        server = start_dovecot(settings + more_settings, launcher)
        name, *arguments = shlex.split(compile_command)
        subprocess.run([program(name), "-c", server.settings_file, *arguments], check=True)
        return server

    return start


def deliver_by_lmtp(server, message, until):
    with smtplib.LMTP(str(server.folder / "run/lmtp"), local_hostname="mail.example") as lmtp:
        lmtp.sendmail("sender@sender.example", ["owner"], message)
    name, delivered = take_delivered(server.folder / "home/owner/Maildir", until)
    print(server.log)  # shown if the test fails
    return name, *values("X-JPNB", delivered)


def test_dovecot_sorts_within_its_stock_limits(sieve_server, start_service, spam, ham, until):
    service, server = start_service(), sieve_server()
    assert deliver_by_lmtp(server, spam, until) == (".Junk", b"spam")
    assert deliver_by_lmtp(server, ham, until) == ("Maildir", b"ham")
    large = spam + b"\r\n" * 500_000
    assert deliver_by_lmtp(server, large, until) == (".Junk", b"spam")
    service.stop()
    assert deliver_by_lmtp(server, spam, until) == ("Maildir", b"forged")
    assert "Error" not in server.log


def test_dovecot_learns_from_moves(machine, sieve_server, start_service, model, ham):
    wrapper, *scripts, settings, _ = machine.blocks("Dovecot: learning when a message is moved")
    machine.write("sieve/jpnb-learn", wrapper)
    for name, script in zip(("learn-spam", "learn-ham"), scripts, strict=True):
        machine.write(f"sieve/{name}.sieve", script, 0o644)
    start_service("--allow-learn")
    server = sieve_server(settings)
    with server.log_in("owner") as client:
        client.create_folder("Junk")
        client.create_folder("Trash")
        client.append("INBOX", ham)
        for source, target, label in [
            ("INBOX", "Junk", "spam"),
            ("Junk", "Trash", "spam"),
            ("Trash", "Junk", "spam"),
            ("Junk", "INBOX", "ham"),
        ]:
            client.select_folder(source)
            client.move(client.search(), target)
            assert jpnb.load(model).learn(ham, label).skipped == 1, (source, target)
    assert "Error" not in server.log


@pytest.mark.parametrize("has_raised_limit", [True, False])
def test_dovecot_runs_filter(has_raised_limit, machine, sieve_server, model, spam, until):
    wrapper, limit = machine.blocks("Dovecot: a model for each user")
    launcher = machine.with_mounts(machine.install_for_everyone()) if os.geteuid() == 0 else ()
    server = sieve_server(limit if has_raised_limit else "", launcher)
    machine.write("sieve/jpnb", wrapper)
    home = server.folder / "home/owner"
    home.mkdir()
    for path in (home, shutil.copy(model, home)):
        os.chown(path, machine.user.pw_uid, machine.user.pw_gid)
    if has_raised_limit:
        assert deliver_by_lmtp(server, spam, until) == (".Junk", b"spam")
    else:
        assert deliver_by_lmtp(server, spam, until) == ("Maildir", b"error")
        until(lambda: "vsz_limit" in server.log)


# Postfix

POSTFIX_SETTINGS = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/postfix.log
myhostname = mail.example
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
alias_maps =
default_transport = error
relay_transport = error
virtual_mailbox_domains = mail.example
virtual_mailbox_base = {folder}/home
virtual_mailbox_maps = static:Maildir/
virtual_uid_maps = static:{user.pw_uid}
virtual_gid_maps = static:{user.pw_gid}
"""
POSTFIX_SERVICES = """
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""


@pytest.fixture
def start_postfix(machine, folder, program, start, until, free_port):
    """Starts Postfix, and returns a function that sends a message and returns it as delivered."""
    postfix, port = program("postfix"), free_port()
    for name in ("queue", "home"):
        (folder / name).mkdir()
    os.chown(folder / "home", machine.user.pw_uid, machine.user.pw_gid)

    def send(message, sender="sender@sender.example"):
        with smtplib.SMTP("127.0.0.1", port, "sender.example", timeout=60) as smtp:
            smtp.sendmail(sender, ["owner@mail.example"], message)
        return take_delivered(folder / "home", until)[1]

    def start_with(settings, services):
        shutil.copytree("/etc/postfix", folder / "etc")
        machine.write("etc/main.cf", POSTFIX_SETTINGS.format(**vars(machine)) + settings, 0o644)
        services = services.replace("smtp inet", f"127.0.0.1:{port} inet")
        machine.write("etc/master.cf", POSTFIX_SERVICES + services, 0o644)
        # A filter's sendmail trusts only /etc/postfix, so this Postfix gets a view of its own.
        launcher = machine.with_mounts({folder / "etc": "/etc/postfix"})
        subprocess.run([*launcher, postfix, "check"], check=True, timeout=60)
        process = start(*launcher, "/usr/lib/postfix/sbin/master")
        log = folder / "postfix.log"
        until(lambda: process.poll() or (log.exists() and "daemon started" in log.read_text()))
        assert process.poll() is None
        return send

    return start_with


@needs_root
def test_postfix_through_spamc(machine, start_postfix, start_service, spam, ham):
    service = start_service()
    send = start_postfix("", *machine.blocks("Postfix: through spamc"))
    assert values("X-JPNB", send(spam)) == [b"spam"]
    bounce = send(ham, sender="")
    assert (values("X-JPNB", bounce), values("X-Spam-Flag", bounce)) == ([b"ham"], [])
    assert bounce.startswith(b"Return-Path: <>\n")
    service.stop()
    assert values("X-JPNB", send(spam)) == [b"forged"]


@needs_root
def test_postfix_through_the_milter(
    machine, folder, program, start, start_postfix, start_service, spam, ham, until
):
    options, settings = machine.blocks("Postfix: through spamass-milter")
    service, milter_socket = start_service(), folder / "queue/spamass/spamass.sock"
    milter_socket.parent.mkdir()
    arguments = re.fullmatch('OPTIONS="(.*)"\n', options)[1].split()
    milter = start(program("spamass-milter"), "-p", milter_socket, *arguments, umask=0)
    until(milter_socket.exists)
    send = start_postfix(settings, "smtp inet n - y - - smtpd\n")

    def verdict(message):
        delivered = send(message)
        assert delivered.endswith(message.partition(b"\r\n\r\n")[2].replace(b"\r", b""))
        return [values(name, delivered) for name in ("X-Spam-Flag", "X-Spam-Status", "X-JPNB")]

    assert verdict(spam) == [[b"YES"], [b"Yes"], []]
    assert verdict(FORGERY + ham) == [[], [b"No"], []]
    service.stop()
    assert verdict(spam) == [[], [], []]
    milter.kill()  # It takes five seconds to notice SIGTERM.


# Exim

EXIM_SETTINGS = """
{main}
primary_hostname = mail.example
spool_directory = {folder}/spool
log_file_path = {folder}/spool/%slog
keep_environment =
tls_advertise_hosts =
queue_only
acl_smtp_rcpt = accept
acl_smtp_data = data
begin acl
data:
{acl}
deny condition = ${{if eq{{$sender_address_local_part}}{{strict}}}}
     spam = nobody/defer_ok
accept
"""


@needs_root
def test_exim(machine, folder, program, start_service, spam, ham):
    exim, service = program("exim4-daemon-heavy"), start_service()
    main, acl = machine.blocks("Exim")
    settings = EXIM_SETTINGS.format(main=main, acl=acl, folder=folder)
    command = [exim, "-C", machine.write("exim.conf", settings, 0o644)]
    (folder / "spool").mkdir()
    shutil.chown(folder / "spool", "Debian-exim", "Debian-exim")

    def send(message, sender=b"sender"):
        """Return the verdicts on the queued message, or None if it was refused."""
        session = (
            b"HELO sender.example\r\nMAIL FROM:<%s@sender.example>\r\n"
            b"RCPT TO:<owner@mail.example>\r\nDATA\r\n%s.\r\nQUIT\r\n" % (sender, message)
        )
        replies = subprocess.run([*command, "-bs"], input=session, capture_output=True).stdout
        if b"\n550 " in replies:
            return None
        queued = re.search(rb"250 OK id=(\S+)", replies)[1]
        return values("X-JPNB", subprocess.check_output([*command, "-Mvc", queued]))

    assert [send(spam), send(ham)] == [[b"spam"], [b"ham"]]
    assert [send(spam, b"strict"), send(ham, b"strict")] == [None, [b"ham"]]
    service.stop()
    assert send(spam) == send(spam, b"strict") == []
