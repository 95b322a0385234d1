"""Shopping: find a product, configure it, tidy the basket and order."""

from typing import NamedTuple

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites import controls
from agent_envs.envs.web.sites.controls import Control, Field, Move, choice, click, switch, text
from agent_envs.envs.web.sites.markup import form, notice, submit, tag
from agent_envs.envs.web.sites.offers import draw_offers, single_out
from agent_envs.envs.web.sites.site import Query, Record, Site, State, View
from agent_envs.envs.web.sites.words import CODES, PEOPLE, STREETS, Draw, joined, listed


class _Theme(NamedTuple):
    name: str
    products: str
    option: Field


_THEMES = (
    _Theme("clothing", "rain jacket, wool jumper, linen shirt", choice("Size", "in size {}", "XS, S, M, L, XL")),
    _Theme("kitchenware", "frying pan, salad bowl, stockpot", choice("Width", "{} wide", "20 cm, 24 cm, 28 cm")),
    _Theme("electronics", "tablet, music player, camera", choice("Storage", "with {}", "64 GB, 128 GB, 256 GB")),
    _Theme("furniture", "desk, bookcase, bar stool", choice("Material, Wood", "made of {}", "Oak, Ash, Walnut")),
    _Theme("footwear", "trail shoe, sandal, snow boot", choice("Shoe size", "in size {}", "38, 39, 40, 42, 44")),
    _Theme("stationery", "notebook, planner, writing pad", choice("Paper", "with {} paper", "Plain, Lined, Dotted")),
    _Theme("garden tools", "hose, cable reel, trellis", choice("Length", "{} long", "5 m, 10 m, 25 m")),
    _Theme("luggage", "backpack, suitcase, duffel bag", choice("Capacity", "holding {}", "30 l, 45 l, 70 l")),
)
_OPTIONS = (
    choice("Colour, Shade", "in {}", "Black, Navy, Olive, Red, Sand"),
    choice("Quantity, How many?", "in a quantity of {}", "1, 2, 3, 4, 5"),
    switch("Gift wrap, Wrap as a gift", "gift wrapped", "without gift wrap"),
)
_CHECKOUT = (
    choice("Delivery, Shipping method", "with {} delivery", "Standard, Express, Overnight"),
    text("Address, Street address", "to the address {}", STREETS),
    text("Recipient, Deliver to whom?", "for the recipient {}", PEOPLE),
    text("Coupon, Discount code", "with the code {}", CODES),
)
_WORDINGS = (
    'Search for "{product}" and order {offer}, {options}. Check out {checkout}.',
    'Look up "{product}" in the shop. Buy {offer}, {options}, and place the order {checkout}.',
    'From a search for "{product}" I want {offer}, {options}. Order it {checkout}.',
    'Place an order {checkout}. Search for "{product}" and take {offer}, {options}.',
    'Find "{product}" and purchase {offer}, {options}; send it {checkout}.',
    'Run a product search for "{product}". Get {offer}, {options}, ordered {checkout}.',
    'Query the store for "{product}", then treat me to {offer}, {options}. Pay {checkout}.',
    'I searched for "{product}" yesterday. Do so again and acquire {offer}, {options}, {checkout}.',
)
_ALONE = ("Order nothing else.", "It must be the only item in the order.", "Remove anything else from the basket.")
_LEFTOVER = "leftover"


class ShoppingSite(Site):
    family = "shopping"

    def __init__(self, draw: Draw) -> None:
        theme = draw.one(_THEMES)
        product, *others = draw.shuffled(listed(theme.products))
        rivals = draw_offers(draw, [product], draw.by_level(3, 4, 5, 6, 7))
        unrelated = draw_offers(draw, others, 4)
        self.products = draw.shuffled(rivals + unrelated)
        self.wanted, offer = single_out(draw, rivals)
        asked, unasked = draw.by_level(1, 1, 2, 2, 2), draw.by_level(0, 1, 1, 2, 2)
        self.options = controls.draw_form(draw, (theme.option, *_OPTIONS), asked, unasked)
        self.checkout = controls.draw_form(draw, _CHECKOUT, draw.by_level(1, 1, 1, 2, 2), unasked)
        self.leftover = unrelated[0] if draw.rng.random() < draw.by_level(0, 0, 0.3, 0.5, 0.8) else None
        self.keywords = Control("text", draw.one(listed("Search products, Find a product, Keywords, Looking for?")))
        self.product = product
        self.add = draw.one(listed("Add to basket, Put in basket, Add item, I want this"))
        self.order = draw.one(listed("Place order, Buy now, Order and pay, Complete purchase"))
        options, checkout = joined(controls.phrases(self.options)), joined(controls.phrases(self.checkout))
        task = draw.one(_WORDINGS).format(product=product, offer=offer, options=options, checkout=checkout)
        task += f" {draw.one(_ALONE)}" if draw.level >= 3 else ""
        super().__init__(draw, theme.name, task, {"/basket": "Basket", "/orders": "My orders"}, [product])

    def new_state(self) -> State:
        state = State()
        if self.leftover:
            options = {control.name: control.initial for control in self.options}
            state.basket[_LEFTOVER] = {"product": self.leftover.title} | options
        return state

    def route(self) -> list[Move]:
        route = [Move("TYPE", self.keywords.name, self.product), click("find")]
        route += [click(f"product-{self.products.index(self.wanted)}"), *controls.moves(self.options), click("add")]
        if self.leftover:
            route.append(click(f"remove-{_LEFTOVER}"))
        return [*route, *controls.moves(self.checkout), click("order")]

    def achieved(self, state: State) -> bool:
        return len(state.commitments) == 1 and all(
            line["product"] == self.wanted.title and controls.as_wanted(self.options + self.checkout, line)
            for line in state.commitments
        )

    def view(self, path: str, query: Query, state: State) -> View | None:
        if path == "/":
            return View(f"Shop for {self.theme}", [self._search_form(query)])
        if path == "/products":
            words = query.get(self.keywords.name, "").casefold().split()
            cards = [
                product.card(tag("a", "View details", href=f"/product?number={index}", id=f"product-{index}"))
                for index, product in enumerate(self.products)
                if words and all(word.removesuffix("s") in product.title.casefold() for word in words)
            ]
            return View("Products", [self._search_form(query), notice(f"{len(cards)} found"), tag("ul", *cards)])
        if path == "/product":
            product = self.products[int(query["number"])]
            content = [*(control.html() for control in self.options), submit(self.add, "add")]
            options = form("/basket", content, {"product": product.title} | state.ticket())
            return View(product.title, [tag("p", f"${product.price}"), options])
        if path == "/basket":
            return self._basket(query, state)
        if path == "/orders":
            if state.redeem(query):
                state.commitments += [line | controls.sent(self.checkout, query) for line in state.basket.values()]
                state.basket.clear()
            lines = [notice(f"Ordered: {_summary(line, self.options + self.checkout)}") for line in state.commitments]
            return View("My orders", lines or [tag("p", "You have no orders.")])
        return None

    def _search_form(self, query: Query) -> Element:
        return form("/products", [self.keywords.html(query), submit("Search", "find")])

    def _basket(self, query: Query, state: State) -> View:
        if state.redeem(query):
            state.basket.pop(query.get("remove", ""), None)
            if "product" in query:
                state.basket[query["ticket"]] = {"product": query["product"]} | controls.sent(self.options, query)
        if not state.basket:
            return View("Basket", [tag("p", "Your basket is empty.")])
        rows = (
            tag(
                "li",
                tag("p", _summary(line, self.options)),
                submit("Remove", f"remove-{key}", name="remove", value=key),
            )
            for key, line in state.basket.items()
        )
        lines = form("/basket", [tag("ol", *rows)], state.ticket())
        checkout = [*(control.html() for control in self.checkout), submit(self.order, "order")]
        return View("Basket", [lines, form("/orders", checkout, state.ticket())])


def _summary(line: Record, shown: list[Control]) -> str:
    return f"{line['product']} ({controls.summary(shown, line)})"
