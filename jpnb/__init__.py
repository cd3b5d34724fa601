"""Classify Japanese text and mail with naive Bayes, and see why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from jpnb.classifier import Classifier as Classifier
    from jpnb.classifier import edit as edit
    from jpnb.classifier import load as load
    from jpnb.errors import JpnbError as JpnbError
    from jpnb.errors import JpnbWarning as JpnbWarning
    from jpnb.errors import LimitError as LimitError
    from jpnb.evaluation.pruning.grid import sweep as sweep
    from jpnb.inspection.explanation import Explanation as Explanation
    from jpnb.mail import Mail as Mail
    from jpnb.mail import read_mail as read_mail
    from jpnb.reports.evaluation import evaluate as evaluate
    from jpnb.reports.evaluation import evaluate_saved as evaluate_saved
    from jpnb.reports.evaluation_report import Evaluation as Evaluation
    from jpnb.reports.evaluation_report import TagEvaluation as TagEvaluation
    from jpnb.reports.pruning import PruningReport as PruningReport
    from jpnb.reports.pruning import prune as prune
    from jpnb.reports.vocabulary import VocabularyReport as VocabularyReport
    from jpnb.scoring.prediction import Prediction as Prediction
    from jpnb.scoring.tag_state import TagPrediction as TagPrediction
    from jpnb.services.imap.sorter import ImapSorter as ImapSorter
    from jpnb.settings import Settings as Settings
    from jpnb.sources import Corpus as Corpus
    from jpnb.sources import read_corpus as read_corpus
    from jpnb.sources import read_documents as read_documents
    from jpnb.sources import read_keywords as read_keywords
    from jpnb.tagger import Tagger as Tagger
    from jpnb.vectorizer import Vectorizer as Vectorizer

# Each name is imported at its first use, so that a mail filter does not wait for SciPy.
_HOMES = {
    "Classifier": "classifier",
    "Corpus": "sources",
    "Evaluation": "reports.evaluation_report",
    "TagEvaluation": "reports.evaluation_report",
    "Explanation": "inspection.explanation",
    "ImapSorter": "services.imap.sorter",
    "JpnbWarning": "errors",
    "read_keywords": "sources",
    "JpnbError": "errors",
    "LimitError": "errors",
    "Mail": "mail",
    "Prediction": "scoring.prediction",
    "PruningReport": "reports.pruning",
    "Settings": "settings",
    "TagPrediction": "scoring.tag_state",
    "Tagger": "tagger",
    "Vectorizer": "vectorizer",
    "VocabularyReport": "reports.vocabulary",
    "edit": "classifier",
    "evaluate": "reports.evaluation",
    "evaluate_saved": "reports.evaluation",
    "load": "classifier",
    "prune": "reports.pruning",
    "read_corpus": "sources",
    "read_documents": "sources",
    "read_mail": "mail",
    "sweep": "evaluation.pruning.grid",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jpnb' has no attribute {name!r}")
    return getattr(import_module(f"jpnb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
