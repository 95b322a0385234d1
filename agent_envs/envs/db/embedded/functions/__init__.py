"""MySQL's functions and conversions, as Python functions that SQLite calls."""
