"""cordis/Questions-v0: one-turn questions about what a teardown does."""
