"""The terms of an example of every rule. Saved models hold these terms' ids.

If a change makes this fail, raise `RULES_VERSION` and pin the new terms.
"""

import pytest
from xxhash import xxh3_64_hexdigest

import jpnb
from jpnb.text import RULES_VERSION, clean
from jpnb.text.analyzer import Analyzer
from jpnb.text.dictionary import UserDictionary

LONG = "このたび当店では会員向けの利用規"
USER_WORDS = [
    ("楽々便", 3000, "らくらく便"),
    ("参政権", 3000, "参政権"),
    ("本人確認", 9000, "本人確認"),
    ("5g", -20000, "5g"),
    ("京都", -20000, "京都"),
]
ANALYZER = Analyzer(
    closing_words=2,
    characters=True,
    phrases=("のお知らせ",),
    dictionary=UserDictionary(
        tuple((surface, 4786, 4786, cost, lemma) for surface, cost, lemma in USER_WORDS)
    ),
    synonyms=(("スマホ", "スマートフォン"), ("廉価", "安い")),
)

# For each rule: an example, and its lemmas. A / ends a sentence.
CLEAN_UP = {
    "line ends": ("雨\r晴れ", "雨 / 晴れ"),
    "joiners outside emoji": ("本\u200d人", "本人"),
    "marks": ("カ\u3099スc\u0336ard", "ガス card"),
    "Latin look-alikes": ("c\u0430rd 5μm", "card <num> μ m"),
    "spaced-out letters": (
        "安・全・確・認、c a r d、イ タ イ、肉・米・卵・酒",
        "安全 確認 、 card 、 痛い 、 肉 ・ 米 ・ 卵 ・ 酒",
    ),
    "spaces that end a line": (f"{LONG} \n約", "此の 度 当店 で は 会員 向け の 利用 規約"),
    "wrapped lines": (f"{LONG}\n約", "此の 度 当店 で は 会員 向け の 利用 規約"),
    "katakana look-alikes": (
        "ア力ウントのエラ-と入り口ドア",
        "アカウント の エラー と 入り口 ドア",
    ),
    "stretched vowels": ("使えな〜いセーール", "使う ない セール"),
    "links": (
        "https://a.example.co.jp/x",
        "<url> / link:a.example.co.jp / link:example.co.jp / link:.co.jp",
    ),
    "bare links": ("www.example.com", "<url> / link:example.com / link:.com"),
    "senders": ("from:example.jp", "from:example.jp / from:.jp"),
    "addresses": ("info@example.jp", "<address> / address:example.jp / address:.jp"),
    "separators in numbers": ("1,000.5円", "<num> 円"),
}
CHARACTERS = {
    "lower case": ("CARD İD", "card id"),
    "NFKC": ("ｶｰﾄﾞＡ", "カード a"),
    "invisible characters": ("安\u200b全\u3164確\ufe0f認", "安全 確認"),
    "white space": ("a\tb\u1680c\u2028d", "a b c / d"),
    "voicing marks": ("カ゛スとハ゜ン", "ガス と パン"),
    "wave dash and minus": ("1〜2−3", "<num> ￣ <num> - <num>"),
    "styled letters": ("ᴄᴀʀᴅ", "card"),
    "radicals": ("⻘年の神⼾", "青年 の 神戸"),
    "variant kanji": ("髙額", "高額"),
}
WORDS = {
    "sentences": ("雨。晴れ", "雨 。 / 晴れ"),
    "long sentences": ("雨、" * 151, "雨 、 " * 150 + "/ 雨 、"),
    "lemmas": ("振込を待った", "振り込み を 待つ た"),
    "glosses": ("パソコン", "パソコン"),
    "proper nouns": ("伊藤と伊東", "伊藤 と 伊東"),
    "written kanji": ("治った、撮れる", "治る た 、 撮る"),
    "loanwords": (
        "モバイル、コンピュータ、メイク、ヴァイオリン",
        "モバイル 、 コンピューター 、 メーク 、 バイオリン",
    ),
    "numbers": ("1万2千円と三千五百円と一緒", "<num> 円 と <num> 円 と 一緒"),
    "emoji": ("😡😡❤❤", "😡 😡 ❤ ❤"),
    "joined emoji": ("🤦\u200d♂✌🏻🇯🇵", "🤦\u200d♂ ✌🏻 🇯🇵"),
    "katakana compounds": (
        "スマホケース、スマホケア、スマホライフ、ニンテンドースイッチライト",
        "スマホ ケース 、 スマホ ケア 、 スマホ ライフ 、 ニンテンドー スイッチ ライト",
    ),
    "stop phrases": ("会議のお知らせです", "会議 のお知らせ です"),
    "user words": ("楽々便と外国人参政権", "らくらく便 と 外国 人 参政権"),
    "user words in longer words": (
        "5gbと東京都と日本人確認",
        "<num> gb と 東京 都 と 日本 人 確認",
    ),
    "synonyms": ("スマートフォンが安くない", "スマホ が 廉価 無い"),
}
EXAMPLES = CLEAN_UP | CHARACTERS | WORDS


def lemmas(text):
    stream = ANALYZER.stream([text])
    words = (stream.lexicon.word(n).lemma if n else "/" for n in stream.numbers.tolist())
    return " ".join(words).removesuffix(" /")


@pytest.mark.parametrize("rule", EXAMPLES)
def test_each_rule_gives_its_pinned_terms(rule):
    text, expected = EXAMPLES[rule]
    assert lemmas(text) == expected


def test_every_id_is_that_of_this_version():
    found = ANALYZER.occurrences(ANALYZER.stream([text for text, _ in EXAMPLES.values()]))
    ids = sorted(zip(found.rows.tolist(), found.ids.tolist(), strict=True))
    assert (RULES_VERSION, xxh3_64_hexdigest(repr(ids).encode())) == (2, "2bef64700f9b404e")


@pytest.mark.parametrize("rule", clean.RULES, ids=lambda rule: rule.name)
def test_deleting_a_clean_up_rule_changes_its_example(rule, monkeypatch):
    text, expected = CLEAN_UP[rule.name]
    monkeypatch.setattr(clean, "RULES", [each for each in clean.RULES if each is not rule])
    assert lemmas(text) != expected


NOTICE = """\
From: ひかりカード <info@mail.example.co.jp>
Subject: [SPAM] Re: ご利用の確認
Content-Type: text/html; charset=utf-8

<p>明細は<a href="https://www.example.com/a">こちら</a></p><p hidden>隠した文</p>
<blockquote>前の手紙</blockquote>
"""


def test_the_terms_of_a_mail():
    tokens = jpnb.Classifier().tokenize(NOTICE.encode())
    assert " ".join(token.term for token in tokens if token.kind == "word") == (
        "re ： 御 利用 の 確認 光 カード from:mail.example.co.jp from:example.co.jp from:.co.jp "
        "<url> link:example.com link:.com 明細 は 此方 前 の 手紙"
    )


def test_a_saved_ledger_still_knows_a_mail():
    batch = jpnb.Classifier().encode([NOTICE.encode()])
    assert batch.fingerprints.tolist() == [1788497650348715543]
