"""The small process that sandboxes are forked from, and the code of their first process.

It runs in a bare interpreter as a package of its own, so it imports only the standard library and, relatively, itself.
Nothing here may import lazily: inside a sandbox, the files belong to the agent.
"""
