import grp
import re
import resource
import signal
import socket
import stat
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb._utils.files import locked
from jpnb.services.verdict import Outcome, classify_message

OURS = rb"(?m)^X-(?:JPNB|Spam-Flag|Spam-Status): [^\n]*\n"
CHECKED = rb"SPAMD/1\.1 0 EX_OK\r\nSpam: %s ; -?\d+\.\d / 5\.0\r\n\r\n"
TOO_DEEP = b"".join(
    b"Content-Type: multipart/mixed; boundary=b%d.\n\n--b%d.\n" % (n, n) for n in range(60)
)


@pytest.fixture
def spam(messages):
    return messages["spam"][0]


@pytest.fixture
def ham(messages):
    return messages["ham"][0]


def calls_spam(server, message):
    return server.ask("CHECK", message).split()[4] == b"True"


def with_limits(**limits):
    """The command, with some of `jpnb.limits` lowered."""
    script = f"import jpnb.limits, jpnb.cli; vars(jpnb.limits).update({limits}); jpnb.cli.main()"
    return sys.executable, "-c", script, "serve"


# Verdicts


def test_verdicts_equal_filters(spamd, spam, ham, mail_model, run_jpnb):
    for message in (spam, ham, b"Subject: zzzz\n\n", TOO_DEEP):
        filtered = run_jpnb("filter", mail_model, stdin=message).stdout
        assert re.sub(rb"X-Spam-.*\n", b"", spamd.spamc(message)) == filtered


def test_the_score_reaches_5_only_for_spam(messages, mail_model):
    classifier = jpnb.load(mail_model)
    for threshold in (0.3, 0.9, 0.999):
        classifier.set_params(thresholds={"spam": threshold})
        for message in [b"", *messages["spam"][::5], *messages["ham"][::5]]:
            verdict = classify_message(classifier, message)
            assert (verdict.score >= 5) == (classifier.classify(message).verdict == "spam")
            assert (verdict.score >= 5) == (verdict.outcome is Outcome.SPAM)


def test_each_option_of_spamc(spamd, spam, ham):
    assert spamd.spamc(b"", "-K") == b"SPAMD/1.5 0\n"
    assert re.fullmatch(rb"\d+\.\d/5\.0\n", spamd.spamc(spam, "-c", status=1))
    assert float(spamd.spamc(ham, "-c").split(b"/")[0]) < 0
    assert [spamd.spamc(each, "-y") for each in (spam, ham, b"\n", TOO_DEEP)] == [
        b"JPNB_SPAM",
        b"JPNB_HAM",
        b"JPNB_UNSURE",
        b"JPNB_ERROR",
    ]
    report = spamd.spamc(spam, "-R").decode()
    assert re.match(r"[\d.]+/5\.0\nspam; probability=[\d.]+\n\nfor spam:\n +\d\.\d\d  \S", report)
    assert spamd.spamc(spam, "-r").decode() == report
    assert spamd.spamc(ham, "-r") == b""
    assert spamd.spamc(TOO_DEEP, "-R") == b"0.0/5.0\nerror\n"
    assert re.match(
        rb"X-JPNB: spam; \S+\nX-Spam-Flag: YES\n"
        rb"X-Spam-Status: Yes, score=[\d.]+ required=5\.0 tests=JPNB_SPAM\nFrom:",
        spamd.spamc(spam, "-E", status=1),
    )


FORGED = [b"X-JPNB: spam", b"x-spam-flag : YES", b"X-Spam-Status: Yes,\n\tscore=99"]
KEPT = [b"Subject: X-Spam-Flag: YES", b"X-Spam-Status-Note: a", b"X-Other: \xff\n X-JPNB: folded"]


@given(st.lists(st.sampled_from(FORGED + KEPT)), st.sampled_from([b"\n", b"\r\n"]), st.binary())
def test_forged_headers_go_and_every_other_byte_stays(spamd, headers, ending, body):
    def head(lines):
        return b"\n".join([b"To: a@mail.example", *lines, b"", b""]).replace(b"\n", ending)

    body = b"X-Spam-Flag: YES" + ending + body
    expected = head(line for line in headers if line in KEPT)
    for command, rest in (("PROCESS", body), ("HEADERS", b"")):
        response, _, returned = spamd.ask(command, head(headers) + body).partition(b"\r\n\r\n")
        assert b"Content-length: %d\r\n" % len(returned) in response
        count = 3 if b"Spam: True" in response else 2
        assert re.sub(OURS, b"", returned, count=count) == expected + rest


def test_spamc_puts_the_headers_and_the_body_together(spamd, spam):
    for message in (spam, spam.replace(b"\n", b"\r\n"), b"A: b\n\r\nc\n\nd\n"):
        assert spamd.spamc(message, "--headers") == spamd.spamc(message)


def test_other_forms_of_request(spamd, spam):
    assert re.fullmatch(
        rb"SPAMD/1\.1 0 EX_OK\r\nSpam: True ; \S+ / 5\.0\r\n\r\nspam; probability=\S+\r\n",
        spamd.ask("REPORT", spam, version="1.2"),
    )
    checked = spamd.ask("CHECK", spam)
    assert re.fullmatch(CHECKED % b"True", checked)
    assert spamd.ask("CHECK", zlib.compress(spam), headers="Compress: zlib\r\n") == checked
    assert spamd.ask("CHECK", spam, headers="User: a\r\nX-Unknown: b\r\n") == checked
    assert spamd.reply(spamd.connect(spamd.request("CHECK", spam) + b"\r\n")) == checked
    for head in (b"CHECK SPAMC/1.0\r\n", b"CHECK SPAMC/1.5\n\n"):
        client = spamd.connect(head + spam)
        client.shutdown(socket.SHUT_WR)
        assert spamd.reply(client) == checked
    assert spamd.reply(spamd.connect(b"PING SPAMC/1.2\r\n")) == b"SPAMD/1.5 0 PONG\r\n"
    assert spamd.reply(spamd.connect(b"SKIP SPAMC/1.5\r\n\r\n")) == b""


def test_fifty_clients_get_their_own_messages(spamd, messages):
    # Some are large enough to go to a thread.
    sent = [each + b"\n" * 5000 * number for number, each in enumerate(messages["spam"][:50])]
    with ThreadPoolExecutor(50) as clients:
        returned = list(clients.map(spamd.spamc, sent))
    assert [re.sub(OURS, b"", each) for each in returned] == sent
    assert all(each.startswith(b"X-JPNB: ") for each in returned)


# Bad clients


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"GET /secret HTTP/1.1\r\n\r\n", 76),
        (b"EAT SPAMC/1.5\r\n\r\n", 76),
        (b"\xff\0secret", 76),
        (b"CHECK SPAMC/1.5\r\nsecret\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\n" + b"A: secret\r\n" * 2000 + b"\r\n", 76),
        (b"secret" * 20_000, 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: 7\r\n\r\nsecret", 76),
        (b"PROCESS SPAMC/1.5\r\nContent-length: 5\r\n\r\nsecret", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: 200000001\r\n\r\n", 65),
        (b"CHECK SPAMC/1.5\r\nCompress: secret\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nCompress: zlib\r\n\r\nsecret", 65),
        (b"TELL SPAMC/1.5\r\nSet: local\r\nMessage-class: spam\r\n\r\nsecret", 77),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_a_refusal_is_one_line_that_quotes_nothing(spamd, data, status):
    client = spamd.connect(data)
    client.shutdown(socket.SHUT_WR)
    reply = spamd.reply(client)
    assert re.fullmatch(rb"SPAMD/1\.0 %d EX_[A-Z]+ [ -~]+\r\n" % status, reply)
    assert "secret" not in reply.decode() + spamd.log


def test_slow_clients_are_refused_and_hold_up_nobody(serve, model, spam):
    server = serve(model, "--port", 0, "--timeout", 1)
    silent, halted, dripping = map(server.connect, (b"", server.request("CHECK", spam)[:99], b""))
    assert calls_spam(server, spam)
    dripping.settimeout(0.2)
    for byte in server.request("CHECK", spam):
        dripping.sendall(bytes([byte]))
        with suppress(TimeoutError):
            dripping.recv(1, socket.MSG_PEEK)
            break
    for client in (silent, halted, dripping):
        assert server.reply(client).startswith(b"SPAMD/1.0 79 ")


def test_idle_clients_cannot_use_up_the_connections(serve, model, folder, spam):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    server = serve(model, "--socket", folder / "s", "--timeout", 600, preexec_fn=few_files)
    with ExitStack() as stack:
        idle = [stack.enter_context(server.connect()) for _ in range(120)]
        assert calls_spam(server, spam)
        assert server.reply(idle[0]).startswith(b"SPAMD/1.0 79 ")


def test_limits_of_size_and_memory(serve, model, folder, spam, until):
    server = serve(model, "--port", 0, command=with_limits(MESSAGE_BYTES=300_000))
    large = spam + b"\n" * 290_000
    assert server.spamc(large + b"\n" * 20_000) == large + b"\n" * 20_000
    bomb = zlib.compress(bytes(10_000_000))
    assert server.ask("CHECK", bomb, headers="Compress: zlib\r\n").startswith(b"SPAMD/1.0 65 ")
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(server.connect(server.request("CHECK", large)[:-1]))
        until(lambda: server.ask("CHECK", large).startswith(b"SPAMD/1.0 75 "))
        assert calls_spam(server, spam)
    until(lambda: server.ask("CHECK", large).startswith(b"SPAMD/1.1 0 "))


# Learning


def test_tell_is_refused_by_default(spamd, spam, mail_model):
    before = mail_model.read_bytes()
    assert spamd.spamc(spam, "-L", "ham", status=74) == b""
    assert mail_model.read_bytes() == before
    assert "--allow-learn" in spamd.log


def test_tell_learns_moves_and_forgets(serve, messages, folder, table_of):
    model, new = folder / "japanese.jpnb", messages["spam"][20]
    labels = ["迷惑"] * 10 + ["通常"] * 10
    jpnb.Classifier().fit(messages["spam"][:10] + messages["ham"][:10], labels).save(model)
    before = table_of(jpnb.load(model))
    server = serve(model, "--socket", folder / "s", "--allow-learn")

    def tell(kind, message=new):
        changed = b"successfully" in server.spamc(message, "-L", kind)
        return changed, table_of(jpnb.load(model))["documents"]

    assert tell("spam") == (True, {"迷惑": 11, "通常": 10})
    assert tell("spam", server.spamc(new)) == (False, {"迷惑": 11, "通常": 10})
    assert tell("ham") == (True, {"迷惑": 10, "通常": 11})
    assert [tell("forget")[0], tell("forget")[0]] == [True, False]
    assert table_of(jpnb.load(model)) == before
    assert server.spamc(TOO_DEEP, "-L", "spam", status=74) == b""
    assert server.ask("TELL", new, headers="Set: local\r\n").startswith(b"SPAMD/1.0 76 ")


def test_a_waiting_tell_holds_up_nobody_and_outlasts_sigterm(serve, model, folder, spam):
    server = serve(model, "--socket", folder / "s", "--allow-learn")
    with locked(model):
        headers = "Set: local\r\nMessage-class: ham\r\n"
        teller = server.connect(server.request("TELL", spam, headers=headers))
        assert calls_spam(server, spam)
        server.process.terminate()
    assert b"DidSet: local" in server.reply(teller)
    assert server.process.wait(60) == 0
    assert jpnb.load(model).learn(spam, "ham").skipped == 1


def test_a_model_that_cannot_learn_is_refused_at_the_start(model, folder, run_jpnb):
    jpnb.load(model).save(model, scoring_only=True)
    result = run_jpnb("serve", model, "--socket", folder / "s", "--allow-learn", status=1)
    assert b"scoring only" in result.stderr


# The life of the server


def test_it_follows_the_model_and_outlives_a_damaged_one(serve, model, folder, messages, spam):
    server, original = serve(model, "--socket", folder / "s"), model.read_bytes()
    assert calls_spam(server, spam)
    swapped = ["ham"] * 20 + ["spam"] * 20
    jpnb.Classifier().fit(messages["spam"][:20] + messages["ham"][:20], swapped).save(model)
    assert server.spamc(spam, "-y") == b"JPNB_HAM"
    model.write_bytes(original[:-1])
    assert server.spamc(spam, "-y") == server.spamc(spam, "-y") == b"JPNB_HAM"
    assert server.log.count("damaged") == 1
    model.unlink()
    server.process.send_signal(signal.SIGHUP)
    assert server.spamc(spam, "-y") == b"JPNB_HAM"
    model.write_bytes(original)
    assert calls_spam(server, spam)


def test_sigterm_finishes_what_is_in_hand_and_mail_still_flows(serve, model, folder, spam, until):
    server = serve(model, "--socket", folder / "s", "--timeout", 600, "--verbose")
    request = server.request("PROCESS", spam)
    sending, silent = server.connect(request[:100]), server.connect()
    server.process.terminate()
    until(lambda: server.spamc(spam) == spam)
    sending.sendall(request[100:])
    assert server.reply(sending).endswith(spam)
    assert server.reply(silent).startswith(b"SPAMD/1.0 79 ")
    assert server.process.wait(60) == 0
    assert not (folder / "s").exists()
    assert f"PROCESS, {len(spam)} bytes: spam;" in server.log
    assert server.log.isascii() and "example" not in server.log


def test_sockets_are_private_unless_told_otherwise(spamd, serve, model, folder, mail_user):
    group = grp.getgrgid(mail_user.pw_gid)
    assert stat.S_IMODE(Path(spamd.address).stat().st_mode) == 0o600
    shared = serve(model, "--socket", folder / "s", "--socket-group", group.gr_name)
    status = Path(shared.address).stat()
    assert (stat.S_IMODE(status.st_mode), status.st_gid) == (0o660, group.gr_gid)
    assert serve(model, "--port", 0).address[0] == "127.0.0.1"


def test_only_a_dead_socket_is_replaced(spamd, serve, model, folder, run_jpnb, spam):
    assert b"another server" in run_jpnb("serve", model, "--socket", spamd.address, status=1).stderr
    assert calls_spam(spamd, spam)
    assert b"not a socket" in run_jpnb("serve", model, "--socket", model, status=1).stderr
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(folder / "s"))
    assert calls_spam(serve(model, "--socket", folder / "s"), spam)
