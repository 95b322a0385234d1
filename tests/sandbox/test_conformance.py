"""What every backend must do. All tests that need Docker are here, so that one engine serves them."""

import asyncio
import io
import multiprocessing
import os
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from agent_envs.core.errors import BackendError, InputError, SetupError
from agent_envs.sandbox import Entry, WriteError, choose, describe, diagnose, open_sandbox
from agent_envs.sandbox.docker import image as docker_image
from sandbox_support import wait_until

MIB = 2**20


def on(*kinds):
    return pytest.mark.parametrize("options", kinds, indirect=True)


everywhere = on("host", "image", "docker")
with_an_image = on("image", "docker")


def commands(box):
    return [" ".join(process.argv) for process in box.processes()]


@everywhere
def test_the_shell_keeps_its_state(box):
    assert box.run("pwd; umask; hostname 2>/dev/null || cat /etc/hostname").output == "/root\n0022\nsandbox\n"
    assert box.run("cd /tmp; declare x=1; f() { echo f; }; alias g=f; (exit 7)").exit_code == 7
    assert box.run("echo $? $x $PWD; g").output == "7 1 /tmp\nf\n"


@everywhere
def test_output_is_exactly_what_was_printed(box):
    for command, output in {
        "": "",
        "printf 'no newline'": "no newline",
        "echo a; echo b >&2; echo c >/dev/stderr": "a\nb\nc\n",
        "cat <<'E'\n\tit's $x `y` !! \\ 汉字\nE": "\tit's $x `y` !! \\ 汉字\n",
        "printf '\\033[31mred\\033[0m\\a\\033]0;title\\a'": "red",
        "printf 'a\\377\\0b'": "a\ufffdb",
        "echo \ud800": "?\n",
        "missing": "bash: missing: command not found\n",
        "sh -c 'kill $$'": "",
        "echo a b | awk '{print $2}'": "b\n",
        f"wc -c <<<{'x' * 100_000}": "100001\n",
    }.items():
        assert box.run(command).output == output


@everywhere
def test_nothing_typed_spoils_the_next_step(box):
    box.run("x=kept")
    for command in [
        *("cat", "read -r y", "bash", "cat <<E\nopen", 'echo "open', "echo 'open", "echo $(", "if", "echo \\", "}"),
        *("exec >/dev/null 2>&1", "exec <&-", "exec 97>/tmp/a", "echo ${unset:?}", "PS1=p; PS2=q", "set -v", "-x"),
        *("printf x >/proc/1/fd/0", "trap false ERR", "set -u", "IFS=0123456789"),
        *("head -c 100000 /dev/urandom", "printf() { :; }; eval() { :; }", "kill -9 1; kill -INT 1", "PATH="),
    ]:
        assert box.run(command).stopped == "", command
        assert box.run("echo $x").output.endswith("kept\n"), command


@on("host")
def test_unusable_commands_are_refused(box):
    for command in ["echo a\0b", "#" * 2_000_000]:
        assert box.run(command).stopped == box.execute(["echo", command]).stopped == "refused"
    assert box.run("echo ok").output == "ok\n"


@everywhere
def test_an_ended_shell_is_noticed_and_replaced(box):
    for command, code in [("sleep 600 & exit 1", 1), ("set -e; false", 1), ("kill -9 $$", 137), ("exec true", 0)]:
        result = box.run(f"touch /tmp/kept; {command}")
        assert (result.stopped, result.exit_code) == ("exit", code)
        assert "new shell" in result.note
        assert box.run("ls /tmp/kept").output == "/tmp/kept\n"


@everywhere
def test_a_timeout_keeps_the_shell_and_its_background_jobs(box):
    box.run("x=kept; sleep 601 &")
    for command in ["sleep 600; x=lost", "while :; do :; done"]:
        result = box.run(f"echo partial; {command}", timeout=1)
        assert (result.output, result.stopped, result.exit_code) == ("partial\n", "time", None)
        assert box.run("echo $x").output == "kept\n"
    assert [command for command in commands(box) if "sleep" in command] == ["sleep 601"]


@on("host", "docker")
def test_a_command_that_ignores_interrupts_is_killed(box):
    box.run("trap '' INT")
    assert "new shell" in box.run("timeout 900 sleep 600", timeout=0.3).note
    assert box.run("echo ok").output == "ok\n"
    wait_until(lambda: "sleep 600" not in commands(box))


@everywhere
def test_output_is_bounded(make):
    box = make(output_bytes=100)
    endless = box.run("yes")
    assert (endless.output, endless.truncated, endless.stopped) == ("y\n" * 50, True, "output")
    assert box.run("seq 100000")[1:5] == (0, "", True, "")
    assert box.run("printf %100s")[:4] == (" " * 100, 0, "", False)


@everywhere
def test_runaway_process_creation_is_cleared(make):
    box = make(processes=16)
    assert box.run("for i in {1..100}; do sleep 600 & done").stopped == "processes"
    assert box.run("/bin/echo ok").output == "ok\n"
    assert len(box.processes()) == 1
    box.run("(sleep 0.2; for i in {1..30}; do sleep 600 & done) &")
    wait_until(lambda: len(box.processes()) > 16)
    result = box.run("/bin/echo ok")
    assert result.output == "ok\n" and "16 processes" in result.note


@everywhere
def test_a_full_disk_is_an_observation(make):
    box = make(disk_bytes=4 * MIB)
    assert box.run("head -c 20M /dev/zero >/tmp/big").exit_code == 1
    assert box.snapshot("/tmp/big")["/tmp/big"].size <= 4 * MIB
    result = box.run("for i in {1..20}; do head -c 1M /dev/zero >/tmp/big$i || break; done && test $i = 20 && sleep 50")
    assert "No space left" in result.output + result.note
    assert box.run("rm /tmp/big* && echo ok >/tmp/small && cat /tmp/small").output == "ok\n"


@on("host", "watchdog", "docker")
def test_memory_is_limited_across_processes(make):
    box = make(memory_bytes=64 * MIB)
    # Each holds 24 MiB until something reads its output, which nothing does.
    box.run("for i in 1 2 3 4; do (dd if=/dev/zero bs=24M count=1 status=none; echo $? >>/tmp/ends) | sleep 600 & done")
    wait_until(lambda: b"137" in (box.read("/tmp/ends") or b""))
    assert box.run("echo ok").output.endswith("ok\n")


@everywhere
def test_the_host_is_out_of_reach(make, monkeypatch, tmp_path):
    monkeypatch.setenv("PRIVATE_TOKEN", "private")
    (tmp_path / "private").write_text("private")
    box = make()
    assert "private" not in box.run("env; cat /proc/*/environ").output
    assert box.run(f"test -e {tmp_path} || test -e {__file__}").exit_code == 1
    assert box.run("ls /proc/self/fd").output.split() == ["0", "1", "2", "3"]
    assert box.run("awk 'NR > 1 && $1 != \"lo\"' /proc/net/route").output == ""
    assert box.run("readlink /proc/self/ns/net").output.strip() != os.readlink("/proc/self/ns/net")
    assert box.run("grep -c '^Seccomp:.2' /proc/self/status").output == "1\n"
    for command in ["unshare --user true", "mount -t tmpfs x /mnt", "mknod /tmp/null c 1 3", "chroot / true"]:
        assert box.run(command).exit_code not in (0, 127), command


@everywhere
def test_sandboxes_share_nothing(make):
    first, second = make(), make()
    first.run("touch /root/mine; sleep 600 &")
    assert second.snapshot("/root/mine") == {}
    assert "sleep 600" not in commands(second)


@everywhere
def test_scripts_run_apart_from_the_shell(box):
    box.run("export x=1; cd /tmp")
    result = box.execute(["bash", "-c", 'cat; echo "$x$PWD $1"; echo e >&2; sleep 600 & exit 3', "-", "a 'b'"])
    assert result[:3] == ("/root a 'b'\n", 3, "e\n")
    wait_until(lambda: "sleep 600" in commands(box))
    assert box.execute(["pwd"], cwd="/etc").output == "/etc\n"
    assert box.execute(["missing"]).exit_code == 127
    assert box.execute(["sleep", "601"], timeout=0.2).stopped == "time"
    wait_until(lambda: "sleep 601" not in commands(box))


@everywhere
def test_a_start_script_arrives_byte_for_byte_and_persists(box):
    box.write([Entry("/root/.profile", b"profile=read")])
    assert not box.start_shell("cd /tmp\nf() {\n\techo 'a\tb'\n}\nsleep 600 &", login=True).stopped
    assert box.run("echo $PWD $profile; f; jobs -r | wc -l").output == "/tmp read\na\tb\n1\n"


@with_an_image
def test_users_su_and_sudo(box):
    assert box.has_users
    box.start_shell("useradd -m jack && echo 'jack ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers && su - jack")
    assert box.run("echo $(whoami) $PWD $(sudo whoami) >/dev/stderr").output == "jack /home/jack root\n"
    assert box.run("sleep 600", timeout=0.3).stopped == "time"
    assert box.run("whoami").output == "jack\n"
    assert box.run("exit").stopped == ""
    assert box.run("whoami").output == "root\n"
    assert box.snapshot("/home/jack")["/home/jack"].uid == 1000


@everywhere
def test_files_are_written_and_inspected_without_the_agents_tools(box):
    box.write(
        [
            Entry("/data/a b/文\n", b"\0\xff", mode=0, mtime=1000),
            Entry("/data/hard", kind="hardlink", target="/data/a b/文\n"),
            Entry("/data/soft", kind="symlink", target="../etc"),
            Entry("/data/shared", kind="dir", mode=0o1777),
        ]
    )
    assert box.run("cd /data; stat -c '%a %h %Y' hard; mkfifo pipe; truncate -s 20M huge").output == "0 2 1000\n"
    box.run("sleep 600 & alias ls=true; rm -rf /bin /lib64 /lib")
    found = box.snapshot("/data/")
    assert [(path.removeprefix("/data"), entry.kind, entry.mode) for path, entry in found.items()] == [
        ("", "dir", 0o755),
        ("/a b", "dir", 0o755),
        ("/a b/文\n", "file", 0),
        ("/hard", "file", 0),
        ("/huge", "file", 0o644),
        ("/pipe", "other", 0o644),
        ("/shared", "dir", 0o1777),
        ("/soft", "symlink", 0o777),
    ]
    assert found["/data/hard"].inode == found["/data/a b/文\n"].inode != found["/data/huge"].inode
    assert (found["/data/hard"].data, found["/data/hard"].mtime) == (b"\0\xff", 1000)
    assert (found["/data/huge"].data, found["/data/huge"].size) == (None, 20 * MIB)
    assert box.snapshot("/data/soft")["/data/soft"].target == "../etc"
    assert box.read("/data/hard") == b"\0\xff"
    assert [box.read(f"/data/{name}") for name in ["pipe", "soft", "absent", "hard/below"]] == [None] * 4
    assert any(process.name == "bash" for process in box.processes())
    assert "/lib" in box.altered_tools()
    box.run("exit")
    assert box.run("ls").exit_code == box.execute(["ls"]).exit_code == 127


@with_an_image
def test_replaced_tools_are_seen_and_new_commands_are_not(box):
    box.run(
        "echo >/usr/bin/calc; echo >/usr/local/bin/count; touch /usr/sbin/x; rm /usr/sbin/x; python3 -c 'import json'"
    )
    assert box.altered_tools() == set()
    box.run("ln -sf true /usr/bin/python3; cp /bin/true /usr/local/bin/ls; rm /usr/bin/wc; : >/etc/ld.so.preload")
    assert box.altered_tools() == {"/usr/bin/python3", "/usr/local/bin/ls", "/usr/bin/wc", "/etc/ld.so.preload"}


@on("host", "docker")
def test_a_write_that_the_agent_has_blocked_is_told_from_a_fault(box):
    box.run("touch /data")
    with pytest.raises(WriteError):
        box.write([Entry("/data/file")])


@on("host", "docker")
def test_a_host_folder_is_copied(box, tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    (tmp_path / "project/src/a.txt").write_text("a")
    (tmp_path / "private").write_text("private")
    (tmp_path / "project/link").symlink_to(tmp_path / "private")
    box.copy_in(tmp_path / "project", "/root/project")
    assert box.run("cd project; cat src/a.txt link 2>/dev/null; rm -r src").output == "a"
    assert (tmp_path / "project/src/a.txt").exists()


def _echo_in_new_sandbox(options):
    with open_sandbox(**options) as box:
        return box.run("echo ok", timeout=60).output


@on("host", "docker")
def test_threads_event_loops_and_daemonic_workers(make, options):
    with ThreadPoolExecutor(2) as pool:
        box, _ = pool.map(lambda _: make(), range(2))

    async def step():
        return box.run("echo ok").output

    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply(_echo_in_new_sandbox, [options]) == "ok\n"
    assert asyncio.run(step()) == "ok\n"
    box.close()
    box.close()
    with pytest.raises(BackendError):
        box.run("true")


@on("host", "docker")
def test_nothing_outlives_a_killed_parent(options, request):
    code = f"""
from agent_envs.sandbox import open_sandbox
box = open_sandbox(**{options})
box.run("setsid sleep 4321 &", timeout=60)
print(flush=True)
box.run("sleep 600", timeout=600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=True) as parent:
        parent.stdout.readline()
        left = wait_until(
            lambda: [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "4321"]]
        )
        left += psutil.Process(parent.pid).children(recursive=True)
        os.killpg(parent.pid, signal.SIGKILL)
    wait_until(lambda: not any(process.is_running() and process.status() != "zombie" for process in left))
    if options["backend"] == "docker":
        wait_until(lambda: not request.getfixturevalue("docker_api").containers(all=True))


@everywhere
def test_diagnose_and_describe(options):
    assert all(check.ok for check in diagnose(**options))
    assert describe(**options)["sandbox"] == options["backend"]


def test_docker_is_the_default_without_namespaces(docker_api, monkeypatch):
    monkeypatch.setattr(choose, "_probe_namespaces", choose._probe_namespaces.__wrapped__)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert describe()["sandbox"] == "docker"


def test_docker_options(docker_api):
    docker_api.tag("agent-envs-os:default", "mine", "1")
    with open_sandbox(image="mine:1", runtime="runc") as box:
        assert box.run("echo ok", timeout=60).output == "ok\n"
        (container,) = docker_api.containers()
        assert docker_api.inspect_container(container)["HostConfig"]["Runtime"] == "runc"
        docker_api.kill(container)
        with pytest.raises(BackendError):
            box.snapshot("/absent")
    with pytest.raises(SetupError, match="docker pull"):
        open_sandbox("docker", image="absent:1")
    with pytest.raises(SetupError, match="no runtime 'absent'"):
        open_sandbox(runtime="absent")


def test_a_bad_import_keeps_dockers_image(docker_api):
    before = describe("docker")
    no_bash = io.BytesIO()
    with tarfile.open(fileobj=no_bash, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("file"))
    for data in [b"not a tarball" * 100, no_bash.getvalue()]:
        with pytest.raises(InputError, match="not a usable root file system"):
            docker_image.install_image(io.BytesIO(data), "default")
    assert describe("docker") == before


def test_the_dockerfile_installs_the_packages(docker_api):
    # The engine has no network, so the base has an apt-get that only records its arguments.
    with open_sandbox("docker") as box:
        box.write([Entry("/usr/local/bin/apt-get", b'#!/bin/sh\necho "$@" >>/asked', mode=0o755)])
        docker_api.commit(docker_api.containers()[0], "base", "1")
    assert docker_image.build_image("built", "base:1") == "agent-envs-os:built"
    with open_sandbox("docker", image="built") as box:
        assert {b"install", b"python3", b"sudo"} <= set(box.read("/asked").split())
