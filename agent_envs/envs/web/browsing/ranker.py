"""A lexical ranker of candidate elements, for steps that the official score file does not cover."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from agent_envs.envs.web.dom import DESCRIPTIVE, TEXT, Element

NAME = "lexical-v1"

_WORD = re.compile(r"[^\W_]+")
_STOP_WORDS = frozenset({"a", "an", "and", "at", "for", "from", "in", "is", "it", "of", "on", "the", "to", "with"})
_STEM = 5
_TEXTS_READ = 30
#: People mostly act on controls, and a page has far fewer fields than links.
_TAG_PRIOR = {"input": 3.0, "select": 3.0, "textarea": 3.0, "button": 2.0, "a": 1.0, "label": 0.5, "summary": 1.0}
_ROLE_PRIOR = 1.0
_CONTROL_ROLES = frozenset({"button", "checkbox", "combobox", "gridcell", "menuitem", "option", "radio", "tab"})
_USED_WORD_WEIGHT = 0.4


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS}


def _element_stems(element: Element) -> set[str]:
    texts = [run.text or "" for run in islice(element.iter(TEXT), _TEXTS_READ)]
    return _stems(" ".join(texts + [value for name, value in element.items() if name in DESCRIPTIVE]))


def rank(
    elements: Mapping[str, Element], node_ids: Collection[str], task: str, previous_actions: Sequence[str]
) -> list[str]:
    """The node ids, best first. It sees no label: ties go by the order of `elements`, the document's."""
    stems = {node_id: _element_stems(element) for node_id, element in elements.items() if node_id in node_ids}
    wanted, used = _stems(task), _stems(" ".join(previous_actions))
    spread = Counter(stem for own in stems.values() for stem in own & wanted)
    weights = {
        stem: math.log(1 + len(stems) / count) * (_USED_WORD_WEIGHT if stem in used else 1)
        for stem, count in spread.items()
    }

    def score(node_id: str) -> float:
        own, element = stems[node_id], elements[node_id]
        overlap = math.fsum(weights[stem] for stem in own & wanted) / math.sqrt(1 + len(own))
        prior = _TAG_PRIOR.get(element.tag, _ROLE_PRIOR * (element.get("role") in _CONTROL_ROLES))
        return round(overlap + prior, 9)

    return sorted(stems, key=score, reverse=True)
