"""A model that follows its file, for programs that run for weeks."""

import logging
from pathlib import Path

from jpnb.classifier import Classifier, load
from jpnb.persistence import container
from jpnb.services.verdict import describe_failure, require_one_label

logger = logging.getLogger(__name__)

WARM_UP = "Subject: 確認\nContent-Type: text/html; charset=utf-8\n\n<p>資料を送ります。".encode()


class LiveModel:
    """The latest sound model that has been at a path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._version = self._file_version()
        self._classifier = self._load()

    def current(self) -> Classifier:
        """Return the model, loading it again if its file has changed."""
        version = self._file_version()
        if version != self._version:
            self._version = version
            try:
                # Loading for scoring would overlook damage to the rest of the file.
                container.read(self.path)
                self._classifier = self._load()
            except Exception as error:
                logger.warning("%s The earlier model stays in use.", describe_failure(error))
            else:
                logger.debug("Loaded %s again.", self.path)
        return self._classifier

    def _load(self) -> Classifier:
        classifier = require_one_label(load(self.path, scoring_only=True))
        # This opens the dictionaries, so a model that has lost its own is never taken into use.
        classifier.classify(WARM_UP)
        return classifier

    def _file_version(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
