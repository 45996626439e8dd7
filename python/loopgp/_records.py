"""The structs of loopgp.h as values. Their fields must be in the header's order."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    path: str
    function: str
    line: int
    generation: int
    fraction: float


@dataclass(frozen=True)
class Loop:
    """A source loop, `number` being the k of Lk. `verdict` is "parallel", "restructured" or "kept"."""
    function: str
    number: int
    line: int
    column: int
    verdict: str
    reason: str
    reason_name: str | None
    advice: str | None


@dataclass(frozen=True)
class Message:
    kind: str
    path: str | None
    line: int
    column: int
    name: str
    text: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path or "loopgp", self.line, self.column) if part)
        return f"{place}: {self.kind}: {self.text} [{self.name}]"


@dataclass(frozen=True)
class RegionFacts:
    function: str
    first_loop: int
    last_loop: int
    line: int
    unit: str
    cost_as_written: float


@dataclass(frozen=True)
class Step:
    text: str
    name: str
    is_move: bool

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Node:
    """A loop or a statement of the loop tree, with `depth` loops around it."""
    depth: int
    text: str
    is_loop: bool
    source_loop: int
    tile: int
    jam: int
    unroll: int
    packs: bool
    has_threads: bool
    has_vectors: bool
    has_cursor: bool


@dataclass(frozen=True)
class Feature:
    name: str
    value: float


@dataclass(frozen=True)
class Refusal:
    """Why `step` does not apply or, without one, why a nest cannot be written."""
    step: str | None
    reason: str
    reason_name: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.step + ': ' if self.step else ''}{self.reason} [{self.reason_name}]"
