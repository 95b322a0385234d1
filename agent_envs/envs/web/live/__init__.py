"""Tasks on working pages in Chromium."""
