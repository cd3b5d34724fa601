import numpy as np
import pytest

import jpnb
from jpnb.inspection.ranking import strongest_terms
from jpnb.models import base
from jpnb.text.tokenizer import NO_TERM


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "fisher", "nbsvm"])
def test_the_order_is_that_of_an_explanation(random_corpus, monkeypatch, model, in_pieces):
    texts, labels = random_corpus(0, sizes=(30, 30, 30), words=200, length=20, contrast=1)
    classifier = jpnb.Classifier.textbook(model, analyzer=str.split).fit(texts, labels)
    chosen = [*texts[::20], ""]
    explanations = [classifier.explain(text) for text in chosen]
    batch = classifier.encode(chosen)
    if in_pieces:
        monkeypatch.setattr("jpnb.models.lookup.MOST_WEIGHTS", 50)
        monkeypatch.setattr(base, "MOST_EVIDENCE", 50)
    ours, theirs = np.array([(each.label, each.rival) for each in explanations]).T
    sides = strongest_terms(classifier.state_, batch, ours, theirs, 4)
    spelling = {key: batch.terms.spelling(place) for place, key in enumerate(batch.terms.ids)}
    for why, *ranked in zip(explanations, *sides, strict=True):
        weight = {each.term: each.contribution for each in why.terms}
        for ids, expected in zip(ranked, (why.supporting(4), why.opposing(4)), strict=True):
            found = [weight[spelling[key]] for key in ids[ids != NO_TERM]]
            assert found == pytest.approx([each.contribution for each in expected])
