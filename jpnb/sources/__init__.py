"""Files, folders, archives, mailboxes and DataFrames as one stream of documents."""

from jpnb.sources.corpus import Corpus, read_corpus, read_documents
from jpnb.sources.document import Document
from jpnb.sources.keywords import read_keywords
from jpnb.sources.locations import Source, is_frame, source_paths

__all__ = [
    "Corpus",
    "Document",
    "Source",
    "is_frame",
    "read_corpus",
    "read_documents",
    "read_keywords",
    "source_paths",
]
