"""One customer's way through the shop."""

from dataclasses import dataclass, field

from agent_envs.core.actions import Call
from agent_envs.envs.webshop.catalogue import Catalogue
from agent_envs.envs.webshop.pages import BUY, FEATURES, Item, Page, Results, Section, Start
from agent_envs.envs.webshop.reward import Purchase

SEARCH_ACTION = "search_action"
CLICK_ACTION = "click_action"


def search_call(keywords: str) -> Call:
    return Call(SEARCH_ACTION, {"keywords": keywords})


def click_call(label: str) -> Call:
    return Call(CLICK_ACTION, {"value": label})


@dataclass
class Visit:
    """`opened` and `studied` hold the ASINs whose item page, and whose features, have been shown."""

    catalogue: Catalogue
    paper: bool = False
    page: Page = field(default_factory=Start)
    purchase: Purchase | None = None
    opened: frozenset[str] = frozenset()
    studied: frozenset[str] = frozenset()

    @property
    def clickables(self) -> tuple[str, ...]:
        if self.purchase:
            return ()
        if isinstance(self.page, Item) and not self.paper:
            return (*self.page.clickables, *self.page.shadowed)
        return self.page.clickables

    def perform(self, call: Call) -> bool:
        """Search or click. Returns False, and changes nothing, if the page has no such thing to click."""
        if call.name == SEARCH_ACTION:
            self.page = Results(self.catalogue, self.catalogue.index.search(call.arguments["keywords"]))
            return True
        label = call.arguments["value"].lower()
        if label not in self.page.clickables:
            return not self.paper and self._click_loosely(label)
        self._click(label)
        return True

    def _click(self, label: str) -> None:
        if isinstance(self.page, Item) and label == BUY:
            self.purchase = Purchase(self.page.product, self.page.chosen, self.page.product.price)
            return
        self.page = self.page.click(label)
        if isinstance(self.page, Item):
            self.opened |= {self.page.product.asin}
        elif isinstance(self.page, Section) and self.page.name == FEATURES:
            self.studied |= {self.page.item.product.asin}

    def _click_loosely(self, label: str) -> bool:
        """Accept `group: value`, and a label that differs only in its spaces."""
        words = label.split()
        for clickable in self.page.clickables:
            if clickable.split() == words:
                self._click(clickable)
                return True
        if isinstance(self.page, Item):
            for group, values in self.page.product.options.items():
                for value in values:
                    if f"{group}: {value}".split() == words:
                        self.page = self.page.choose(group, value)
                        return True
        return False
