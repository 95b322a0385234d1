"""AgentBench's worked examples and question wording, read from its prompt file."""

import re

from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import SetupError
from agent_envs.core.files import read_json
from agent_envs.envs.web.browsing.runoff import Question
from agent_envs.envs.web.browsing.step import Step

PROMPT = agentbench_file(
    "data/mind2web/prompt/llm_prompt_cot.json",
    "c2ae04794d0d6841d4e727c9bacc081b53db9d9a73a8cc4241d9885bf47826c4",
    paper=True,
)

_WORDING = re.compile(r"'''\n\n(?P<lead>.*\n)Task: (?:.*\n)+?(?P<request>.+)\n\nA\. ")


def conversation(step: Step, question: Question) -> list[Message]:
    """The worked examples, then one question worded as they are. No earlier question is carried over."""
    path = PROMPT.fetch()
    try:
        examples = [
            {"role": "user" if turn["role"] == "user" else "assistant", "content": turn["content"]}
            for turn in read_json(path)[:-1]
        ]
        wording = next(_WORDING.finditer(examples[0]["content"]))
    except (LookupError, TypeError, StopIteration) as error:
        raise SetupError(f"{path} is not upstream's prompt file. Delete it so that it is fetched again.") from error
    return [*examples, {"role": "user", "content": question.text(step, wording["lead"], wording["request"])}]
