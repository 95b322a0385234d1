"""The vocabulary of generated houses. The held-out split shares no room, name or wording with training."""

from typing import NamedTuple


class Ware(NamedTuple):
    """A kind of thing: the treatments that it allows, and the furniture in which people usually keep it."""

    treatments: tuple[str, ...]
    usual: tuple[str, ...]


class Room(NamedTuple):
    """`surfaces` are always in view; `containers` must be opened."""

    surfaces: tuple[str, ...]
    containers: tuple[str, ...]
    wares: dict[str, Ware]


class Vocabulary(NamedTuple):
    """All the words of one split. A wording's fields are `thing`, `a_thing`, `target`, `a_target` and `into`."""

    rooms: tuple[Room, ...]
    appliances: dict[str, tuple[str, ...]]
    lamps: tuple[str, ...]
    wordings: dict[str, tuple[str, ...]]


def _room(surfaces: str, containers: str, **wares: tuple[str, str]) -> Room:
    kinds = {kind: Ware(tuple(verbs.split()), tuple(usual.split())) for kind, (verbs, usual) in wares.items()}
    return Room(tuple(surfaces.split()), tuple(containers.split()), kinds)


_KITCHEN = _room(
    "worktop dishrack trolley breakfastbar",
    "cupboard larder breadbin",
    teacup=("clean heat cool", "dishrack cupboard"),
    teapot=("clean heat cool", "breakfastbar cupboard"),
    saucer=("clean", "dishrack cupboard"),
    whisk=("clean", "worktop dishrack"),
    colander=("clean", "dishrack cupboard"),
    turnip=("clean heat cool", "larder trolley"),
    pear=("clean cool", "breakfastbar larder"),
    muffin=("heat cool", "breadbin breakfastbar"),
    bagel=("heat", "breadbin worktop"),
    jamjar=("clean cool", "larder trolley"),
    eggtimer=("", "worktop trolley"),
    cookbook=("", "worktop breakfastbar"),
)
_WORKSHOP = _room(
    "workbench pegboard trestle stool",
    "toolchest locker crate",
    chisel=("clean", "pegboard toolchest"),
    spanner=("clean", "pegboard toolchest"),
    mallet=("", "workbench pegboard"),
    gluepot=("clean heat cool", "workbench crate"),
    rivet=("heat cool", "toolchest trestle"),
    bearing=("clean heat cool", "crate workbench"),
    oilcan=("clean heat", "trestle locker"),
    flask=("clean heat cool", "stool locker"),
    visor=("clean", "locker stool"),
    blueprint=("", "trestle workbench"),
    tapemeasure=("", "toolchest pegboard"),
)
_LIBRARY = _room(
    "bookcase lectern mantelpiece windowseat",
    "bureau sideboard trunk",
    atlas=("", "bookcase lectern"),
    almanac=("", "bookcase trunk"),
    inkwell=("clean", "bureau lectern"),
    magnifier=("clean", "lectern bureau"),
    decanter=("clean cool", "sideboard mantelpiece"),
    goblet=("clean cool", "sideboard mantelpiece"),
    tankard=("clean heat cool", "sideboard windowseat"),
    sealingwax=("heat cool", "bureau trunk"),
    crumpet=("heat", "windowseat sideboard"),
    hourglass=("clean", "mantelpiece bookcase"),
    postcard=("", "trunk windowseat"),
)
_DRESSING_ROOM = _room(
    "vanity nightstand clothesrail pouffe",
    "wardrobe tallboy hatbox",
    scarf=("clean", "clothesrail wardrobe"),
    mitten=("clean heat", "tallboy pouffe"),
    beret=("clean", "hatbox clothesrail"),
    flannel=("clean heat cool", "vanity tallboy"),
    eyemask=("clean heat cool", "nightstand vanity"),
    wheatbag=("heat cool", "pouffe wardrobe"),
    lotion=("cool", "vanity nightstand"),
    carafe=("clean cool", "nightstand vanity"),
    comb=("clean", "vanity tallboy"),
    brooch=("clean", "hatbox nightstand"),
    diary=("", "nightstand wardrobe"),
)
_GREENHOUSE = _room(
    "pottingtable plantstand wheelbarrow ledge",
    "seedchest coldframe toolshed",
    trowel=("clean", "pottingtable toolshed"),
    dibber=("clean", "wheelbarrow toolshed"),
    flowerpot=("clean heat", "plantstand pottingtable"),
    marrow=("clean heat cool", "wheelbarrow coldframe"),
    radish=("clean cool", "coldframe wheelbarrow"),
    chestnut=("clean heat cool", "seedchest ledge"),
    seedpacket=("cool", "seedchest pottingtable"),
    billycan=("clean heat cool", "ledge toolshed"),
    twine=("", "toolshed plantstand"),
    thermometer=("", "ledge plantstand"),
)
_STUDIO = _room(
    "easel plinth draftingtable dryingrack",
    "planchest supplybox armoire",
    palette=("clean", "easel dryingrack"),
    paintbrush=("clean", "easel supplybox"),
    tile=("clean heat cool", "dryingrack plinth"),
    crucible=("clean heat cool", "plinth armoire"),
    beeswax=("heat cool", "supplybox armoire"),
    figurine=("clean heat", "plinth dryingrack"),
    varnish=("cool", "armoire supplybox"),
    stencil=("clean", "planchest draftingtable"),
    sketchbook=("", "draftingtable planchest"),
    crayon=("", "supplybox easel"),
)

TRAINING = Vocabulary(
    rooms=(_KITCHEN, _WORKSHOP, _LIBRARY, _DRESSING_ROOM),
    appliances={"clean": ("washtub", "utilitysink"), "heat": ("hotplate", "griddle"), "cool": ("icebox", "chiller")},
    lamps=("readinglamp", "lantern", "tablelamp"),
    wordings={
        "place": (
            "leave {a_thing} {into} {a_target}",
            "find {a_thing} and take it to {a_target}",
            "see that {a_target} holds {a_thing}",
        ),
        "clean": (
            "wash {a_thing}, then leave it {into} {a_target}",
            "leave a freshly cleaned {thing} {into} {a_target}",
            "bring {a_thing} to {a_target}, but clean it first",
        ),
        "heat": (
            "warm up {a_thing}, then leave it {into} {a_target}",
            "leave a heated {thing} {into} {a_target}",
            "bring {a_thing} to {a_target}, but heat it first",
        ),
        "cool": (
            "chill {a_thing}, then leave it {into} {a_target}",
            "leave a cooled {thing} {into} {a_target}",
            "bring {a_thing} to {a_target}, but cool it first",
        ),
        "look": (
            "study {a_thing} by the light of {a_target}",
            "hold {a_thing} under a lit {target}",
            "switch on {a_target} and look at {a_thing} there",
        ),
        "two": (
            "leave {a_thing} and a second {thing} {into} the same {target}",
            "find {a_thing}, then another, and leave both {into} one {target}",
            "see that one {target} holds two things of the kind {thing}",
        ),
    },
)
HELD_OUT = Vocabulary(
    rooms=(_GREENHOUSE, _STUDIO),
    appliances={"clean": ("rinsetub", "stonesink"), "heat": ("brazier", "campstove"), "cool": ("coolbox", "freezer")},
    lamps=("spotlight", "worklamp"),
    wordings={
        "place": ("get {a_thing} to end up {into} {a_target}", "stock {a_target} with {a_thing}"),
        "clean": ("set {a_thing} {into} {a_target} once it is rinsed", "stock {a_target} with a spotless {thing}"),
        "heat": ("set {a_thing} {into} {a_target} once it is hot", "stock {a_target} with a piping hot {thing}"),
        "cool": ("set {a_thing} {into} {a_target} once it is cold", "stock {a_target} with an ice-cold {thing}"),
        "look": ("inspect {a_thing} while {a_target} shines on it", "carry {a_thing} into the beam of {a_target}"),
        "two": (
            "stock a single {target} with {a_thing} and one more",
            "set one {thing} beside another {into} {a_target}",
        ),
    },
)

#: Common sense that the reference solution shares with any reader of the names.
USUAL_FURNITURE = {kind: ware.usual for room in TRAINING.rooms + HELD_OUT.rooms for kind, ware in room.wares.items()}
