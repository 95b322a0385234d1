"""A run on Ray. It starts only where it has nothing but loopback, because it would ask cloud metadata addresses."""

import shutil
import subprocess
import tempfile

from agent_envs import evaluate
from agent_envs.evaluation import export_records
from support import cli_command, cli_environment, needs, unavailable
from toy_env import TOY

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
POLICY = """
import os, signal
from toy_env import bisect

def policy(messages):
    with open(os.environ["PIDS"], "a") as pids:
        print(os.getpid(), file=pids)
    if len(messages) == 9:
        try:
            os.mkdir(os.environ["PIDS"] + ".killed")
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    return bisect(messages)
"""


def test_results_equal_a_local_run_when_a_worker_is_killed(tmp_path):
    needs("ray")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        unavailable("needs a network namespace, made with unshare and ip")
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    (tmp_path / "dying.py").write_text(POLICY)
    command = cli_command("run", f"toy_env:{TOY}", "--policy", "dying:policy", "--executor", "ray", "--out", "ray")
    with tempfile.TemporaryDirectory() as short_path:  # Ray keeps sockets there.
        variables = {"HOME": str(tmp_path), "RAY_TMPDIR": short_path, "PIDS": str(tmp_path / "pids")}
        environment = cli_environment(RAY_USAGE_STATS_ENABLED="0", **variables)
        environment.pop("RAY_ADDRESS", None)
        done = subprocess.run([*ISOLATED, *command], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "pids.killed").exists() and len(set((tmp_path / "pids").read_text().split())) >= 2
    evaluate(TOY, "toy_env:bisect", out=tmp_path / "local")
    on_ray, local = (
        [(record["task_id"], record["score"], record["messages"]) for record in export_records(tmp_path / name)]
        for name in ("ray", "local")
    )
    assert on_ray == local and len(local) == 20
