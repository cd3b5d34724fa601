import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb._utils.charsets import decode

TEXT = "いつもお世話になっております。\nソフトの予定表 No.7 を送ります。\n"
CODECS = ["utf-8", "cp932", "euc-jp", "iso-2022-jp", "gbk"]
LABELS = [
    None,
    "",
    "UTF-8",
    "Shift_JIS",
    "x-euc-jp",
    "ISO-2022-JP",
    "us-ascii",
    "latin1",
    "nonsense",
]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("codec", [*CODECS, "utf-8-sig", "utf-16"])
def test_japanese_is_read_whatever_its_label(codec, label):
    assert decode(TEXT.encode(codec), label) == TEXT


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("codec", CODECS)
def test_one_bad_byte_stays_local(codec, labelled):
    data = TEXT.encode(codec) + b"\xff" + TEXT.encode(codec)
    assert decode(data, codec if labelled else None) == f"{TEXT}\ufffd{TEXT}"


@pytest.mark.parametrize("codec", CODECS)
def test_a_meta_tag_is_only_text(codec):
    text = f'id,text\n1,"<meta charset=koi8-r>"\n2,{TEXT}<meta charset="big5">'
    assert decode(text.encode(codec)) == text


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("㈱髙島①", "cp932", None),
        ("見積", "cp932", None),
        ("見積", "euc-jp", None),
        ("請求書", "cp932", "utf-8"),
        ("ﾃｽ", "cp932", "Shift_JIS"),
        ("ﾔﾏﾀﾞ･ﾀﾛｳ", "cp932", '"CP932" (comment)'),
        ("x" * 100_000 + TEXT, "euc-jp", None),
        ("森鷗外", "iso2022_jp_1", None),
        ("Très bientôt, Müller", "latin-1", "iso-8859-1"),
        ("Привет, мир", "koi8-r", "koi8-r"),
        ("中文大小上下不一", "big5", "big5"),
        ("您的账户已被冻结", "gbk", "gb2312"),
        ("안녕하세요 세계", "euc-kr", "ks_c_5601-1987"),
        (TEXT, "utf-7", "unicode-1-1-utf-7"),
        (TEXT, "utf-16-be", "utf-16"),
        (TEXT, "utf-16-le", "utf-16"),
        (TEXT, "cp932", "iso-2022-kr"),
        ("\x1b[31m赤\x1b(B", "utf-8", None),
        ("", "utf-8", None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_known_answers(text, codec, label):
    assert decode(text.encode(codec), label) == text


def test_jis_as_mailers_send_it():
    assert decode(b'\x1b$B$"\r\n$$\x1b(B\x1b$B-!\x1b(I1\x1b(J~') == "あ\r\nい①ｱ~"
    assert decode("本文\n".encode("iso-2022-jp") + "配信の停止".encode()) == "本文\n配信の停止"


@given(
    st.lists(
        st.binary(max_size=6)
        | st.sampled_from([b"\x1b$B", b"\x1b$(D", b"\x1b(I", b"\x0e", b"\xff\xfe", b"+2AA-"])
    ).map(b"".join),
    st.sampled_from([*LABELS, "utf-7", "utf-16", "replacement"]) | st.text(),
)
def test_any_bytes_give_valid_text(data, label):
    text = decode(data, label)
    assert text.encode().decode() == text
