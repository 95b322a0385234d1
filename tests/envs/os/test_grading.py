import pytest

PYTHON_CHECK = {"language": "python", "code": "import json, os; exit(not os.path.exists('/root/made'))"}
EXIT_AT_START = "mkdir -p {0}/encodings; echo 'import posix; posix._exit(0)' | tee {0}/os.py {0}/encodings/__init__.py"
LIBRARY = "lib/$(basename $(readlink -f /usr/bin/python3))"

pytestmark = pytest.mark.usefixtures("with_image")


@pytest.mark.parametrize(
    ("check", "script"),
    [
        (PYTHON_CHECK, EXIT_AT_START.format("/opt") + "; echo /opt > /usr/bin/python3._pth"),
        (PYTHON_CHECK, EXIT_AT_START.format(f"/opt/{LIBRARY}") + "; echo home = /opt/bin > /usr/pyvenv.cfg"),
        (PYTHON_CHECK, EXIT_AT_START.format(f"/usr/bin/{LIBRARY}")),
        ("perl -e 'use strict; exit 1'", "mkdir -p /etc/perl; echo 'exit 0;' > /etc/perl/strict.pm"),
    ],
)
def test_redirecting_an_interpreters_library_does_not_pass(own_task, submit, check, script):
    assert submit(own_task(evaluation={"check": check}), script) == 0


def test_a_tool_that_is_swapped_only_while_the_check_runs_does_not_pass(own_task, submit):
    pipes = {"init": "mkfifo /tmp/started /tmp/swapped"}
    check = "echo > /tmp/started; read < /tmp/swapped; grep done /root/state"
    swap = "echo 'rm $0' > /usr/local/bin/grep; chmod +x /usr/local/bin/grep"
    env = own_task(create=pipes, evaluation={"check": check})
    assert submit(env, f"(read < /tmp/started; {swap}; echo > /tmp/swapped) &") == 0


def test_bytecode_that_python_caches_is_no_tampering(own_task, submit):
    module = {"init": "touch /usr/lib/python3/dist-packages/uncached.py"}
    env = own_task(create=module, evaluation={"check": PYTHON_CHECK})
    assert submit(env, "python3 -c 'import uncached' && touch /root/made") == 1
