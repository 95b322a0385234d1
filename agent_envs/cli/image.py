"""`agent-envs image`: the root file system that the official OS tasks run on."""

from pathlib import Path
from typing import Annotated

import typer

from agent_envs.core.errors import InputError

app = typer.Typer(help="Build or import the image that the official OS tasks run on.", no_args_is_help=True)

Name = Annotated[str, typer.Option(help="The image's name. Tasks use `default` unless `image=` names another.")]
Backend = Annotated[str, typer.Option(help="namespace, docker, or auto for the one that tasks would use.")]


@app.command()
def build(
    name: Name = "default",
    backend: Backend = "auto",
    suite: Annotated[str | None, typer.Option(help="Namespace: the Debian release.", show_default="bookworm")] = None,
    mirror: Annotated[str | None, typer.Option(help="Namespace: the address of a Debian mirror.")] = None,
    base: Annotated[str | None, typer.Option(help="Docker: the image to start from, in place of Ubuntu.")] = None,
) -> None:
    """Build the image: with mmdebstrap and no root for namespaces, from a Dockerfile for Docker."""
    from agent_envs.sandbox.choose import resolve_backend

    if resolve_backend(backend) == "docker":
        from agent_envs.sandbox.docker import image as docker_image

        if suite or mirror:
            raise InputError("--suite and --mirror are for the namespace backend. For Docker, use --base.")
        typer.echo(f"Built {docker_image.build_image(name, base)}")
    else:
        from agent_envs.sandbox.namespace import image

        if base:
            raise InputError("--base is for the docker backend. For namespaces, use --suite.")
        typer.echo(f"Built {image.build_image(name, suite or image.DEFAULT_SUITE, mirror)}")


@app.command("import")
def import_(
    tarball: Annotated[Path, typer.Argument(help="A root file system, as from `docker export`; may be compressed.")],
    name: Name = "default",
    backend: Backend = "auto",
) -> None:
    """Use any root file system tarball that has bash as the image."""
    from agent_envs.sandbox.choose import resolve_backend

    if not tarball.is_file():
        raise InputError(f"{tarball} is not a file.")
    try:
        with tarball.open("rb") as file:
            if resolve_backend(backend) == "docker":
                from agent_envs.sandbox.docker import image as docker_image

                typer.echo(f"Imported {docker_image.install_image(file, name)}")
            else:
                from agent_envs.sandbox.namespace import image

                typer.echo(f"Imported {image.install_image(file, name)}")
    except OSError as error:
        raise InputError(f"Cannot import {tarball}: {error}") from error
