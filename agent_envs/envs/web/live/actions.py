"""What an agent can do in the browser."""

from agent_envs.core.actions import Action, Param
from agent_envs.core.syntax import Command

KEYS = ("Enter", "Tab", "Escape", "Backspace", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")

_ID = Param("id", "The element's id in the page", "integer")


def _action(name: str, description: str, *params: Param, final: bool = False) -> Action:
    return Action(name, description, Command("Action", name), params, final)


ACTIONS = (
    _action("click", "Click an element.", _ID),
    _action("type", "Replace the text in a field.", _ID, Param("text", "The field's new text")),
    _action(
        "select",
        "Choose an option of a <select>; in a [multiple] one, switch it on or off.",
        _ID,
        Param("option", "The option's text"),
    ),
    _action("press", f"Press a key in the focused element: {', '.join(KEYS)}.", Param("key", "The key", choices=KEYS)),
    _action("back", "Go back to the previous page."),
    _action("finish", "Say that the task is done, and have it graded.", final=True),
)
