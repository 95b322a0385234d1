"""An environment whose agent works in a sandboxed bash. It knows nothing of tasks or grading."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from agent_envs import sandbox
from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of
from agent_envs.core.splits import TaskT
from agent_envs.core.syntax import Block, Command
from agent_envs.envs.os.task import HOME
from agent_envs.sandbox import Limits, Result, Sandbox

BASH, ANSWER, FINISH = "bash_action", "answer_action", "finish_action"
OUTPUT_HEADING = "Output:\n"
NO_OUTPUT = "The command printed nothing."
CUT_NOTICE = "\n[the rest of the output is cut]"

_CUT_MARGIN = 20
_IDLE_COMMANDS = ("pwd", "ls", "ls /srv", "ls /opt", "id -u", "echo $HOME", "true")


class _BareCommand(Command):
    """Format help shows the keyword alone, since the argument is there for the tool protocol."""

    def template(self, params: Sequence[Param]) -> str:
        return self.write({})


class ShellEnv(TextEnv[TaskT]):
    """The three shell actions and the sandbox's options. A subclass calls `open_box` in `begin` and writes `submit`.

    Args:
        sandbox: `"namespace"` or `"docker"`. By default, namespaces where they work and Docker elsewhere.
        image: A Docker image, or the name of one from `agent-envs image`.
        runtime: Docker's runtime, such as `"runsc"`.
        timeout: The seconds that one command may take.
    """

    label = "Act"
    default_rounds = 8
    blocking = True
    forks_by_replay = True
    #: The most characters of a command's output that the agent sees.
    output_limit: ClassVar[int] = 800
    actions = (
        Action(
            BASH,
            "Run a script in the shell and see its output.",
            Block("Act", "bash", ("bash", "sh", "shell"), join=True),
            (Param("script", "The bash script."),),
        ),
        Action(
            ANSWER,
            "Hand in the answer to a question: the value alone, with no sentence around it.",
            Command("Act", "answer"),
            (Param("answer", "The answer."),),
            final=True,
        ),
        Action(
            FINISH,
            "Say that the change you were asked for is made.",
            _BareCommand("Act", "finish"),
            (Param("thought", "A closing remark.", required=False),),
            final=True,
        ),
    )

    def __init__(
        self,
        *,
        sandbox: str = "auto",
        image: str | None = None,
        runtime: str | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.backend = one_of("sandbox", sandbox, ("auto", "namespace", "docker"))
        for name, value in (("image", image), ("runtime", runtime)):
            if not isinstance(value, str | None):
                raise InputError(f"{name} must be a name, not {value!r}.")
        self.image, self.runtime = image, runtime
        try:
            self.limits = Limits(seconds=(10 if self.generated else 30) if timeout is None else timeout)
        except InputError:
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.") from None
        self._box: Sandbox | None = None

    def submit(self, answer: str | None) -> Outcome:
        """The outcome of a final action. `answer` is None if the agent finished without a word."""
        raise NotImplementedError

    @property
    def box(self) -> Sandbox:
        """The running episode's sandbox."""
        assert self._box is not None, "no sandbox is open"
        return self._box

    def open_box(self, *, full: bool = False, directory: str = HOME) -> Sandbox:
        """Replace the episode's sandbox with a fresh one. `full` asks for the image with users, sudo and Python."""
        self.close_box()
        self._box = self.new_box(full=full, directory=directory)
        return self._box

    def new_box(self, *, full: bool, directory: str = HOME) -> Sandbox:
        """A sandbox with this environment's options, which the caller closes."""
        return sandbox.open_sandbox(
            backend=self.backend, full=full, image=self.image, runtime=self.runtime, limits=self.limits, cwd=directory
        )

    def close_box(self) -> None:
        if self._box is not None:
            box, self._box = self._box, None
            box.close()

    def close(self) -> None:
        self.running = False
        self.close_box()

    def describe(self) -> str:
        return (
            "You work in a bash shell on a Linux machine, to answer a question about it or to make a change to it. "
            "The shell keeps its directory and variables between commands. There is no network and no keyboard input, "
            f"a command is stopped after {self.limits.seconds:g} seconds, and you see at most {self.output_limit} "
            f"characters of its output. You have {self.max_rounds} replies, including the one that answers or finishes."
        )

    def act(self, call: Call) -> Outcome:
        if call.name != BASH:
            return self.submit(call.arguments.get("answer" if call.name == ANSWER else "thought"))
        result = self.run(call.arguments["script"])
        return Outcome(self._observation(result), failed=result.exit_code != 0)

    def run(self, script: str) -> Result:
        """Run the agent's script in its shell."""
        return self.box.run(script)

    def _observation(self, result: Result) -> str:
        output = result.output
        if len(output) > self.output_limit:
            output = output[: self.output_limit - _CUT_MARGIN] + CUT_NOTICE
        text = OUTPUT_HEADING + output if output else NO_OUTPUT
        status = f"Exit status {result.exit_code}." if result.exit_code and not self.paper else ""
        remark = result.note or status
        return text.removesuffix("\n") + f"\n[{remark}]" if remark else text

    def random_call(self, rng: random.Random) -> Call:
        calls = (
            Call(BASH, {"script": rng.choice(_IDLE_COMMANDS)}),
            Call(ANSWER, {"answer": str(rng.randrange(100))}),
            Call(FINISH, {}),
        )
        return rng.choices(calls, (4, 2, 1))[0]

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        backend, image, runtime = options.get("sandbox", "auto"), options.get("image"), options.get("runtime")
        checks = sandbox.diagnose(backend=backend, image=image, runtime=runtime)
        if image is None and all(check.ok for check in checks):
            checks += sandbox.diagnose(backend=backend, full=True, runtime=runtime)
        return checks
