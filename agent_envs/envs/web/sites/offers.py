"""Lists of things to choose from, and the ways in which a task singles one out."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites.markup import tag
from agent_envs.envs.web.sites.words import NAMES, Draw


class Offer(NamedTuple):
    """`rating` is in tenths of a star. `traits` are the values that a search filters by."""

    title: str
    price: int
    rating: int
    traits: tuple[str, ...] = ()

    def card(self, control: Element) -> Element:
        facts = " · ".join((f"${self.price}", f"rated {self.rating / 10}", *self.traits))
        return tag("li", tag("h3", self.title), tag("p", facts), control, class_="card")


def draw_offers(draw: Draw, kinds: Sequence[str], count: int) -> list[Offer]:
    """Offers with different names, prices and ratings, so that no comparison ties."""
    rng = draw.rng
    titles = rng.sample([f"{name} {kind}" for name in draw.share(NAMES) for kind in kinds], count)
    return list(map(Offer, titles, rng.sample(range(20, 400), count), rng.sample(range(20, 50), count)))


def single_out(draw: Draw, offers: Sequence[Offer]) -> tuple[Offer, str]:
    """One of the offers, and words that fit it alone."""
    rng = draw.rng
    way = rng.choice(draw.by_level("n", "npr", "pr", "prPR", "PR"))
    if way == "n":
        offer = rng.choice(offers)
        return offer, draw.one(("the one called {}", "the one named {}", "{}", "the one listed as {}")).format(
            offer.title
        )
    by_price = sorted(offers, key=lambda offer: offer.price)
    by_rating = sorted(offers, key=lambda offer: -offer.rating)
    if way in "pP":
        words = draw.one(("the cheapest one", "the one with the lowest price", "the least expensive one"))
        if way == "p":
            return by_price[0], words
        allowed = by_rating[: rng.randrange(2, len(offers))]
        return min(allowed, key=by_price.index), f"{words} among those rated {allowed[-1].rating / 10} or more"
    words = draw.one(("the best-rated one", "the one with the highest rating", "the top-rated one"))
    if way == "r":
        return by_rating[0], words
    allowed = by_price[: rng.randrange(2, len(offers))]
    budget = rng.randrange(allowed[-1].price, by_price[len(allowed)].price)
    return min(allowed, key=by_rating.index), f"{words} among those that cost at most ${budget}"
