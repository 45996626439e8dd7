"""What the parts of the generator share while they write one kernel."""
from __future__ import annotations

import random
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Callable, NamedTuple, Sequence, TypeVar

from .configuration import MACROS, SWITCHES, Configuration
from .forms import Form, Symbol, constant
from .kernel import Node

if TYPE_CHECKING:
    from .arrays import Array, Row

T = TypeVar("T")
Inputs = dict[Symbol, int]


class Selection(NamedTuple):
    text: str
    is_first: bool  # in the build that will run


@dataclass(frozen=True)
class Scope:
    counters: tuple[Symbol, ...] = ()
    indices: tuple[Symbol, ...] = ()  # other integers in locals
    temporaries: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    loop_names: tuple[str, ...] = ()
    can_continue: bool = False


@dataclass
class Context:
    rng: random.Random
    configuration: Configuration
    index_type: str
    element_types: Sequence[str]
    depth: int  # that nests may reach
    oddness: float  # scales the chance of every unusual spelling, so that plain kernels are common too
    sizes: list[Symbol] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)
    parameters: list[tuple[str, str]] = field(default_factory=list)  # a declaration and its argument
    values: list[Callable[[Inputs], int]] = field(default_factory=list)  # for the entry's v[]
    fixed_inputs: Inputs = field(default_factory=dict)
    header: list[str] = field(default_factory=list)
    globals: list[str] = field(default_factory=list)
    before_call: list[str] = field(default_factory=list)
    after_call: list[str] = field(default_factory=list)
    locals: list[Node] = field(default_factory=list)
    endings: list[Node] = field(default_factory=list)
    deferred: list[Callable[[], str]] = field(default_factory=list)
    outer_counters: dict[str, str] = field(default_factory=dict)  # declared as in C89, with their types
    is_c89: bool = False
    is_scalar: bool = False  # small, and mostly of statements for the scalar steps
    switchiness: float = 0  # scales the chance of code that an #if selects
    failing_call: str = ""  # only one kind, since loopgp does not keep the order of EDOM and ERANGE
    serial: int = 0

    @property
    def is_unsigned(self) -> bool:
        return self.index_type in ("unsigned", "size_t")

    @property
    def is_integer(self) -> bool:
        return "unsigned" in self.element_types[0]

    @property
    def is_ordered(self) -> bool:
        return "Complex" not in self.element_types[0]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def odd(self, probability: float) -> bool:
        return self.chance(probability * self.oddness)

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def name(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def symbol(self, text: str, low: Form, high: Form) -> Symbol:
        self.serial += 1
        return Symbol(text, self.serial, low, high)

    def macro(self, name: str) -> Symbol:
        for symbol in self.fixed_inputs:
            if symbol.text == name:
                return symbol
        values = [int(value or 0) for value in MACROS[name]]
        symbol = Symbol(name, 0, constant(min(values)), constant(max(values)))
        self.fixed_inputs[symbol] = self.configuration.number(name)
        return symbol

    def value(self, compute: Callable[[Inputs], int]) -> str:
        """An integer that each run computes, as the entry spells it."""
        self.values.append(compute)
        return f"v[{len(self.values) - 1}]"

    def defer(self, render: Callable[[], str]) -> str:
        """A stand-in for text that depends on accesses yet to be generated."""
        self.deferred.append(render)
        return f"`{len(self.deferred) - 1}`"

    def select(self, first: str, second: str) -> Selection:
        """Mostly libclang sees `second` and some build gets `first`."""
        switch = self.pick(*SWITCHES)
        if self.chance(0.15):
            text = f"{switch.directive}\n{second}\n#else\n{first}\n#endif"
            return Selection(text, not switch.holds(self.configuration))
        rest = self.pick(*["#else\n"] * 3, "#elif 1\n") + second + "\n" if second else ""
        return Selection(f"{switch.directive}\n{first}\n{rest}#endif", switch.holds(self.configuration))

    def define(self, text: str) -> None:
        self.pick(self.header, self.globals).append(text)

    def keep(self, name: str) -> None:
        """Makes a local's last value part of the result, perhaps only in some builds."""
        text = f"KEEP({name});"
        if self.chance(0.5 * self.switchiness):
            text = self.pick(f"LOG({name});", self.select(text, "").text)
        self.endings.append(Node(text))

    def declare(self, type_name: str, stem: str, initial: str, kept_chance: float) -> str:
        """A variable of the whole function, whose last value may be part of the result."""
        name = self.name(stem)
        if self.odd(0.1):
            name += "_global@"
            self.globals.append(f"{self.pick('static ', '')}{type_name} {name};")
            self.before_call.append(f"{name} = {initial};")
            self.after_call.append(f"KEEP({name});")
            if stem == "s":
                cell, is_alias = self.name("cell"), self.value(lambda _: self.pick(0, 0, 1))
                self.parameters.append(
                    (f"{type_name} *{cell}", f"{is_alias} ? &{name} : &({type_name}){{2}}")
                )
                self.scalars.append(f"(*{cell})")
            return name
        self.locals.append(Node(f"{type_name} {name} = {initial};"))
        if self.chance(kept_chance):
            self.keep(name)
        return name
