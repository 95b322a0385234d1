"""WebShop's loose comparison of attributes and option values."""

import re

from rapidfuzz import fuzz

_SIMILAR_ABOVE = 85
_LATIN_1 = dict.fromkeys(range(128, 256))
_NOT_A_WORD = re.compile(r"\W")
_COLOUR_WORDS = """
    alabaster apricot aqua ash asphalt azure banana beige black blue blush bordeaux bronze brown burgundy camel camo
    caramel champagne charcoal cheetah chestnut chocolate christmas coffee cognac copper coral cranberry cream
    crystal dark denim eggplant elephant espresso fuchsia gold granite grape graphite grass gray green grey heather
    indigo ivory ivy khaki lavender lemon leopard light lilac lime magenta maroon mauve merlot midnight mint mocha
    multicolor mushroom mustard natural navy nude olive orange peach pewter pink plum purple rainbow red rose royal
    rust sand sapphire seashell silver skull slate steel stone stonewash sunflower tan taupe teal tiger turquoise
    violet walnut wheat white wine yellow
"""
_COLOURS = _COLOUR_WORDS.split()


def similar(first: str, second: str) -> bool:
    """Whether thefuzz 0.19 gives the two a token-set ratio above 85."""
    return round(fuzz.token_set_ratio(_cleaned(first), _cleaned(second))) > _SIMILAR_ABOVE


def _cleaned(text: str) -> str:
    return _NOT_A_WORD.sub(" ", text.translate(_LATIN_1)).lower()


def as_colour(option: str | tuple[str, str]) -> str:
    """The first colour that is part of a value, or a whole member of a pair; otherwise the option as it prints."""
    return next((colour for colour in _COLOURS if colour in option), str(option))


def similar_options(wanted: str | tuple[str, str], chosen: str) -> bool:
    """Whether upstream accepts the chosen value."""
    return similar(as_colour(chosen), as_colour(wanted))
