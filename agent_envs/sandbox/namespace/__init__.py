"""The backend built on Linux namespaces."""
