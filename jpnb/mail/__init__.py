"""From a message's bytes to what its reader sees."""

from jpnb.mail.message import Anchor, Mail
from jpnb.mail.reading import read_mail

__all__ = ["Anchor", "Mail", "read_mail"]
