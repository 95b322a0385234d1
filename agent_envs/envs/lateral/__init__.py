"""Lateral thinking puzzles: find the truth behind a story by asking a host yes-or-no questions."""
