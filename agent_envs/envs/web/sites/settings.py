"""Settings: change a few among many, on one or two pages, and leave the others alone."""

from dataclasses import replace

from agent_envs.envs.web.sites import controls
from agent_envs.envs.web.sites.controls import Control, Field, Move, choice, click, switch, text
from agent_envs.envs.web.sites.markup import form, notice, submit
from agent_envs.envs.web.sites.site import Query, Site, State, View
from agent_envs.envs.web.sites.words import CITIES, EMAILS, PEOPLE, PHONES, STREETS, Draw, joined, listed


def _switches(names: str) -> list[Field]:
    return [switch(name.capitalize(), f"turn on {name}", f"turn off {name}") for name in listed(names)]


def _choice(name: str, values: str) -> Field:
    return choice(name.capitalize(), f"set the {name} to {{}}", values)


def _text(name: str, values: tuple[str, ...]) -> Field:
    return text(name.capitalize(), f"change the {name} to {{}}", values)


_PAGES = {
    "Profile": [
        *(_text("display name", PEOPLE), _text("home town", CITIES), _text("public email", EMAILS)),
        *(_choice("profile audience", "Everyone, Friends, Nobody"), *_switches("profile photo")),
    ],
    "Notifications": [
        *(_choice("digest frequency", "Daily, Weekly, Monthly"), _text("notification email", EMAILS)),
        *_switches("push notifications, email notifications, sound notifications"),
    ],
    "Security": [
        *(_text("recovery email", EMAILS), _text("recovery phone", PHONES)),
        *(_choice("session timeout", "5 minutes, 15 minutes, 1 hour, 8 hours"), *_switches("two-step login")),
    ],
    "Appearance": [
        *(_choice("colour theme", "Light, Dark, Sepia"), _choice("font size", "Small, Medium, Large, Huge")),
        *(_choice("layout density", "Compact, Cosy, Roomy"), *_switches("animations, high contrast")),
    ],
    "Billing": [
        *(_text("billing address", STREETS), _text("billing email", EMAILS), _text("billing name", PEOPLE)),
        *(_choice("billing currency", "EUR, USD, JPY, GBP, CHF"), *_switches("automatic renewal")),
    ],
    "Language and region": [
        *(_choice("language", "English, French, German, Polish, Korean"), _text("time zone city", CITIES)),
        *(_choice("first weekday", "Saturday, Sunday, Monday"), *_switches("automatic translation")),
    ],
    "Privacy": [
        *(_choice("tracking level", "Strict, Balanced, Open"), _text("privacy contact", EMAILS)),
        *_switches("location sharing, data sharing, personalised ads"),
    ],
    "Playback": [
        *(_choice("video quality", "480p, 720p, 1080p"), _choice("playback speed", "Slow, Normal, Fast")),
        *_switches("autoplay, subtitles"),
    ],
    "Shipping": [
        *(_text("shipping address", STREETS), _text("shipping city", CITIES), _text("courier phone", PHONES)),
        _choice("shipping slot", "Morning, Afternoon, Evening"),
    ],
    "Backups": [
        *(_choice("backup interval", "Hourly, Nightly, Fortnightly"), _text("backup report email", EMAILS)),
        *_switches("backup encryption, photo backups"),
    ],
    "Family": [
        *(_text("guardian name", PEOPLE), _text("guardian phone", PHONES)),
        *(_choice("child age limit", "6, 9, 12, 16"), *_switches("family purchases")),
    ],
    "Calendar": [
        *(_choice("calendar view", "Day, Week, Agenda"), _text("meeting city", CITIES)),
        *_switches("event reminders, week numbers"),
    ],
}
_THEMES = listed("email, photo sharing, banking, streaming, file storage, team chat, fitness tracking, web hosting")
_WORDINGS = (
    "In my account settings, {}. Save the changes.",
    "Update my preferences and save them: {}.",
    "Please {}, and make sure that it is saved.",
    "My settings are out of date, so {}. Store the new values.",
)


class SettingsSite(Site):
    family = "settings"

    def __init__(self, draw: Draw) -> None:
        titles = draw.several(list(_PAGES), draw.by_level(2, 3, 3, 3, 3))
        changes = draw.by_level((1, 0, 0), (2, 0, 0), (3, 0, 0), (2, 1, 0), (2, 2, 0))
        self.titles = {f"/settings/{title.split()[0].lower()}": title for title in titles}
        self.pages = {
            path: [_in_use(draw, control) for control in controls.draw_form(draw, _PAGES[title], asked, 5)]
            for (path, title), asked in zip(self.titles.items(), changes, strict=False)
        }
        self.save = draw.one(listed("Save, Save changes, Update settings, Apply"))
        requests = [phrase for page in self.pages.values() for phrase in draw.shuffled(controls.phrases(page))]
        task = draw.one(_WORDINGS).format(joined(requests))
        sections = {path: f"{title} settings" for path, title in self.titles.items()}
        super().__init__(draw, draw.one(_THEMES), task, sections, [title.lower() for title in titles])

    def new_state(self) -> State:
        return State(settings={control.name: control.initial for page in self.pages.values() for control in page})

    def route(self) -> list[Move]:
        route = []
        for path, page in self.pages.items():
            if changes := controls.moves(page):
                route += [*self.go_to(path), *changes, click("save")]
        return route

    def achieved(self, state: State) -> bool:
        return all(controls.as_wanted(page, state.settings) for page in self.pages.values())

    def view(self, path: str, query: Query, state: State) -> View | None:
        if path not in self.pages:
            return None
        page, content = self.pages[path], []
        if state.redeem(query):
            state.settings |= controls.sent(page, query)
            content.append(notice("Your changes are saved."))
        fields = [*(control.html(state.settings) for control in page), submit(self.save, "save")]
        return View(f"{self.titles[path]} settings", [*content, form(path, fields, state.ticket())])


def _in_use(draw: Draw, control: Control) -> Control:
    """Text settings already hold something, of the same sort as what may replace it."""
    if control.kind != "text":
        return control
    (field,) = (field for page in _PAGES.values() for field in page if field.labels == control.label)
    initial = next(value for value in draw.several(field.values, 2) if value != control.wanted)
    return replace(control, initial=initial, wanted=control.wanted or initial)
