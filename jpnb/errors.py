"""Errors that a user can act on."""


class JpnbError(ValueError):
    """Bad input. The message names the file, the cause and the remedy, in one or two lines."""


class LimitError(JpnbError):
    """Input past one of the limits in `jpnb.limits`."""


class EmptyCorpusError(JpnbError):
    """Sources that were to be learned from hold no document at all."""


class JpnbWarning(UserWarning):
    """The work was done, with a caveat that the user should know of."""
