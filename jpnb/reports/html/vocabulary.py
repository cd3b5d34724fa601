"""What the log-odds page holds. Each part has a budget, so the page is small for any corpus."""

from typing import Any

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.inspection.log_odds import Contrast, LogOdds, TopList
from jpnb.reports.html.render import render
from jpnb.reports.html.word_index import Featured, WordIndex, shortened, spaced
from jpnb.vocabulary.measures import PRIOR_STRENGTH, log_odds_ratio
from jpnb.vocabulary.selection import Reason

# Terms for each label's table and the backdrop of its plot, and for all labels together.
LISTED, ALL_LISTED = 150, 5000
BACKDROP, ALL_BACKDROP = 400, 12_000
CARDS, TERMS_ON_CARD = 24, 10


def vocabulary_page(
    odds: LogOdds, contrasts: list[Contrast], corpus: TokenizedCorpus | None, top: int, lang: str
) -> str:
    """Return the page for these contrasts, with examples from `corpus` if there is one."""
    state, rival = odds.state, contrasts[0].rival
    listed = max(min(max(LISTED, top), ALL_LISTED // len(contrasts)), 1)
    lists = {contrast: odds.top_list(contrast, listed) for contrast in contrasts}
    behind = backdrop(odds, lists, min(BACKDROP, ALL_BACKDROP // len(contrasts)))
    featured = [
        Featured(place, odds.labels[contrast.code], phrase)
        for contrast, own in lists.items()
        for place, phrase in zip(own.places.tolist(), own.phrases, strict=True)
    ]
    needed = np.array([*(each.place for each in featured), *behind], dtype=np.intp)
    index = WordIndex(odds.glossary, odds.by_label, needed)
    views = [view(odds, contrast, own, behind, index.row_of) for contrast, own in lists.items()]
    data = {
        "views": views,
        "index": index.data(state.features.analyzer, corpus, featured),
        "reasons": spaced(odds.reasons.take(index.places)),
    }
    return render(
        "vocabulary.html",
        lang,
        styles=["lookup.css", "vocabulary.css"],
        scripts=["lookup.js", "vocabulary.js"],
        data=data,
        labels=odds.labels,
        documents=odds.counts.documents.sum(),
        views=views,
        most_cards=CARDS,
        terms_on_card=TERMS_ON_CARD,
        rival=None if rival is None else str(odds.labels[rival]),
        kept=int(odds.kept.sum()),
        seen=int(odds.glossary.is_words.sum()),
        settings=state.settings,
        is_whole=state.ledger is not None,
        has_examples=corpus is not None,
        fewest=index.fewest,
        reasons=list(map(str, Reason)),
        prior_strength=PRIOR_STRENGTH,
    )


def view(
    odds: LogOdds, contrast: Contrast, own: TopList, behind: dict[int, str], row_of: Ints
) -> dict[str, Any]:
    """Return one label's points: its listed terms, and then the backdrop."""
    phrase_of = dict(zip(own.places.tolist(), own.phrases, strict=True))
    taken = set(own.phrases)
    phrase_of |= {p: name for p, name in behind.items() if p not in phrase_of and name not in taken}
    places = np.array(list(phrase_of), dtype=np.intp)
    sides = odds.sides(contrast, places)
    numbers = [each.round(2) for each in log_odds_ratio(*sides)]
    columns = (each.tolist() for each in (row_of.take(places), sides.df, sides.other_df, *numbers))
    return {
        "code": contrast.code,
        "listed": len(own.places),
        "documents": sides.documents,
        "otherDocuments": sides.other_documents,
        "points": list(zip(map(shortened, phrase_of.values()), *columns, strict=True)),
    }


def backdrop(odds: LogOdds, lists: dict[Contrast, TopList], count: int) -> dict[int, str]:
    """Return what a label's words are seen against: the other side's words, and the commonest."""
    code, rival = next(iter(lists))
    others = odds.contrasts() if rival is None else [Contrast(rival, code)]
    share = count * 2 // 3 // len(others)
    place_of: dict[str, int] = {}
    for other in others if share else ():
        places, phrases = lists.get(other) or odds.top_list(other, share)
        place_of.update(zip(phrases[:share], places.tolist(), strict=False))
    glossary = odds.glossary
    readable = (odds.kept & glossary.readable & glossary.is_single).nonzero()[0]
    order = np.argsort(-odds.counts.total_df.take(readable), kind="stable")
    common = readable.take(order[: count - len(place_of)])
    grown = glossary.usual.grow(glossary.terms.ids.take(common))
    for place, phrase, is_whole in zip(common.tolist(), *grown, strict=True):
        if is_whole:
            place_of.setdefault(phrase, place)
    return {place: phrase for phrase, place in place_of.items()}
