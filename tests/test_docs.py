"""The manual's examples run. One that cannot is preceded by `<!-- not run: reason -->`, and is still parsed."""

import ast
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

from agent_envs.cli import app
from scripted_server import ScriptedServer, completion
from support import ROOT, cli, cli_environment, needs, unavailable

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n+)?(`{3,})(\w*)\n(.*?)^\2$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "console")
MODEL_SERVER = "http://localhost:8000/v1"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, *languages):
    """(whether it is run, its code) for each example."""
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(not marker, code) for marker, _, language, code in found if language in languages]


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1 : words.index(">") if ">" in words else None] for words in lines if words[:1] == ["agent-envs"]]


def check_option_names(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    known = {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
    assert {word for word in arguments if word.startswith("--")} <= known


@each_page
def test_examples_run(page, tmp_path):
    needs("openai")
    runnable = "".join(code for run, code in blocks(page, "python", *SHELLS) if run).replace(MODEL_SERVER, "")
    assert not re.search(r"localhost|127\.0\.0\.1", runnable), "an example would reach a server that is not the test's"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with ScriptedServer(completion("Action: give_up")) as server:
        for run, code in blocks(page, *SHELLS):
            for arguments in commands(code.replace(MODEL_SERVER, server.url)):
                check_option_names(arguments)
                if run:
                    cli(*arguments, cwd=tmp_path, input="", timeout=300)
        for _, code in blocks(page, "python"):
            ast.parse(code)
        if program := "\n".join(code for run, code in blocks(page, "python") if run):
            (tmp_path / "example.py").write_text(program.replace(MODEL_SERVER, server.url), encoding="utf-8")
            command = [sys.executable, "example.py"]
            done = subprocess.run(command, cwd=tmp_path, env=cli_environment(), capture_output=True, text=True)
            if done.returncode and re.search("SetupError|ModuleNotFoundError", done.stderr):
                unavailable(done.stderr[-2000:])
            assert done.returncode == 0, done.stderr[-4000:]


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", text)):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", sorted((ROOT / "docs/environments").glob("*.md")), ids=lambda page: page.stem)
def test_environment_pages_have_the_same_headings(page):
    headings = re.findall(r"^## (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    expected = "Task, Transcript, Actions, Reward, Endings, Options, Data and licence, Differences from upstream"
    assert ", ".join(headings) == expected
