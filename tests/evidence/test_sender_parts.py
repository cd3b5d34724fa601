import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.counting.context import facts_of, windows_of
from jpnb.counting.sender_facts import are_sender_facts, script_of
from jpnb.evidence.base import Examples
from jpnb.evidence.sender import Sender
from jpnb.evidence.sender.endings import learn_risks, looks_random, prior_risk
from jpnb.evidence.sender.lookalikes import Likeness, closest, has_false_ending, likeness
from jpnb.evidence.sender.servers import find_servers, trusted_verdict
from jpnb.evidence.sender.tables import are_sound
from jpnb.text.mail_text import read_content
from jpnb.text.sender_names import is_personal_name, name_key

IS_SPAM = np.array([False, True])


def facts(**fields):
    return facts_of(read_content(jpnb.Mail(**fields)))["sender"]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("hikari.co.jp.evil.test", Likeness.IMITATES),
        ("www.hikari-co-jp.test", Likeness.IMITATES),
        ("hlkarl.test", Likeness.IMITATES),
        ("hikrai.evil.test", Likeness.IMITATES),
        ("hikarri.test", Likeness.IMITATES),
        ("hikаri".encode("idna").decode() + ".test", Likeness.IMITATES),
        ("hikari.test", Likeness.CONTAINS),
        ("myhikaricard.test", Likeness.CONTAINS),
        ("hikari2.test", Likeness.CONTAINS),
        ("akari.test", Likeness.NONE),
    ],
)
def test_likeness(host, expected):
    assert likeness(host, "hikari.co.jp") is expected
    assert closest(host, ("other.test", "hikari.co.jp"))[0] is expected


def test_false_endings():
    assert all(map(has_false_ending, ["bank.co.jp", "bank.co.ip", "co.jp", "bank.com"]))
    assert not any(map(has_false_ending, ["jp", "shop.jp", "community", "telecom", "com"]))


def test_random_labels():
    assert all(map(looks_random, ["xqzvbt.test", "k3x9d2.test"]))
    assert not any(map(looks_random, ["xqzvbt.co.jp", "s3.test", "web2mail.test", "21st.test"]))


@pytest.mark.parametrize(
    "name",
    [
        "ひかりカード",
        "ひかりカード株式会社",
        "【ひかり ｶｰﾄﾞ】",
        "ひかり\u200b力一ド",
        "ひかりカードからのお知らせ",
    ],
)
def test_one_key_for_all_spellings(name):
    assert name_key(name) == "ひかりカード"


@pytest.mark.parametrize(
    "name", ["", "カスタマーサポート", "no-reply", "オンラインショップ", "Info", "2024"]
)
def test_generic_names_have_no_key(name):
    assert name_key(name) == ""


def test_personal_names():
    assert all(map(is_personal_name, ["経理 担当", "幹事", "Chief Editor"]))
    assert not any(map(is_personal_name, ["ひかりカード", "Hikari", "こもれび"]))


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("本人確認", "Japanese"),
        ("Hello " * 100 + "よろしく", "Latin"),
        ("Hello " * 1000 + "アカウントをすぐに確認してください。" * 5, "Japanese"),
        ("请确认您的账户信息" * 20, "Chinese"),
        ("Здравствуйте", "Cyrillic"),
    ],
    ids=range(5),
)
def test_scripts(text, script):
    assert script_of(text) == script


def test_the_users_mail_moves_an_endings_risk():
    many = [f"a{n}.cn" for n in range(200)]
    others = [f"a{n}.com" for n in range(200)]
    assert learn_risks(many, others)["cn"] < 0 < prior_risk("cn") < learn_risks(others, many)["cn"]
    assert learn_risks(many, others)["com"] == 0.5


def stamped(server, domain, verdict="pass", **more):
    return {"domain": domain, "verdicts": [[server, verdict]], **more}


def test_the_users_server_is_the_one_on_everyones_mail():
    ours = [stamped(f"mx{n}.example.jp", f"a{n}.test") for n in range(6)]
    unstamped = [{"domain": f"b{n}.test"} for n in range(4)]
    one_sender = [stamped("mx.shop.test", "shop.test")] * 50
    one_list = [stamped("mx.list.test", f"c{n}.test", mailing_list="users") for n in range(50)]
    outgoing = [stamped("mx.microsoft.com", f"d{n}.test", "none") for n in range(6)]
    spam = [stamped("mx.google.com", f"e{n}.test") for n in range(50)]
    others = unstamped + one_sender + one_list + outgoing
    assert find_servers(ours + others, spam) == ["mx#.example.jp"]
    assert find_servers(others, spam) == []
    assert find_servers(ours[:1], ours[1:2]) == ["mx#.example.jp"]


def test_a_pass_below_a_strangers_header_needs_the_server_to_be_named():
    message = {"verdicts": [["mx.example.net", "fail"], ["mx.example.jp", "pass"]]}
    assert trusted_verdict(message, (), ["mx.example.jp"]) == "none"
    assert trusted_verdict(message, ["MX.example.jp"], []) == "pass"


def test_windows_cover_a_long_text():
    text = "".join(map(str, range(1000)))
    assert "".join(windows_of(text)) == text
    assert windows_of(text[:900]) == []
    assert windows_of(text * 9 + "end")[-1].endswith("end")


def tables_of(ham, spam):
    codes = np.array([0] * len(ham) + [1] * len(spam), dtype=int)
    return Sender.tabulate(Examples(("ham", "spam"), IS_SPAM, codes, ham + spam), jpnb.Settings())


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("people", {"a@example.jp": {"ham": "1"}}),
        ("people", {"a@example.jp": {"ham": 0}}),
        ("businesses", {"example.jp": {"ham": 1, "addresses": [1]}}),
        ("names", {"hikari": ["Hikari", "unknown.test"]}),
        ("endings", {"jp": float("nan")}),
        ("scripts", {"Latin": 0}),
        ("sites", "example.jp"),
    ],
)
def test_damaged_tables_are_noticed(key, value):
    tables = tables_of([facts(sender_address="info@example.jp", sender_name="Hikari")], [])
    assert are_sound(copy.deepcopy(tables))
    assert not are_sound(tables | {key: value})


@pytest.mark.parametrize(
    "damaged",
    [
        None,
        {"domain": "a.jp"},
        {"name": 1},
        {"links": {"a.jp": 1}},
        {"verdicts": [["mx"]]},
        {"verdicts": []},
        {"x": 1},
    ],
)
def test_damaged_facts_are_noticed(damaged):
    assert not are_sender_facts(damaged)


PIECES = [
    "https://",
    "info@",
    "a",
    "example",
    ".",
    ".co.jp",
    ".top",
    "xn--",
    "@",
    "[",
    " ",
    "カード",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
FACTS = st.builds(facts, sender_name=TEXT, sender_address=TEXT, subject=TEXT, body=TEXT)


@given(st.lists(FACTS, max_size=4), st.lists(FACTS, max_size=4), FACTS, st.floats(-50, 50))
def test_any_mail_gives_sound_tables_and_finite_findings(ham, spam, message, words):
    tables = tables_of(ham, spam)
    assert tables == tables_of(ham[::-1], spam[::-1])
    group = Sender(jpnb.Settings(), ("ham", "spam"), IS_SPAM, tables, None, np.zeros((2, 1)))
    assert group.is_sound()
    assert group.accepts(message)
    findings = group.findings(message, np.array([0, words]), {})
    assert all(each.logits[0] == 0 and np.isfinite(each.logits[1]) for each in findings)
