"""What a kernel may know about the build that will run it, and the #if lines that tell builds apart."""
from __future__ import annotations

import random
from dataclasses import dataclass, field
from typing import Callable, NamedTuple

Macros = dict[str, int | str | None]

# The values that -D may give each macro, the usual one first. None leaves it undefined.
MACROS: dict[str, tuple[int | str | None, ...]] = {
    "SIZE": (9, 1, 4, 12),
    "OFFSET": (0, 1, 2),
    "STEP": (1, 2),
    "FLAG": (0, 1),
    "REAL": ("double", "float"),
    "DEBUG": (None, 1, 0),
    "LEVEL": (None, 1, 2, 3),
    "QUIET": (1, None),
}


def usual_macros() -> Macros:
    return {name: values[0] for name, values in MACROS.items()}


def other_macros(rng: random.Random) -> Macros:
    return {name: rng.choice(values) for name, values in MACROS.items()}


def define_flags(macros: Macros) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items() if value is not None]


@dataclass(frozen=True)
class Configuration:
    """A kernel is free of undefined behaviour in this configuration, and compiles in every one."""

    macros: Macros = field(default_factory=usual_macros)
    is_clang: bool = False
    has_openmp: bool = False
    wraps: bool = False  # -fwrapv
    is_literal: bool = False  # nothing is optimized, so the floating-point environment means what it says
    may_leave_rows: bool = False  # nor does anything check a subscript against its type
    may_have_directives: bool = True  # no macro has the name of one of their words

    def defines(self, name: str) -> bool:
        return self.macros.get(name) is not None

    def number(self, name: str) -> int:
        return int(self.macros.get(name) or 0)


class Switch(NamedTuple):
    directive: str
    holds: Callable[[Configuration], bool]


# None of them holds for libclang under the usual macros.
SWITCHES = (
    Switch("#ifdef DEBUG", lambda c: c.defines("DEBUG")),
    Switch("#if defined(DEBUG) && DEBUG", lambda c: c.number("DEBUG") != 0),
    Switch("#if defined DEBUG || FLAG", lambda c: c.defines("DEBUG") or c.number("FLAG") != 0),
    Switch("#ifndef QUIET", lambda c: not c.defines("QUIET")),
    Switch("#if LEVEL > 1", lambda c: c.number("LEVEL") > 1),
    Switch("#if IS_VERBOSE", lambda c: c.number("LEVEL") > 2),  # through prelude.h
    Switch("#ifdef CHECKED", lambda c: c.defines("DEBUG")),  # likewise
    Switch("#if SIZE * STEP > 10", lambda c: c.number("SIZE") * c.number("STEP") > 10),
    Switch("#if FLAG && \\\n    LEVEL != 2", lambda c: c.number("FLAG") != 0 and c.number("LEVEL") != 2),
    Switch("#ifdef _OPENMP", lambda c: c.has_openmp),
    Switch("#if defined _OPENMP && _OPENMP >= 201307", lambda c: c.has_openmp),
    Switch("#ifdef _REENTRANT", lambda c: c.has_openmp and not c.is_clang),
    Switch("#ifndef __clang__", lambda c: not c.is_clang),
    Switch("#if __GNUC__ >= 5", lambda c: not c.is_clang),
)
