"""Stopword lists: the project's own, and users' files and words."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jpnb._utils.files import StrPath
from jpnb.settings import BUILT_IN_LISTS
from jpnb.text.clean import clean
from jpnb.text.dictionary import UserDictionary
from jpnb.text.list_files import TABLE_SUFFIXES, read_rows
from jpnb.text.segmenter import sentences
from jpnb.text.synonyms import Synonyms
from jpnb.text.tokenizer import shared_segmenter

# Auxiliary verbs stay, since they carry negation and tense, and so do marks such as 【 and ★.
DEFAULT_STOP_POS = ("助詞",)
PARTS_OF_SPEECH = (
    *("名詞", "代名詞", "形状詞", "連体詞", "副詞", "接続詞", "感動詞", "動詞", "形容詞"),
    *("助動詞", "助詞", "接頭辞", "接尾辞", "記号", "補助記号", "絵文字", "リンク"),
)
LIST_SUFFIXES = (".txt", *TABLE_SUFFIXES)


class Stoplist(NamedTuple):
    lemmas: frozenset[str]
    """Single words. Dropping them is a view of the counts."""
    phrases: tuple[str, ...]
    """Runs of words. They are taken out of the text before it is counted."""


def is_word(item: StrPath) -> bool:
    """Whether an item of a setting is a word itself, rather than the name of a list."""
    return (
        isinstance(item, str)
        and item not in BUILT_IN_LISTS
        and not item.lower().endswith(LIST_SUFFIXES)
        and not (len(item) > 1 and Path(item).is_absolute())
    )


def read_list(name: StrPath) -> list[str]:
    """Return the entries of a built-in list or a file."""
    path = built_in_folder() / f"{name}.txt" if name in BUILT_IN_LISTS else Path(name)
    return [cell for row in read_rows(path) for cell in row if cell]


def built_in_folder() -> Path:
    """The lists are inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return (package if (package / "stopwords").is_dir() else package.parent) / "stopwords"


def make_stoplist(
    entries: Iterable[str], dictionary: UserDictionary, synonyms: Synonyms = ()
) -> Stoplist:
    """Sort a list's entries into words, by their lemmas, and phrases."""
    segmenter = shared_segmenter(dictionary, (), synonyms)
    lemmas, phrases = set(), set()
    for entry in entries:
        for sentence in filter(None, map(str.strip, sentences(clean(entry)))):
            forms = segmenter.forms(sentence)
            # Alone, a word can be read as another word, so the entry counts as a lemma too.
            lemmas.add(sentence)
            if len(forms) == 1:
                lemmas.add(forms[0].word.lemma)
            else:
                phrases.add(sentence.rstrip("。"))
    return Stoplist(frozenset(lemmas), tuple(sorted(filter(None, phrases))))
