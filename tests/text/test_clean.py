import textwrap
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.text.characters import plain
from jpnb.text.clean import ATOM, UNUSUAL, clean, origins

WRAPPED = "このたび当店では会員向けの利用規"
AWKWARD = "あアｱｶﾞ゙ー力一 ・.\r\n。aＡİа0,@:/wh\u200b\0\ud800㈱🍣\u200d〜-ぁないセル口"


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
        ("神⼾市の⿈色い⾭年と⿊⻨", "神戸市の黄色い青年と黒麦"),
        ("髙額な𠮷野家と山﨑", "高額な吉野家と山崎"),
        ("エラ-、カバ―、コピ-、サ-バ-", "エラー、カバー、コピー、サーバー"),
        ("力ス夕マ一セン夕一のデー夕", "カスタマーセンターのデータ"),
        ("セ〜ルとサ～ビスとセーールとビ〜ル", "セールとサービスとセールとビール"),
        ("おいしくな〜い", "おいしくない"),
        ("届かなーーい", "届かない"),
        ("使えなぁ〜い", "使えない"),
        ("届きませ〜ん", "届きません"),
        ("す〜ご〜い", "すごい"),
        ("らーーめん", "らーめん"),
        (f"{WRAPPED}約について、\n本日お知らせします", f"{WRAPPED}約について、本日お知らせします"),
    ],
)
def test_known_answers(text, expected):
    assert clean(text) == expected


CORRECT = """
差し込み口カバー 入り口ドア ひと口サイズ お口ケア 考える力アップ 考える力システム パン一キロ
注ぎ口キャップ りんご八キロ 3才クラス 大工センター 七夕イベント デジタル一眼レフ シェア一位 八ケ岳
パリ-ロンドン パリ-東京 ローマ-ミラノ メモリ-イタリア パリ~ロンドン 月曜~金曜 ストーリー~序章~
らーめん かーど くーまん ふぁん ですよ~ 肉・米・卵・酒 3μm siriusα 髪型と國語
"""


@pytest.mark.parametrize(
    "text",
    [
        *CORRECT.split(),
        "アンダー ザ ブリッジ",
        "新しい料金プランの提供を来月から開始\nスマートフォン向けの割引も同じ日に始まる予定だ。",
        "・駅から近くて便利な場所にあります\n・朝早くから夜遅くまで開いています",
    ],
)
def test_correct_text_is_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize("width", range(16, 41, 3))
def test_wrapping_at_any_width_is_undone(width):
    text = (
        "平素より当店をご利用いただき誠にありがとうございます、このたび会員向け利用規約の"
        "「ポイント有効期限」を改定いたしましたのでアカウント設定画面から内容をご確認ください。"
    )
    assert clean("\n".join(textwrap.wrap(text, width))) == text


@pytest.mark.parametrize("text", ["ﷺ" * 100, "www.a.example " * 60])
def test_the_limit_applies_to_what_clean_up_makes(text, monkeypatch):
    classifier = jpnb.Classifier(tune=False).fit(["当選", "会議"], ["spam", "ham"])
    monkeypatch.setattr("jpnb.limits.DOCUMENT_CHARACTERS", 1000)
    with pytest.raises(jpnb.LimitError, match="grows past the limit of 1,000"):
        clean(text)
    refused, read = classifier.classify_all([text, "当選"])
    assert refused.refusal
    assert (read.refusal, read.label) == (None, "spam")


def test_a_text_that_would_grow_huge_is_refused_before_it_does(monkeypatch):
    monkeypatch.setattr("jpnb.limits.DOCUMENT_CHARACTERS", 2_000_000)
    tracemalloc.start()
    with pytest.raises(jpnb.LimitError):
        clean("ﷺ" * 2_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60_000_000


def test_the_characters_that_folding_skips_are_plain():
    usual = UNUSUAL.sub("", "".join(map(chr, range(0xA000)))).lower().replace("\n", "")
    assert "".join(map(plain, usual)) == usual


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
