import pickle

import numpy as np
import pytest

import jpnb


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "complement", "fisher", "nbsvm"])
def test_answers_are_the_same_once_the_weights_are_cached(sample, model):
    texts = [*sample[0][::10], "", "ズンドコ"]
    classifier = jpnb.Classifier(model=model, tune=False).fit(*sample)
    first, explained = classifier.predict_proba(texts), classifier.explain(texts[0])
    while classifier.state_.weight_cache.whole is None:
        classifier.classify(texts[0])
    np.testing.assert_allclose(classifier.predict_proba(texts), first, rtol=1e-12)
    assert classifier.explain(texts[0]).terms == explained.terms
    assert pickle.loads(pickle.dumps(classifier)).state_.weight_cache.whole is None
