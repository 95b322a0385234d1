"""Generated mysteries, and the rule-based host that needs no model."""
