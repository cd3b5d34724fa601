import pytest

import jpnb
from jpnb.errors import JpnbWarning
from jpnb.mail import Mail, read_mail
from jpnb.mail.filter_marks import without_marks
from jpnb.mail.spam_folder import SpamIntake
from jpnb.sources import Document
from jpnb.text.mail_text import read_content

SPAM = "From: a@spam.example\nSubject: 停止\n\n更新してください。\nhttps://spam.example/\n"
ATTACHED = "message/rfc822\nContent-Disposition: attachment"
ORIGINAL = "message/rfc822; x-spam-type=original"


def enclose(note, kind, *messages, headers="From: a@spam.example\n", type="mixed"):
    parts = "".join(f"--b\nContent-Type: {kind}\n\n{message}\n" for message in messages or [SPAM])
    opening = f"{headers}Content-Type: multipart/{type}; boundary=b\n\n"
    return f"{opening}--b\n\n{note}\n{parts}--b--\n".encode()


def prepare(contents, label="spam", tags=()):
    intake = SpamIntake("spam".__eq__, tags)
    items = (Document(n, content, label, {}) for n, content in enumerate(contents))
    return intake, list(intake.prepare(items))


@pytest.mark.parametrize(
    "mark",
    [
        *("[spam] ", "[meiwaku]", "[迷惑メール] ", "*****SPAM***** ", "【迷惑メールの可能性】"),
        *("{Spam?} ", "[SPAM:###] ", "***SPAM(7.2)*** ", "[Suspected Spam]", "SPAM: "),
        *("[Norton AntiSpam]", "[!! SPAM] ", "[spam] [meiwaku] ", "(spam 99%) "),
    ],
)
def test_a_filters_mark_makes_no_difference(mark):
    marked = SPAM.replace("Subject: ", f"Subject: {mark}")
    assert read_content(marked.encode())[:3] == read_content(SPAM.encode())[:3]
    assert read_content(f"{mark}停止\n\n本文").text == "停止\n\n本文"


@pytest.mark.parametrize(
    "subject", ["「迷惑メール」にご注意", "[spamassassin-users] a", "spam が増えた", "【重要】停止"]
)
def test_a_subject_about_spam_stays(subject):
    assert without_marks(subject) == subject


@pytest.mark.parametrize(
    "kind",
    [ORIGINAL, f"{ORIGINAL}\nContent-Disposition: attachment", "text/plain; x-spam-type=original"],
)
def test_spamassassins_wrapper_makes_no_difference(kind):
    wrapped = enclose("Preview: https://spam.example/\n 3.5 BAYES_99", kind)
    assert read_content(wrapped)[:3] == read_content(SPAM.encode())[:3]


def test_a_forged_wrapper_hides_nothing():
    assert "evil.example" in read_content(enclose("https://evil.example/", ORIGINAL)).quoted
    assert read_mail(enclose("", ORIGINAL, headers="From: b@evil.example\n")).sender_address == (
        "b@evil.example"
    )
    failed = "Authentication-Results: mx; dmarc=fail\nFrom: a@spam.example\n"
    mail = read_mail(enclose("", ORIGINAL, f"Authentication-Results: mx\n{SPAM}", headers=failed))
    assert mail.get_all("authentication-results") == ["mx; dmarc=fail", "mx"]


@pytest.mark.parametrize(
    "kind", [ATTACHED, "message/rfc822", "application/octet-stream; name=a.eml"]
)
def test_reported_spam_is_the_attached_message(kind):
    report = enclose("これも迷惑メールです。", kind, headers="From: staff@example.jp\n")
    for content in (report, read_mail(report)):
        intake, [item] = prepare([content])
        assert item.content == read_mail(SPAM.encode())
        assert "attached message" in intake.notices()[0]
    assert prepare([report], "ham")[1][0].content == report


def test_each_of_several_attached_messages_is_learned():
    _, items = prepare([enclose("", ATTACHED, SPAM, SPAM.replace("停止", "当選"))])
    assert [(i.id, i.content.subject) for i in items] == [("0#1", "停止"), ("0#2", "当選")]


@pytest.mark.parametrize(
    "message",
    [
        enclose("届きません。", ATTACHED, type="report"),
        enclose("届きません。", ATTACHED, headers="From: MAILER-DAEMON@example.jp\n"),
        enclose("こちらへ https://evil.example/", ATTACHED),
    ],
)
def test_a_bounce_or_spam_with_a_decoy_is_no_report(message):
    assert prepare([message])[1][0].content == read_mail(message)


@pytest.mark.parametrize(("is_known", "subject"), [(False, "停止"), (True, "")])
def test_forgetting_a_report(is_known, subject):
    items = [Document(1, enclose("報告", ATTACHED), None, {})]
    [item] = SpamIntake(bool).prepare_to_forget(items, lambda content: is_known)
    assert item.content.subject == subject


SUBJECTS = [
    "停止",
    "【重要】確認",
    "当選しました",
    "Your account",
    "[銀行] 通知",
    "配達",
    "請求",
    "更新",
]


@pytest.mark.parametrize(
    "tag", ["[gw-check] ", "【要注意】", "★要確認★", "Suspicious mail - ", "[score:{}] ", "[A][B]"]
)
def test_a_sites_own_prefix_is_not_learned(tag):
    tagged = [Mail(tag.format(n * 4.5) * (n > 1) + each) for n, each in enumerate(SUBJECTS)]
    intake, items = prepare(tagged)
    assert [read_content(item.content).text for item in items] == SUBJECTS
    assert len(intake.notices()) == 1
    later, [item] = prepare(tagged[-1:], "ham", intake.subject_tags)
    assert read_content(item.content)[:3] == (SUBJECTS[-1], "", tagged[-1].subject)
    assert later.notices() == []


@pytest.mark.parametrize(
    "spam",
    [
        [Mail("[gw] " * (n < 4) + each) for n, each in enumerate(SUBJECTS)],
        [Mail(f"Re: {each}") for each in SUBJECTS],
        [Mail(f"【重要なお知らせ】{each}") for each in SUBJECTS],
        [Mail(f"[Kaimoru] {each}", sender_name="Kaimoru") for each in SUBJECTS],
        [Mail(f"[当選] 番号{n}") for n in range(8)],
    ],
)
def test_the_spammers_own_prefix_is_learned(spam):
    assert prepare(spam)[0].subject_tags == ()


def test_order_is_kept_and_texts_pass(monkeypatch):
    monkeypatch.setattr("jpnb.mail.spam_folder.WINDOW_DOCUMENTS", 3)
    items = [
        Document(n, ["文", SPAM.encode()][n % 2], ["ham", "spam"][n % 3 > 0], {}) for n in range(9)
    ]
    assert [item.id for item in SpamIntake("spam".__eq__).prepare(items)] == list(range(9))


def test_a_model_learns_spam_as_it_was_sent():
    tagged = [Mail(f"[gateway] {each}", "本文です。") for each in SUBJECTS]
    with pytest.warns(JpnbWarning, match="gateway"):
        classifier = jpnb.Classifier(workers=1, min_df=1).fit(
            [*tagged, Mail("会議", "明日です。")], ["spam"] * len(tagged) + ["ham"]
        )
    report = enclose("報告です。", ATTACHED, SPAM.replace("停止", "[gateway] 停止"))
    with pytest.warns(JpnbWarning, match="attached message"):
        assert classifier.learn(report, "spam").added == 1
    assert not classifier.explain("gateway 報告").terms
    assert classifier.learn(SPAM.replace("停止", "[gateway] 停止").encode(), "spam").skipped == 1
