import random
import sys

import msgforge
import pytest

from jpnb.errors import JpnbError
from jpnb.mail import read_mail
from jpnb.sources import read_corpus


def msg(**body):
    message = msgforge.Message(subject="見積の件", sender=("a@example.jp", "見本 <商事>"), **body)
    message.attach_bytes("見積.pdf", b"%PDF-")
    message.attach_bytes("spam.eml", b"Subject: inner\n\nbody")
    return message.as_bytes()


@pytest.mark.parametrize(
    ("body", "links"),
    [
        ({"text_body": "本文です"}, []),
        ({"html_body": '<p>本文<a href="https://a.example/">です</a>'}, ["https://a.example/"]),
    ],
)
def test_a_msg_file_reads_like_its_message(body, links, tmp_path):
    (tmp_path / "spam").mkdir()
    (tmp_path / "spam/a.msg").write_bytes(msg(**body))
    mail = read_mail(tmp_path / "spam/a.msg")
    assert (mail.subject, mail.body, mail.links) == ("見積の件", "本文です", links)
    assert (mail.sender_name, mail.sender_address) == ("見本 <商事>", "a@example.jp")
    assert mail.filenames == ["見積.pdf", "spam.eml"]
    assert read_mail(mail.attached[0]).subject == "inner"
    assert read_corpus(tmp_path).texts == read_corpus(tmp_path / "spam/a.msg").texts == [mail]


def test_without_the_extra_the_file_is_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "a.msg").write_bytes(msg(text_body="本文"))
    monkeypatch.setitem(sys.modules, "olefile", None)
    with pytest.raises(JpnbError, match=r"a\.msg: .*jpnb\[outlook\]"):
        read_corpus(tmp_path)


def test_damage_never_raises():
    whole = msg(text_body="本文")
    assert "damaged" in read_mail(whole[:600]).refusal
    rng = random.Random(0)
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(20):
            data[rng.randrange(8, len(data))] = rng.choice([0, 1, 255, rng.randrange(256)])
        mail = read_mail(data)
        assert not (mail.refusal and mail.body)
