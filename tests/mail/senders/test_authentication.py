import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb import Mail
from jpnb.mail.senders.authentication import parse_report, reports_of, shows_forwarding, verdicts

OURS = "mx.example.jp"


def reports(*values):
    return reports_of(Mail(headers=[("authentication-results", value) for value in values]))


def verdict(*values):
    return verdicts(reports(*values), "example.com")


def test_gmails_form():
    assert verdict(
        "mx.google.com; dkim=pass header.i=@example.com header.s=s1 header.b=Ab+/c=; spf=pass "
        "(google.com: domain of a@example.com designates 192.0.2.1 as permitted sender) "
        "smtp.mailfrom=a@example.com; dmarc=pass (p=REJECT sp=REJECT dis=NONE) "
        "header.from=example.com"
    ) == {"mx.google.com": "pass"}


@pytest.mark.parametrize(
    ("dmarc", "expected"),
    [("fail action=oreject", "fail"), ("bestguesspass action=none", "pass"), ("none", "doubt")],
)
def test_microsofts_form_has_no_server(dmarc, expected):
    assert verdict(
        "spf=none (sender IP is 192.0.2.1) smtp.mailfrom=example.com; example.jp; dkim=none "
        f"(message not signed) header.d=none;example.jp; dmarc={dmarc} header.from=example.com;"
        "compauth=fail reason=001"
    ) == {"mx.microsoft.com": expected}


def test_opendmarc_writes_a_header_for_each_method():
    assert verdict(
        f'{OURS}; dkim=pass (1024-bit key) header.d=example.net header.b="a;b"',
        f"{OURS}; dmarc=fail (p=none dis=none) header.from=example.com",
        f"{OURS}; spf=pass smtp.mailfrom=example.net",
    ) == {OURS: "fail"}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ("none", "none"),
        ("DMARC = Pass header.from = Example.COM", "pass"),
        ("dmarc/1=pass", "pass"),
        ("dmarc=pass header.from=evil.test", "none"),
        ("dkim=pass header.d=mail.example.com", "pass"),
        ("dkim=pass header.d=example.com.evil.test", "none"),
        ("dkim=fail header.d=example.com; dkim=pass header.d=evil.test", "none"),
        ("spf=pass smtp.mailfrom=bounce=user=example.jp@example.com", "pass"),
        ('spf=pass smtp.mailfrom="a@example.com"@evil.test', "none"),
        ("spf=pass smtp.helo=example.com", "none"),
        ("spf=softfail smtp.mailfrom=example.com", "doubt"),
        ("spf=fail smtp.mailfrom=example.com; dkim=pass header.d=example.com", "pass"),
        ("dmarc=temperror header.from=example.com", "none"),
        # A sender chooses its envelope address, which the server then quotes.
        ("spf=none (of (a); dmarc=pass \\) ; dmarc=pass) smtp.mailfrom=evil.test", "none"),
        ('spf=none smtp.mailfrom="a; dmarc=pass ("@evil.test; dmarc=fail', "fail"),
        ('spf=none (5" disk) smtp.mailfrom=evil.test; dmarc=fail', "fail"),
    ],
)
def test_verdicts(results, expected):
    assert verdict(f"{OURS} 1; {results}") == {OURS: expected}


@pytest.mark.parametrize(
    ("real", "expected"), [("none", "none"), ("spf=none", "none"), ("dmarc=fail", "fail")]
)
def test_a_forged_header_below_the_servers_own_gives_no_pass(real, expected):
    assert verdict(f"{OURS}; {real}", f"{OURS}; dmarc=pass") == {OURS: expected}


def test_an_earlier_hops_failure_does_not_undo_a_pass():
    assert verdict(f"{OURS}; dmarc=pass", f"{OURS}; dmarc=fail") == {OURS: "pass"}


def test_headers_about_other_methods_are_skipped():
    assert verdict(f"{OURS}; bimi=skipped", f"{OURS}; dmarc=pass") == {OURS: "pass"}


def test_forwarding():
    assert shows_forwarding(reports(f"{OURS}; arc=pass (i=1); dmarc=fail"))
    assert shows_forwarding(reports(f"{OURS}; spf=pass smtp.mailfrom=SRS0=a=b=c=d@example.org"))
    assert not shows_forwarding(reports(f"{OURS}; dmarc=fail", "evil.test; arc=pass; spf=pass"))


@given(st.lists(st.sampled_from([*'();="\\ /@.', "dmarc", "pass", "header.from"])).map("".join))
def test_any_value_is_parsed(value):
    assert all(result.method for result in parse_report(value).results)
