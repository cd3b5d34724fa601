import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.text.clean import ATOM, clean, origins

WRAPPED = "このたび当店では会員向けの利用規"
AWKWARD = "あアｱｶﾞ゙ー力一 ・.\r\n。aＡİа0,@:/wh\u200b\0\ud800㈱🍣"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ＡＢＣ１２３ｶﾞｲﾄﾞ", "abc123ガイド"),
        ("か\u3099き゛", "がぎ"),
        ("本\u200b人\u00ad確\ufeff認\0\u2060", "本人確認"),
        ("葛\U000e0100飾", "葛飾"),
        ("a\ud800b", "ab"),
        ("⼊⾦は𝐂𝐚𝐫𝐝", "入金はcard"),
        ("ᴄᴀʀᴅ 🅲🅰🆁🅳", "card card"),
        ("c\u0336a\u0336r\u0336d\u0336 café", "card café"),
        ("Саrd Νеws", "card news"),
        ("Привет", "привет"),
        ("ア力ウントのパスワ一ド", "アカウントのパスワード"),
        ("力ードと力一ド", "カードとカード"),
        ("口グインの工ラーとアカウン卜", "ログインのエラーとアカウント"),
        ("パスワ－ドをメ―ルで", "パスワードをメールで"),
        ("口コミと人口データと一クリック", "口コミと人口データと一クリック"),
        ("サーバ-クライアント", "サーバ-クライアント"),
        ("当★選★し★た", "当選した"),
        (f"{WRAPPED} \n　約を", f"{WRAPPED}約を"),
        (f"{WRAPPED}\n2026年。", f"{WRAPPED}2026年。"),
        (f"{WRAPPED}1,0\n00円", f"{WRAPPED}1000円"),
        (f"{WRAPPED} 約", f"{WRAPPED} 約"),
        ("an ordinary english line\nwraps", "an ordinary english line\nwraps"),
        ("コミュニケーション力アップ", "コミュニケーション力アップ"),
        ("ア カ ウ ン ト", "アカウント"),
        ("本・人・確・認", "本人確認"),
        ("重　要　な　ご　案　内", "重要なご案内"),
        ("c a r d", "card"),
        ("東京・港・新宿", "東京・港・新宿"),
        ("this is a pen", "this is a pen"),
        (f"{WRAPPED}\r\n約を改めました", f"{WRAPPED}約を改めました"),
        (f"> {WRAPPED}\n> 約を改めました", f"> {WRAPPED}約を改めました"),
        (f"{WRAPPED}\n\n約束", f"{WRAPPED}\n\n約束"),
        ("東\n京都", "東\n京都"),
        ("1,234.5円、2, 3", "12345円、2, 3"),
    ],
)
def test_known_answers(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("HTTPS://A1.2b.X.co.jp/x?y=1へ", "<url> link:a1.2b.x.co.jp link:x.co.jp link:.co.jp"),
        ("http://bank.example@evil.test:8080/", "<url> link:evil.test link:.test"),
        ("(www.example.com)", "<url> link:example.com link:.com"),
        ("http://192.0.2.1/login", "<url> link:<ip>"),
        ("連絡はa.b+c@example.jpまで", "<address> address:example.jp address:.jp"),
        ("From:info@example.jp", "<address> address:example.jp address:.jp"),
        (f"{ATOM}link:forged.example", ""),
    ],
)
def test_links_and_addresses_become_terms_that_generalise(text, terms):
    lines = clean(text).split("\n")
    assert [line[1:] for line in lines if line.startswith(ATOM)] == terms.split()


@given(st.text("あかがアｱｶﾊﾞﾟ゙゚ＡaＢ①㌔㈱漢⾦Ⅲ"))
def test_agrees_with_nfkc_of_the_whole_text(text):
    expected = unicodedata.normalize("NFKC", text).lower()
    assert clean(text) == expected.replace("\u3099", "").replace("\u309a", "")


@given(st.text(st.sampled_from(AWKWARD)) | st.text())
def test_every_clean_character_has_a_place_in_the_original(text):
    spans = origins(text).T.tolist()
    assert len(spans) == len(clean(text))
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
