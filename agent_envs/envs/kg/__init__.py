"""Question answering over a knowledge graph, with AgentBench's seven tools."""
