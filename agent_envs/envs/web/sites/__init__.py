"""Generated sites, each with a task. They answer requests in Python, so they work with or without a browser."""

import random

from agent_envs.envs.web.sites.booking import BookingSite
from agent_envs.envs.web.sites.search import SearchSite
from agent_envs.envs.web.sites.settings import SettingsSite
from agent_envs.envs.web.sites.shopping import ShoppingSite
from agent_envs.envs.web.sites.site import Site
from agent_envs.envs.web.sites.words import Draw

_FAMILIES = (BookingSite, SearchSite, SettingsSite, ShoppingSite)


def generate_site(rng: random.Random, level: int, held_out: bool) -> Site:
    """A site and its task. Held-out sites have themes, names and wordings of their own."""
    return rng.choice(_FAMILIES)(Draw(rng, level, held_out))
