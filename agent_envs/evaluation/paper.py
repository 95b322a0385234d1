"""The AgentBench overall score, and the published results (Liu et al., ICLR 2024, arXiv 2308.03688, Table 3)."""

from collections.abc import Mapping

from agent_envs.core.errors import InputError

#: The paper's weights: the mean percentage of its first 27 models in each environment.
DIVISORS = {
    "agentbench/OS-v0": 10.8,
    "agentbench/DB-v0": 13.0,
    "agentbench/KG-v0": 13.9,
    "agentbench/CardGame-v0": 12.0,
    "agentbench/LateralThinking-v0": 3.5,
    "agentbench/Household-v0": 13.0,
    "agentbench/WebShop-v0": 30.7,
    "agentbench/WebBrowsing-v0": 11.6,
}

_PERCENTAGES = {
    "gpt-4 (0613)": (42.4, 32.0, 58.8, 74.5, 16.6, 78.0, 61.1, 29.0),
    "claude-3 (opus)": (22.9, 51.7, 34.6, 44.5, 14.3, 70.0, 27.9, 26.0),
    "glm-4": (29.2, 42.3, 46.3, 34.1, 14.2, 34.0, 61.6, 27.0),
    "claude-2": (18.1, 27.3, 41.3, 55.5, 8.4, 54.0, 61.4, 0.0),
    "claude (v1.3)": (9.7, 22.0, 38.9, 40.9, 8.2, 58.0, 55.7, 25.0),
    "gpt-3.5-turbo (0613)": (32.6, 36.7, 25.9, 33.7, 10.5, 16.0, 64.1, 20.0),
    "text-davinci-003": (20.1, 16.3, 34.9, 3.0, 7.1, 20.0, 61.7, 26.0),
    "claude-instant (v1.1)": (16.7, 18.0, 20.8, 5.9, 12.6, 30.0, 49.7, 4.0),
    "chat-bison-001": (9.7, 19.7, 23.0, 16.6, 4.4, 18.0, 60.5, 12.0),
    "text-davinci-002": (8.3, 16.7, 41.5, 11.8, 0.5, 16.0, 56.3, 9.0),
    "codellama-34b (instruct)": (2.8, 14.0, 23.5, 8.4, 0.7, 4.0, 52.1, 20.0),
    "vicuna-13b (v1.5)": (10.4, 6.7, 9.4, 0.1, 8.0, 8.0, 41.7, 12.0),
    "llama-2-70b (chat)": (9.7, 13.0, 8.0, 21.3, 0.0, 2.0, 5.6, 19.0),
    "llama-2-13b (chat)": (4.2, 11.7, 3.6, 26.4, 0.0, 6.0, 25.3, 13.0),
    "vicuna-33b (v1.3)": (15.3, 11.0, 1.2, 16.3, 1.0, 6.0, 23.9, 7.0),
    "openchat-13b (v3.2)": (15.3, 12.3, 5.5, 0.1, 0.0, 0.0, 46.9, 15.0),
    "wizardlm-13b (v1.2)": (9.0, 12.7, 1.7, 1.9, 0.0, 10.0, 43.7, 12.0),
    "vicuna-7b (v1.5)": (9.7, 8.7, 2.5, 0.3, 6.4, 0.0, 2.2, 9.0),
    "codellama-13b (instruct)": (3.5, 9.7, 10.4, 0.0, 0.0, 0.0, 43.8, 14.0),
    "guanaco-65b": (8.3, 14.7, 1.9, 0.1, 1.5, 12.0, 0.9, 10.0),
    "codellama-7b (instruct)": (4.9, 12.7, 8.2, 0.0, 0.0, 2.0, 25.2, 12.0),
    "wizardlm-30b (v1.0)": (13.9, 12.7, 2.9, 0.3, 1.8, 6.0, 4.4, 1.0),
    "guanaco-33b": (11.1, 9.3, 3.2, 0.3, 0.0, 6.0, 6.2, 5.0),
    "koala-13b": (3.5, 5.0, 0.4, 0.1, 4.4, 0.0, 3.9, 7.0),
    "llama-2-7b (chat)": (4.2, 8.0, 2.1, 6.9, 0.0, 0.0, 11.6, 7.0),
    "codegeex2-6b": (1.4, 0.0, 4.8, 0.3, 0.0, 0.0, 20.9, 11.0),
    "dolly-12b (v2)": (0.0, 0.0, 0.0, 0.1, 1.2, 0.0, 0.4, 9.0),
    "chatglm-6b (v1.1)": (4.9, 0.3, 0.0, 0.0, 0.0, 0.0, 0.5, 4.9),
    "oasst-12b (sft-4)": (1.4, 0.0, 0.0, 0.0, 0.0, 0.0, 0.3, 1.0),
}

#: Each published model's score in each environment, from 0 to 1.
PAPER_SCORES = {
    model: {env_id: round(percentage / 100, 3) for env_id, percentage in zip(DIVISORS, row, strict=True)}
    for model, row in _PERCENTAGES.items()
}


def overall_score(scores: Mapping[str, float]) -> float:
    """AgentBench's overall score, from the eight environments' scores (0 to 1) by id."""
    if missing := [env_id for env_id in DIVISORS if env_id not in scores]:
        raise InputError(f"The overall score needs all eight environments. Missing: {', '.join(missing)}")
    return sum(100 * scores[env_id] / divisor for env_id, divisor in DIVISORS.items()) / len(DIVISORS)
