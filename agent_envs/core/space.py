"""A Gymnasium space of all strings, which also survives `AsyncVectorEnv`'s shared memory."""

from collections.abc import Sequence
from multiprocessing.heap import BufferWrapper
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from agent_envs.core.errors import BackendError

_SAMPLE_LENGTH = 24
_HEADER_BYTES = 8
_SLOT_BYTES = 16 * 2**20


class TextSpace(Text):
    """Holds any `str`, and samples short ones."""

    def __init__(self) -> None:
        super().__init__(_SAMPLE_LENGTH, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "TextSpace()"


class _SharedTexts(Sequence[str]):
    """A live view of the workers' observations. Gymnasium builds it once and deep-copies it after every step."""

    def __init__(self, slots: list[BufferWrapper]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index].create_memoryview()
        size = int.from_bytes(slot[:_HEADER_BYTES])
        return str(slot[_HEADER_BYTES : _HEADER_BYTES + size], "utf-8", "surrogatepass")

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(TextSpace)
def _create(space: TextSpace, n: int = 1, ctx: Any = None) -> Any:
    # Unlike `ctx.Array`, these buffers are not zeroed, so pages that no observation reaches cost nothing.
    return [BufferWrapper(_SLOT_BYTES) for _ in range(n)]


@read_from_shared_memory.register(TextSpace)
def _read(space: TextSpace, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(TextSpace)
def _write(space: TextSpace, index: int, value: str, shared_memory: Any) -> None:
    data = value.encode("utf-8", "surrogatepass")
    if len(data) > _SLOT_BYTES - _HEADER_BYTES:
        raise BackendError(
            f"An observation of {len(data):,} bytes exceeds the {_SLOT_BYTES // 2**20} MiB of shared memory. "
            'Pass vector_kwargs={"shared_memory": False} to gym.make_vec.'
        )
    slot = shared_memory[index].create_memoryview()
    slot[: _HEADER_BYTES + len(data)] = len(data).to_bytes(_HEADER_BYTES) + data
