"""Settings, with their files read: how text becomes terms, and which terms are listed."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from jpnb.models import model_class
from jpnb.scoring.word_lists import listed, stopwords_of, with_files_read
from jpnb.settings import CLOSING_WORDS, Settings, TermParameters, check_choice
from jpnb.text.analyzer import Analyzer
from jpnb.text.clean import clean
from jpnb.text.dictionary import UserDictionary
from jpnb.text.stopwords import DEFAULT_STOP_POS, PARTS_OF_SPEECH, make_stoplist, read_list
from jpnb.text.words import NUMBER
from jpnb.vocabulary.selection import Lemmas, WordLists

FEATURE_SETTINGS = {
    *("stopwords", "stop_containing", "default_stopwords", "stop_pos", "keep", "vocabulary"),
    *("pairs", "closing_words", "characters", "user_dict", "synonyms", "analyzer"),
}


@dataclass(frozen=True, eq=False, repr=False)
class FeatureSpec:
    analyzer: Analyzer
    lists: WordLists

    @classmethod
    def of(cls, parameters: TermParameters) -> Self:
        settings = with_files_read(Settings.of(parameters))
        stop, keep = stopwords_of(settings), listed(settings.keep)
        containing = listed(settings.stop_containing)
        fixed = None if settings.vocabulary is None else listed(settings.vocabulary)
        if settings.analyzer is not None:
            names = None if fixed is None else verbatim(fixed)
            lists = WordLists(
                frozenset(stop), frozenset(), verbatim(keep), names, frozenset(containing)
            )
            return cls(Analyzer(pairs=False, function=settings.analyzer), lists)

        dictionary = settings.user_dict or UserDictionary()
        synonyms = tuple(map(tuple, listed(settings.synonyms)))
        if settings.default_stopwords:
            stop += read_list("general")
        stoplist = make_stoplist(stop, dictionary, synonyms)
        wanted = set(map(clean, keep + (fixed or [])))
        phrases = tuple(phrase for phrase in stoplist.phrases if phrase not in wanted)
        analyzer = Analyzer(
            pairs=settings.pairs,
            closing_words=closing_words(settings),
            characters=uses_characters(settings),
            phrases=phrases,
            dictionary=dictionary,
            synonyms=synonyms,
        )
        names = None if fixed is None else term_names(fixed, analyzer)
        lists = WordLists(
            stoplist.lemmas,
            stopped_pos(settings),
            term_names(keep, analyzer),
            names,
            make_stoplist(containing, dictionary, synonyms).lemmas,
        )
        return cls(analyzer, lists)


def closing_words(settings: Settings) -> int:
    if settings.closing_words is not None:
        return int(settings.closing_words)
    # A text's end holds its verdict, but its topics stand anywhere.
    return 0 if settings.tags else CLOSING_WORDS


def uses_characters(settings: Settings) -> bool:
    if settings.characters is not None:
        return settings.characters
    if settings.model == "auto" or settings.keywords:
        return True
    return model_class(settings.model).needs_documents


def stopped_pos(settings: Settings) -> frozenset[str]:
    if settings.stop_pos is None:
        return frozenset(DEFAULT_STOP_POS if settings.default_stopwords else ())
    for pos in listed(settings.stop_pos):
        check_choice("A part of speech", pos, PARTS_OF_SPEECH)
    return frozenset(map(str, listed(settings.stop_pos)))


def verbatim(entries: list[str]) -> Lemmas:
    return frozenset((entry,) for entry in entries)


def term_names(entries: list[str], analyzer: Analyzer) -> Lemmas:
    """The terms that these spellings stand for: a word, or the pairs of a longer phrase."""
    names = set(verbatim(entries))
    for entry in entries:
        stream = analyzer.stream([entry.replace(NUMBER, "0")])
        lemmas = [stream.lexicon.word(number).lemma for number in stream.numbers if number]
        paired = analyzer.pairs and len(lemmas) > 1
        names.update(pairwise(lemmas) if paired else verbatim(lemmas))
    return frozenset(names)
