"""AgentBench's Web Browsing: single steps of recorded tasks, asked as multiple-choice questions."""
