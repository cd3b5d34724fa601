"""Long-running mail work: the spamd server and the IMAP sorter."""
