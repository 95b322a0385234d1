"""`agent-envs data`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from agent_envs.cli.common import show
from agent_envs.core.errors import SetupError

if TYPE_CHECKING:
    from agent_envs.core.data import DataFile

app = typer.Typer(help="Official data files.", no_args_is_help=True, rich_markup_mode=None)

Names = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="By default all.")]


def _files(names: list[str] | None) -> Iterator[tuple[str, list["DataFile"]]]:
    from agent_envs.core.registry import env_class, registered_ids, resolve_id

    for env_id in map(resolve_id, names or registered_ids()):
        cls = env_class(env_id)
        if files := list(dict.fromkeys([*cls.data_files, *cls.prompt_files])):
            yield env_id, files


@app.command()
def status(names: Names = None) -> None:
    """Show which official files are here, and where the others come from."""
    from agent_envs.core.data import cache_dir, data_dir

    show(f"Data folder (AGENT_ENVS_DATA): {data_dir()}", f"Cache (AGENT_ENVS_CACHE): {cache_dir()}")
    for env_id, files in _files(names):
        missing = [file for file in files if not file.location.exists()]
        show(f"\n{env_id}: {len(files) - len(missing)} of {len(files)} files are here")
        downloads = [file for file in missing if file.sha256]
        if names:
            show(*(f"  missing, downloaded on first use: {file.path}" for file in downloads))
        elif downloads:
            show(f"  missing, downloaded on first use: {len(downloads)}")
        show(*(f"  missing: {file.path}. Get it from {file.url} {file.note}" for file in missing if not file.sha256))


@app.command()
def fetch(names: Names = None) -> None:
    """Download the official files now, for a machine that will be offline. Says which you must get yourself."""
    failures = []
    for env_id, files in _files(names):
        try:
            for file in files:
                if file.sha256:
                    file.fetch()
        except SetupError as error:
            failures.append(f"{env_id}: {error}")
    status(names)
    if failures:
        raise SetupError("\n".join(failures))
