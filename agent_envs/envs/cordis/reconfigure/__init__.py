"""cordis/Reconfigure-v0: change a running plugin system so that a goal holds under every teardown order."""
