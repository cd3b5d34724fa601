"""Who sent a message, as evidence that its words cannot drown.

Phishing copies genuine notices word for word, so no count of words can tell the two apart.
A few facts rule by themselves, such as a known bank's name on another domain. Failing those,
the words' say is bounded, and clues about the sender and the links are weighed beside it.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

from jpnb._utils.arrays import Floats
from jpnb.counting.sender_facts import SenderFacts, are_sender_facts
from jpnb.evidence.base import Examples, Finding, Group, HeldOut, Json, Tuned
from jpnb.evidence.sender.case import Case, Directory
from jpnb.evidence.sender.clues import clues_of
from jpnb.evidence.sender.histories import business_key
from jpnb.evidence.sender.odds import has_both_sides, head_start, spam_log_odds
from jpnb.evidence.sender.rulings import Ruling, ruling_on
from jpnb.evidence.sender.tables import are_sound, tabulate
from jpnb.evidence.sender.weights import (
    DEFAULT_WEIGHTS,
    RULING,
    WORDS_ALONE,
    ruled,
    unpadded,
    weigh,
)
from jpnb.settings import Settings


class Sender(Group):
    """The sender, the links and the receiving server's verdict, in a model with a spam label."""

    @classmethod
    def tabulate(cls, examples: Examples, settings: Settings) -> Json:
        return tabulate(examples, settings) if has_both_sides(examples.is_spam) else None

    @classmethod
    def tune(cls, examples: Examples, held_out: HeldOut, settings: Settings) -> Tuned:
        from jpnb.evidence.sender.tuning import tune

        return tune(examples, held_out, settings)

    @staticmethod
    def fold_key(facts: SenderFacts) -> str | None:
        return business_key(facts) or None

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.tables, self.settings.trusted_servers)

    def accepts(self, facts: Json) -> bool:
        return are_sender_facts(facts)

    def is_sound(self) -> bool:
        weights = self.weights or DEFAULT_WEIGHTS
        if weights != WORDS_ALONE and not (
            weights.keys() == DEFAULT_WEIGHTS.keys() and all(abs(n) < 100 for n in weights.values())
        ):
            return False
        return self.tables is None or are_sound(self.tables)

    def findings(
        self, facts: SenderFacts, logits: Floats, passages: Mapping[str, Floats]
    ) -> list[Finding]:
        if self.tables is None or not has_both_sides(self.is_spam):
            return []
        words, parts = self._log_odds(logits), map(self._log_odds, passages.values())
        case = Case(facts, self.directory)
        ruling = ruling_on(case)
        if not (ruling or logits.any() or clues_of(case)):
            # With no known word and no clue, the answer must stay unsure.
            return []
        # Either way, the last line says how far the words were discounted.
        lines = self._ruled(words, ruling) if ruling else self._weighed(words, parts, case)
        # Only the spam labels move, so the other labels keep their order.
        return [
            Finding(text, change * self.is_spam.astype(float), is_discount=place == len(lines))
            for place, (text, change) in enumerate(lines, 1)
            if change
        ]

    @cached_property
    def _head_start(self) -> float:
        return head_start(self.log_prior, self.is_spam)

    def _log_odds(self, logits: Floats) -> float:
        with_prior = logits + self.log_prior.ravel()
        return float(spam_log_odds(with_prior, self.is_spam)) - self._head_start

    def _ruled(self, words: float, ruling: Ruling) -> list[tuple[str, float]]:
        change = RULING if ruling.is_spam else -RULING
        why = "anyone can copy good words" if ruling.is_spam else "spam copies good mail's words"
        set_aside = ruled(words, ruling) - change - words
        return [(ruling.text, change), (f"the words are set aside, as {why}", set_aside)]

    def _weighed(
        self, words: float, passages: Iterable[float], case: Case
    ) -> list[tuple[str, float]]:
        # Where most senders are unrecorded, an old correspondent would pass for a stranger.
        weights = WORDS_ALONE if self.tables["says_little"] else self.weights or DEFAULT_WEIGHTS
        clues = () if weights == WORDS_ALONE else clues_of(case)
        lines = [(clue.text, weights[clue.kind] * clue.amount) for clue in clues]
        pitch = words if weights == WORDS_ALONE else unpadded(words, passages, clues)
        total = weigh(pitch, clues, case.trust_in_words.share, weights)
        if case.trust_in_words.share < 1 and pitch > 0:
            why = case.trust_in_words.reason
        elif case.history:
            why = "words can be copied"
        else:
            why = "the sender is new, and words can be copied"
        return [
            *lines,
            ("one passage reads like spam, and the rest may be padding", pitch - words),
            (f"the words count for less, as {why}", total - pitch - sum(n for _, n in lines)),
        ]
