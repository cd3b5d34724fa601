"""The pruning report: `jpnb.prune`, and its result as a page, as tables or as word lists."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from jpnb._utils.files import StrPath, as_private_as, replacing
from jpnb._utils.json import jsonable
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.inputs import Texts
from jpnb.errors import JpnbError
from jpnb.evaluation.pruning import word_lists
from jpnb.evaluation.pruning.compounds import compound_table, find_compounds
from jpnb.evaluation.pruning.curves import MODELS, Curves, models_to_try, trace_curves
from jpnb.evaluation.pruning.grid import Sweeper, check_folds, check_sweepable
from jpnb.evaluation.pruning.spellings import spelling_table
from jpnb.evaluation.pruning.word_audit import WordAudit
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.reports.export import save_report, sheet_of
from jpnb.reports.html.render import notebook_frame
from jpnb.scoring.features import FeatureSpec
from jpnb.settings import Settings
from jpnb.sources.tables.writing import Rows
from jpnb.training.folds import FOLDS

TABLES = (
    *("curves", "funnel", "general_words", "telling_stopwords", "doubtful_words"),
    *("compounds", "spellings"),
)
Command = str | Callable[[dict[str, Any]], str] | None


@dataclass(frozen=True, repr=False, eq=False)
class PruningReport:
    """What `jpnb.prune` found. A notebook shows it as its page.

    Attributes
    ----------
    settings : dict
        The recommendation, as keyword arguments to put on top of your own.
    curves : DataFrame
        A row for each model and vocabulary that was tried. See `settings_at`.
    funnel : DataFrame
        What each rule removes under the recommendation.
    general_words : DataFrame
        Frequent words that separate nothing. See `save_stopwords`.
    telling_stopwords : DataFrame
        Words that a list drops, although they separate the labels.
    doubtful_words : DataFrame
        Words that look strong, but may be chance.
    compounds : DataFrame
        Compounds that MeCab cuts apart. See `save_user_dict`.
    spellings : DataFrame
        Terms that look like ways to write one word. See `save_synonyms`.
    labels : dict
        The documents of each label, less the floods of copies that training sets aside.
    folds : int
    is_reliable : bool
        False if the corpus is so small that the curves are mostly noise.
    """

    settings: dict[str, Any]
    curves: pd.DataFrame
    funnel: pd.DataFrame
    general_words: pd.DataFrame
    telling_stopwords: pd.DataFrame
    doubtful_words: pd.DataFrame
    compounds: pd.DataFrame
    spellings: pd.DataFrame
    labels: dict[Label, int]
    folds: int
    is_reliable: bool
    # What the page is made from.
    requested: Settings
    points: Curves
    audit: WordAudit
    corpus: TokenizedCorpus
    paths: list[Path]

    def __repr__(self) -> str:
        summary = "{model}, {terms:,} terms, {accuracy:.1%} held out".format_map(self.recommended)
        return f"<PruningReport: recommends {summary}>"

    def _repr_html_(self) -> str:
        return notebook_frame(self.to_html())

    @property
    def best(self) -> dict[str, Any]:
        """The row of `curves` with the highest accuracy."""
        return self.curves[self.curves.best].to_dict("records")[0]

    @property
    def recommended(self) -> dict[str, Any]:
        """The row of `curves` with the smallest vocabulary within a standard error of the best."""
        return self.curves[self.curves.recommended].to_dict("records")[0]

    def settings_at(self, row: int) -> dict[str, Any]:
        """Return the keyword arguments that give a row of `curves`, to put on top of your own."""
        return dict(self.points.settings[row])

    def save(self, path: StrPath, *, lang: str = "en", command: Command = None) -> None:
        """Write the report, no more widely readable than the files that it was made from.

        Parameters
        ----------
        path : str or Path
            Its ending chooses the form: .html, .json, .xlsx, or .csv or .tsv for just the curves.
        lang : {"en", "ja"}
            The language of a page.
        command : str or callable, optional
            The command that trains the recommendation, or a function that gives the command for
            any point's settings. Without one, a page shows Python.
        """
        with as_private_as(self.paths):
            save_report(
                path,
                page=lambda: self.to_html(lang, command),
                data=lambda: self.to_dict(command),
                sheets=self.sheets,
            )

    def save_stopwords(self, path: StrPath) -> None:
        """Write `general_words` to a .txt file, for `stopwords=` or `--stopwords`."""
        self._save_list(path, self.stopword_list())

    def save_user_dict(self, path: StrPath) -> None:
        """Write `compounds` to a .txt file, for `user_dict=` or `--user-dict`."""
        self._save_list(path, word_lists.user_dict(self.compounds))

    def save_synonyms(self, path: StrPath) -> None:
        """Write `spellings` to a .txt file, for `synonyms=` or `--synonyms`."""
        self._save_list(path, word_lists.synonyms(self.spellings))

    def stopword_list(self) -> str:
        """Return the text that `save_stopwords` writes."""
        return word_lists.stopwords(self.general_words)

    def _save_list(self, path: StrPath, text: str) -> None:
        check_list_name(path)
        with as_private_as(self.paths), replacing(path) as file:
            file.write(text.encode("utf-8", "backslashreplace"))

    def to_dict(self, command: Command = None) -> dict[str, Any]:
        """Return the summary and every table, as a .json file holds them. See `save`."""
        summary = {
            "documents": sum(self.labels.values()),
            "labels": self.labels,
            "folds": self.folds,
            "reliable": self.is_reliable,
            "best": self.best,
            "recommended": self.recommended,
            "settings": self.settings,
            "command": command(self.settings) if callable(command) else command,
        }
        return jsonable(summary | {name: getattr(self, name).to_dict("records") for name in TABLES})

    def sheets(self) -> dict[str, Rows]:
        """Return the heading and the rows of each table, as a workbook holds them."""
        tables = {name: getattr(self, name) for name in TABLES}
        tables["funnel"] = self.funnel.assign(examples=self.funnel.examples.map(" ".join))
        tables["curves"] = self.curves.astype(object).where(self.curves.notna(), None)
        return {name: sheet_of(table) for name, table in tables.items()}

    def to_html(self, lang: str = "en", command: Command = None) -> str:
        """Return the page as one self-contained document. See `save`."""
        from jpnb.reports.html.pruning import pruning_page

        return pruning_page(self, lang, command)


def check_list_name(path: StrPath) -> None:
    """Refuse a name that a word list cannot be written to, and read back from."""
    if Path(path).suffix.lower() != ".txt" or not Path(path).resolve().parent.is_dir():
        raise JpnbError(f"{path}: cannot take a word list. Name a .txt in a folder that exists.")


def prune(
    texts: Texts,
    labels: Iterable[Label] | None = None,
    *,
    classifier: Classifier | None = None,
    models: Iterable[str] = MODELS,
    folds: int = FOLDS,
) -> PruningReport:
    """Find the smallest vocabulary that is as accurate as any, and suggest word lists.

    Parameters
    ----------
    texts : iterable of texts, mails or documents, a Corpus, or a batch from `encode`
        A batch has no text, so it gives no compounds and no examples.
    labels : iterable, optional
        One for each text. Documents and a corpus bring their own.
    classifier : Classifier, optional
        Gives the other settings. Its `min_df` and `max_terms` are the loosest that are tried.
    models : str or iterable of str, default multinomial and bernoulli
        Models of counts to try.
    folds : int, default 5

    Returns
    -------
    PruningReport
    """
    check_folds(folds)
    requested = Settings.of(classifier or Classifier())
    check_sweepable(requested)
    candidates = models_to_try(requested, [models] if isinstance(models, str) else models)
    features = FeatureSpec.of(candidates[0])
    corpus = TokenizedCorpus.of(texts, labels, features.analyzer, candidates[0])
    sweeper = Sweeper(candidates[0], corpus.batch, corpus.labels, folds, features)
    curves, counts = trace_curves(sweeper, candidates), sweeper.sample.counts
    recommended = int(curves.table.recommended.argmax())
    audit, reasons = (
        WordAudit(counts, features, sweeper.sample.listing),
        curves.reasons[recommended],
    )
    compounds = find_compounds(corpus)
    return PruningReport(
        settings=curves.settings[recommended],
        curves=curves.table,
        funnel=pd.DataFrame(audit.funnel(reasons)),
        general_words=audit.general_words(),
        telling_stopwords=audit.telling_stopwords(reasons),
        doubtful_words=audit.doubtful_words(reasons),
        compounds=compound_table(corpus, compounds),
        spellings=spelling_table(corpus, audit.glossary, compounds),
        labels=dict(zip(counts.labels, counts.documents.tolist(), strict=True)),
        folds=len(sweeper.folds),
        is_reliable=sweeper.plan is not None,
        requested=requested,
        points=curves,
        audit=audit,
        corpus=corpus,
        paths=getattr(texts, "paths", []),
    )
