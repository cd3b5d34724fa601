"""Evidence beside the words, each group summed apart: quoted text, the sender, columns."""
