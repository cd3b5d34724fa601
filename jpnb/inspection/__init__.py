"""A model → explanations, token traces, log-odds and facts about it."""
