"""The products of a generated shop: the one that fits a request, and those that nearly do."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase, capwords, digits

from agent_envs.envs.webshop.generate.departments import Department
from agent_envs.envs.webshop.products import CATEGORY_SEPARATOR, Product

_BRANDS = [
    start + end
    for start in ("Al", "Bre", "Cal", "Dov", "El", "Fen", "Gar", "Hal", "Is", "Jor", "Kel", "Lum", "Mar", "Nor", "Tav")
    for end in ("dane", "ford", "ika", "mont", "ora", "quist", "sby", "tek", "vale", "wick")
]
_TITLES = (
    "{brand} {traits} {kind}",
    "{brand} {kind}, {traits}",
    "{traits} {kind} by {brand}",
    "{brand} {traits} {kind} for {use}",
    "{brand} {kind} for {use} ({traits})",
)
_ACCESSORY_TITLES = (
    "{brand} {accessory} for {traits} {kind}",
    "{traits} {kind} {accessory} by {brand}, {kind} Sold Separately",
    "{brand} {accessory} (Suits Any {traits} {kind})",
)
_USES = ("Everyday Use", "Beginners", "Gifting", "Busy Households", "Students", "All Seasons")
_COMPARISONS = (
    "Shoppers who looked at {other} models often end up with this one.",
    "A popular alternative to our {other} range.",
    "See our other listings if you prefer {other}.",
)
_PATTER = (
    "Ships within two working days.",
    "Returns are free for a month.",
    "Every batch is inspected before it leaves us.",
    "Sent in recyclable packaging.",
    "A favourite with repeat customers.",
    "Our support team answers within a day.",
    "New this season.",
    "Designed by a small family business.",
)


@dataclass(frozen=True)
class Request:
    """What the customer asks for. No title of this kind shows a `hidden` facet: only the features do."""

    department: Department
    kind: str
    facets: Mapping[str, str]
    hidden: Collection[str]
    options: Mapping[str, str]
    cap: int

    @property
    def shown(self) -> list[str]:
        return [facet for facet in self.facets if facet not in self.hidden]


class Stockist:
    """Makes products for one request. They are all drawn alike, so only a real flaw tells a near miss from a match."""

    def __init__(self, rng: random.Random, request: Request) -> None:
        self._rng, self._request, self._department = rng, request, request.department

    def product(
        self, kind: str, wrong_facets: Collection[str] = (), missing_options: Collection[str] = (), dear: bool = False
    ) -> Product:
        """A product that meets the request in everything but its kind and the flaws named."""
        rng, request, all_facets = self._rng, self._request, self._department.facets
        facts = {facet: request.facets.get(facet) or rng.choice(values) for facet, values in all_facets.items()}
        facts |= {facet: self._other(all_facets[facet], facts[facet]) for facet in wrong_facets}
        shown = [*request.shown, rng.choice([facet for facet in all_facets if facet not in request.facets])]
        rng.shuffle(shown)
        traits = ", ".join([facts[facet] for facet in shown])
        # Sellers mention what their product is not, so a search ranks a near miss as high as the match.
        others = [
            request.facets[facet] if facet in wrong_facets else self._other(all_facets[facet], facts[facet])
            for facet in request.shown
        ]
        pitch = f"Meet our latest {kind}. {rng.choice(_COMPARISONS).format(other=', '.join(others))}"
        features = [f"{facet.capitalize()}: {value}" for facet, value in facts.items()]
        title = self._title(_TITLES, traits=traits, kind=kind, use=rng.choice(_USES))
        return self._listing(kind, title, pitch, features, tuple(facts.values()), missing_options, dear)

    def accessory(self, promoted: bool) -> Product:
        """Something for use with the wanted product. A `promoted` one repeats the customer's words, to come first."""
        rng, request = self._rng, self._request
        accessory = rng.choice(self._department.accessories)
        traits = ", ".join([request.facets[facet] for facet in request.shown])
        title = self._title(_ACCESSORY_TITLES, traits=traits, kind=request.kind, accessory=accessory)
        owned = ", ".join(request.facets.values()) if promoted else "new"
        pitch = f"The {accessory} that your {owned} {request.kind} deserves. {rng.choice(_PATTER)}"
        return self._listing(accessory, title, pitch, [f"In the box: {accessory} only"], (), (), False)

    def _title(self, templates: Sequence[str], **parts: str) -> str:
        parts = {name: capwords(text) for name, text in parts.items()}
        return self._rng.choice(templates).format(brand=self._rng.choice(_BRANDS), **parts)

    def _listing(
        self,
        kind: str,
        title: str,
        pitch: str,
        features: list[str],
        attributes: Sequence[str],
        missing_options: Collection[str],
        dear: bool,
    ) -> Product:
        rng = self._rng
        *patter, opening = rng.sample(_PATTER, rng.randint(1, 4))
        options = {group: self._values(group, group in missing_options) for group in self._department.options}
        # Naming what is sold out hides a missing option from search too.
        sold_out = [
            wanted if group in missing_options else self._other(self._department.options[group], *options[group])
            for group, wanted in self._request.options.items()
        ]
        return Product(
            asin="B0" + "".join(rng.choices(ascii_uppercase + digits, k=8)),
            title=title,
            prices=(round(self._request.cap * (rng.uniform(1.02, 1.4) if dear else rng.uniform(0.5, 0.99)), 2),),
            description=" ".join((pitch, *patter, f"Sold out: {', '.join(sold_out)}.")),
            # Search sees the first feature, so that one states no facet.
            bullets=(opening, *features),
            options=options,
            attributes=attributes,
            query=kind,
            category=f"{self._department.name} {CATEGORY_SEPARATOR} {capwords(kind)}",
        )

    def _values(self, group: str, missing: bool) -> list[str]:
        values, wanted = self._department.options[group], self._request.options.get(group)
        offered = self._rng.sample([value for value in values if value != wanted], self._rng.randint(3, 4))
        if wanted and not missing:
            offered[0] = wanted
        return sorted(offered, key=values.index)

    def _other(self, values: Sequence[str], *taken: str) -> str:
        return self._rng.choice([other for other in values if other not in taken])
