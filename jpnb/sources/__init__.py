"""Files, folders, archives, mailboxes and DataFrames as one stream of documents."""

from jpnb.sources.corpus import Corpus, read_corpus
from jpnb.sources.dispatch import read_documents
from jpnb.sources.document import Document
from jpnb.sources.locations import Source, source_paths

__all__ = ["Corpus", "Document", "Source", "read_corpus", "read_documents", "source_paths"]
