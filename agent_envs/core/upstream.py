"""Reads prompts out of upstream's Python files as data. Nothing in them is ever run."""

import ast
from functools import lru_cache
from pathlib import Path
from typing import Any

from agent_envs.core.data import DataFile, fingerprint
from agent_envs.core.errors import SetupError
from agent_envs.core.files import read_text


def syntax_tree(file: DataFile) -> ast.Module:
    """The parsed file, shared between callers."""
    path = file.fetch()
    return _parse(path, fingerprint([path]))


@lru_cache(maxsize=32)
def _parse(path: Path, version: str) -> ast.Module:
    try:
        return ast.parse(read_text(path))
    except SyntaxError as error:
        raise SetupError(f"{path} is not upstream's file ({error}). Delete it so that it is fetched again.") from error


def literal(file: DataFile, name: str) -> Any:
    """The first literal that the file assigns to `name`, at any depth."""
    for node in ast.walk(syntax_tree(file)):
        if isinstance(node, ast.Assign) and any(ast.unparse(target) == name for target in node.targets):
            try:
                return ast.literal_eval(node.value)
            except ValueError:
                continue
    raise SetupError(f"{file.location} assigns no literal to {name}. Delete it so that it is fetched again.")
