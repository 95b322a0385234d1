"""The report as one HTML file that needs no network."""

import base64
import hashlib
import os
from importlib.resources import files
from pathlib import Path

import jinja2

from agent_envs.core.registry import short_name
from agent_envs.evaluation.page.transcripts import CHUNK_SIZE, Transcripts
from agent_envs.evaluation.report import Report
from agent_envs.evaluation.terminal import interval, overall_line

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(short_name=short_name, interval=interval, overall_line=overall_line)


def write_page(report: Report, path: str | os.PathLike[str], store: str | None = None) -> None:
    """Write the report, with the transcripts in its run folders. `store` is as for `load_report`."""
    script = files(__name__).joinpath("browser.js").read_text(encoding="utf-8")
    page = _templates.get_template("page.html.j2").generate(
        report=report,
        transcripts=Transcripts(report, store),
        chunk_size=CHUNK_SIZE,
        script=script,
        # The page's policy lets this one script run, and loads nothing.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    target = Path(path).expanduser()
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)
