"""The ways to address data. An array grows to hold every access made to it."""
from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

from .context import Context, Inputs
from .forms import Form, Symbol

# For each element type: what fills it, as harness.c names it, and its bytes.
ELEMENTS = {
    "double": ("double", 8),
    "float": ("float", 4),
    "double _Complex": ("double", 16),
    "unsigned": ("bits", 4),
    "unsigned long long": ("bits", 8),
    "unsigned char": ("bits", 1),
    "short": ("bits", 2),
    "int": ("bits", 4),
}
GREATEST_INDEX = 7  # in a block of indices
GREATEST_ASCENT = 3  # between neighbours in an ascending block


class Array:
    """`T *a`, with a flat subscript if it has several dimensions."""

    members = 1

    def __init__(self, context: Context, rank: int, type_name: str, fill: str = "") -> None:
        self.context, self.rank, self.type_name = context, rank, type_name
        self.name = context.name("a" if not fill else "index")
        self.resolved_type = str(context.configuration.macros.get(type_name, type_name))
        self.fill = fill or ELEMENTS[self.resolved_type][0]
        self.element_bytes = ELEMENTS[self.resolved_type][1]
        self.is_data = not fill
        self.is_restrict = self.is_data and context.chance(0.15)
        self.qualifier = "restrict " * self.is_restrict
        if self.is_data and context.chance(0.25 * context.switchiness):
            self.select_restrict()
        self.may_overlap = fill in ("", "indices") and not self.is_restrict
        self.pointer = f"p[{len(context.arrays)}]"
        self.biases = [0] * rank  # added to every subscript, so that none is negative
        self.uppers: list[list[Form]] = [[] for _ in range(rank)]
        self.pitches: list[Symbol] = []  # the lengths of all dimensions but the first
        self.may_be_pointed_at = True  # if it is a global
        self.pitch_is_free = True  # a run may make rows overlap
        self.spelling = context.pick("macro", "function", "pointer") if context.odd(0.3) else "plain"
        context.arrays.append(self)
        self.declare()

    def select_restrict(self) -> None:
        name = self.context.name("RESTRICT") + "@"
        selection = self.context.select(f"#define {name}", f"#define {name} __restrict")
        self.context.define(selection.text)
        self.qualifier, self.is_restrict = f"{name} ", not selection.is_first

    def new_pitch(self) -> tuple[Symbol, str]:
        pitch = Symbol(self.context.name("ld"), 0, Form(), Form())
        self.pitches.append(pitch)
        return pitch, self.context.value(lambda inputs: inputs[pitch])

    def declare_pitches(self) -> None:
        for _ in range(self.rank - 1):
            pitch, value = self.new_pitch()
            self.context.parameters.append((f"{self.context.index_type} {pitch.text}", value))

    def declare_pointer(self, declarator: str) -> None:
        declarator = declarator.replace("*", f"*{self.qualifier}")
        self.context.parameters.append((f"{self.type_name} {declarator}", self.pointer_or_global()))

    def pointer_or_global(self) -> str:
        context = self.context
        hosts = [a for a in context.arrays if isinstance(a, Global) and a.type_name == self.type_name]
        if not hosts or not self.is_data:
            return self.pointer

        def is_in_global(inputs: Inputs) -> bool:
            fits = self.bytes(inputs) <= hosts[0].bytes(inputs) and not self.origin(inputs)
            return fits and self.may_overlap and hosts[0].may_be_pointed_at and context.chance(0.3)

        choice = context.value(lambda inputs: int(is_in_global(inputs)))
        return f"{choice} ? (void *){hosts[0].name} : {self.pointer}"

    def declare(self) -> None:
        sizes = [size for size in self.context.sizes if size.form.least() >= 0]
        if sizes and self.context.chance(0.2):
            self.pitches = [self.context.pick(*sizes) for _ in range(self.rank - 1)]
        else:
            self.declare_pitches()
        self.declare_pointer(f"*{self.name}")

    def spell(self, subscripts: list[Form]) -> str:
        index = str(subscripts[0])
        for pitch, subscript in zip(self.pitches, subscripts[1:]):
            if self.spelling == "macro":
                index = f"INDEX({index}, {subscript}, {pitch.text})"
            elif self.spelling == "function":
                index = f"flat_index({index}, {subscript}, {pitch.text})"
            else:
                index = f"{index if index.isalnum() else f'({index})'} * {pitch.text} + {subscript}"
        return f"(*({self.name} + ({index})))" if self.spelling == "pointer" else f"{self.name}[{index}]"

    def reserve(self, subscripts: Sequence[Form]) -> None:
        for dimension, subscript in enumerate(subscripts):
            self.biases[dimension] = max(self.biases[dimension], -subscript.least())
            self.uppers[dimension].append(subscript.upper())

    def at(self, subscripts: Sequence[Form]) -> str:
        self.reserve(subscripts)
        return self.context.defer(lambda: self.spell([s + bias for s, bias in zip(subscripts, self.biases)]))

    def row_start(self, subscripts: Sequence[Form]) -> str:
        """The address of the row's first element, whatever the bias of the last dimension."""
        self.reserve(subscripts)
        return "&" + self.context.defer(
            lambda: self.spell([s + bias for s, bias in zip(subscripts, self.biases)] + [Form()])
        )

    def extent(self, dimension: int, inputs: Inputs | None = None) -> int:
        """For these inputs, or else for any."""
        uppers = [u.greatest() if inputs is None else u.value(inputs) for u in self.uppers[dimension]]
        return max([0] + [upper + self.biases[dimension] for upper in uppers]) + 1

    def choose_pitches(self, inputs: Inputs, may_be_short: bool) -> None:
        for dimension, pitch in enumerate(self.pitches, 1):
            if pitch not in self.context.sizes:
                extent = self.extent(dimension, inputs)
                inputs[pitch] = extent + self.context.pick(0, 0, 1, 3)
                if may_be_short and self.pitch_is_free:
                    inputs[pitch] = max(0, self.context.pick(extent - 1, extent - 1, extent - 2, 1, 0))
                    if isinstance(self, VariableLength) and not isinstance(self, RowTable):
                        inputs[pitch] = max(1, inputs[pitch])
                    elif self.rank == 2 and not self.context.is_unsigned and self.context.chance(0.25):
                        inputs[pitch] = -extent

    def origin(self, inputs: Inputs) -> int:
        """Bytes of its block before the first element, for rows that run backwards."""
        pitch = min([0] + [inputs[pitch] for pitch in self.pitches])
        return (self.extent(0, inputs) - 1) * -pitch * self.element_bytes * self.members

    def bytes(self, inputs: Inputs) -> int:
        last = self.extent(0, inputs) - 1
        for dimension, pitch in enumerate(self.pitches, 1):
            last = last * abs(inputs[pitch]) + self.extent(dimension, inputs) - 1
        return (last + 1) * self.element_bytes * self.members


class Described(Array):
    """A base and its pitches in the fields of a struct."""

    def declare(self) -> None:
        context, name = self.context, self.name
        values = [self.pointer]
        fields = f"{self.type_name} *data;"
        for dimension in range(1, self.rank):
            pitch, value = self.new_pitch()
            pitch.text = f"{name}->pitch{dimension}"
            fields += f" {context.index_type} pitch{dimension};"
            values.append(value)
        context.globals.append(f"struct {name}@ {{ {fields} }};")
        context.parameters.append(
            (f"const struct {name}@ *{name}", f"&(struct {name}@){{{', '.join(values)}}}")
        )
        self.name += "->data"


class Records(Array):
    """An array of structs, each access to one of two members."""

    members = 2

    def declare(self) -> None:
        fields = "x, y"
        if self.type_name == "unsigned" and self.context.chance(0.5):
            fields, self.members = "x : 13, y : 9", 1
        self.context.globals.append(f"struct {self.name}@ {{ {self.type_name} {fields}; }};")
        self.declare_pitches()
        self.context.parameters.append((f"struct {self.name}@ *{self.name}", self.pointer))
        self.may_overlap = False

    def at(self, subscripts: Sequence[Form]) -> str:
        return super().at(subscripts) + self.context.pick(".x", ".y")


class VariableLength(Array):
    def declare(self) -> None:
        self.declare_pitches()
        self.pitch_is_free = self.context.configuration.may_leave_rows
        self.declare_pointer(f"(*{self.name})" + "".join(f"[{pitch.text}]" for pitch in self.pitches))

    def spell(self, subscripts: list[Form]) -> str:
        return self.name + "".join(f"[{subscript}]" for subscript in subscripts)


class FixedLength(VariableLength):
    """Where the build allows it, subscripts may run past the end of a row, or start before it."""

    def __init__(self, context: Context, rank: int, type_name: str) -> None:
        leaves_rows = rank == 2 and context.configuration.may_leave_rows and context.chance(0.2)
        self.back = int(leaves_rows and not context.is_unsigned and context.chance(0.5))
        self.row_cut = context.pick(1, 1, 2, 20, 60) if leaves_rows else 0
        super().__init__(context, rank, type_name)

    def spell(self, subscripts: list[Form]) -> str:
        if self.back:
            subscripts = [subscripts[0] + 1, subscripts[1] - 1]
        return super().spell(subscripts)

    def lengths(self, inputs: Inputs | None = None) -> list[int]:
        """Of the declared dimensions; the first is enough for these inputs, or else for any."""
        lengths = [self.extent(0, inputs), *map(self.extent, range(1, self.rank))]
        if self.row_cut:
            row = max(2, lengths[1] - self.row_cut)
            lengths = [lengths[0] + self.back + lengths[1] // row, row]
        return lengths

    def dimensions(self, first: int) -> str:
        return self.context.defer(lambda: "".join(f"[{length}]" for length in self.lengths()[first:]))

    def declare(self) -> None:
        self.declare_pointer(f"(*{self.name}){self.dimensions(1)}")

    def bytes(self, inputs: Inputs) -> int:
        return math.prod(self.lengths(inputs)) * self.element_bytes


class Global(FixedLength):
    """Copied from and to its block around the call."""

    def declare(self) -> None:
        self.name += "_global@"
        self.may_overlap = False
        self.context.globals.append(
            f"{self.context.pick('static ', '')}{self.type_name} {self.name}{self.dimensions(0)};"
        )
        self.context.before_call.append(f"memcpy({self.name}, {self.pointer}, sizeof {self.name});")
        self.context.after_call.append(f"memcpy({self.pointer}, {self.name}, sizeof {self.name});")

    def bytes(self, inputs: Inputs) -> int:
        return math.prod(self.lengths()) * self.element_bytes


class RowTable(VariableLength):
    """`T **a`, with rows in any order."""

    def declare(self) -> None:
        context = self.context
        pitch = self.new_pitch()[1]
        count = context.value(lambda inputs: self.extent(0, inputs))
        context.parameters.append(
            (
                f"{self.type_name} **{self.name}",
                f"make_rows({self.pointer}, {count}, {pitch} * {self.element_bytes}, {context.pick(0, 1)})",
            )
        )


class CubeTable(RowTable):
    """`T ***a`, whose planes may share their tables of rows."""

    def declare(self) -> None:
        context = self.context
        (height, height_value), (_, width_value) = self.new_pitch(), self.new_pitch()
        planes = context.value(lambda inputs: self.extent(0, inputs))
        count = context.value(
            lambda inputs: (self.extent(0, inputs) - 1) * inputs[height] + self.extent(1, inputs)
        )
        rows = f"{self.pointer}, {count}, {width_value} * {self.element_bytes}, {context.pick(0, 1)}"
        cube = f"make_rows({rows}), {planes}, {height_value} * sizeof(void *), {context.pick(0, 1)}"
        context.parameters.append((f"{self.type_name} ***{self.name}", f"make_rows({cube})"))


class RecordTable(RowTable):
    """An array of structs, each of which points to a row."""

    def declare(self) -> None:
        super().declare()
        context = self.context
        count = context.value(lambda inputs: self.extent(0, inputs))
        context.globals.append(f"struct {self.name}@ {{ void *other; {self.type_name} *cells; }};")
        table = context.parameters.pop()[1]
        context.parameters.append((f"struct {self.name}@ *{self.name}", f"make_records({table}, {count})"))

    def spell(self, subscripts: list[Form]) -> str:
        return f"{self.name}[{subscripts[0]}].cells[{subscripts[1]}]"


class OffsetRows(RowTable):
    """Rows within one array, at offsets from a table."""

    def declare(self) -> None:
        context = self.context
        pitch, count = self.new_pitch()[1], context.value(lambda inputs: self.extent(0, inputs))
        offsets = f"make_offsets({count}, {pitch}, {context.pick(0, 1)})"
        context.parameters.append((f"const long *{self.name}_start", offsets))
        self.declare_pointer(f"*{self.name}")

    def spell(self, subscripts: list[Form]) -> str:
        return f"{self.name}[{self.name}_start[{subscripts[0]}] + {subscripts[1].operand()}]"


class Packed(Array):
    """A lower triangle, whose rows run into each other where a subscript passes the diagonal."""

    def declare(self) -> None:
        self.start = self.context.pick("{0} * ({0} + 1) / 2", "(({0} * {0} + {0}) >> 1)")
        self.declare_pointer(f"*{self.name}")

    def spell(self, subscripts: list[Form]) -> str:
        return f"{self.name}[{self.start.format(subscripts[0].operand())} + {subscripts[1].operand()}]"

    def bytes(self, inputs: Inputs) -> int:
        last = self.extent(0, inputs) - 1
        return (last * (last + 1) // 2 + self.extent(1, inputs)) * self.element_bytes


@dataclass(frozen=True)
class Row:
    """A pointer to one row of an array, held in a local."""

    name: str
    array: Array

    def at(self, subscript: Form) -> str:
        self.array.biases[-1] = max(self.array.biases[-1], -subscript.least())
        self.array.uppers[-1].append(subscript.upper())
        return self.array.context.defer(lambda: f"{self.name}[{subscript + self.array.biases[-1]}]")


def new_array(context: Context, rank: int) -> Array:
    layouts: list[type[Array]] = [Array, Array, Global] + [VariableLength, FixedLength] * (rank > 1)
    if context.odd(0.3):
        tables = {2: [RowTable, RowTable, RecordTable, OffsetRows, Packed], 3: [CubeTable] * 3}
        layouts = [Described, Records, *tables.get(rank, [])]
    return context.pick(*layouts)(context, rank, context.pick(*context.element_types))


def new_index_array(context: Context, fill: str) -> Array:
    """Small integers, which may serve as subscripts and bounds."""
    return Array(context, 1, "int", fill)
