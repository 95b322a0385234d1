"""ALFWorld's text games, and generated houses with the same rules."""
