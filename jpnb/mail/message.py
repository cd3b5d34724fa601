"""A message, reduced to what a reader sees and to the headers that tell who sent it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from datetime import datetime


class Anchor(NamedTuple):
    """A visible link of an HTML body."""

    text: str
    """What it shows. Empty for an image."""
    target: str


@dataclass(frozen=True, slots=True)
class Mail:
    """A decoded message. Its text is as written: the classifier normalises it later.

    Two messages are equal if they show the same, by whatever route they came.

    Attributes
    ----------
    subject, body : str
        What a mail program shows. The body includes any quoted history and signature.
    filenames : list of str
        The names of the attachments.
    sender_name, sender_address : str
        The two halves of the From header.
    links : list of str
        The distinct targets of the HTML body's visible links.
    refusal : str or None
        Why the message was not read, such as that it is past one of `jpnb.limits`.
    headers : list of (str, str)
        The headers on the route, the recipients, lists and authentication, topmost first.
        Names are in lower case. Values are unfolded, with encoded-words left as they are.
    anchors : list of (text, target)
        The distinct visible links, each with the text that it shows.
    images : int
        How many images the body shows, not counting tracking pixels.
    hidden_characters : int
        How many characters, other than spaces, the HTML body hides. They are not in `body`.
    attached : list of bytes
        The messages that this one encloses, for `read_mail`. A bounce's is not among them.
    citations : list of str
        The passages of `body` that its HTML marks as quotes.
    camouflaged_body : str
        The body together with any text in its background's colour. Empty if it has no such text.
    filter_report : str
        The report of an earlier filter that had wrapped the message.
    site_tag : str
        The opening of the subject, if training has found it to be a filter's mark.
    """

    subject: str = ""
    body: str = ""
    filenames: list[str] = field(default_factory=list)
    sender_name: str = ""
    sender_address: str = ""
    links: list[str] = field(default_factory=list)
    refusal: str | None = None
    headers: list[tuple[str, str]] = field(default_factory=list, compare=False, repr=False)
    anchors: list[Anchor] = field(default_factory=list, compare=False, repr=False)
    images: int = field(default=0, compare=False, repr=False)
    hidden_characters: int = field(default=0, compare=False, repr=False)
    attached: list[bytes] = field(default_factory=list, compare=False, repr=False)
    citations: list[str] = field(default_factory=list, compare=False, repr=False)
    camouflaged_body: str = field(default="", compare=False, repr=False)
    filter_report: str = field(default="", compare=False, repr=False)
    site_tag: str = field(default="", compare=False, repr=False)

    @property
    def sender(self) -> str:
        """The From header, as a mail program shows it."""
        if self.sender_name and self.sender_address:
            return f"{self.sender_name} <{self.sender_address}>"
        return self.sender_name or self.sender_address

    @property
    def date(self) -> "datetime | None":
        """The Date header or, failing that, the time of delivery. UTC if it names no zone."""
        from datetime import UTC
        from email.utils import parsedate_to_datetime

        deliveries = [value.rpartition(";")[2] for value in self.get_all("received")]
        for value in self.get_all("date") + deliveries:
            try:
                date = parsedate_to_datetime(value)
            except (ValueError, OverflowError):
                continue
            return date if date.tzinfo else date.replace(tzinfo=UTC)
        return None

    def get_all(self, name: str) -> list[str]:
        """Return the values of one of `headers`, topmost first.

        Parameters
        ----------
        name : str
            The header's name, in any case.

        Returns
        -------
        list of str
        """
        name = name.lower()
        return [value for key, value in self.headers if key == name]
