"""One folder per environment. No environment imports another."""
