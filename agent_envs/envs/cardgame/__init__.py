"""Aquawar, the digital card game of AgentBench."""
