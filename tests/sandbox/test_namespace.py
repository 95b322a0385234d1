"""What is particular to the namespace backend: ids, ordinary users, the launcher and its failures."""

import gc
import os
import pwd
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from agent_envs.core.errors import BackendError, InputError, SetupError
from agent_envs.sandbox import Entry, Limits, choose, diagnose, open_sandbox
from agent_envs.sandbox.namespace import host
from sandbox_support import minimal_rootfs, wait_until
from support import ROOT, unavailable


def launcher():
    (process,) = [child for child in psutil.Process().children() if child.name() == "agent-envs"]
    return process


def test_the_sandboxs_root_is_not_the_hosts():
    with open_sandbox("namespace") as box:
        inside, outside, count = box.run("cat /proc/self/uid_map").output.split()
        assert (inside, count) == ("0", "1") and outside != "0"
        assert not box.has_users
        assert box.run("grep CapBnd /proc/self/status").output.split()[1] == "00000000000004fb"
        assert "Read-only" in box.run("touch /usr/bin/x").output
        assert box.run("ls -A /usr/local /proc/1 | grep -vc -e : -e '^$'").output == "0\n"
        assert box.run("prlimit --pid 1 --nofile=0").exit_code == 1
        assert box.run("find / -path /usr -prune -o -name absent -print")[:2] == ("", 0)


def test_a_data_folder_below_usr_is_hidden(monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", "/usr/share/doc")
    with open_sandbox("namespace") as box:
        assert os.listdir("/usr/share/doc") and box.run("ls -A /usr/share/doc").output == ""


def test_closed_and_forgotten_sandboxes_leave_nothing():
    def episode():
        box = open_sandbox("namespace")
        box.run("sleep 600 &")
        box.execute(["bash", "-c", "sleep 600 &"])
        return box

    episode().close()
    gc.collect()
    descriptors, others = psutil.Process().num_fds(), len(launcher().children())
    for _ in range(10):
        episode().close()
    episode()
    gc.collect()
    assert psutil.Process().num_fds() <= descriptors
    wait_until(lambda: len(launcher().children()) <= others)
    if parent := host.cgroup_parent():
        wait_until(lambda: len(list(Path(parent).glob(f"agent-envs-{launcher().pid}-*"))) <= others)


def test_a_killed_launcher_is_a_backend_error_and_is_replaced():
    box = open_sandbox("namespace")
    victim = launcher()
    sandboxes = victim.children()
    victim.kill()
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in [victim, *sandboxes]))
    with pytest.raises(BackendError):
        box.run("true")
    with open_sandbox("namespace") as box:
        assert box.run("echo ok").output == "ok\n"
    assert not list(Path(host.cgroup_parent() or "/absent").glob(f"agent-envs-{victim.pid}-*"))


AS_A_USER = """
import sys
from agent_envs.sandbox import diagnose, open_sandbox, describe
from agent_envs.sandbox.namespace.image import install_image

with open_sandbox() as box:
    print(box.run("touch a; chmod 0 a; cat a; id -u").output.strip(), describe()["memory_limit"])
for _ in range(2):
    install_image(open(sys.argv[1], "rb"), "default")
with open_sandbox(full=True) as box:
    print(box.run("echo >/bin/new && chown 1000 /bin/new").exit_code, [check.ok for check in diagnose(full=True)])
"""


@pytest.mark.parametrize(("subordinate_ids", "expected"), [(True, "0 [True, True]"), (False, "1 [True, False]")])
def test_an_ordinary_user(subordinate_ids, expected):
    if os.geteuid() != 0 or "agent-envs-test" not in [user.pw_name for user in pwd.getpwall()]:
        unavailable("needs root, and the user that .ci/setup/sandbox.sh adds")
    home = Path(tempfile.mkdtemp())
    try:
        shutil.chown(home, "agent-envs-test")
        (home / "rootfs.tar").write_bytes(minimal_rootfs())
        steps = _show_to_everyone([Path(sys.base_prefix), Path(sys.prefix), ROOT], home)
        steps += [] if subordinate_ids else ["mount --bind /dev/null /etc/subuid"]
        steps += ['exec setpriv --reuid agent-envs-test --regid agent-envs-test --clear-groups "$@"']
        command = ["unshare", "--mount", "sh", "-ec", "\n".join(steps), "sh", sys.executable, "-c", AS_A_USER]
        environment = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        done = subprocess.run([*command, "rootfs.tar"], cwd=home, env=environment, capture_output=True, text=True)
        assert done.stdout.splitlines() == ["0 watchdog", expected], done.stderr
        assert len(list(home.glob(".cache/agent-envs/images/.default/*"))) == 1
    finally:
        shutil.rmtree(home)


def _show_to_everyone(folders, scratch):
    """Shell steps that, in a private mount namespace, make folders below a closed one such as /root reachable."""
    closed = {parent for folder in folders for parent in folder.parents if not parent.stat().st_mode & 0o001}
    steps = []
    for number, folder in enumerate(folders):
        steps.append(["mount", "--mkdir", "--bind", folder, scratch / str(number)])
    steps += [["mount", "--mkdir", "-t", "tmpfs", "tmpfs", parent] for parent in sorted(closed)]
    steps += [["mount", "--mkdir", "--bind", scratch / str(number), folder] for number, folder in enumerate(folders)]
    return [shlex.join(map(str, step)) for step in steps]


def test_with_no_backend_the_error_gives_causes_and_fixes(tmp_path):
    # The setting belongs to the test's own user namespace.
    script = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'
    code = "from agent_envs.sandbox import open_sandbox; open_sandbox()"
    command = ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh", sys.executable, "-c", code]
    environment = {**os.environ, "DOCKER_HOST": f"unix://{tmp_path}/absent", "AGENT_ENVS_CGROUP": ""}
    error = subprocess.run(command, env=environment, capture_output=True, text=True).stderr
    assert "SetupError: No sandbox is available" in error
    assert "sysctl -w user.max_user_namespaces=" in error and "Start Docker" in error


def test_ubuntus_restriction_is_named(tmp_path):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    assert "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0" in host.explain("denied", tmp_path)


def test_a_missing_image_names_the_command(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path))
    (check,) = diagnose(full=True)
    assert not check.ok and "agent-envs image build" in check.detail


def test_bad_options_and_inputs(tmp_path, monkeypatch):
    for limits in [{"seconds": 0}, {"processes": 1.5}, {"disk_bytes": "1G"}, {"seconds": float("nan")}]:
        with pytest.raises(InputError, match=next(iter(limits))):
            Limits(**limits)
    with pytest.raises(InputError, match=", ".join(choose.BACKENDS)):
        open_sandbox("none")
    with pytest.raises(InputError, match="docker backend"):
        open_sandbox("namespace", runtime="runsc")
    with pytest.raises(InputError, match="name"):
        open_sandbox("namespace", image="../x")
    (tmp_path / "big").write_bytes(bytes(2**21))
    with open_sandbox(limits=Limits(disk_bytes=2**20)) as box:
        with pytest.raises(InputError, match="absolute"):
            box.write([Entry("relative")])
        with pytest.raises(InputError, match="larger than"):
            box.copy_in(tmp_path, "/root")
        with pytest.raises(InputError, match="not a folder"):
            box.copy_in(tmp_path / "absent", "/root")
    monkeypatch.setenv("AGENT_ENVS_CGROUP", str(tmp_path))
    with pytest.raises(SetupError, match="AGENT_ENVS_CGROUP"):
        open_sandbox("namespace")
