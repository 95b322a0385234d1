"""Booking: describe a trip or an appointment, choose an offer, and confirm it with personal details."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites import controls
from agent_envs.envs.web.sites.controls import Control, Field, Move, choice, click, switch, text
from agent_envs.envs.web.sites.markup import form, notice, submit, tag
from agent_envs.envs.web.sites.offers import draw_offers, single_out
from agent_envs.envs.web.sites.site import Query, Site, State, View
from agent_envs.envs.web.sites.words import CITIES, CODES, DATES, EMAILS, PEOPLE, PHONES, Draw, joined, listed


class _Theme(NamedTuple):
    name: str
    thing: str
    offer_kinds: str
    fields: tuple[Field, ...]
    extra: Field


def _extra(name: str) -> Field:
    return switch(f"Add {name}, Include {name}", f"with {name}", f"without {name}")


_IN = text("City, Location, Where?", "in {}", CITIES)
_TO = text("Destination, Going to, To", "to {}", CITIES)
_ON = text("Date, Day, When?", "on {}", DATES)
_PEOPLE = choice("People, Party size, Guests", "for {} people", "2, 3, 4, 5, 6, 8")
_AT = choice("Time, Start time", "at {}", "11:00, 12:30, 14:00, 17:30, 19:00, 20:30")
_NIGHTS = choice("Nights, Nights to stay", "for {} nights", "2, 3, 4, 5, 7")
_CLASS = choice("Class, Travel class", "in {} class", "Economy, Comfort, Business, First")
_CAR = choice("Vehicle, Car type", "of the {} type", "Compact, Estate, Van, Electric")
_SEATING = choice("Seating, Area", "with {} seating", "Indoor, Terrace, Bar")
_PITCH = choice("Pitch, Pitch type", "of the {} type", "Tent, Caravan, Cabin")
_DECK = choice("Deck, Preferred deck", "on the {} deck", "Lower, Main, Upper")
_THEMES = (
    _Theme("hotels", "a hotel room", "Inn, Lodge, Suites", (_IN, _ON, _PEOPLE, _NIGHTS), _extra("breakfast")),
    _Theme("flights", "a flight", "Air, Wings, Jet", (_TO, _ON, _PEOPLE, _CLASS), _extra("hold luggage")),
    _Theme("restaurants", "a table", "Bistro, Grill", (_IN, _ON, _PEOPLE, _AT, _SEATING), _extra("a high chair")),
    _Theme("car hire", "a hire car", "Rentals, Motors", (_IN, _ON, _AT, _CAR), _extra("insurance")),
    _Theme("trains", "a train", "Express, Rail", (_TO, _ON, _AT, _CLASS), _extra("a bicycle space")),
    _Theme("tours", "a guided tour", "Walks, Trails", (_IN, _ON, _AT, _PEOPLE), _extra("an audio guide")),
    _Theme("campsites", "a camping pitch", "Camp, Fields", (_IN, _ON, _NIGHTS, _PITCH), _extra("electricity")),
    _Theme("ferries", "a ferry", "Ferries, Seaways", (_TO, _ON, _PEOPLE, _DECK), _extra("a meal")),
)
_DETAILS = (
    text("Full name, Your name, Lead name", "under the name {}", PEOPLE),
    text("Email, Contact email", "with the contact email {}", EMAILS),
    text("Phone, Phone number", "with the phone number {}", PHONES),
    text("Voucher, Voucher code", "with the voucher {}", CODES),
    choice("Payment, Pay by", "paying by {}", "Card, Invoice, Transfer, Cash"),
)
_WORDINGS = (
    "Book {thing} {trip}. Take {offer}, and confirm it {details}.",
    "I need {thing} {trip}. Reserve {offer} {details}.",
    "Look for {thing} {trip}, choose {offer}, and complete the booking {details}.",
    "Please arrange {thing} {trip}: {offer}. Finish the reservation {details}.",
    "Get me {thing} {trip}. I want {offer}, booked {details}.",
    "Make a reservation {details}. It is for {thing} {trip}; pick {offer}.",
    "Could you sort out {thing} {trip}? Go for {offer}, and check out {details}.",
    "Secure {thing} {trip}. My preference is {offer}. Put it through {details}.",
)


class BookingSite(Site):
    family = "booking"

    def __init__(self, draw: Draw) -> None:
        theme = draw.one(_THEMES)
        self.trip = controls.draw_form(draw, theme.fields, draw.by_level(1, 2, 2, 3, 3), draw.by_level(0, 0, 1, 1, 2))
        asked, unasked = draw.by_level(1, 1, 2, 2, 2), draw.by_level(0, 1, 1, 2, 3)
        self.details = controls.draw_form(draw, (*_DETAILS, theme.extra), asked, unasked)
        self.offers = draw_offers(draw, listed(theme.offer_kinds), draw.by_level(3, 4, 5, 6, 7))
        self.wanted, offer = single_out(draw, self.offers)
        self.find = draw.one(listed("Search, Check availability, Show offers, Find, See prices"))
        self.choose = draw.one(listed("Choose, Select, Reserve, Take this"))
        self.confirm = draw.one(listed("Confirm booking, Book now, Complete reservation, Finalise"))
        trip, details = " ".join(draw.shuffled(controls.phrases(self.trip))), joined(controls.phrases(self.details))
        task = draw.one(_WORDINGS).format(thing=theme.thing, trip=trip, offer=offer, details=details)
        sections = {"/book": f"Book {theme.thing}", "/bookings": "My bookings"}
        super().__init__(draw, theme.name, task, sections, draw.several(CITIES, 1))

    def route(self) -> list[Move]:
        offer = click(f"offer-{self.offers.index(self.wanted)}")
        to_offers = [*self.go_to("/book"), *controls.moves(self.trip), click("find")]
        return [*to_offers, offer, *controls.moves(self.details), click("confirm")]

    def achieved(self, state: State) -> bool:
        return len(state.commitments) == 1 and all(
            booking["offer"] == self.wanted.title and controls.as_wanted(self.trip + self.details, booking)
            for booking in state.commitments
        )

    def view(self, path: str, query: Query, state: State) -> View | None:
        trip = controls.sent(self.trip, query)
        booking = {"offer": query.get("offer", "")} | trip
        if path == "/book":
            return View("Start a booking", [self._trip_form(None)])
        if path == "/offers":
            cards = (
                offer.card(submit(self.choose, f"offer-{index}", name="offer", value=offer.title))
                for index, offer in enumerate(self.offers)
            )
            return View("Offers", [self._trip_form(trip), form("/details", [tag("ul", *cards)], trip)])
        if path == "/details":
            content = [*(control.html() for control in self.details), submit(self.confirm, "confirm")]
            summary = tag("p", _summary(booking, self.trip))
            return View("Your details", [summary, form("/bookings", content, booking | state.ticket())])
        if path == "/bookings":
            if state.redeem(query):
                state.commitments.append(booking | controls.sent(self.details, query))
            lines = [notice(f"Confirmed: {_summary(made, self.trip + self.details)}") for made in state.commitments]
            return View("My bookings", lines or [tag("p", "You have no bookings.")])
        return None

    def _trip_form(self, values: Query | None) -> Element:
        return form("/offers", [*(control.html(values) for control in self.trip), submit(self.find, "find")])


def _summary(booking: Query, shown: Sequence[Control]) -> str:
    return f"{booking['offer']} ({controls.summary(shown, booking)})"
