"""Quoted history, signatures and disclaimers: text that the writer did not write just now."""

from collections.abc import Mapping

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.evidence.base import Finding, Group, Json
from jpnb.evidence.sender.odds import has_both_sides, spam_log_odds

# The most that a quote adds to one label's logit over another's, however long it is.
LARGEST_TIP = 0.05
# The log-odds from which a quote is spam by itself. A signature's address can reach less.
PLAINLY_SPAM = 3.0


class Quoted(Group):
    """The new text decides, and what it quotes only tips a close call, unless that is spam."""

    def findings(
        self, facts: Json, logits: Floats, passages: Mapping[str, Floats]
    ) -> list[Finding]:
        quoted = passages["quoted"]
        if has_both_sides(self.is_spam):
            own, alone = (float(spam_log_odds(each, self.is_spam)) for each in (logits, quoted))
            if alone > max(own, PLAINLY_SPAM):
                text = "the quoted text or signature reads like spam"
                return [Finding(text, np.where(self.is_spam, alone - own, 0.0))]
        tip = (quoted - quoted.mean()) * LARGEST_TIP / max(float(np.ptp(quoted)), 1.0)
        return [Finding("the quoted text and signature", tip)]
