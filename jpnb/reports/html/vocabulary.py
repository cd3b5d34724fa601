"""What the log-odds page holds. Each part has a budget, so the page is small for any corpus."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.counting.pipeline import Item
from jpnb.inspection.log_odds import Contrast, LogOdds
from jpnb.reports.html.example_sentences import find_examples
from jpnb.reports.html.render import embeddable, printable, render
from jpnb.vocabulary.measures import PRIOR_STRENGTH, log_odds_ratio
from jpnb.vocabulary.selection import Reason

# Terms for each label's table and the backdrop of its plot, and for all labels together.
LISTED, ALL_LISTED = 150, 5000
BACKDROP, ALL_BACKDROP = 400, 12_000
EXAMPLES, ALL_EXAMPLES = 3, 6000
INDEX_BYTES = 5_000_000
# People look up words far more often than pairs, so a pair must be this much commoner to be held.
PAIR_HANDICAP = 8
LONGEST_TERM = 60
CARDS, TERMS_ON_CARD = 24, 10


def vocabulary_page(
    odds: LogOdds, contrasts: list[Contrast], documents: list[Item], top: int, lang: str
) -> str:
    counts, state = odds.counts, odds.state
    listed = max(min(max(LISTED, top), ALL_LISTED // len(contrasts)), 1)
    telling = [odds.top_list(contrast, listed).places for contrast in contrasts]
    behind = backdrop(odds, contrasts, min(BACKDROP, ALL_BACKDROP // len(contrasts)))
    featured = np.unique(np.concatenate([*telling, behind]))
    index, least = make_index(odds, featured)
    row_of = dict(zip(index, range(len(index)), strict=True))

    labels = [counts.labels[contrast.code] for contrast in contrasts]
    wanted = dict(zip(labels, map(counts.terms.ids.take, telling), strict=True))
    most = max(min(EXAMPLES, ALL_EXAMPLES // max(sum(map(len, telling)), 1)), 1)
    found = find_examples(state, documents, wanted, most) if documents else {}
    examples: dict[int, dict[int, Any]] = defaultdict(dict)
    for (label, term_id), sentences in found.items():
        row = row_of[int(counts.terms.ids.searchsorted(np.uint64(term_id)))]
        examples[row][counts.labels.index(label)] = [list(map(printable, e)) for e in sentences]

    views, cards = [], []
    for contrast, own in zip(contrasts, telling, strict=True):
        places = np.concatenate([own, np.setdiff1d(behind, own)])
        df, size, other_df, other_size = table = odds.sides(contrast, places)
        numbers = [each.round(2) for each in log_odds_ratio(*table)]
        rows = [row_of[place] for place in places.tolist()]
        points = zip(rows, df, other_df, *numbers, strict=True)
        sizes = {"documents": size, "otherDocuments": other_size}
        views.append({"code": contrast.code, "listed": len(own), "points": list(points)} | sizes)
        leaders = zip(rows, odds.glossary.names(own[:TERMS_ON_CARD])[0], numbers[-1], strict=False)
        cards.append({"label": counts.labels[contrast.code], "terms": list(leaders)} | sizes)

    data = {
        "labels": [printable(str(label)) for label in counts.labels],
        "documents": counts.documents,
        "views": views,
        "index": list(index.values()),
        "examples": examples,
        "phrases": state.features.analyzer.phrases,
    }
    rival = contrasts[0].rival
    return render(
        "vocabulary.html",
        lang,
        styles=["vocabulary.css"],
        scripts=["vocabulary.js"],
        data=data,
        counts=counts,
        cards=cards,
        most_cards=CARDS,
        rival=None if rival is None else str(counts.labels[rival]),
        kept=int(odds.kept.sum()),
        seen=int(odds.glossary.is_words.sum()),
        settings=state.settings,
        is_whole=state.ledger is not None,
        has_examples=bool(examples),
        least={"word": least, "pair": (least - 1) * PAIR_HANDICAP + 1 if least else 1},
        reasons=list(map(str, Reason)),
        prior_strength=PRIOR_STRENGTH,
    )


def backdrop(odds: LogOdds, contrasts: list[Contrast], count: int) -> Ints:
    """What a label's words are seen against: the other side's words, and the commonest."""
    code, rival = contrasts[0]
    others = odds.contrasts() if rival is None else [Contrast(rival, code)]
    share = count * 2 // 3 // len(others)
    theirs = [odds.top_list(other, share).places for other in others if share]
    readable = (odds.kept & odds.glossary.readable & odds.glossary.is_single).nonzero()[0]
    order = np.argsort(-odds.counts.total_df.take(readable), kind="stable")
    return np.concatenate([*theirs, readable.take(order[: count - sum(map(len, theirs))])])


def make_index(odds: LogOdds, featured: Ints) -> tuple[dict[int, list[Any]], int]:
    """An entry for each term that fits, by place, and the standing from which all terms fit.

    A word's standing is its documents. A pair's is its documents over PAIR_HANDICAP, rounded up.
    """
    glossary, total = odds.glossary, odds.counts.total_df
    forms = defaultdict(set)
    for word in odds.counts.terms.words:
        forms[word.lemma, word.pos].add(word.surface)
    index = dict(entries(odds, featured, forms))
    standing = np.where(glossary.is_single, total, np.ceil(total / PAIR_HANDICAP))
    places = np.setdiff1d(glossary.is_words.nonzero()[0], featured)
    places = places.take(np.argsort(-standing.take(places), kind="stable"))
    room = INDEX_BYTES - len(embeddable(list(index.values())).encode())
    for part in np.array_split(places, len(places) // 200 + 1):
        more = dict(entries(odds, part, forms))
        room -= len(embeddable(list(more.values())).encode())
        if room < 0:
            return index, int(standing[part[0]]) + 1
        index |= more
    return index, 0


def entries(
    odds: LogOdds, places: Ints, forms: dict[tuple[str, str], set[str]]
) -> Iterator[tuple[int, list[Any]]]:
    """Spelling, part of speech, `Reason`, "label:df" for each label, and the other spellings."""
    counts = odds.counts.take(places)
    cells = list(map("{}:{}".format, counts.codes.tolist(), counts.df.tolist()))
    bounds, reasons = counts.bounds.tolist(), odds.state.reasons.take(places).tolist()
    for at, (term, lemma, pos) in enumerate(zip(*odds.glossary.names(places), strict=True)):
        others = sorted({lemma.replace("|", ""), *forms.get((lemma, pos), ())} - {term})
        term, *others = (printable(each[:LONGEST_TERM]) for each in (term, *others))
        by_label = " ".join(cells[bounds[at] : bounds[at + 1]])
        yield int(places[at]), [term, pos, reasons[at], by_label, *others]
