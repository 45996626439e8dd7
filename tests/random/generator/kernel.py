"""A generated function, as a tree from which the shrinker can take parts without making it undefined."""
from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Callable, Iterator, NamedTuple

SUFFIX = "@"  # stands for what makes a name unique in a file of many kernels
BEFORE_ENTRY = "/* entry */"


@dataclass(frozen=True)
class Node:
    """Lines of C: `head`, the indented children, `tail`."""

    head: str
    children: tuple[Node, ...] = ()
    tail: str = ""
    simpler: tuple[str, ...] = ()  # heads that may stand for this one
    is_needed: bool = False  # it may go only together with its parent
    loops: int = 0  # that the head opens

    def lines(self, indent: str = "") -> Iterator[str]:
        yield from (indent + line for line in self.head.splitlines())
        for child in self.children:
            yield from child.lines(indent + "  " * bool(self.head))
        yield from (indent + line for line in self.tail.splitlines())

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def loop_count(self) -> int:
        return self.loops + sum(child.loop_count() for child in self.children)

    def depth(self) -> int:
        return self.loops + max((child.depth() for child in self.children), default=0)

    def map_text(self, change: Callable[[str], str]) -> Node:
        return replace(
            self,
            head=change(self.head),
            tail=change(self.tail),
            simpler=tuple(map(change, self.simpler)),
            children=tuple(child.map_text(change) for child in self.children),
        )


class Caller(NamedTuple):
    """What harness.c does around a call. It always compares errno."""

    rounding: int = 0  # to nearest, upward, downward, toward zero
    flushes_to_zero: int = 0
    compares_flags: int = 0


@dataclass(frozen=True)
class Run:
    """The inputs of one call."""

    values: tuple[int, ...]
    blocks: tuple[tuple[str, int], ...]  # of memory: what fills each, as harness.c names it, and its bytes
    pointers: tuple[tuple[int, int], ...]  # a block, and a byte in it
    caller: Caller = Caller()

    def __str__(self) -> str:
        groups = ([(value,) for value in self.values], self.blocks, self.pointers, [self.caller])
        return " ".join(
            " ".join([str(len(group))] + [str(x) for item in group for x in item]) for group in groups
        )


@dataclass(frozen=True)
class Kernel:
    seed: int
    globals: str
    function: Node
    entry: str  # a function without loops that unpacks a Run and calls the kernel
    runs: tuple[Run, ...]
    header: str = ""
    included: str = ""  # the text of part@.inc

    def text(self, suffix: str) -> str:
        parts = [self.globals, *self.function.lines(), BEFORE_ENTRY, self.entry, ""]
        return "\n".join(parts).replace(SUFFIX, suffix)

    def header_text(self, suffix: str) -> str:
        return (self.header + "\n").replace(SUFFIX, suffix)
