"""Documents on their way to being counted: spam is taken as its sender wrote it."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from jpnb.counting.inputs import Item, Texts
from jpnb.counting.pipeline import LabelledBatch, encode_stream
from jpnb.errors import JpnbWarning
from jpnb.mail.spam_folder import SpamIntake
from jpnb.scoring.thresholds import spam_labels
from jpnb.settings import Settings
from jpnb.text.analyzer import Analyzer


class Intake:
    """Tokenizes documents for one call, and remembers what it found out about their spam."""

    def __init__(
        self, settings: Settings, analyzer: Analyzer, subject_tags: tuple[str, ...] = ()
    ) -> None:
        self.settings, self.analyzer = settings, analyzer
        is_spam = cache(lambda label: bool(spam_labels(settings, [label])))
        self.spam = SpamIntake(is_spam, subject_tags)

    def labelled(self, texts: Texts, labels: Any, weights: Any) -> Iterator[LabelledBatch]:
        yield from self.encode(
            texts, self.spam.prepare, labels=labels, weights=weights, labelled=True
        )
        for notice in self.spam.notices():
            warnings.warn(notice, JpnbWarning, stacklevel=2)

    def unlabelled(self, texts: Texts, is_known: Callable[[Any], bool]) -> Iterator[LabelledBatch]:
        """A report of spam that the model does not know stands for the attached message."""
        return self.encode(texts, lambda items: self.spam.prepare_to_forget(items, is_known))

    def words_only(self, texts: Texts) -> Iterator[LabelledBatch]:
        """Text that has no label teaches only its words, so it may lack the feature columns."""
        settings, names = (
            self.settings,
            getattr(texts, "column_names", getattr(texts, "columns", ())),
        )
        if not set(settings.feature_columns) <= set(map(str, names)):
            settings = settings.but(feature_columns=())
        intake = Intake(settings, self.analyzer, self.spam.subject_tags)
        return intake.unlabelled(texts, lambda _: True)

    def encode(
        self, texts: Texts, prepare: Callable[[Iterator[Item]], Iterator[Item]], **options: Any
    ) -> Iterator[LabelledBatch]:
        # Rows with feature columns come from a table, and hold no mail.
        prepare = iter if self.settings.feature_columns else prepare
        return encode_stream(
            texts, self.analyzer, self.settings, to_count=True, prepare=prepare, **options
        )
