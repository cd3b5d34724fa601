"""The sorter's model: on disk and shared with other programs, or in memory for a dry run."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from jpnb.classifier import Classifier, edit, load
from jpnb.services.live_model import LiveModel
from jpnb.services.verdict import require_one_label


class SharedModel:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._live = LiveModel(path) if path.exists() else None

    @property
    def exists(self) -> bool:
        return self._live is not None or self.path.exists()

    def create(self, classifier: Classifier) -> None:
        # If another program has made a model meanwhile, this keeps that one.
        with edit(self.path, create=classifier):
            pass

    def current(self) -> Classifier:
        self._live = self._live or LiveModel(self.path)
        return self._live.current()

    def edit(self) -> AbstractContextManager[Classifier]:
        return edit(self.path)


class TrialModel:
    """Learns as a `SharedModel` does, and saves nothing."""

    def __init__(self, path: Path) -> None:
        self.exists = path.exists()
        self._classifier = require_one_label(load(path)) if self.exists else Classifier()

    def create(self, classifier: Classifier) -> None:
        self._classifier, self.exists = classifier, True

    def current(self) -> Classifier:
        return self._classifier

    def edit(self) -> AbstractContextManager[Classifier]:
        return nullcontext(self._classifier)
