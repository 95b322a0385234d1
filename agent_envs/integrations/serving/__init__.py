"""Serves an environment over OpenEnv or MCP. The two SDKs cannot be installed together, so neither is imported here."""
