"""Parses each shape of statement once. Agents repeat a few shapes, with other names and values in them."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from agent_envs.envs.db.embedded.lexer import Lexer
from agent_envs.envs.db.embedded.parsing import Node, parse

_VARYING = frozenset({TokenType.IDENTIFIER, TokenType.STRING, TokenType.NUMBER})
_MAX_SHAPES = 256
_MAX_LENGTH = 1000


@dataclass(slots=True)
class _Shape:
    tree: Node
    tokens: list[Token]
    #: The tree's leaf for each varying token, found when the shape first comes back.
    leaves: list[tuple[int, Node]] | None = None

    def refill(self, tokens: list[Token]) -> bool:
        """Put these tokens' names and values in the tree, if the parser left each in a leaf of its own."""
        if self.leaves is None:
            by_start = {leaf.meta.get("start"): leaf for leaf in self.tree.find_all(exp.Identifier, exp.Literal)}
            varying = [(index, token) for index, token in enumerate(self.tokens) if token.token_type in _VARYING]
            if not all(token.start in by_start and by_start[token.start].this == token.text for _, token in varying):
                return False
            self.leaves = [(index, by_start[token.start]) for index, token in varying]
        for index, leaf in self.leaves:
            leaf.args["this"] = tokens[index].text
        return True


#: In order of last use. A shape in use is taken out, so no two threads share a tree.
SHAPES: OrderedDict[tuple[object, ...], _Shape] = OrderedDict()


@contextmanager
def parsed(sql: str) -> Iterator[Node]:
    """The statement's tree, which must not be changed, or kept after the block."""
    lexer = Lexer(sql)
    if len(sql) > _MAX_LENGTH or lexer.first_invalid is not None:
        yield parse(sql, lexer)
        return
    key = tuple([(token.token_type, "" if token.token_type in _VARYING else token.text) for token in lexer.tokens])
    shape = SHAPES.pop(key, None)
    if shape is None or not shape.refill(lexer.tokens):
        shape = _Shape(parse(sql, lexer), lexer.tokens)
    try:
        yield shape.tree
    finally:
        SHAPES[key] = shape
        if len(SHAPES) > _MAX_SHAPES:
            SHAPES.popitem(last=False)
