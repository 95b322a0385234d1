"""The chat that AgentBench v0.2 sends to a model, built from its own files."""

import ast
import re
from collections.abc import Sequence

from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import SetupError
from agent_envs.core.files import read_json
from agent_envs.core.upstream import syntax_tree
from agent_envs.envs.household.game import Game

TASK_FILE = agentbench_file(
    "src/server/tasks/alfworld/task.py",
    "b79382da81ba7e9b30897696590ff1c6a312efd5bdc63424ab7e1c42f50dafb5",
    paper=True,
)
EXAMPLES_FILE = agentbench_file(
    "src/server/tasks/alfworld/prompts/alfworld_multiturn_plan_first.json",
    "1ed562e55f0f7b6ca3588b2fefb7f5d1d233ba981d456fb79afbc081e1ac38b7",
    paper=True,
)

ACTIONS_HEADING = "\n\nAVAILABLE ACTIONS:\n"

_EXAMPLE_NAMES = {"place": "put", "look": "examine", "two": "puttwo"}
_ARRIVAL = re.compile(r"\AYou arrive at loc \d+\. ")
_PUT = re.compile(r"\bput ((?:the )?\w+ \d+) in/on\b")


def upstream_chat(game: Game, introduction: str, messages: Sequence[Message]) -> list[Message]:
    """Instructions, a worked example and the episode. Only the last observation keeps its list of actions."""
    instructions, acknowledgement, example_lead, task_lead = _wording()
    first, *example = read_json(EXAMPLES_FILE.fetch())[_EXAMPLE_NAMES.get(game.goal.family, game.goal.family)]
    example = [_PUT.sub(rf"{game.dialect.verb} \1 {game.dialect.preposition}", text) for text in example]
    opening = [instructions, acknowledgement, example_lead + first, *example]
    chat = [{"role": "assistant" if index % 2 else "user", "content": text} for index, text in enumerate(opening)]
    task = task_lead + introduction.removeprefix(game.banner).strip().replace("\n\n", "\n")
    for index, message in enumerate(messages):
        if message["role"] == "assistant":
            chat.append(message)
            continue
        text, listed, rest = message["content"].partition(ACTIONS_HEADING)
        actions, _, addition = rest.partition("\n\n")
        text = _ARRIVAL.sub("", text) if index else task
        if listed:
            text += f" AVAILABLE ACTIONS: {actions}\n" if index == len(messages) - 1 else " "
        chat.append(message | {"content": text + addition})
    return chat


def _wording() -> tuple[str, str, str, str]:
    """The instructions, the canned answer to them, and the words that introduce the example and the task."""
    found: dict[str, ast.expr | None] = {}
    for node in ast.walk(syntax_tree(TASK_FILE)):
        match node:
            case ast.FunctionDef(name="get_task_instruction", body=[ast.Return(value=value)]):
                found["instructions"] = value
            case ast.Dict(values=[ast.Constant(value="agent"), value]):
                found["acknowledgement"] = value
            case ast.Assign(targets=[target], value=value):
                found[ast.unparse(target)] = value

    def leading_text(name: str) -> str:
        node = found.get(name)
        while isinstance(node, ast.BinOp):
            node = node.left
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise SetupError(f"{TASK_FILE.location} is not upstream's file. Delete it so that it is fetched again.")
        return node.value

    return (
        leading_text("instructions"),
        leading_text("acknowledgement"),
        leading_text("history[0]"),
        leading_text("init_prompt"),
    )
