"""agentbench/OS-v0: questions and chores in a real, sandboxed bash."""
