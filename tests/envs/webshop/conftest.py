import json
import lzma

import pytest

from support import shared


@pytest.fixture(scope="session")
def webshop_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("webshop-cache")


@pytest.fixture(autouse=True)
def private_folders(webshop_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(webshop_cache))
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path / "data"))


@pytest.fixture
def small_data(private_folders, monkeypatch):
    """Makes the 1,000-product set the official data."""
    folder = shared("datasets/webshop")
    monkeypatch.setenv("AGENT_ENVS_DATA", str(folder.parent))
    return folder


@pytest.fixture
def recorded():
    """Reads a file of recorded upstream behaviour."""

    def read(name):
        path = shared(f"reference/webshop/{name}")
        with (lzma.open if name.endswith(".xz") else open)(path, "rt", encoding="utf-8") as file:
            return list(map(json.loads, file)) if ".jsonl" in name else json.load(file)

    return read


@pytest.fixture
def own_shop(tmp_path):
    """Writes a folder for `tasks=`. Each product is a mug with the given fields changed; the goal is for the first."""

    def write(*changes, options=(), attributes=("ceramic",)):
        folder = tmp_path / f"shop-{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        products = []
        for number, change in enumerate(changes):
            mug = {"asin": f"B{number}", "name": "Ceramic Mug", "pricing": "$8.50", "query": "mugs"} | change
            groups = mug.pop("groups", {}).items()
            choices = {name: [{"value": value} for value in values] for name, values in groups}
            products.append({"customization_options": choices} | mug)
        goal = {"instruction": "a mug.", "instruction_attributes": attributes, "instruction_options": options}
        (folder / "items_shuffle.json").write_text(json.dumps(products))
        (folder / "items_human_ins.json").write_text(json.dumps({"B0": [goal]}))
        return folder

    return write
