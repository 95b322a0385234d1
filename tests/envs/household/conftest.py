import json
import lzma
import tarfile

import pytest

from support import shared


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    """A folder of reference games for each dialect."""
    folders = {}
    for dialect, archive in (("put", "games.tar.xz"), ("move", "games_move_dialect.tar.xz")):
        folders[dialect] = tmp_path_factory.mktemp(dialect)
        with tarfile.open(shared(f"reference/household/{archive}")) as members:
            for member in members:
                if member.isfile():
                    target = folders[dialect] / member.name
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(members.extractfile(member).read())
    return folders


@pytest.fixture(scope="session")
def recorded():
    def read(name):
        with lzma.open(shared(f"reference/household/golden_{name}.jsonl.xz"), "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    return read


@pytest.fixture(scope="session")
def kitchen(games):
    """The record of a small game of our own, under ALFWorld's domain and grammar: put a hot apple on the shelf."""
    places = {"Fridge": 1, "Microwave": 2, "Shelf": 3, "Drawer_bar_a": 3, "Drawer_bar_b": 4, "SinkBasin": 5}
    things = {"Apple_bar_a": "Shelf", "Apple_bar_b": "Fridge", "Knife": "Shelf", "Bowl": "Shelf", "Lamp": "Shelf"}
    things["Egg"] = "Fridge"

    def identifier(name):
        return "Sink_bar_0_bar_SinkBasin" if name == "SinkBasin" else f"{name}_bar_0"

    def kind(name):
        return f"{name.partition('_')[0]}Type"

    facts = ["atLocation agent1 loc_bar_0", "canContain ShelfType AppleType", "canContain ShelfType KnifeType"]
    facts += ["canContain DrawerType AppleType"]
    for place, spot in places.items():
        facts += [f"receptacleType {identifier(place)} {kind(place)}"]
        facts += [f"receptacleAtLocation {identifier(place)} loc_bar_{spot}"]
    for thing, place in things.items():
        facts += [
            f"objectType {identifier(thing)} {kind(thing)}",
            f"inReceptacle {identifier(thing)} {identifier(place)}",
        ]
        facts += [f"objectAtLocation {identifier(thing)} loc_bar_{places[place]}"]
    apples = ["Apple_bar_a", "Apple_bar_b"]
    traits = dict.fromkeys(("heatable", "coolable", "cleanable", "sliceable"), apples)
    traits |= {"pickupable": [*apples, "Knife", "Bowl", "Egg"], "toggleable": ["Lamp"], "isReceptacleObject": ["Bowl"]}
    traits |= {"openable": ["Fridge", "Microwave", "Drawer_bar_a", "Drawer_bar_b"]}
    facts += [f"{trait} {identifier(name)}" for trait, names in traits.items() for name in names]
    facts += ["inReceptacleObject Knife_bar_0 Bowl_bar_0", "inReceptacleObject Bowl_bar_0 Bowl_bar_0"]
    goal = "(heatable ?o) (isHot ?o) (inReceptacle ?o ?r) (objectType ?o AppleType) (receptacleType ?r ShelfType)"
    problem = f"""(define (problem small) (:domain alfred)
        (:init {" ".join(f"({fact})" for fact in facts)})
        (:goal (exists (?r - receptacle ?o - object) (and {goal}))))"""
    official = min(games["put"].glob("*/valid_unseen/pick_heat*Apple*/*/game.tw-pddl"))
    return json.loads(official.read_text(encoding="utf-8")) | {"pddl_problem": problem}


@pytest.fixture
def save(tmp_path):
    def write(record, name="game.tw-pddl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record), encoding="utf-8")
        return path

    return write
