"""Vocabulary, and the draws that keep a part of it for the test split."""

import random
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Draw(NamedTuple):
    """The randomness and difficulty of one site."""

    rng: random.Random
    level: int
    held_out: bool

    def share(self, pool: Sequence[T]) -> Sequence[T]:
        """This split's part of a pool: the last quarter is for the test split, and the rest for training."""
        cut = len(pool) - max(len(pool) // 4, 1)
        return pool[cut:] if self.held_out else pool[:cut]

    def one(self, pool: Sequence[T]) -> T:
        return self.rng.choice(self.share(pool))

    def several(self, pool: Sequence[T], count: int) -> list[T]:
        return self.rng.sample(self.share(pool), count)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def by_level(self, *values: T) -> T:
        return values[self.level - 1]


def listed(text: str) -> tuple[str, ...]:
    """The items of a comma-separated list."""
    return tuple(" ".join(item.split()) for item in text.split(","))


def joined(phrases: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


CITIES = listed(
    """Lisbon, Oslo, Denver, Kyoto, Nairobi, Lima, Perth, Quebec, Seville, Turin, Austin, Bergen, Cork, Dakar, Geneva,
    Hanoi, Izmir, Jaipur, Krakow, Leeds, Malmo, Naples, Osaka, Porto, San Diego, Buenos Aires, Cape Town, New Haven,
    Riga, Salzburg, Tallinn, Utrecht, Valencia, Zagreb, Accra, Busan, Cusco, Darwin, Santa Fe, Abu Dhabi"""
)
_GIVEN_NAMES = listed(
    "Ada, Bruno, Chen, Dara, Elif, Farid, Greta, Hugo, Imani, Jonas, Keiko, Luis, Mira, Noor, Otto, Priya"
)
_FAMILY_NAMES = listed("Abbott, Baptiste, Costa, Dimitrov, Eze, Fischer, Gupta, Haddad, Ito, Jensen, Kowalski, Larsen")
PEOPLE = tuple(f"{given} {family}" for given in _GIVEN_NAMES for family in _FAMILY_NAMES)
EMAILS = tuple(f"{person.lower().replace(' ', '.')}@example.org" for person in PEOPLE)
PHONES = tuple(f"555-01{number:02}" for number in range(100))
DATES = tuple(f"2031-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 29))
CODES = tuple(f"{word}{number}" for word in listed("SAVE, HELLO, SPRING, EXTRA") for number in range(10, 60))
STREETS = tuple(
    f"{number} {name}"
    for name in listed("Mill Lane, Station Road, Park Row, Quay Street, Hill Rise, Elm Close, Kiln Way, Fen Drive")
    for number in range(2, 60)
)
#: For naming sites, offers and makers.
NAMES = listed(
    """Alder, Beacon, Cedar, Drift, Ember, Fable, Granite, Harbor, Indigo, Juniper, Kestrel, Lantern, Meadow, Nimbus,
    Orchard, Pebble, Quartz, Raven, Summit, Thistle, Umber, Vista, Willow, Yarrow, Zephyr, Acorn, Birch, Comet, Dune,
    Echo, Fjord, Glade, Heron, Isle, Jasper, Kelp, Lotus, Maple, North, Opal, Pine, Quill, Ridge, Sable, Tundra, Vale,
    Wren, Zenith"""
)
SITE_ENDINGS = listed("Hub, Direct, Point, Works, Base, Line, Central, Market")
SIDE_PAGES = listed(
    """About us, Careers, Press, Help centre, Contact, Gift cards, Blog, Accessibility, Terms of use, Investors,
    Partners, Mobile app, Sustainability, Site map, Affiliates, Community, Newsroom, Refer a friend, Our story,
    Safety, Awards, Student offers, Events, Legal notice, Suppliers, Developers, Service status, Feedback, Imprint,
    Media kit, Charity, Testimonials, Advertise, Glossary, Franchising, Podcast, Open source, Research, Heritage,
    Volunteering"""
)
HEADLINES = listed(
    """Our guide to {}, {}: what readers say, Ten myths about {}, Podcast: talking about {}, {} in pictures,
    Why everyone mentions {}, A short history of {}, Quiz: how well do you know {}?, Behind the scenes: {},
    {} in the news, Opinion: rethinking {}, Interview: a life with {}"""
)
BLURBS = listed(
    """Trusted by thousands of customers every week., Members collect points on every visit., New every Monday.,
    Our team answers within one working day., Read it in five minutes., Prices include all taxes and fees.,
    Chosen by our editors., Updated for this season."""
)
