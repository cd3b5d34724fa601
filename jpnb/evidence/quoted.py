"""Quoted history, signatures and disclaimers: text that the writer did not write just now."""

from jpnb._utils.arrays import Floats
from jpnb.evidence.base import Finding, Group, Json

# The new text decides. What it quotes only tips a close call.
SHARE = 0.15


class Quoted(Group):
    def findings(self, facts: Json, logits: Floats, passages: dict[str, Floats]) -> list[Finding]:
        return [Finding("the quoted text and signature", SHARE * passages["quoted"])]
