import re
import subprocess
import sys
from pathlib import Path

import pytest

import jpnb
from jpnb.services.imap.model import SharedModel, TrialModel

ENVELOPE = b"From someone@example.jp Thu Jan  1 00:00:00 2026\n"
STAMP = rb"X-JPNB: %s; probability=[01]\.\d+"


def test_one_header_is_added_and_a_forged_one_removed(messages, mail_model, run_jpnb):
    message = messages["spam"][0].replace(b"\n", b"\r\n") + b"\xff\0 no line end"
    forged = b"x-jpnb: ham;\r\n probability=1\r\n" + message
    output = run_jpnb("filter", mail_model, stdin=ENVELOPE + forged).stdout
    assert re.fullmatch(
        re.escape(ENVELOPE) + STAMP % b"spam" + b"\r\n" + re.escape(message), output
    )


def test_bogofilters_exit_codes(messages, mail_model, run_jpnb):
    cases = [(messages["spam"][0], b"spam"), (messages["ham"][0], b"ham"), (b"", b"unsure")]
    for status, (message, verdict) in enumerate(cases):
        output = run_jpnb("filter", mail_model, "--exit-codes", stdin=message, status=status).stdout
        assert re.match(STAMP % verdict, output)
    run_jpnb("filter", "missing.jpnb", "--exit-codes", status=3)


@pytest.mark.parametrize("arguments", [["missing.jpnb"], [__file__], [], ["a", "--bad-option"]])
def test_mail_flows_when_it_cannot_be_classified(arguments, messages, run_jpnb):
    result = run_jpnb("filter", *arguments, stdin=messages["ham"][0])
    assert result.stdout == b"X-JPNB: error\n" + messages["ham"][0]
    assert result.stderr.startswith(b"jpnb: ")


def test_a_tagger_is_refused_wherever_mail_is_sorted(run_jpnb, tmp_path):
    model, socket = tmp_path / "tags.jpnb", tmp_path / "socket"
    jpnb.Tagger().fit(["会議の資料", "請求の件"], [["会議"], ["請求"]]).save(model)
    filtered = run_jpnb("filter", model, stdin=b"Subject: hi\n\nbody")
    assert filtered.stdout == b"X-JPNB: error\nSubject: hi\n\nbody"
    assert b"gives tags" in filtered.stderr
    assert b"gives tags" in run_jpnb("serve", model, "--socket", socket, status=1).stderr
    assert not socket.exists()
    for kind in (SharedModel, TrialModel):
        with pytest.raises(jpnb.JpnbError, match="gives tags"):
            kind(model)


def test_a_message_past_the_size_limit_is_passed_on_whole(mail_model):
    script = "import jpnb.limits, jpnb.cli; jpnb.limits.MESSAGE_BYTES = 2 << 20; jpnb.cli.main()"
    message = b"Subject: big\n\n" + b"0123456789\n" * 900_000
    command = [sys.executable, "-c", script, "filter", mail_model]
    result = subprocess.run(command, input=message, capture_output=True)
    assert result.stdout == b"X-JPNB: error\n" + message
    assert b"limit" in result.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_failed_copy_asks_for_another_try(messages, mail_model):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "jpnb", "filter", mail_model]
        assert subprocess.run(command, input=messages["ham"][0], stdout=full).returncode == 75


def test_a_memory_limit_is_named(messages, mail_model, run_jpnb):
    resource = pytest.importorskip("resource")

    def limit_as_dovecot_does():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    message = messages["ham"][0]
    result = run_jpnb("filter", mail_model, stdin=message, preexec_fn=limit_as_dovecot_does)
    assert result.stdout == b"X-JPNB: error\n" + message
    assert b"256 MB" in result.stderr and b"vsz_limit" in result.stderr
