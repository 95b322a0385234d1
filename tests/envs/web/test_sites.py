import random
from collections import Counter

import pytest
from lxml import etree

from agent_envs.envs.web.sites import generate_site
from agent_envs.envs.web.sites.controls import Move, click
from agent_envs.envs.web.sites.offers import draw_offers, single_out
from agent_envs.envs.web.sites.visit import Visit
from agent_envs.envs.web.sites.words import Draw


def sites(count, held_out=False):
    return [generate_site(random.Random(seed), seed % 5 + 1, held_out) for seed in range(count)]


def visited(site, moves):
    """The visit after those of the moves whose element is there."""
    visit = Visit(site)
    for move in moves:
        if visit.find(move.handle) is not None:
            visit.perform(move)
    return visit


def solves(site, moves):
    return site.solved(visited(site, moves).state)


def first(family, **wanted):
    return next(site for site in sites(200) if site.family == family and all(getattr(site, name) for name in wanted))


@pytest.mark.parametrize("held_out", [False, True])
def test_solutions_work_and_leave_a_spare_round(held_out):
    for site in sites(400, held_out):
        assert not solves(site, [])
        assert solves(site, site.solution()), site.task
        assert len(site.solution()) <= 13


def test_no_move_can_be_left_out():
    for site in sites(100):
        moves = site.solution()
        # Only a browser hides what is folded away, and a listing can be found with fewer filters.
        optional = {"menu", "more"}
        if site.family == "search" and site.wanted:
            optional |= {control.move().handle for control in site.filters if control.phrase}
        for index, move in enumerate(moves):
            if move.handle not in optional:
                assert not solves(site, moves[:index] + moves[index + 1 :]), (site.task, move)


def test_values_are_in_the_task():
    for site in sites(300):
        assert all(move.value in site.task for move in site.solution())


def test_an_offer_is_singled_out_by_its_words_alone():
    for seed in range(500):
        draw = Draw(random.Random(seed), 3 + seed % 3, False)
        offers = draw_offers(draw, ["Inn"], 6)
        offer, words = single_out(draw, offers)
        if "at most $" in words:
            offers = [one for one in offers if one.price <= int(words.partition("$")[2])]
        if "or more" in words:
            offers = [one for one in offers if one.rating / 10 >= float(words.split()[-3])]
        by_price = "cheapest" in words or "lowest price" in words
        assert offer == min(offers, key=lambda one: one.price if by_price else -one.rating)


def test_side_effects_fail_a_task():
    site = first("booking")
    moves = site.solution()
    assert not solves(site, [*moves, *moves]), "booked twice"
    visit = visited(site, moves)
    site.respond("/subscribe?subscriber=me", visit.state)
    assert not site.solved(visit.state)

    site = next(site for site in sites(200) if site.family == "settings")
    page = next(iter(site.pages.values()))
    bystander = next(control for control in page if not control.phrase and control.kind in ("text", "checkbox"))
    change = click(bystander.name) if bystander.kind == "checkbox" else Move("TYPE", bystander.name, "other")
    moves = site.solution()
    moves.insert(moves.index(click("save")), change)
    assert not solves(site, moves)


def test_a_repeated_request_orders_once():
    site = first("booking")
    state = site.new_state()
    for _ in range(2):
        site.respond("/bookings?ticket=1&offer=x", state)
    assert len(state.commitments) == 1


def test_typed_text_stays_text():
    site = first("shopping")
    page = site.respond("/subscribe?subscriber=%3Cscript%3Ex%3C/script%3E%00", site.new_state())
    assert b"&lt;script&gt;x" in etree.tostring(page, method="html")


def test_the_test_split_has_its_own_themes_and_names():
    training, test = sites(1000), sites(200, held_out=True)
    assert not {site.theme for site in training} & {site.theme for site in test}
    assert not {site.clutter.brand for site in training} & {site.clutter.brand for site in test}
    typed = [
        {move.value for site in split for move in site.solution() if move[0] == "TYPE"} for split in (training, test)
    ]
    assert not typed[0] & typed[1]
    assert len({site.task for site in training}) > 900
    assert min(Counter(site.family for site in test).values()) > 30
