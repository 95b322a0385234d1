"""Policies and model clients."""
