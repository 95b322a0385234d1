"""Generated steps: a solution on a generated site, recorded in Mind2Web's form."""

import random
from collections.abc import Sequence

from lxml import etree

from agent_envs.envs.web import dom
from agent_envs.envs.web.browsing import ranker
from agent_envs.envs.web.browsing.step import CANDIDATES, Step
from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites import generate_site
from agent_envs.envs.web.sites.controls import Move
from agent_envs.envs.web.sites.site import Site
from agent_envs.envs.web.sites.visit import Visit

RANKER = f"{ranker.NAME}, with the right element always kept"

_CANDIDATE_TAGS = ("a", "button", "input", "select", "summary", "h1", "h2", "small")
_ROLES = {"a": "link", "select": "combobox", "summary": "button", "text": "textbox"}
#: Clicks are most of a solution. Drawing them less often keeps "always click" from paying.
_CLICK_WEIGHT = 0.18


def generate_step(rng: random.Random, level: int, held_out: bool) -> Step:
    site = generate_site(rng, level, held_out)
    weights = [_CLICK_WEIGHT if move.operation == "CLICK" else 1 for move in site.solution()]
    (index,) = rng.choices(range(len(weights)), weights)
    return record(site, index, rng, hard_negatives=2 + level)


def record(site: Site, index: int, rng: random.Random, hard_negatives: int) -> Step:
    """The step before move `index` of the site's solution. The other negatives are drawn at random."""
    solution, visit, history = site.solution(), Visit(site), []
    for move in solution[:index]:
        history.append(_history_line(visit, move))
        visit.perform(move)
    move = solution[index]
    models: dict[Element, Element] = {}
    page = _model(visit.html, None, models)
    also_right = _also_right(visit, solution[index:])
    elements = {
        model.get(dom.NODE_ID): model
        for source, model in models.items()
        if source.tag in _CANDIDATE_TAGS and source not in also_right
    }
    ranked = ranker.rank(elements, elements, site.task, history)
    preferred = ranked[:hard_negatives] + rng.sample(ranked[hard_negatives:], len(ranked[hard_negatives:]))
    positive = models[visit.find(move.handle)].get(dom.NODE_ID)
    negatives = _on_both_sides(positive, preferred, rng)
    etree.indent(page)
    xml = etree.tostring(page, encoding="unicode")
    tags = {"family": site.family, "theme": site.theme, "ranker": RANKER}
    return Step(site.task, history, xml, [positive, *negatives], [positive], move.operation, move.value, tags)


def _on_both_sides(positive: str, preferred: Sequence[str], rng: random.Random) -> list[str]:
    """Negatives with a random share above the right element, so that its place among the options tells nothing."""
    above = [node_id for node_id in preferred if int(node_id) < int(positive)]
    below = [node_id for node_id in preferred if int(node_id) > int(positive)]
    count = CANDIDATES - 1
    above = above[: max(rng.randint(0, count), count - len(below))]
    return above + below[: count - len(above)]


def _also_right(visit: Visit, remaining: Sequence[Move]) -> set[Element]:
    """The elements that a person could rightly act on next. Only one is offered, so that no right answer loses."""
    elements = [visit.find(move.handle) for move in remaining]
    target = elements[0]
    if target.tag == "button" and target.get("name") != "remove":
        return {target}
    # Fields can be filled in any order, and so can sections be visited; a form is sent only when it is complete.
    interchangeable = ("a",) if target.tag == "a" else ("input", "select", "summary")
    return {target, *(element for element in elements if element is not None and element.tag in interchangeable)}


def _model(source: Element, parent: Element | None, models: dict[Element, Element]) -> Element:
    """The page model of what is visible of an HTML element."""
    model = models[source] = dom.add_element(parent, source.tag, len(models) + 1, source.attrib)
    if source.get("checked"):
        model.set("input_checked", "true")
    if source.get("selected"):
        model.set("option_selected", "true")
    dom.add_text(model, source.text)
    closed = source.tag == "details" and source.get("open") is None
    for child in source[:1] if closed else source:
        if child.tag != "head" and child.get("type") != "hidden":
            _model(child, model, models)
    return model


def _history_line(visit: Visit, move: Move) -> str:
    element = visit.find(move.handle)
    kind = element.get("type") if element.tag == "input" else element.tag
    name = visit.html.xpath("string(//label[@for=$handle])", handle=move.handle) or element.text
    return f"[{_ROLES.get(kind, kind)}]  {name} -> {move.operation}" + (f": {move.value}" if move.value else "")
