"""The words that tasks are made from. Training and the held-out test share none."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    nouns: list[str]
    folders: list[str]
    people: list[str]
    extensions: list[str]
    settings: list[str]


def _vocabulary(**words: str) -> Vocabulary:
    return Vocabulary(**{name: text.split() for name, text in words.items()})


TRAINING = _vocabulary(
    nouns="""
        acorn anchor apple badge basket beacon berry blade bridge brook cable candle canyon cedar chalk cliff clover
        comet copper coral crane daisy delta dune eagle ember fern flint forest garnet glacier granite harbor hazel
        heron island ivory jasper kettle lagoon lantern lemon lily maple marble meadow mint nectar oasis olive onyx
        orchid otter pebble pepper pine prairie quartz raven reef ridge river saddle spruce summit thistle tiger tulip
        valley walnut willow zephyr
    """,
    folders="""
        assets billing builds cache clients drafts exports finance images inbox invoices legal media notes orders
        payroll photos reports research samples shared staging support uploads
    """,
    people="amara boris chen dara elif farid greta hugo imani jonas keiko liam mona nils omar priya rosa sven",
    extensions="txt log csv md json dat cfg xml bak tmp",
    settings="timeout retries workers port backlog interval quota threshold buffer limit",
)
HELD_OUT = _vocabulary(
    nouns="""
        abacus alcove bamboo barrel bison cactus cobalt cricket dolphin dynamo easel falcon fjord gazebo ginger
        hammock helmet igloo indigo jackal juniper kayak koala lilac lobster magnet mango nickel nutmeg oyster paddle
        parrot quiver radish rocket saffron sparrow teapot trumpet umber velvet violin wagon walrus yarrow zinnia
    """,
    folders="""
        audits catalog contracts designs fleet grants journals lessons manuals minutes outbox permits recipes rosters
        surveys tickets vendors
    """,
    people="anouk bashir cleo dmitri esme fumiko gideon hana ivo jamal katya lorenzo mirela noor",
    extensions="rst tsv yml ini out old sql tex toml",
    settings="ttl burst shards window capacity delay depth budget weight",
)
