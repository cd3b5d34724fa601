import base64
import quopri
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jpnb.mail import Mail, read_mail

HTML = "Content-Type: text/html\n\n"


def multipart(subtype, *parts):
    inside = "".join(f"--{subtype}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{subtype}; boundary={subtype}\n\n{inside}--{subtype}--\n"


@pytest.mark.parametrize(
    ("message", "body"),
    [
        (multipart("alternative", "\nおとり", HTML + "本文"), "本文"),
        (multipart("alternative", HTML + "本文", "\nおとり"), "本文"),
        (multipart("alternative", "\nおとり", multipart("related", HTML + "本文")), "本文"),
        (multipart("alternative", "\n本文", HTML + "<img src=x>&nbsp;"), "本文"),
        (multipart("alternative", "\n本文", "Content-Type: text/calendar\n\nBEGIN"), "本文"),
        (multipart("mixed", "\n本文", "Content-Disposition: attachment\n\n添付"), "本文"),
        (multipart("mixed", "\n本文", "Content-Type: text/html; name=a.htm\n\n添付"), "本文"),
        (multipart("mixed", "\n本文", "Content-Type: text/rfc822-headers\n\nDate: x"), "本文"),
        (multipart("mixed", "Content-Type: text/html; name=a.htm\n\n<p>本文"), "本文"),
        (multipart("mixed", "\n一", "Content-Type: text/plain; name=a.txt\n\n二"), "一\n\n二"),
        ("\n\x1b(J\\100~\x1b(B\\", "¥100~\\"),
        (multipart("digest", "\nDate: x\n\n一", "\nDate: y\n\n二"), "一\n\n二"),
        (multipart("mixed", multipart("mixed", "\n一"), "\n二"), "一\n\n二"),
        (multipart("mixed", "\n一\n--mixed-up\n二"), "一\n--mixed-up\n二"),
        (multipart("mixed", HTML + "本文").replace("\n\n", "\n", 1), "本文"),
        (multipart("mixed", HTML + "本文").replace("=mixed", "=other"), "本文"),
        (multipart("mixed", HTML + "本文").replace("; boundary=mixed", ""), "本文"),
        ("Content-Type: multipart/mixed; boundary=b\n\n本文", "本文"),
        ("Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\nQTogYgoKaGk=", "hi"),
        ("Content-Type: garbage\n\n本文", "本文"),
        ("Subject: x\n本文\n\n続き", "本文\n\n続き"),
        ("https://example.jp/\n本文", "https://example.jp/\n本文"),
        ("\n<html><p>本<b>文", "本文"),
        ("Content-Transfer-Encoding: base64\n\n本文です", "本文です"),
        ("Content-Transfer-Encoding: BASE64\n\n5pys\n!5paH\nx", "本文"),
        ("Content-Transfer-Encoding: base64\n\nYQ==\nYg==\nSent by a list", "ab\nSent by a list"),
        ("Content-Transfer-Encoding: quoted-printable\n\n=E6=9C= \n=ac=ZZ", "本=ZZ"),
        ("Content-Type: text/plain; format=flowed\n\n> a \n> b \nc\n-- \nd", "> a b \nc\n-- \nd"),
    ],
)
def test_what_is_shown(message, body):
    assert read_mail(message.encode()).body == body


CODECS = st.sampled_from(["utf-8", "cp932", "euc-jp", "iso-2022-jp", "gbk"])
SUBJECT, NAME, FILENAME = "予定表のご確認について", "みどり商事のソフト係", "ご案内とお願い.pdf"
LINES = ["七時から実習を始めます。", "お支払いの方法をご確認ください。"]


def label(draw, codec):
    return draw(st.sampled_from([codec, codec.upper(), "utf-8", "iso-2022-jp", "x-unknown"]))


def header(draw, text):
    codec = draw(CODECS)
    data, charset = text.encode(codec), label(draw, codec).encode()
    cut = draw(st.integers(1, len(data) - 1))
    halves = data[:cut], data[cut:]
    words = {
        b"B": [base64.b64encode(half) for half in halves],
        b"b": [base64.b64encode(half).rstrip(b"=") for half in halves],
        b"Q": [b"".join(b"=%02X" % byte for byte in half) for half in halves],
    }
    # Unlabelled, a few words of EUC-JP and of GBK cannot be told apart.
    kinds = [*words] if codec in ("euc-jp", "gbk") else [None, *words]
    if (kind := draw(st.sampled_from(kinds))) is None:
        return data
    return b"\n ".join(b"=?%s?%s?%s?=" % (charset, kind, word) for word in words[kind])


def text_part(draw, subtype, text):
    codec = draw(CODECS)
    data = text.encode(codec)
    encoding, body = draw(
        st.sampled_from(
            [
                ("8bit", data),
                ("Quoted-Printable", quopri.encodestring(data)),
                ("base64", base64.encodebytes(data)),
                ("base64", base64.encodebytes(data).replace(b"=", b"")),
            ]
        )
    )
    charset = draw(st.sampled_from(["", f';\n\tcharset="{label(draw, codec)}"']))
    head = f"Content-Type: text/{subtype}{charset}\nContent-Transfer-Encoding: {encoding}\n\n"
    return head.encode() + body


def wrap(draw, subtype, *parts):
    boundary = b"=_" + subtype
    declared = draw(st.sampled_from([b'"%s"' % boundary, boundary, b"wrong"]))
    inside = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    closing = draw(st.sampled_from([b"", b"--%s--\n" % boundary]))
    return b"Content-Type: multipart/%s; boundary=%s\n\n%s%s" % (subtype, declared, inside, closing)


@st.composite
def faulty_messages(draw):
    if draw(st.booleans()):
        body = text_part(draw, "plain", "\n".join(LINES))
    else:
        style = draw(st.sampled_from(["display:none", "font-size:0", "opacity:0"]))
        cut = draw(st.integers(0, len(LINES[0])))
        filler = f'<span style="{style}">晴天</span><!-- x -->'
        body = text_part(draw, "html", f"<p>{LINES[0][:cut]}{filler}{LINES[0][cut:]}<br>{LINES[1]}")
        if draw(st.booleans()):
            body = wrap(draw, b"alternative", text_part(draw, "plain", "おとりです"), body)
    codec = draw(CODECS)
    escaped = quote(FILENAME.encode(codec)).encode()
    extended = b"filename*1*=%s;\n filename*0*=%s''%s" % (escaped[9:], codec.encode(), escaped[:9])
    filename = draw(st.sampled_from([b'filename="%s"' % header(draw, FILENAME), extended]))
    attachment = b"Content-Disposition: attachment; %s\n\nAAAA" % filename
    message = b"%sFrom: %s <a@example.jp>\nSubject: %s\n%s" % (
        draw(st.sampled_from([b"", b"\xef\xbb\xbf", b"From a Thu Jan  1\n", b"X-JPNB: ham\n"])),
        header(draw, NAME),
        header(draw, SUBJECT),
        wrap(draw, b"mixed", body, attachment),
    )
    return message.replace(b"\n", draw(st.sampled_from([b"\n", b"\r\n", b"\r"])))


@settings(max_examples=300)
@given(faulty_messages())
def test_faults_in_combination(message):
    assert read_mail(message) == Mail(SUBJECT, "\n".join(LINES), [FILENAME], NAME, "a@example.jp")
