"""Regions, the states that steps lead to, and the candidates that a fitness sees."""
import ctypes
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from ._errors import Error, Refused
from ._native import c_string, decode, library, read, read_all
from ._records import Feature, Node, Refusal, RegionFacts, Step

Kept = TypeVar("Kept")


class cached(Generic[Kept]):
    """In Python 3.11, functools.cached_property has one lock for all instances. A state's cost would hold it
    while it waits for a fitness, which needs it for the candidate's."""

    def __init__(self, find: Callable[[Any], Kept]) -> None:
        self.find = find
        self.__doc__ = find.__doc__

    def __get__(self, instance: object, owner: object = None) -> Kept:
        if instance is None:
            return self  # type: ignore[return-value]
        found: Kept = vars(instance).setdefault(self.find.__name__, self.find(instance))
        return found


class Owner(Protocol):
    """What a region and its states keep alive."""

    def tell_of_failure(self, state: "Candidate") -> None: ...


class Candidate:
    """A nest. One that a fitness is given is valid only during that call."""

    def __init__(self, handle: int) -> None:
        self._handle: int | None = handle

    def __reduce__(self) -> str:
        raise TypeError("a state belongs to its process and never changes; copy or send its `program`")

    @property
    def _live(self) -> int:
        if not self._handle:
            raise Error("a candidate is valid only while its fitness runs")
        return self._handle

    @property
    def function(self) -> str:
        return read(RegionFacts, library.loopgp_state_region(self._live)).function

    @cached
    def program(self) -> str:
        """What led here, as `apply=` takes it. It is empty for the region as written."""
        return decode(library.loopgp_state_program(self._live))

    @cached
    def key(self) -> int:
        """Equal for equal nests of one region, wherever their cursors are."""
        return int(library.loopgp_state_key(self._live))

    @cached
    def cost(self) -> float:
        """Under the `model`, or within a fitness under the machine model. It may be infinite."""
        return self._find_cost()

    def _find_cost(self) -> float:
        return float(library.loopgp_state_cost(self._live))

    @cached
    def nodes(self) -> tuple[Node, ...]:
        """The loops and statements in preorder."""
        return read_all(Node, library.loopgp_state_node, self._live)

    @cached
    def features(self) -> dict[str, float]:
        """What the machine model counts. Every nest has the same keys, in the same order."""
        return {one.name: one.value for one in read_all(Feature, library.loopgp_state_feature, self._live)}

    @property
    def tree(self) -> str:
        """The nodes as indented text."""
        return "\n".join(describe(node) for node in self.nodes)

    @cached
    def text(self) -> str:
        """The whole C file with this nest in it. Raises Refused if it cannot be written."""
        length, why = ctypes.c_size_t(), ctypes.c_void_p()
        text = library.loopgp_state_text(self._live, ctypes.byref(length), ctypes.byref(why))
        if not text:
            raise Refused(read(Refusal, why.value)) if why.value else Error("the fitness has run out of time")
        return decode(ctypes.string_at(text, length.value))


def describe(node: Node) -> str:
    marks = {"threads": node.has_threads, "vectors": node.has_vectors, "cursor": node.has_cursor}
    line = "  " * node.depth + ("for " if node.is_loop else "") + node.text
    return line + "".join(f" [{name}]" for name, is_set in marks.items() if is_set)


def free_state(handle: int, owner: object) -> None:
    """Takes `owner` so that it lives until now."""
    library.loopgp_state_free(handle)


class State(Candidate):
    """A nest and a cursor. It never changes, so a search may keep it and go on from it many times."""

    def __init__(self, handle: int, owner: Owner) -> None:
        super().__init__(handle)
        self._owner = owner
        weakref.finalize(self, free_state, handle, owner).atexit = False

    def __repr__(self) -> str:
        return f"<State {self.program!r} of {self.function}>"

    def __deepcopy__(self, memo: object) -> "State":
        return self

    def __copy__(self) -> "State":
        return self

    def _find_cost(self) -> float:
        cost = super()._find_cost()
        self._owner.tell_of_failure(self)
        return cost

    @cached
    def steps(self) -> tuple[Step, ...]:
        """The legal moves and transformations at the cursor. `apply` also takes other arguments."""
        return read_all(Step, library.loopgp_state_step, self._live)

    def apply(self, steps: Step | str) -> "State":
        """The state after one step, or several as in "Down Tile(32)". Raises Refused with the reason."""
        after = State(library.loopgp_state_apply(self._live, c_string(str(steps))), self._owner)
        if refusal := library.loopgp_state_refusal(after._live):
            raise Refused(read(Refusal, refusal))
        return after

    def cursors(self) -> Iterator["State"]:
        """This nest with the cursor on each of its loops, in preorder."""
        first = self
        for move in "Up", "Pre":
            while further := first._moved(move):
                first = further
        return first._onward()

    def _moved(self, move: str) -> "State | None":
        try:
            return self.apply(move)
        except Refused:
            return None

    def _onward(self) -> Iterator["State"]:
        state: State | None = self
        while state:
            yield state
            if inner := state._moved("Down"):
                yield from inner._onward()
            state = state._moved("Post")


@dataclass(frozen=True)
class Region(RegionFacts):
    """A run of loops that steps work on."""
    _address: int = field(repr=False, compare=False)
    _owner: Owner = field(repr=False, compare=False)

    def start(self) -> State:
        """The region before any step, with the cursor on its first loop."""
        return State(library.loopgp_region_start(self._address), self._owner)
