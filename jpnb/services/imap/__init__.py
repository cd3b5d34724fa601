"""Sorting an IMAP account, and learning from its owner."""
