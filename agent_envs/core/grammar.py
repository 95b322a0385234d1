"""The text protocol: finds the one action in a reply, however a model dresses it."""

import re
from collections.abc import Sequence
from itertools import islice

from agent_envs.core.actions import Action, Call
from agent_envs.core.errors import Rejected
from agent_envs.core.text import excerpt, without_reasoning

_MAX_CANDIDATES = 32
# Each branch of the usual search starts with a plain character, which lets `re` skip reasoning many times faster.
_FENCED = r"`(?P<ticks>`{2,7}).*?(?:`(?P=ticks)|\Z)"
_AMBIGUOUS = "The reply holds more than one action. Send exactly one."


class TextGrammar:
    """Reads and writes replies for a set of declared actions."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self.actions = {action.name: action for action in actions}
        self._unlabelled = [action for action in actions if not action.syntax.label]
        self._labelled = {
            (action.syntax.label.lower(), action.syntax.keyword.lower()): action
            for action in actions
            if action.syntax.label
        }
        labels = "|".join(sorted({re.escape(label) for label, _ in self._labelled})) or "(?!)"
        keywords = "|".join(sorted({re.escape(word).replace("_", "[_ ]") for _, word in self._labelled if word}))
        keyword = rf"[\s*`]*+({keywords or '(?!)'})\b"
        self._keyword = re.compile(rf"(?:\s*+```\w++\n)??{keyword}", re.IGNORECASE)
        label = rf"(?P<label>{labels})(?: \d{{1,3}})?(?P<inner>[*_`]{{1,3}})? ?[:：](?P<after>[*_`]{{1,3}}(?=\s))?"
        at_line_start = rf"\n[ \t>#-]*+(?:[*+] |\d\. )?(?P<open>[*_`]{{1,3}})?{label}"
        anywhere = rf"(?P<open>[*_`]{{1,3}})?(?<![^\W_]){label}"
        # From the most deliberate placement of a label to the least; the first that finds any is used.
        self._label_searches = [
            re.compile(pattern, re.IGNORECASE | re.DOTALL)
            for pattern in (f"{at_line_start}|{_FENCED}", f"{_FENCED}|{anywhere}", anywhere)
        ]
        forms = (f"{action.description}\n{action.syntax.template(action.params)}" for action in actions)
        self.help = "Reply with exactly one action, in one of these forms. You may reason before it.\n\n"
        self.help += "\n\n".join(forms)

    def write(self, call: Call) -> str:
        """The reply that makes this call."""
        action = self.actions[call.name]
        ordered = {param.name: call.arguments[param.name] for param in action.params if param.name in call.arguments}
        return action.syntax.write(ordered)

    def read(self, reply: str) -> Call:
        """The one action in a reply. Raises `Rejected` if there is none, or more than one."""
        reply = without_reasoning(reply)
        if "\r" in reply:
            reply = reply.replace("\r\n", "\n")
        calls: list[Call] = []
        unknown = ""
        for label, text in self._labelled_parts(f"\n{reply}"):
            keyword = self._keyword.match(text)
            if keyword and (action := self._labelled.get((label, keyword[1].lower().replace(" ", "_")))):
                calls += _calls(action, text[keyword.end() :], reply)
            elif action := self._labelled.get((label, "")):
                calls += _calls(action, text, reply)
            else:
                unknown = unknown or text.strip().partition("\n")[0]
        if not calls:
            for action in self._unlabelled:
                calls += _calls(action, reply, reply)
        if not calls:
            if unknown:
                raise Rejected("invalid_action", f"There is no action {excerpt(unknown)!r}.")
            raise Rejected("invalid_format", "The reply has no action.")
        if len(calls) > 1 and any(call != calls[0] for call in calls):
            raise Rejected("invalid_format", _AMBIGUOUS)
        return calls[0]

    def _labelled_parts(self, reply: str) -> list[tuple[str, str]]:
        for search in self._label_searches:
            labels = list(islice((found for found in search.finditer(reply) if found["label"]), _MAX_CANDIDATES + 1))
            if labels:
                break
        if len(labels) > _MAX_CANDIDATES:
            raise Rejected("invalid_format", _AMBIGUOUS)
        parts = []
        for index, found in enumerate(labels, 1):
            text = reply[found.end() : labels[index].start() if index < len(labels) else None]
            if found["open"] and not (found["inner"] or found["after"]):
                # The emphasis that opened before the label closes on its line: **Act: finish**
                line, newline, rest = text.partition("\n")
                line = line.rstrip()
                closed_late = line.endswith(found["open"])
                line = line.removesuffix(found["open"]) if closed_late else line.removeprefix(found["open"])
                text = line + newline + rest
            parts.append((found["label"].lower(), text))
        return parts


def _calls(action: Action, text: str, reply: str) -> list[Call]:
    return [action.bind(raw) for raw in action.syntax.read(text, reply, action.params)]
