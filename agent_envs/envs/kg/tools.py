"""The seven tools and the variables of one episode, over any graph."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.errors import Rejected
from agent_envs.core.syntax import Command, Line
from agent_envs.core.text import excerpt
from agent_envs.envs.kg.program import ANYTHING, ENTITY_ID, Count, Entity, Extreme, Hop, Intersection, Program, size
from agent_envs.envs.kg.task import World

FINAL_ANSWER = "final_answer"
#: Reusing a variable can double a query at each step. Official solutions have at most 13 steps.
MAX_PROGRAM_SIZE = 40

_REFERENCE = re.compile(r"(?:variable )?#([0-9]{1,9})", re.IGNORECASE)
_START = Param("variable", "An entity's name as listed, or a variable such as #0")
_SET = Param("variable", "A variable such as #0")
_RELATION = Param("relation", "A relation from get_relations")
_ATTRIBUTE = Param("attribute", "An attribute from get_attributes")


def _tool(name: str, description: str, *params: Param) -> Action:
    return Action(name, description, Command("Action", name, greedy=0), params)


TOOLS = (
    _tool("get_relations", "List the relations that lead out of an entity or of a variable's members.", _START),
    _tool("get_neighbors", "Follow a relation from an entity or variable. Makes a variable.", _START, _RELATION),
    _tool(
        "intersection",
        "Keep the members that two variables share. Makes a variable.",
        Param("variable1", _SET.description),
        Param("variable2", "Another variable"),
    ),
    _tool("get_attributes", "List the numeric and date attributes of a variable's members.", _SET),
    _tool("argmax", "Keep the members with the largest or latest value. Makes a variable.", _SET, _ATTRIBUTE),
    _tool("argmin", "Keep the members with the smallest or earliest value. Makes a variable.", _SET, _ATTRIBUTE),
    _tool("count", "Count a variable's members. Makes a variable that holds the number.", _SET),
)
ANSWER = Action(FINAL_ANSWER, "Answer with one variable, such as #2.", Line("Final Answer"), (_SET,), final=True)


def _illegal(reason: str) -> Rejected:
    return Rejected("invalid_action", reason)


class Toolbox:
    """Checks and runs calls. `strict` adds the paper's demands: list before use, equal types, no `g.` ids."""

    def __init__(self, world: World, entities: Mapping[str, str], strict: bool, staying: Collection[str] = ()) -> None:
        self.world = world
        self.entities = entities
        self.strict = strict
        self._staying = staying
        self.variables: list[Program] = []
        #: What each listing tool has shown, by tool and argument.
        self.shown: dict[tuple[str, Program], list[str]] = {}

    def prepare(self, call: Call) -> Callable[[], str]:
        """Check a call without changing anything. The result runs it and returns the observation."""
        arguments = call.arguments
        if call.name == "intersection":
            left, right = self._set(arguments["variable1"]), self._set(arguments["variable2"])
            if self.strict and self._type(left) != self._type(right):
                raise _illegal(f"The variables have different types: {self._type(left)} and {self._type(right)}.")
            return self._creation(Intersection(left, right))
        takes_entity = call.name in ("get_relations", "get_neighbors")
        source = self._start(arguments["variable"]) if takes_entity else self._set(arguments["variable"])
        if call.name == "get_neighbors":
            return self._creation(Hop(source, self._listed("get_relations", source, arguments["relation"])))
        if call.name in ("argmax", "argmin"):
            attribute = self._listed("get_attributes", source, arguments["attribute"])
            return self._creation(Extreme(source, attribute, call.name == "argmax"))
        if call.name == "count":
            return self._creation(Count(source))
        return partial(self._show, call.name, source)

    def entity(self, entity_id: str) -> Entity:
        """The starting point with this id."""
        return Entity(entity_id, entity_id in self._staying)

    def variable(self, text: str) -> Program:
        """The variable that a reference such as `#2` names."""
        reference = _REFERENCE.fullmatch(text.strip())
        if reference and int(reference[1]) < len(self.variables):
            return self.variables[int(reference[1])]
        last = len(self.variables) - 1
        known = f"The newest is #{last}." if self.variables else "There is none yet: get_neighbors makes one."
        raise _illegal(f"{excerpt(text)!r} is not a variable. {known}")

    def _set(self, text: str) -> Program:
        program = self.variable(text)
        if isinstance(program, Count):
            raise _illegal(f"{text.strip()} is a number. It can only be the final answer.")
        return program

    def _start(self, text: str) -> Program:
        entity = self.entities.get(text)
        if entity is None and not self.strict:
            text = text.strip()
            alike = {found for name, found in self.entities.items() if name.strip().casefold() == text.casefold()}
            entity = alike.pop() if len(alike) == 1 else None
        if entity is None and _REFERENCE.match(text):
            return self._set(text)
        if entity is None and not ENTITY_ID.fullmatch(text):
            names = ", ".join(map(repr, self.entities))
            raise _illegal(f"{excerpt(text)!r} is neither a variable such as #0 nor one of the entities: {names}.")
        entity = entity or text
        if self.strict and entity.startswith("g."):
            raise _illegal("Under the paper's rules, an entity whose id starts with g. cannot be used.")
        return self.entity(entity)

    def _listed(self, tool: str, source: Program, name: str) -> str:
        if self.strict and (tool, source) not in self.shown:
            raise _illegal(f"Call {tool} on this argument first.")
        name = name if self.strict else name.strip()
        if name not in (self.world.ontology.ranges if source == Entity(ANYTHING) else self._listing(tool, source)):
            raise _illegal(f"{excerpt(name, 200)!r} is not among what {tool} lists for this argument.")
        return name

    def _listing(self, tool: str, source: Program) -> list[str]:
        if (tool, source) in self.shown:
            return self.shown[tool, source]
        graph, ontology = self.world
        vocabulary = ontology.ranges if tool == "get_relations" else ontology.attributes
        return sorted(name for name in graph.properties(source) if name in vocabulary)

    def _show(self, tool: str, source: Program) -> str:
        if source == Entity(ANYTHING):
            self.shown[tool, source] = []
            return f"Observation: {ANYTHING} stands for any entity, so get_neighbors follows any relation from it"
        names = self.shown[tool, source] = self._listing(tool, source)
        return f"Observation: [{', '.join(names)}]"

    def _creation(self, program: Program) -> Callable[[], str]:
        if size(program) > MAX_PROGRAM_SIZE:
            raise _illegal(f"That variable would take more than {MAX_PROGRAM_SIZE} steps to compute.")
        return partial(self._create, program)

    def _create(self, program: Program) -> str:
        self.variables.append(program)
        kind = "is a number" if isinstance(program, Count) else f"are instances of {self._type(program)}"
        return f"Observation: variable #{len(self.variables) - 1}, which {kind}"

    def _type(self, program: Program) -> str:
        match program:
            case Hop(_, relation):
                return self.world.ontology.ranges[relation]
            case Intersection(source, _) | Extreme(source):
                return self._type(source)
        raise TypeError(f"{program} is not a set.")
