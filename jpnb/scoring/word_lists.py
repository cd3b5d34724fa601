"""Reading the files that settings name. A model holds their entries, and never their paths."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from jpnb.errors import JpnbError
from jpnb.settings import BUILT_IN_LISTS, Settings
from jpnb.text.dictionary import UserDictionary
from jpnb.text.stopwords import is_word, read_list

WORD_LISTS = ("stopwords", "stop_containing", "keep", "vocabulary")


class Verbatim(str):
    """An entry that was read from a list. It is a word, however like a file's name it looks."""

    __slots__ = ()


def with_files_read(settings: Settings) -> Settings:
    """Return the settings with each file's entries in place of its path."""
    read: dict[str, Any] = {
        name: inlined(name, given)
        for name in WORD_LISTS
        if (given := getattr(settings, name)) is not None
    }
    if settings.synonyms is not None:
        read["synonyms"] = synonym_rows(settings.synonyms)
    if settings.keywords is not None:
        read["keywords"] = keywords_by_label(settings.keywords)
    if settings.user_dict is not None and not isinstance(settings.user_dict, UserDictionary):
        read["user_dict"] = UserDictionary.read(listed(settings.user_dict))
    return settings.but(**read)


def inlined(name: str, given: Any) -> Any:
    built_in = BUILT_IN_LISTS if name == "stopwords" else ()
    if is_one(given):
        return given if given in built_in else as_words(read_list(given))
    entries = []
    for item in listed(given):
        if isinstance(item, Verbatim) or item in built_in:
            entries.append(item)
        elif not isinstance(item, os.PathLike) and (item in BUILT_IN_LISTS or is_word(str(item))):
            entries.append(str(item))
        else:
            entries += as_words(read_list(item))
    return entries


def as_words(entries: Iterable[str]) -> list[str]:
    return [entry if is_word(entry) else Verbatim(entry) for entry in entries]


def stopwords_of(settings: Settings) -> list[str]:
    """Return the stopwords of settings whose files are read, the built-in lists' among them."""
    return [
        word
        for item in listed(settings.stopwords)
        for word in ([item] if isinstance(item, Verbatim) or is_word(item) else read_list(item))
    ]


def synonym_rows(given: Any) -> list[list[str]]:
    """Return rows of a word and its other spellings, from files, rows or a dict."""
    from jpnb.text.synonyms import read_synonyms

    if isinstance(given, Mapping):
        given = [[word, *listed(others)] for word, others in given.items()]
    return [
        list(map(str, row))
        for item in listed(given)
        for row in (read_synonyms(item) if is_one(item) else [item])
    ]


def keywords_by_label(given: Any) -> dict[Any, list[str]]:
    if isinstance(given, Mapping):
        return {label: list(map(str, listed(words))) for label, words in given.items()}
    if not isinstance(given, str | os.PathLike):
        raise JpnbError(
            "Give keywords as a dict from each label to its words, or as a table's path."
        )
    from jpnb.sources import read_keywords

    return read_keywords(given)


def is_one(given: object) -> bool:
    return isinstance(given, str) or not isinstance(given, Iterable)


def listed(given: Any) -> list[Any]:
    """Return one item or several as a list. A set is sorted, so that results repeat."""
    if given is None:
        return []
    if isinstance(given, set | frozenset):
        return sorted(given, key=str)
    return [given] if is_one(given) else list(given)
