"""Sender evidence, through the classifier, on a mailbox whose spam imitates its notices."""

from base64 import b64encode

import pytest

import jpnb

SERVER = "mx.example.jp"
BANK, BANK_ADDRESS, BANK_SITE = "ひかりカード", "info@hikaricard.example", "www.hikaricard.example"
NOTICE = (
    "いつもご利用ありがとうございます。今月のお支払い金額が確定しました。"
    "明細は会員ページをご覧ください。"
)
PITCH = "アカウントが停止されました。24時間以内に本人確認しないと永久にロックされます。"
CHAT = "来週の打ち合わせの資料を送ります。会議室は三階です。昼食は駅前の蕎麦屋にしましょう。"
ENGLISH_SPAM = "Dear friend, you have won the lottery. Please send me your details and the fee."
ENGLISH_HAM = "Dear friend, please send me your slides and the details of the meeting you had."


def mail(name, address, text, *links, dmarc=None, headers="", subject="お知らせ", html=False):
    if dmarc:
        domain = address.rpartition("@")[2]
        headers = f"Authentication-Results: {SERVER}; dmarc={dmarc} header.from={domain}\n{headers}"
    body = "\n".join([text, *(f"https://{host}/" for host in links)])
    return (
        f"{headers}From: =?utf-8?b?{b64encode(name.encode()).decode()}?= <{address}>\n"
        f"Subject: {subject}\nContent-Type: text/{'html' if html else 'plain'}; charset=utf-8\n"
        f"\n{body}\n"
    ).encode()


def notice(*links, name=BANK, address=BANK_ADDRESS, text=NOTICE, **options):
    return mail(name, address, text, *(links or [BANK_SITE]), **options)


def mailbox(dmarc):
    def dated(day):
        return {"dmarc": dmarc, "headers": f"Date: {day % 28 + 1} Jan 2024 09:{day:02} +0900\n"}

    ham = [notice(text=f"{NOTICE}{n}円", **dated(n)) for n in range(6)]
    ham += [
        mail("幹事", f"u{n % 6}@club{n % 6}.example", f"{CHAT}{n}", **dated(n)) for n in range(18)
    ]
    spam = [
        mail("通販会員", f"a@shop{n}.test", f"{PITCH}{n}", f"login{n}.test", **dated(n))
        for n in range(20)
    ]
    spam += [
        mail("Agent", f"a@prize{n}.test", f"{ENGLISH_SPAM} {n}", subject="Hi") for n in range(4)
    ]
    return ham + spam, ["ham"] * len(ham) + ["spam"] * len(spam)


def trained(dmarc="pass", **settings):
    return jpnb.Classifier(tune=False, **settings).fit(*mailbox(dmarc))


@pytest.fixture(scope="module")
def model():
    return trained()


def verdict(classifier, message):
    return classifier.classify(message).verdict


def says(classifier, message):
    return str(classifier.explain(message))


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (notice(dmarc="fail"), "hikaricard.example is known, but this message fails its DMARC"),
        (
            notice(address="info@other.test", dmarc="pass"),
            "the name ひかりカード is known from hikaricard.example, not from this domain",
        ),
        (
            notice(name="【ひかりカ一ド株式会社】", address="a@other.test"),
            "the name ひかりカード is known",
        ),
        (notice(address="hikaricard@gmail.com", dmarc="pass"), "not from this address"),
        (notice(BANK_SITE, "other.test", text=f"{NOTICE}9円"), "but with a link to other.test"),
        (notice("go.test", name="", address="a@other.test", text=f"{NOTICE}9円"), "word for word"),
        (notice("new.top", name="", address="a@new.top", text=f"{NOTICE}9円"), "word for word"),
        (notice("xk7qeda.jp"), "but this links to xk7qeda.jp instead"),
        (notice("other.test"), "links to hikaricard.example, but this links to other.test instead"),
        (notice(BANK_SITE, "hikaricard.example.other.test"), "only looks like hikaricard.example"),
        (notice(BANK_SITE, "hlkaricard.test"), "only looks like hikaricard.example"),
        (notice(BANK_SITE, "192.0.2.1"), "where hikaricard.example has never linked"),
        (
            notice(
                text=f'{NOTICE}<a href="https://other.test/">https://{BANK_SITE}/</a>', html=True
            ),
            "a link shows hikaricard.example, but leads to other.test",
        ),
        (notice("other.test", name="", address="info@hlkaricard.test"), "imitates hikaricard"),
        (
            notice("login.top", name="ひかりカード会員デスク", address="info@other.top"),
            "it names ひかりカード, which is known from hikaricard.example",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_copy_of_a_notice_is_spam(model, message, reason):
    assert verdict(model, message) == "spam"
    assert reason in says(model, message)


@pytest.mark.parametrize(
    "message",
    [
        notice(text=PITCH, dmarc="pass"),
        notice("survey.test", dmarc="pass"),
        notice(text=PITCH),
        notice(BANK_SITE, "survey.test", text=f"{NOTICE}アンケートにご協力ください。"),
        notice("carrier.example.co.jp"),
        notice("hikaricard.onelink.me"),
        notice("sister.example.jp"),
        notice(address="info@hikaricard.com", dmarc="pass"),
        notice(address="news@mail.hikaricard.example"),
        notice(dmarc="fail", headers="X-Forwarded-To: user@example.jp\n"),
        notice("example.co.jp", address="info@example.co.jp", dmarc="pass"),
        mail(
            "幹事",
            "u1@club1.example",
            CHAT,
            "new.test",
            dmarc="fail",
            headers="List-Id: <a.test>\n",
        ),
        mail("幹事", "u1@club1.example", CHAT, dmarc="fail"),
        mail("幹事", "u1@club1.example", PITCH, "new.test"),
        mail("幹事", "u1@moved.example", CHAT, dmarc="pass"),
        mail("営業担当", "u1@hikaricard.example", CHAT, "map.test", subject="Re: 打ち合わせ"),
        mail("こもれび商店", "info@example.co.jp", PITCH, "www.example.co.jp", dmarc="pass"),
        mail("こもれび商店", "info@example.com", PITCH, "www.example.com", "twitter.com"),
        mail("Editor", "u1@example.com", ENGLISH_HAM, "example.org", subject="Hi"),
    ],
    ids=lambda message: "",
)
def test_good_mail_is_not_junked(model, message):
    assert verdict(model, message) != "spam"


def test_a_sister_company_may_bear_the_name_if_it_links_nowhere_new(model):
    sister = {"name": "ひかりカード旅行", "address": "info@travel.test"}
    assert "it names ひかりカード" not in says(model, notice(**sister))
    assert "it names ひかりカード" in says(model, notice("travel.test", **sister))


def test_a_reply_earns_credit_unless_something_is_plainly_bad(model):
    def reply(link):
        return mail("講師", "u@new.test", PITCH, link, subject="Re: 設定")

    assert "it is a reply" in says(model, reply("docs.test"))
    assert "it is a reply" not in says(model, reply("docs.top"))


def test_spam_that_passes_dmarc_on_its_own_domain_is_spam(model):
    assert verdict(model, mail("通販", "a@new.test", PITCH, "go.test", dmarc="pass")) == "spam"


def test_a_forged_list_header_does_not_excuse_changed_links(model):
    copy = notice("other.test", dmarc="fail", headers="List-Id: <a.test>\n")
    assert verdict(model, copy) == "spam"


def claim(server):
    return f"Authentication-Results: {server}; dmarc=pass header.from=hikaricard.example\n"


@pytest.mark.parametrize("server", [SERVER, "mx.google.com", f"{SERVER}.other.test"])
@pytest.mark.parametrize("dmarc", ["pass", None])
def test_a_senders_own_claim_to_pass_counts_for_nothing(server, dmarc):
    classifier, real = trained(dmarc), dmarc and "none"
    plain, claiming = (
        notice("other.test", dmarc=real, headers=each) for each in ("", claim(server))
    )
    assert classifier.classify(claiming) == classifier.classify(plain)
    assert verdict(classifier, claiming) == "spam"


def test_a_claim_further_down_the_route_than_the_servers_counts_for_nothing(model):
    route = f"Received: from other.test by {SERVER}\n"
    assert verdict(model, notice("other.test", headers=route + claim(SERVER))) == "spam"
    assert verdict(model, notice("other.test", headers=claim(SERVER) + route)) == "ham"


def test_where_most_ham_has_no_sender_strangers_are_judged_by_their_words(sample):
    classifier = jpnb.Classifier(tune=False).fit(*sample)
    classifier.learn(notice(), "ham")
    stranger = mail("幹事", "u@new.top", CHAT, "photos.top")
    assert "sender" not in classifier.explain(stranger).groups
    assert verdict(classifier, notice(address="info@other.test")) == "spam"


def test_an_inbox_of_notices_alone_junks_no_letter():
    messages, labels = mailbox("pass")
    classifier = jpnb.Classifier(tune=False).fit(
        messages[:6] + messages[24:], labels[:6] + labels[24:]
    )
    letter = mail("幹事", "u@new.test", f"{PITCH}という文面が届きました。")
    assert verdict(classifier, letter) is None
    assert "nearly all the good mail is notices" in says(classifier, letter)


def test_a_server_can_be_named():
    assert verdict(trained(None), notice(dmarc="fail")) == "ham"
    assert verdict(trained(None, trusted_servers=["example.jp"]), notice(dmarc="fail")) == "spam"
    assert verdict(trained(trusted_servers=["mx.example.net"]), notice(dmarc="fail")) == "ham"


def test_a_twin_that_fails_dmarc_is_another_document():
    classifier, text = trained(), f"{NOTICE}0円"
    classifier.learn(notice(text=text, dmarc="fail"), "spam")
    assert classifier.state_.counts.documents.tolist() == [24, 25]
    assert verdict(classifier, notice(text=text, dmarc="pass")) == "ham"
    classifier.learn(notice(text=text), "ham")
    classifier.learn(notice(text=text, dmarc="fail", headers="Resent-To: a@example.jp\n"), "ham")
    assert classifier.state_.counts.documents.tolist() == [24, 25]


def test_corrections_take_effect():
    classifier = trained()
    second_domain = notice(address="info@other.test", dmarc="pass")
    classifier.learn(second_domain, "ham")
    assert verdict(classifier, second_domain) == "ham"
    classifier.forget(second_domain)
    assert verdict(classifier, second_domain) == "spam"

    def offer(number):
        text = f"週末限定の大安売りです。今すぐ申し込むと豪華な景品が当たります。第{number}弾"
        return mail("安売り屋", "info@example.co.jp", text, "example.co.jp", dmarc="pass")

    classifier.learn(offer(0), "ham")
    for number in range(4):
        classifier.learn(offer(number), "spam")
    assert verdict(classifier, offer(9)) == "spam"


def test_junking_a_known_senders_own_mail_ends_its_free_pass():
    classifier = trained()
    for number in range(12):
        classifier.learn(notice(text=f"{PITCH}{number}", dmarc="pass"), "spam")
    assert verdict(classifier, notice(text=PITCH, dmarc="pass")) == "spam"
    assert verdict(classifier, notice(dmarc="pass")) == "ham"


def test_junking_a_neighbour_under_a_known_domain_spares_the_business():
    classifier, host = trained(dmarc=None), "deai.hikaricard.example"
    classifier.learn(mail("事務局", f"a@{host}", PITCH, host), "spam")
    assert verdict(classifier, mail("事務局", f"b@{host}", f"至急。{PITCH}", host)) == "spam"
    assert verdict(classifier, notice()) == "ham"


def test_a_domain_that_several_spammers_share_vouches_for_no_new_host():
    classifier = trained(dmarc=None)
    hosts = [f"{name}.hikaricard.example" for name in ("deai", "kabu", "loan", "diet")]
    *junked, new = (mail("事務局", f"a@{host}", PITCH, host) for host in hosts)
    assert "hikaricard.example is known" in says(classifier, new)
    classifier.learn(junked, "spam")
    assert "hikaricard.example is known" not in says(classifier, new)
    assert (classifier.classify(new).label, verdict(classifier, notice())) == ("spam", "ham")


@pytest.mark.parametrize("layout", ["{0}\n{1}", "{1}\n{0}", "{1}\n{0}\n{1}"])
def test_padding_does_not_hide_a_pitch(model, layout):
    text = layout.format(f"{PITCH}\n" * 12, f"{CHAT}\n{NOTICE}\n" * 25)
    assert verdict(model, mail("通販", "a@new.top", text, "go.test")) == "spam"


def test_an_image_with_a_link(model):
    image = '<a href="https://go.top/"><img src="https://go.top/a.png" width="600"></a>'
    message = mail("", "a@new.test", image, html=True, subject="本人確認")
    assert verdict(model, message) == "spam"
    assert "an image and a link" in says(model, message)


def test_several_ham_labels_keep_their_order():
    messages, labels = mailbox("pass")
    classifier = jpnb.Classifier(tune=False).fit(messages, ["bills"] * 6 + labels[6:])
    assert verdict(classifier, notice(dmarc="pass")) == "bills"
    assert verdict(classifier, notice(dmarc="fail")) == "spam"


def test_without_a_spam_label_the_words_decide():
    messages, labels = mailbox("pass")
    classifier = jpnb.Classifier(tune=False).fit(messages, [label[0] for label in labels])
    assert classifier.classify(notice(dmarc="fail")) == classifier.classify(notice(dmarc="pass"))


def test_a_saved_model_and_one_learned_in_another_order_agree(model, tmp_path):
    messages, labels = mailbox("pass")
    backwards = jpnb.Classifier(tune=False).fit(messages[::-1], labels[::-1])
    backwards.save(tmp_path / "mail.jpnb")
    message = mail("通販会員", "a@new.test", CHAT, "go.test", dmarc="pass")
    loaded = jpnb.load(tmp_path / "mail.jpnb", scoring_only=True)
    assert loaded.classify(message).probability == pytest.approx(
        model.classify(message).probability
    )


def wrapped(sample, address, links=()):
    texts, labels = sample
    return [
        mail("", address.format(n), text, *(link.format(n) for link in links))
        for n, text in enumerate(texts)
    ], labels


@pytest.mark.parametrize(
    ("address", "links"),
    [
        ("u@example.jp", []),
        ("info@example.jp", []),
        ("info@example.jp", ["example.jp"]),
        ("u{}@example.jp", []),
        ("info{}@example.jp", ["example.jp"]),
        ("u@site{}.test", ["site{}.test"]),
        ("u@site{}.top", ["other{}.top"]),
    ],
)
def test_senders_that_tell_nothing_leave_the_words_their_accuracy(sample, address, links):
    messages, labels = wrapped(sample, address, links)

    def accuracy(documents):
        return (
            jpnb.Classifier().fit(documents[::2], labels[::2]).score(documents[1::2], labels[1::2])
        )

    assert accuracy(messages) >= accuracy(sample[0]) - 0.05


def test_much_spam_and_little_ham_junks_no_stranger():
    messages, labels = mailbox("pass")
    flood = [mail("", f"a@s{n}.test", f"{PITCH[n % 30 :]}{chr(0x4E00 + n)}") for n in range(600)]
    classifier = jpnb.Classifier(tune=False).fit(messages + flood, labels + ["spam"] * 600)
    assert (
        verdict(classifier, mail("幹事", "u@new.test", "写真を送ります。", "photos.test")) != "spam"
    )
    assert verdict(classifier, notice(dmarc="pass")) == "ham"
    assert verdict(classifier, notice(dmarc="fail")) == "spam"
