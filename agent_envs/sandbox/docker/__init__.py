"""The backend built on Docker."""
