"""Which neighbouring words a reader takes for one word or phrase.

MeCab's words are smaller than a reader's: it cuts 有効|求人|倍率 and 冷え込ん|で|いる.
Each word has a `Role`, and the roles of two neighbours give the `Bond` between them.
"""

import re
from collections import defaultdict
from collections.abc import Set
from enum import IntEnum, auto
from itertools import count

import numpy as np

from jpnb._utils.arrays import Mask
from jpnb.text.words import NUMBER, Word


class Role(IntEnum):
    """A word's part in a phrase."""

    OTHER = 0
    """Adverbs, pronouns, emoji, links and a custom analyzer's terms. They stand alone."""
    NOUN = auto()
    LATIN = auto()
    NUMERAL = auto()
    PREFIX = auto()
    SUFFIX = auto()
    VERB = auto()
    ADJECTIVE = auto()
    LIGHT_VERB = auto()
    """Makes a verb of a noun: 減少|する."""
    DEPENDENT = auto()
    """A verb or adjective that is grammar here: 増えて|いる, に|おける, 変化は|ない."""
    AUXILIARY = auto()
    CONJUNCTIVE = auto()
    """A particle that ends a verb's form: 増え|て, 売れれ|ば."""
    PARTICLE = auto()
    HYPHEN = auto()
    """A sign inside a Latin name: wi|-|fi, vol|.|3."""
    MARK = auto()


class Bond(IntEnum):
    """How two neighbours hold together."""

    NONE = 0
    LEANING = 1
    """The second needs the first, which is whole without it: 減少|しました."""
    TIGHT = 2
    """Each needs the other: 求人|倍率, 変わら|ず."""


NUMERAL = re.compile(r"[数何]?[〇一二三四五六七八九十百千万億兆]+")
HIRAGANA = re.compile(r"[ぁ-ゖ]+")
# The last kana is the one that inflects, unless it is the う of いこう.
KANA_STEM = re.compile(r"[ぁ-ゖ]+[ぁ-いえ-もらりれろわん]")
LIGHT_VERBS = {"為る": "する", "出来る": "できる", "致す": "いたす", "為さる": "なさる"}
# These auxiliaries turn a word's meaning: 売れ|ない, 買い|たい.
TURNING = frozenset(("ない", "無い", "ず", "たい"))
# A stem with one of these endings can also be a noun or an adverb: 当たり, 引き続き.
FREE_STEMS = tuple("きぎちびみり")
# These end a list of words, and make no word of the last one: 影響等, 数量共.
LIST_ENDINGS = frozenset(("等", "共"))
CONJUNCTIVES = frozenset(("て", "ば", "たり", "つつ", "ながら"))
# In kanji most of these are ordinary verbs: 映画を見る, but 行ってみる.
DEPENDENT_IN_KANA = frozenset((
    *("居る", "有る", "無い", "成る", "御座る", "来る", "行く", "見る", "置く", "仕舞う", "言う"),
    *("下さる", "頂く", "貰う", "呉れる", "欲しい", "於く", "因る", "つく", "知れる", "渡る"),
))  # fmt: skip
ALWAYS_DEPENDENT = frozenset(("対する", "関する", "下さる", "頂く"))
BY_PART_OF_SPEECH = {
    "名詞": Role.NOUN,
    "形状詞": Role.NOUN,
    "接頭辞": Role.PREFIX,
    "接尾辞": Role.SUFFIX,
    "動詞": Role.VERB,
    "形容詞": Role.ADJECTIVE,
    "助動詞": Role.AUXILIARY,
    "助詞": Role.PARTICLE,
    "記号": Role.MARK,
    "補助記号": Role.MARK,
    "空白": Role.MARK,
}
SIGNS = {"%": Role.SUFFIX, "-": Role.HYPHEN, "&": Role.HYPHEN, ".": Role.HYPHEN}

NOMINAL = (Role.NOUN, Role.LATIN, Role.NUMERAL, Role.SUFFIX)
VERBAL = (Role.VERB, Role.ADJECTIVE, Role.LIGHT_VERB, Role.DEPENDENT)
ENDINGS = (Role.AUXILIARY, Role.CONJUNCTIVE)
FILLERS = (Role.PARTICLE, Role.HYPHEN, Role.MARK)
"""What a phrase neither starts nor ends with, if it has anything else."""

# The first words, the second words, and their bond. A later row overrides an earlier one.
BOND_RULES = (
    # 影響|に|より, 減少|する, 無料|です
    (
        (*NOMINAL, *VERBAL, *ENDINGS, Role.PARTICLE, Role.OTHER),
        (*ENDINGS, Role.PARTICLE, Role.LIGHT_VERB, Role.DEPENDENT, Role.SUFFIX),
        Bond.LEANING,
    ),
    # 求人|倍率, 求職|者, 3|か月
    (NOMINAL, (Role.NOUN, Role.LATIN, Role.SUFFIX), Bond.TIGHT),
    # 3|千, ps|4
    ((Role.NUMERAL, Role.LATIN), (Role.NUMERAL,), Bond.TIGHT),
    # wi|-|fi
    ((Role.LATIN,), (Role.HYPHEN,), Bond.TIGHT),
    ((Role.HYPHEN,), (Role.LATIN, Role.NUMERAL), Bond.TIGHT),
    # お|客, 約|3, お|待ち
    ((Role.PREFIX,), (*NOMINAL, *VERBAL, Role.PREFIX), Bond.TIGHT),
    # 変わら|ず, 高|さ, 良く|なる, まし|た, て|いる
    ((*VERBAL, Role.AUXILIARY), (*ENDINGS, Role.SUFFIX, Role.DEPENDENT), Bond.TIGHT),
    ((Role.CONJUNCTIVE,), (Role.DEPENDENT,), Bond.TIGHT),
    # 売れ|始める, し|続ける
    ((Role.VERB, Role.LIGHT_VERB), (Role.VERB,), Bond.TIGHT),
)
BONDS = np.zeros((len(Role), len(Role)), dtype=np.int8)
"""The `Bond` for each role of a first word and each role of a second."""
for firsts, seconds, bond in BOND_RULES:
    BONDS[np.ix_(firsts, seconds)] = bond


def role_of(word: Word) -> Role:
    """Return a word's role.

    >>> role_of(Word("おけ", "於く", "動詞")).name, role_of(Word("万", "万", "名詞")).name
    ('DEPENDENT', 'NUMERAL')
    """
    surface, lemma, pos = word
    role = BY_PART_OF_SPEECH.get(pos, Role.OTHER)
    if role in (Role.NOUN, Role.MARK):
        if lemma == NUMBER or NUMERAL.fullmatch(surface):
            return Role.NUMERAL
        if surface.isalpha():
            return Role.LATIN if surface.isascii() else Role.NOUN
        return SIGNS.get(surface, role)
    if role in (Role.VERB, Role.ADJECTIVE):
        if lemma in LIGHT_VERBS:
            return Role.LIGHT_VERB
        if lemma in ALWAYS_DEPENDENT or (
            lemma in DEPENDENT_IN_KANA and HIRAGANA.fullmatch(surface)
        ):
            return Role.DEPENDENT
    return Role.CONJUNCTIVE if role == Role.PARTICLE and lemma in CONJUNCTIVES else role


def dictionary_form(word: Word) -> Word:
    """Finish the stem of a verb, an adjective or an auxiliary. Any other word stays as it is.

    >>> stems = Word("冷え込ん", "冷え込む", "動詞"), Word("まし", "ます", "助動詞")
    >>> [dictionary_form(each).surface for each in stems]
    ['冷え込む', 'ます']
    """
    surface, lemma, pos = word
    if pos == "助動詞":
        return word._replace(surface=lemma) if surface[1:] and surface[0] == lemma[0] else word
    # A potential form, such as 使える, has the plain verb as its lemma.
    is_finished = surface.endswith(("る", "さい", lemma[-1])) and not lemma[:-1].endswith(surface)
    if pos not in ("動詞", "形容詞") or is_finished:
        return word
    if lemma in LIGHT_VERBS:
        return word._replace(surface=LIGHT_VERBS[lemma])
    # The stem may be spelled in another way than its lemma, as あわせ is for 合わせる.
    if lemma[-2:] == surface[-1] + "る":
        return word._replace(surface=surface + "る")
    # What is written in kana stays so: ござい becomes ござる, and not 御座る.
    if pos == "動詞" and KANA_STEM.fullmatch(surface):
        return word._replace(surface=surface[:-1] + lemma[-1])
    return word._replace(surface=lemma)


class WordTable:
    """What growing and choosing terms needs to know of some written forms, as arrays.

    Attributes
    ----------
    lemmas : array of int
        The number of each form's lemma and part of speech, below `lemma_count`.
    roles : array of Role
    lengths : array of int
    is_turning, ends_list, is_polite, is_short : array of bool
        Whether it is of `TURNING`, of `LIST_ENDINGS`, ます, or a noun of one character.
    """

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        number_of: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self.lemmas = np.array([number_of[word[1:]] for word in words], dtype=np.intp)
        self.lemma_count = len(number_of)
        self.roles = np.array(list(map(role_of, words)), dtype=np.int8)
        self.is_turning = self.among(TURNING)
        self.ends_list = self.among(LIST_ENDINGS)
        self.is_polite = self.among({"ます"})
        self.lengths = np.array([len(word.surface) for word in words], dtype=np.intp)
        self.is_short = (self.lengths == 1) & np.isin(self.roles, (Role.NOUN, Role.LATIN))

    def among(self, lemmas: Set[str]) -> Mask:
        """Tell which forms have one of these lemmas."""
        return np.array([word.lemma in lemmas for word in self.words], dtype=bool)
