"""Every way to write a loop over low <= counter < high."""
from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Callable

from .arrays import Records, Row
from .context import Context, Inputs, Scope
from .forms import Form, Symbol, compare_without_subtracting, constant
from .kernel import Node

RANGES = {
    "signed char": (-(2**7), 2**7 - 1),
    "unsigned char": (0, 2**8 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**63), 2**63 - 1),
    "size_t": (0, 2**64 - 1),
}


@dataclass
class Loop:
    context: Context
    low: Form
    high: Form
    is_downward: bool
    name: str = ""
    type_name: str = ""
    step: Form = field(default_factory=lambda: constant(1))
    base: str = ""  # what the C variable adds to the counter, to bring it near a limit of its type
    before: list[str] = field(default_factory=list)
    body_start: list[Node] = field(default_factory=list)
    body_end: list[Node] = field(default_factory=list)
    also_advance: str = ""
    is_while: bool = False
    can_continue: bool = True

    def can_spell(self, form: Form) -> bool:
        return not self.context.is_unsigned or form.least() >= 0

    def bound(self, form: Form) -> str:
        return f"{self.base} + {form.operand()}" if self.base else str(form)

    def reach(self) -> tuple[list[Form], list[Form]]:
        """Forms at or below, and at or above, every value that the header computes."""
        step = self.step.greatest()
        if self.is_downward:
            return [self.low - step, self.high - 1], [self.low, self.high]
        return [self.low, self.high - 1], [self.low, self.high + (step - 1)]

    def fits(self, type_name: str) -> bool:
        (below, above), (least, greatest) = self.reach(), RANGES[type_name]
        return min(f.least() for f in below) >= least and max(f.greatest() for f in above) <= greatest

    def start(self, value: str) -> str:
        """Declares the variable in the header or, as in C89, for the whole function."""
        context, name = self.context, self.name
        known_type = context.outer_counters.get(name, self.type_name)
        if known_type != self.type_name or not (context.is_c89 or context.odd(0.1)):
            return f"{self.type_name} {name} = {value}"
        if name not in context.outer_counters:
            context.outer_counters[name] = self.type_name
            is_kept = context.chance(0.5)
            context.locals.append(Node(f"{self.type_name} {name}{' = 77' * is_kept};"))
            if is_kept:
                context.keep(name)
        return f"{name} = {value}"

    def advance(self, sign: str) -> str:
        name, spellings = self.name, [f"{self.name} {sign}= {self.step}"]
        if self.step == constant(1):
            spellings += [f"{name}{sign * 2}"] * 4 + [f"{sign * 2}{name}"]
        return self.context.pick(*spellings, f"{name} = {name} {sign} {self.step}") + self.also_advance

    def upward_condition(self, starts_at_low: bool) -> str:
        context, name, high = self.context, self.name, self.high
        if not self.can_spell(high):
            return compare_without_subtracting(Symbol(name, 0, Form(), Form()).form, "<", high)
        if context.odd(0.1) and not self.base:
            other = context.pick(*context.sizes).text + context.pick(" + 1", " + 2")
            other += " + 1" * (other == str(high))  # only the macro would hide a warning about MIN(x, x)
            return context.pick(f"{name} < MIN({high}, {other})", f"{name} < {high} && {name} <= {other}")
        spellings = [f"{name} < {self.bound(high)}"] * 3 + [f"{self.bound(high)} > {name}"]
        if self.can_spell(high - 1):
            spellings.append(f"{name} <= {self.bound(high - 1)}")
        if starts_at_low and self.step == constant(1) and (high - self.low).least() >= 0:
            spellings.append(f"{name} != {self.bound(high)}")
        return context.pick(*spellings)

    def upward(self) -> tuple[str, str]:
        context, low = self.context, self.bound(self.low)
        if context.odd(0.06) and not self.base:
            low = f"MAX({low}, {context.pick(1, 2, 5)})"
        if (
            context.odd(0.06)
            and self.can_spell(self.high)
            and self.step == constant(1)
            and not self.also_advance
        ):
            return f"FOR({self.type_name}, {self.name}, {low}, {self.bound(self.high)}) {{", "}"
        start, condition = self.start(low), self.upward_condition("MAX" not in low)
        if not self.is_while:
            return f"for ({start}; {condition}; {self.advance('+')}) {{", "}"
        self.can_continue = False
        self.before.append(start + ";")
        self.body_end.append(Node(self.advance("+") + ";", is_needed=True))
        if context.chance(0.6):
            return f"while ({condition}) {{", "}"
        return f"if ({condition}) do {{", f"}} while ({condition});"

    def downward(self) -> tuple[str, str]:
        name, context = self.name, self.context
        if context.is_unsigned or (self.step == constant(1) and context.odd(0.2)):
            start = self.start(self.bound(self.high))
            return f"for ({start}; {name}-- > {self.bound(self.low)};) {{", "}"
        condition = context.pick(f">= {self.bound(self.low)}", f"> {self.bound(self.low - 1)}")
        return (
            f"for ({self.start(self.bound(self.high - 1))}; {name} {condition}; {self.advance('-')}) {{",
            "}",
        )

    def move_near_limit(self) -> None:
        context = self.context
        self.base = context.name("base")
        below, above = self.reach()
        base_type = self.type_name if self.type_name in ("int", "long") else context.index_type
        least, greatest = RANGES[self.type_name]

        def choose(inputs: Inputs) -> int:
            lowest = least - min(form.lower().value(inputs) for form in below)
            highest = greatest - max(form.upper().value(inputs) for form in above)
            value = context.pick(lowest, highest, highest, highest - 1, 0)
            value = min(max(value, RANGES[base_type][0]), RANGES[base_type][1])
            return value - 2**64 if value >= 2**63 else value

        context.parameters.append((f"{base_type} {self.base}", context.value(choose)))

    def add_walker(self, counter: Symbol, scope: Scope) -> Scope:
        """A second index, or a pointer, that moves with the counter."""
        context, name, stride = self.context, self.context.name("w"), self.context.pick(1, 1, 2)
        travelled = (counter.form - self.low) * stride
        vectors = [a for a in context.arrays if a.is_data and a.rank == 1 and not isinstance(a, Records)]
        if vectors and context.chance(0.5):
            array = context.pick(*vectors)
            array.reserve([travelled + stride])
            self.before.append(f"{array.type_name} *{name} = &{array.at([Form()])};")
            scope = replace(scope, temporaries=scope.temporaries + (f"{name}[0]", f"(*{name})"))
        else:
            self.before.append(f"{context.index_type} {name} = 1;")
            scope = replace(
                scope, indices=scope.indices + (context.symbol(name, travelled + 1, travelled + 1),)
            )
        advance = f"{name}++" if stride == 1 else f"{name} += {stride}"
        if context.chance(0.5):
            self.also_advance = f", {advance}"
        else:
            self.can_continue = False
            self.body_end.append(Node(advance + ";", is_needed=True))
        return scope

    def add_locals(self, counter: Symbol, scope: Scope) -> Scope:
        """A row pointer or an offset, held in a local."""
        context = self.context
        tables = [a for a in context.arrays if a.rank == 2 and not isinstance(a, Records)]
        if tables and context.odd(0.15):
            row = Row(context.name("row"), context.pick(*tables))
            start = row.array.row_start([counter.form + context.pick(0, 0, 0, 1, -1)])
            self.body_start.append(Node(f"{row.array.type_name} *{row.name} = {start};"))
            scope = replace(scope, rows=scope.rows + (row,))
        if context.odd(0.08):
            name, value = context.name("o"), counter.form + context.pick(0, 1, 2)
            self.body_start.append(Node(f"const {context.index_type} {name} = {value};"))
            scope = replace(scope, indices=scope.indices + (context.symbol(name, value, value),))
        return scope


def choose_counter(loop: Loop) -> Symbol:
    context = loop.context
    loop.type_name = context.index_type
    if context.odd(0.12) and not (loop.is_downward and context.is_unsigned):
        loop.step = context.pick(constant(2), constant(2), constant(3), context.macro("STEP").form)
    if context.odd(0.12):
        narrow = ["unsigned char", "unsigned short"]
        choice = context.pick(
            *narrow, *[] if context.is_unsigned else ["signed char", "short", "int", "long"]
        )
        loop.type_name = choice if loop.fits(choice) else loop.type_name
    if (
        context.odd(0.1)
        and loop.fits(loop.type_name)
        and RANGES[loop.type_name][1] <= RANGES[context.index_type][1]
    ):
        loop.move_near_limit()
    return context.symbol(f"({loop.name} - {loop.base})" if loop.base else loop.name, loop.low, loop.high - 1)


def new_loop(
    context: Context,
    scope: Scope,
    low: Form,
    high: Form,
    is_downward: bool,
    make_body: Callable[[Scope], list[Node]],
) -> Node:
    free_names = [name for name in "ijklr" if name not in scope.loop_names]
    name = context.pick(*free_names) if context.chance(0.3) else free_names[0]
    is_while = context.odd(
        0.12
    )  # its variable is declared in the block around it, so needs a name of its own
    loop = Loop(context, low, high, is_downward, context.name(name) if is_while else name, is_while=is_while)
    scope = replace(scope, loop_names=scope.loop_names + (name,))
    if not loop.can_spell(low):
        loop.low = low - low.least()
    loop.is_downward = is_downward and loop.can_spell(high)
    counter = choose_counter(loop)
    if context.odd(0.12) and not loop.is_downward and loop.step == constant(1):
        scope = loop.add_walker(counter, scope)
    head, tail = loop.downward() if loop.is_downward else loop.upward()
    scope = loop.add_locals(counter, scope)
    body = make_body(replace(scope, counters=scope.counters + (counter,), can_continue=loop.can_continue))
    return Node("\n".join(loop.before + [head]), tuple(loop.body_start + body + loop.body_end), tail, loops=1)
