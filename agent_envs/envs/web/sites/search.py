"""Search forms: filter a catalogue, then shortlist one result or create an alert."""

from dataclasses import replace
from typing import NamedTuple

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites import controls
from agent_envs.envs.web.sites.controls import ANY, Control, Field, Move, choice, click, same_text, text
from agent_envs.envs.web.sites.markup import folded, form, notice, submit, tag
from agent_envs.envs.web.sites.offers import Offer, draw_offers, single_out
from agent_envs.envs.web.sites.site import Query, Site, State, View
from agent_envs.envs.web.sites.words import CITIES, EMAILS, Draw, joined, listed


class _Theme(NamedTuple):
    name: str
    listing_kinds: str
    filters: tuple[tuple[str, str], ...]


_THEMES = (
    _Theme(
        "holiday homes",
        "House, Retreat, Place",
        (("View", "Sea, Garden, Mountain, Street"), ("Heating", "Gas, Wood, Solar"), ("Style", "Rustic, Modern, Loft")),
    ),
    _Theme(
        "used bikes",
        "Racer, Tourer, Cruiser",
        (("Frame", "Steel, Carbon, Alloy"), ("Brakes", "Disc, Rim, Drum"), ("Condition", "Mint, Good, Worn")),
    ),
    _Theme(
        "evening courses",
        "School, Academy, Institute",
        (("Subject", "Pottery, Spanish, Coding"), ("Level", "Beginner, Advanced"), ("Weekday", "Monday, Friday")),
    ),
    _Theme(
        "gyms",
        "Fitness, Club, Studio",
        (("Sport", "Yoga, Boxing, Climbing"), ("Contract", "Monthly, Yearly"), ("Facility", "Sauna, Pool, Cafe")),
    ),
    _Theme(
        "tradespeople",
        "Services, Brothers, Repairs",
        (("Trade", "Plumber, Roofer, Painter"), ("Billing", "Hourly, Fixed"), ("Hours", "Daytime, Evening, Weekend")),
    ),
    _Theme(
        "concerts",
        "Quartet, Band, Ensemble",
        (("Genre", "Jazz, Folk, Techno, Opera"), ("Venue", "Arena, Church, Cellar"), ("Month", "May, June, July")),
    ),
    _Theme(
        "pet sitters",
        "Paws, Companions, Care",
        (("Animal", "Dog, Cat, Parrot"), ("Service", "Walking, Boarding"), ("Experience", "Novice, Seasoned")),
    ),
    _Theme(
        "workspaces",
        "Offices, Desks, Rooms",
        (("Layout", "Shared, Private, Booth"), ("Access", "Keycard, Reception"), ("Floor", "Ground, Middle, Top")),
    ),
)
_PLACE = text("City, Near, Town", "in {}", CITIES)
_ALERT = (
    text("Send to, Alert email", "sent to {}", EMAILS),
    choice("How often?, Frequency", "repeating {}", "Hourly, Daily, Weekly, Monthly"),
)
_SHORTLIST_WORDINGS = (
    "Search for {query}, and add {goal} to my shortlist.",
    "Filter the listings to {query}. Shortlist {goal}.",
    "I am after {query}. Run that search and save {goal} to the shortlist.",
    "Narrow the catalogue down to {query}; {goal} belongs on my shortlist.",
)
_ALERT_WORDINGS = (
    "Search for {query}, and create an alert for that search, {goal}.",
    "Set up an alert, {goal}, for a search of {query}.",
    "Look up {query}. From the results, start an alert {goal}.",
    "Keep me posted on {query}: turn that search into an alert {goal}.",
)
_LISTINGS = 24
_RESULTS_SHOWN = 7


class SearchSite(Site):
    family = "search"

    def __init__(self, draw: Draw) -> None:
        rng = draw.rng
        theme = draw.one(_THEMES)
        fields = [
            _PLACE,
            *(choice(label, f"with {label.lower()} set to {{}}", values) for label, values in theme.filters),
        ]
        asked = rng.sample(fields, draw.by_level(1, 2, 2, 3, 3))
        self.filters = [_filter(draw, field, field in asked) for field in draw.shuffled(fields)]
        #: The filters from this index on are folded away.
        self.fold = rng.randint(*draw.by_level((4, 4), (4, 4), (2, 4), (2, 4), (2, 3)))
        offers = draw_offers(draw, listed(theme.listing_kinds), _LISTINGS)
        matches = draw.by_level(3, 4, 5, 6, 7)
        listings = [offer._replace(traits=self._traits(draw, index < matches)) for index, offer in enumerate(offers)]
        self.listings = draw.shuffled(listings)
        self.alert = controls.draw_form(draw, _ALERT, 2, 0)
        self.wanted: Offer | None = None
        if rng.random() < 0.35:
            wording, goal = draw.one(_ALERT_WORDINGS), joined(controls.phrases(self.alert))
        else:
            wording = draw.one(_SHORTLIST_WORDINGS)
            self.wanted, goal = single_out(draw, listings[:matches])
        query = f"{theme.name} {joined(draw.shuffled(controls.phrases(self.filters)))}"
        sections = {"/search": f"Search {theme.name}", "/shortlist": "My shortlist", "/alerts": "My alerts"}
        topics = [control.wanted for control in self.filters if control.phrase]
        super().__init__(draw, theme.name, wording.format(query=query, goal=goal), sections, topics)

    def _traits(self, draw: Draw, matching: bool) -> tuple[str, ...]:
        """Traits that pass all of the task's filters, or all but one."""
        missed = None if matching else draw.rng.choice([control for control in self.filters if control.phrase])
        traits = []
        for control in self.filters:
            others = [value for value in control.options[1:] or draw.share(CITIES) if value != control.wanted]
            traits.append(control.wanted if control.phrase and control is not missed else draw.rng.choice(others))
        return tuple(traits)

    def route(self) -> list[Move]:
        route = [*self.go_to("/search"), *controls.moves(self.filters[: self.fold])]
        if hidden := controls.moves(self.filters[self.fold :]):
            route += [click("more"), *hidden]
        if self.wanted is None:
            return [*route, click("find"), *controls.moves(self.alert), click("alert")]
        return [*route, click("find"), click(f"listing-{self.listings.index(self.wanted)}")]

    def achieved(self, state: State) -> bool:
        if self.wanted is not None:
            return list(state.basket) == [self.wanted.title] and not state.commitments
        alerts = state.commitments
        return not state.basket and len(alerts) == 1 and controls.as_wanted(self.filters + self.alert, alerts[0])

    def view(self, path: str, query: Query, state: State) -> View | None:
        if path == "/search":
            return View("Search", [self._filter_form(None)])
        if path == "/results":
            return self._results(controls.sent(self.filters, query), state)
        if path == "/shortlist":
            if state.redeem(query):
                state.basket.pop(query.get("remove", ""), None)
                if "add" in query:
                    state.basket[query["add"]] = {}
            rows = [
                tag("li", tag("h3", title), submit("Remove", f"remove-{index}", name="remove", value=title))
                for index, title in enumerate(state.basket)
            ]
            return View("My shortlist", [notice(f"{len(rows)} saved"), form(path, [tag("ul", *rows)], state.ticket())])
        if path == "/alerts":
            if state.redeem(query):
                state.commitments.append(controls.sent(self.filters + self.alert, query))
            lines = [notice(f"Alert: {controls.summary(self.filters + self.alert, one)}") for one in state.commitments]
            return View("My alerts", lines or [tag("p", "You have no alerts. Create one from a search's results.")])
        return None

    def _filter_form(self, values: Query | None) -> Element:
        parts = [control.html(values) for control in self.filters]
        if parts[self.fold :]:
            parts[self.fold :] = [folded("More filters", "more", *parts[self.fold :])]
        return form("/results", [*parts, submit("Search", "find")])

    def _results(self, values: Query, state: State) -> View:
        cards = [
            listing.card(submit("Add to shortlist", f"listing-{index}", name="add", value=listing.title))
            for index, listing in enumerate(self.listings)
            if all(
                value in ("", ANY) or same_text(value, trait)
                for value, trait in zip(values.values(), listing.traits, strict=True)
            )
        ]
        count = f"{len(cards)} found"
        if len(cards) > _RESULTS_SHOWN:
            count += f". Only the first {_RESULTS_SHOWN} are shown, so narrow your search."
        alert = [*(control.html() for control in self.alert), submit("Create alert", "alert")]
        results = form("/shortlist", [tag("ul", *cards[:_RESULTS_SHOWN])], state.ticket())
        alert_form = form("/alerts", [tag("h2", "Alert for this search"), *alert], {**values, **state.ticket()})
        return View("Results", [self._filter_form(values), notice(count), results, alert_form])


def _filter(draw: Draw, field: Field, asked: bool) -> Control:
    control = field.draw(draw)
    if control.options:
        control = replace(control, options=(ANY, *control.options), initial=ANY)
    return control if asked else control.unasked()
