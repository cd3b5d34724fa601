"""Text → clean text → words → terms."""

# Raise this whenever the same text would give other terms. Older models are read by the new rules.
RULES_VERSION = 2
