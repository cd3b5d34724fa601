"""Signs that a mailing list or a forwarder passed a message on, which breaks DMARC honestly.

A sender can forge every one of them, so they may excuse a failure but never vouch for a message.
"""

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.message import Mail
from jpnb.mail.senders.authentication import is_forwarding_address

LIST_HEADERS = ("list-id", "list-post", "x-ml-name", "x-beenthere", "mailing-list")
FORWARDING_HEADERS = ("x-forwarded-for", "x-forwarded-to", "resent-from", "resent-to")

# Japanese lists number their posts: [users:123] or (club 0045).
_NUMBERED_TAG = lazy_pattern(r"\A(?:re: ?)*[\[(]([a-z][a-z0-9._-]{1,40})[: ] ?\d{1,7}[\])]")
_REPLY = lazy_pattern(r"(?:\[[^\]]{1,50}\] ?)?(?:re|fwd?)\d?:")


def list_name(mail: Mail) -> str:
    """Return a name for the mailing list that sent the message on, or ""."""
    for name in LIST_HEADERS:
        if values := mail.get_all(name):
            return values[0].rpartition("<")[2].strip("> ").lower()[:80]
    tag = _NUMBERED_TAG.match(mail.subject.lower())
    return tag[1] if tag else ""


def is_discussion(mail: Mail) -> bool:
    """Tell a reply or a post to a list from a notice. Shops, too, give their mail a `List-Id`."""
    subject = mail.subject.lower()
    return bool(
        _REPLY.match(subject)
        or _NUMBERED_TAG.match(subject)
        or mail.get_all("in-reply-to")
        or any(value.upper() != "NO" for name in LIST_HEADERS[1:] for value in mail.get_all(name))
    )


def hops_above_results(mail: Mail) -> int:
    """Return how many `Received` headers stand above the topmost `Authentication-Results`."""
    names = [name for name, _ in mail.headers]
    if "authentication-results" not in names:
        return 0
    return names[: names.index("authentication-results")].count("received")


def is_forwarded(mail: Mail) -> bool:
    """Tell whether the headers show that another mailbox passed the message on."""
    return (
        any(mail.get_all(name) for name in FORWARDING_HEADERS)
        or any(map(is_forwarding_address, mail.get_all("return-path")))
        or len(set(mail.get_all("delivered-to"))) > 1
    )
