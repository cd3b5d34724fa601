"""`Classifier`, `Tagger` and `Vectorizer` as scikit-learn estimators."""

import pickle
import pydoc

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import InputTags, estimator_checks

import jpnb

ESTIMATORS = [jpnb.Classifier, jpnb.Tagger, jpnb.Vectorizer]
WITHOUT_DATA = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
]
WITH_DATA = [
    "check_estimators_unfitted",
    "check_estimators_fit_returns_self",
    "check_estimators_overwrite_params",
    "check_estimators_pickle",
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_fit_score_takes_y",
    "check_fit_idempotent",
    "check_fit_check_is_fitted",
    "check_pipeline_consistency",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_classifiers_one_label",
    "check_sample_weights_list",
    "check_sample_weights_not_overwritten",
    "check_sample_weight_equivalence_on_dense_data",
]


class OfRows(jpnb.Classifier):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags()
        return tags


@pytest.mark.parametrize("check", WITHOUT_DATA)
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_scikit_learns_checks_of_the_interface(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


@pytest.mark.parametrize("check", WITH_DATA)
def test_scikit_learns_checks_with_each_row_of_numbers_as_a_text(check, monkeypatch):
    column = jpnb.counting.inputs.column

    def as_texts(given, name):
        if name != "texts":
            return column(given, name)
        rows = np.asarray(given).reshape(len(given), -1)
        return [" ".join(f"x{at}={value:.0f}" for at, value in enumerate(row)) for row in rows]

    monkeypatch.setattr("jpnb.counting.inputs.column", as_texts)
    getattr(estimator_checks, check)("Classifier", OfRows.textbook(analyzer=str.split))


@pytest.mark.parametrize("kind", [*ESTIMATORS, jpnb.Settings])
def test_help_describes_every_parameter(kind):
    text = pydoc.render_doc(kind, renderer=pydoc.plaintext)
    assert [name for name in kind().as_dict() if f" {name} : " not in text] == []


@pytest.mark.parametrize("name", jpnb.__all__)
def test_everything_public_has_a_docstring(name):
    public = getattr(jpnb, name)
    members = [each for n, each in vars(public).items() if n[0] != "_" and callable(each)]
    assert [each for each in (public, *members) if not each.__doc__] == []


def test_the_vectorizer_takes_only_the_settings_that_it_uses():
    with pytest.raises(TypeError):
        jpnb.Vectorizer(alpha=1)


def test_parameters_are_plain_attributes_and_settings_are_frozen(sample):
    classifier = jpnb.Classifier().fit(X=sample[0], y=sample[1])
    classifier.alpha = 5
    assert classifier.info()["settings"]["alpha"] == 5
    assert classifier.predict(texts=sample[0]).tolist() == classifier.predict(X=sample[0]).tolist()
    assert jpnb.Classifier().fit(texts=sample[0], labels=sample[1]).info()["documents"] == 201
    with pytest.raises(AttributeError):
        jpnb.Settings().alpha = 5


@pytest.mark.parametrize("use", [jpnb.Classifier().predict, jpnb.Vectorizer().transform])
def test_an_unfitted_estimator_raises_scikit_learns_error(use):
    with pytest.raises(NotFittedError) as caught:
        use(["文"])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), jpnb.JpnbError)


def test_sample_weights_and_tiny_probabilities_equal_scikit_learns(random_corpus):
    texts, labels = random_corpus(0)
    weights = np.random.default_rng(0).integers(1, 50, len(texts))
    terms = jpnb.Vectorizer(analyzer=str.split, min_df=1, count_once=False).fit(texts)
    theirs = MultinomialNB().fit(terms.transform(texts), labels, weights)
    ours = jpnb.Classifier.textbook(analyzer=str.split).fit(texts, labels, weights)
    long = [" ".join([text] * 300) for text in texts[:5]]
    expected = theirs.predict_log_proba(terms.transform(long))
    assert expected.min() < -1000
    assert ours.predict_log_proba(long) == pytest.approx(expected)
    with pytest.raises(jpnb.JpnbError, match="whole numbers"):
        ours.fit(texts, labels, weights / 7)


def test_metadata_routing(sample):
    weights = [3 if label == "spam" else 1 for label in sample[1]]
    with sklearn.config_context(enable_metadata_routing=True):
        classifier = jpnb.Classifier.textbook().set_fit_request(sample_weight="w")
        search = GridSearchCV(make_pipeline(classifier), {"classifier__alpha": [1]}, cv=2)
        fitted = search.fit(*sample, w=np.array(weights)).best_estimator_[0]
        assert fitted.info()["labels"] == {"ham": 111, "spam": 270}
        with pytest.raises(ValueError, match="not explicitly set"):
            cross_validate(jpnb.Classifier(), *sample, params={"sample_weight": weights})


def test_the_vectorizer_gives_a_dataframe_if_asked(sample):
    texts = pd.Series(sample[0], index=range(100, 301))
    pipeline = make_pipeline(jpnb.Vectorizer(max_terms=50), LogisticRegression())
    frame = pipeline.set_output(transform="pandas").fit(texts, sample[1])[0].transform(texts)
    plain = jpnb.Vectorizer(max_terms=50).fit(*sample)
    assert frame.columns.tolist() == plain.get_feature_names_out().tolist()
    assert frame.index.equals(texts.index)
    assert (frame.to_numpy() == plain.transform(texts).toarray()).all()


def test_settings_that_name_labels_work_where_scikit_learn_renumbers_them(sample):
    def predicted(**settings):
        classifier = jpnb.Classifier.textbook(**settings)
        return cross_val_predict(classifier, *sample, cv=2, method="predict_proba")

    named = predicted(prior={"spam": 1, "ham": 9}, thresholds={"spam": 0.9})
    assert (named == predicted(prior=[9, 1])).all()


def test_a_misspelt_threshold_is_noticed_among_numbered_labels_too():
    classifier = jpnb.Classifier(thresholds={"spma": 0.9}).fit(["当選", "会議"], [0, 1])
    with pytest.raises(jpnb.JpnbError, match="not a label"):
        classifier.classify("当選")


def test_a_word_of_a_vocabulary_is_never_taken_for_a_built_in_list():
    classifier = jpnb.Classifier(vocabulary=["mail", "会議"], closing_words=0)
    classifier.fit(["mail お世話になります", "会議"], [0, 1])
    assert set(classifier.vocabulary_report().term) == {"mail", "会議"}
