"""What becomes of each word of a text."""

from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import locate
from jpnb.counting.batch import encode
from jpnb.scoring.state import ModelState
from jpnb.text.mail_text import Content, counted_text
from jpnb.text.offsets import Places
from jpnb.text.terms import KINDS
from jpnb.text.tokenizer import NO_TERM
from jpnb.vocabulary.selection import Reason


class Token(NamedTuple):
    written: str
    term: str
    """The lemmas that it is counted under."""
    pos: str
    kind: str
    status: str
    """ "kept", or why the term is dropped."""
    documents: int | None
    """How many training documents hold the term, if the model is trained."""


def tokenize(state: ModelState, content: Content) -> list[Token]:
    text, features, counts = counted_text(content), state.features, state.counts
    terms = encode(features.analyzer, [text]).terms
    listing = features.lists.apply(terms)
    statuses = [str(Reason(r)) for r in np.where(listing.pinned, Reason.KEPT, listing.reasons)]
    documents: list[int | None] = [0 if state.labels else None] * len(terms)
    if state.labels:
        statuses = ["not seen" if each == str(Reason.KEPT) else each for each in statuses]
        places, known = locate(counts.terms.ids, terms.ids)
        totals = counts.take(places[known]).total_df
        for index, total in zip(np.flatnonzero(known).tolist(), totals.tolist(), strict=True):
            statuses[index], documents[index] = (
                str(Reason(state.reasons[places[index]])),
                int(total),
            )
    facts = zip([KINDS[kind] for kind in terms.kinds], statuses, documents, strict=True)
    about = dict(zip(terms.ids.tolist(), facts, strict=True)) | {
        NO_TERM: ("phrase", "stop phrase", None)
    }
    found, tokens = Places(features.analyzer, text), []
    # The words of one character, as in ㈱, share a span, and keep their order.
    for at in np.lexsort((found.starts, *found.spans.T[::-1])).tolist():
        words, spelling = found.words(at), found.spelling(at)
        written = text[slice(*found.spans[at])] or spelling
        lemmas, pos = "|".join(w.lemma for w in words), "|".join(w.pos for w in words)
        tokens.append(Token(written, lemmas or spelling, pos, *about[int(found.ids[at])]))
    return tokens
