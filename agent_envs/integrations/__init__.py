"""Adapters to other research code. Each imports its library only when it is used."""
