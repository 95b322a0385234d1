"""Finds out whether a user's task means the same on the host's read-only /usr as it would on the full image."""

import re

from agent_envs.core.errors import SetupError
from agent_envs.core.text import excerpt
from agent_envs.envs.os.task import Task
from agent_envs.sandbox import Sandbox

_SECONDS = 10
_MISSING_IMAGE = re.compile(
    r"command not found|Read-only file system|ModuleNotFoundError|changing (?:ownership|group) .*Invalid argument"
    r"|(?:^python3|/usr/local/.*): No such file"
)


def rehearse(task_id: str, task: Task, box: Sandbox) -> None:
    """Run each script of the task in a sandbox that is then thrown away. Raises SetupError if one needs the image.

    Exit codes are not enough: a script goes on after a failed command, and would give a wrong key or a wrong verdict.
    """
    for script in (*task.set_up_scripts, *task.solution, *task.grader.late_scripts):
        result = script.run(box, seconds=_SECONDS)
        if result.exit_code != 0 and script in task.init:
            return  # The real set-up will fail too, and say why.
        if complaint := next(filter(_MISSING_IMAGE.search, result.stderr.splitlines()), None):
            cause = excerpt(complaint, 200)
            raise SetupError(f"{task_id} needs the full image ({cause}). Run `agent-envs image build`.")
