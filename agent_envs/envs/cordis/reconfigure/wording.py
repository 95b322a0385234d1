"""Everything that the agent reads."""

from collections.abc import Collection

from agent_envs.envs.cordis.components import Change, Component
from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.reconfigure.task import Goal, Task

RULES = """\
You maintain a running Cordis plugin system. A provider is about to be retired or replaced. Prepare the system so \
that, when you commit that change, the goal holds whatever order the cleanups finish in.

- A plugin runs while every service it needs is provided. On starting, it remembers the value of each slot it \
writes, then writes its own.
- When a plugin stops, so does everything that depends on it, directly or not. A plugin's cleanup runs only after \
those of its dependents. Apart from that, cleanups finish in any order, and a slot keeps the last value written.
- A cleanup restores the remembered values, resets its slots to their defaults, or throws and writes nothing. Some \
cleanups also perform an irreversible action. Inspect to learn which.
- Each change settles before the next. Plugins that start again do so in their original order, after all cleanups, \
and remember afresh. A spare takes the place of the plugin it replaces. If it fails to start, the dependents stay \
stopped. Only commit may change the provider itself.
- You score only if the goal is guaranteed. Each dispose, restart or replace costs 1, as does the final commit or \
refusal, and the score is the lowest possible cost divided by yours. Inspections and what-ifs are free but limited.
- The goal may need no preparation. If no plan within the budget of changes can guarantee it, refuse."""

OPENINGS = (
    "The system must {change}. Once you commit, all of this must hold:",
    "Your commit will {change}. The state that it leaves must meet these requirements:",
    "Maintenance request: {change}. Acceptance criteria:",
    "It is time to {change}. Afterwards, the operators expect the following:",
)

_CLEANUPS = {"restore": "restores what it remembered", "reset": "resets its slots to their defaults", "throw": "throws"}


def briefing(task: Task) -> str:
    """The plugins and the goal."""
    system, goal = task.start.system, task.goal
    listed = [system.components[system.index[name]] for name in task.listing]
    lines = ["Running plugins:", *(f"- {_outline(each)}" for each in listed if not each.replaces)]
    if spares := [f"- {_outline(each)}" for each in listed if each.replaces]:
        lines += ["", "Spares, not loaded:", *spares]
    change = goal.change
    wanted = f"replace {change.name} with {change.spare}" if change.spare else f"retire {change.name}"
    lines += ["", task.wording.format(change=wanted)]
    lines += [f"- {slot} = {value}" for slot, value in goal.values.items()]
    lines.append(f"- Still running: {', '.join(goal.protected)}")
    for event, times in goal.events.items():
        lines.append(f"- The irreversible action {event} has happened {'exactly once' if times else 'not even once'}")
    return "\n".join(lines)


def _outline(component: Component) -> str:
    parts = {
        "spare for": component.replaces,
        "needs": ", ".join(component.requires),
        "provides": ", ".join(component.provides),
        "writes": ", ".join(f"{op.slot}={op.value}" for op in component.effect),
    }
    return f"{component.name}: " + ("; ".join(f"{verb} {text}" for verb, text in parts.items() if text) or "idle")


def _either(values: Collection[int]) -> str:
    return " or ".join(map(str, sorted(values)))


def slot_report(forecast: Forecast, name: str) -> str:
    """A slot's value, and what the cleanup of each running writer would put there."""
    system, slot = forecast.system, forecast.slots[name]
    cleanups = dict(slot.cleanups)
    lines = [
        f"Slot {name} holds {_either(slot.values)}; its default is {system.defaults[name]}. Writers, in start order:"
    ]
    for position in system.writes[name]:
        writer = system.components[position]
        if not forecast.running >> position & 1:
            state = "not running"
        elif writer.cleanup == "throw":
            state = "cleanup throws"
        else:
            state = (
                f"cleanup {'restores' if writer.cleanup == 'restore' else 'resets to'} {_either(cleanups[position])}"
            )
        lines.append(f"- {writer.name}: {state}")
    return "\n".join(lines)


def plugin_report(forecast: Forecast, name: str) -> str:
    """A plugin's cleanup and, for a spare, whether it would start."""
    position = forecast.system.index[name]
    plugin = forecast.system.components[position]
    running = forecast.running >> position & 1
    text = f"Plugin {name} is {'running' if running else 'not running'}. Its cleanup {_CLEANUPS[plugin.cleanup]}"
    if running and plugin.effect and plugin.cleanup != "throw":
        left = (f"{op.slot}={_either(dict(forecast.slots[op.slot].cleanups)[position])}" for op in plugin.effect)
        text += f" ({', '.join(left)})"
    text += f" and performs {plugin.fires}." if plugin.fires else "."
    if plugin.replaces:
        text += " It fails to start." if plugin.fails else " It is able to start."
    return text


def event_report(forecast: Forecast, event: str) -> str:
    """Whose cleanup performs an irreversible action."""
    owner = next(component.name for component in forecast.system.components if component.fires == event)
    happened = "has happened" if event in forecast.fired else "has not happened yet"
    return f"Action {event} is performed each time the cleanup of {owner} runs. It {happened}."


def change_report(before: Forecast, after: Forecast, change: Change) -> str:
    """What stopped and started. Names are sorted, since the order is not the agent's to know."""
    stopped = before.system.cone(before.running, before.system.index[change.name])
    started = after.running & ~(before.running ^ stopped)
    parts = {
        "Stopped": sorted(before.system.names(stopped)),
        "Started": sorted(before.system.names(started)),
        "Did not start": [change.spare] if change.spare and change.spare not in after.active else [],
        "Performed": sorted(after.fired[len(before.fired) :]),
    }
    return " ".join(f"{label}: {', '.join(names)}." for label, names in parts.items() if names)


def what_if_report(goal: Goal, final: Forecast) -> str:
    """Pass or fail and how many slots miss, never which."""
    misses = goal.misses(final)
    broken = goal.stopped(final) or goal.overfired(final) or goal.unfired(final)
    if not misses and not broken:
        return "Pass: committing after this plan guarantees the goal."
    rest = " A requirement on running plugins or irreversible actions is not met." if broken else ""
    return f"Fail: {misses} of the {len(goal.values)} goal slots would not be guaranteed.{rest}"


def final_report(goal: Goal, final: Forecast) -> str:
    """What is wrong after `commit`, if anything."""
    faults = [
        f"{slot} ends as {_either(final.slots[slot].values)}, and had to be {value}."
        for slot, value in goal.values.items()
        if final.slots[slot].values != {value}
    ]
    faults += [f"{name} is not running." for name in goal.stopped(final)]
    faults += [f"{event} never happened." for event in goal.unfired(final)]
    return " ".join(["The goal is not guaranteed.", *faults]) if faults else "The goal holds under every order."
