"""AgentBench's database environment: answer questions about tables, or change them, in MySQL."""
