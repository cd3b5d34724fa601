"""What a spam folder holds besides the spammer's words: colleagues' reports, and a site's tag."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.filter_marks import without_marks
from jpnb.mail.message import Mail
from jpnb.mail.quotes import split_quotes
from jpnb.mail.reading import read_mail

# A named tuple with `id`, `content` and `label`.
Item = TypeVar("Item", bound=Any)

# Documents are held back, from the first spam on, until there are this many to judge a prefix by.
WINDOW_DOCUMENTS = 2000
WINDOW_BYTES = 64_000_000
# One campaign also repeats a prefix, but not on most of the spam, before different subjects.
FEWEST_TAGGED = 5
FEWEST_SUBJECTS = 3
LONGEST_TAG = 60
# A tag takes in what follows it, as in "[gateway] [suspect]", if this share of its bearers do.
LONGER_TAG_SHARE = 0.9

# A tag ends with a sign other than an opening bracket, or before a space or such a bracket.
_TAG_END = lazy_pattern(r"[^\w\s\[{(<【［（〔＜《「『.](?![*#=!\]-])|\S(?=[\s【［「])")
_SCORE = r"\d+(?:\.\d+)?"
_URGENCY = lazy_pattern("重要|緊急|至急|お知らせ")
_REPLY_OR_FORWARD = lazy_pattern(r"(?i)(?:re|fwd?|返信|転送)\s?[:：]")
_REPORT_SUBJECT = lazy_pattern(r"(?i)\bfwd?\s?[:：]|転送|迷惑|不審|スパム|報告|spam|phish|junk")
_BOUNCER = lazy_pattern(r"(?i)(?:mailer-daemon|postmaster)(?:@|$)")


class SpamIntake:
    """Prepares labelled mail for counting, so that spam is learned as its sender wrote it.

    Parameters
    ----------
    is_spam : callable
        Tells whether a label means spam.
    subject_tags : iterable of str
        The site's subject prefixes that were found before.

    Attributes
    ----------
    subject_tags : tuple of str
        Those, and the ones found since. A 0 in one stands for any number.
    """

    def __init__(self, is_spam: Callable[[Any], bool], subject_tags: Iterable[str] = ()) -> None:
        self.is_spam = is_spam
        self.subject_tags = tuple(subject_tags)
        self._known_tags = len(self.subject_tags)
        self._unwrapped = 0

    def prepare(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items in order, with reported spam unwrapped and the site's tags marked."""
        window: list[Item] = []
        size = 0
        for item in items:
            if _is_mail(item.content) and self.is_spam(item.label):
                size += _size(item.content)
                window += self._unwrap(item._replace(content=_read(item.content)))
            elif window:
                size += _size(item.content)
                window.append(item)
            else:
                yield self._marked(item)
            if len(window) >= WINDOW_DOCUMENTS or size >= WINDOW_BYTES:
                yield from self._release(window)
                window, size = [], 0
        yield from self._release(window)

    def prepare_to_forget(
        self, items: Iterable[Item], is_known: Callable[[Any], bool]
    ) -> Iterator[Item]:
        """Yield the items as they were learned. A report that is not known stands for its spam."""
        for item in items:
            if _is_mail(item.content):
                item = item._replace(content=_read(item.content))
                if item.content.attached and not is_known(item.content):
                    yield from map(self._marked, self._unwrap(item))
                    continue
            yield self._marked(item)

    def notices(self) -> list[str]:
        """Say what was done, once all the items have been taken."""
        notices = [
            f"Most of the spam's subjects open with \"{tag}\". It is taken for a filter's mark, "
            "and not learned."
            for tag in self.subject_tags[self._known_tags :]
        ]
        if self._unwrapped:
            notices.append(
                "Spam reported as an attachment is taken as the attached message, without the "
                f"report: {self._unwrapped:,}"
            )
        return notices

    def _unwrap(self, item: Item) -> list[Item]:
        attached = [read_mail(message) for message in item.content.attached]
        if not _is_report(item.content, attached):
            return [item]
        self._unwrapped += len(attached)
        if len(attached) == 1:
            return [item._replace(content=attached[0])]
        return [
            item._replace(id=f"{item.id}#{number}", content=mail)
            for number, mail in enumerate(attached, 1)
        ]

    def _release(self, window: list[Item]) -> Iterator[Item]:
        spam = [i.content for i in window if isinstance(i.content, Mail) and self.is_spam(i.label)]
        if tag := self._common_prefix(spam):
            self.subject_tags += (tag,)
        return map(self._marked, window)

    def _common_prefix(self, spam: list[Mail]) -> str | None:
        """Return a new prefix that most of the subjects bear."""
        bearers: Counter[str] = Counter()
        subjects: dict[str, set[str]] = defaultdict(set)
        for mail in spam:
            subject = re.sub(_SCORE, "0", without_marks(mail.subject))
            for prefix in _possible_tags(subject, mail.sender_name):
                bearers[prefix] += 1
                subjects[prefix].add(subject)
        most = max(bearers.values(), default=0)
        tags = [
            prefix
            for prefix, count in bearers.items()
            if count >= max(FEWEST_TAGGED, len(spam) // 2 + 1, LONGER_TAG_SHARE * most)
            and len(subjects[prefix]) >= FEWEST_SUBJECTS
        ]
        if any(tag.startswith(self.subject_tags) for tag in tags):
            return None
        return max(tags, key=len, default=None)

    def _marked(self, item: Item) -> Item:
        """Mark the tag under any label: mail that was junked by mistake bears it too."""
        if not self.subject_tags or not _is_mail(item.content):
            return item
        mail = _read(item.content)
        tags = sorted(self.subject_tags, key=len, reverse=True)
        pattern = "|".join(re.escape(tag).replace("0", _SCORE) for tag in tags)
        if tag := re.match(pattern, without_marks(mail.subject)):
            mail = replace(mail, site_tag=tag[0])
        return item._replace(content=mail)


def _possible_tags(subject: str, sender_name: str) -> Iterator[str]:
    if _REPLY_OR_FORWARD.match(subject):
        return
    for end in _TAG_END.finditer(subject, 0, LONGEST_TAG):
        prefix = subject[: end.end()]
        words = re.findall(r"\w+", prefix.lower())
        # A brand's name, or a call for attention, is the sender's own doing.
        is_brand = bool(words) and len(words[0]) > 2 and words[0] in sender_name.lower()
        if words and not is_brand and not _URGENCY.search(prefix):
            yield prefix


def _is_report(mail: Mail, attached: list[Mail]) -> bool:
    """Tell a colleague's report from a bounce, and from spam that has a message attached."""
    if not attached or _BOUNCER.match(mail.sender_address):
        return False
    if _REPORT_SUBJECT.search(without_marks(mail.subject)):
        return True
    # A message that is attached inline follows the note in the body.
    note = mail.body.partition(attached[0].body)[0] if attached[0].body else mail.body
    return "://" not in split_quotes(note).new


def _is_mail(content: object) -> bool:
    return not isinstance(content, str)


def _read(content: Any) -> Mail:
    return content if isinstance(content, Mail) else read_mail(content)


def _size(content: object) -> int:
    if isinstance(content, Mail):
        return len(content.body)
    return len(content) if isinstance(content, str | bytes) else 0
