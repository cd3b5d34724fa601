"""What the tests ask of a text."""

import jpnb


def terms(text, kinds=("word",), **settings):
    return [each.term for each in jpnb.Classifier(**settings).tokenize(text) if each.kind in kinds]


def kept(text, **settings):
    tokens = jpnb.Classifier(**settings).tokenize(text)
    return [each.written for each in tokens if each.status == "kept" and each.kind != "closing"]
