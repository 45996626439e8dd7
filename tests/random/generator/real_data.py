"""Data as real codes hold it: delay lines, colours, packed walks, neighbour lists and direction tables.

Each form is drawn with its near misses, which must be kept or guarded.
"""
from dataclasses import dataclass
from typing import Callable

from .arrays import GREATEST_ASCENT, GREATEST_INDEX, Array, RowTable, new_array, new_index_array
from .context import Context
from .expressions import literal
from .forms import Form, Symbol, constant
from .kernel import Node


def loop(head: str, *body: Node | str) -> Node:
    nodes = tuple(Node(part, is_needed=True) if isinstance(part, str) else part for part in body)
    return Node(head + " {", nodes, "}", loops=1)


@dataclass
class Forms:
    context: Context

    def size(self) -> Symbol:
        """One that is never negative."""
        context = self.context
        size = Symbol(context.name("n"), 0, constant(0), constant(19))
        context.sizes.append(size)
        value = context.value(lambda inputs: inputs[size])
        context.parameters.append((f"{context.index_type} {size.text}", value))
        return size

    def choice(self, type_name: str, *values: int) -> str:
        context, name = self.context, self.context.name("cell")
        context.parameters.append((f"{type_name} {name}", context.value(lambda _: context.pick(*values))))
        return name

    def up_to(self, name: str, end: Symbol, low: int = 0) -> str:
        return f"for ({self.context.index_type} {name} = {low}; {name} < {end.text}; {name}++)"

    def vector(self, *lengths: Form | int) -> str:
        """A plain pointer, to at least as many elements as each of these."""
        array = Array(self.context, 1, self.context.element_types[0])
        for length in lengths:
            array.reserve([Form() + length])
        return array.name

    def mixed(self, *values: str) -> str:
        return " + ".join(f"{literal(self.context)} * {value}" for value in values)

    @property
    def element(self) -> str:
        return self.context.element_types[0]

    def delay_line(self) -> list[Node]:
        context, n, taps = self.context, self.size(), self.size()
        line, shape = self.vector(n.form + taps.form + 4), self.vector(taps.form)
        source, target = self.vector(n.form), self.vector(n.form)
        offset = context.pick(taps.text, f"({taps.text} + 1)", "1", "2")
        newest = context.pick(f"{line} + {offset}", f"&{line}[{offset}]", f"oldest + {offset}")
        start = f"{self.element} *oldest = {line}, *newest = {newest};"
        if context.chance(0.25):
            start += f"\nif ({self.choice('int', 0, 0, 1)}) {context.pick('newest', 'oldest')}++;"
        walks = context.chance(0.6)
        store = f"{'*newest++' if walks else 'newest[i]'} = {source}[i];"
        sample = f"oldest[{context.pick(0, 0, 1)} + k]" if walks else "oldest[i + k]"
        read = f"total += {self.mixed(sample)} + {shape}[k];"
        body = [loop(self.up_to("k", taps), read), f"{target}[i] = total;"]
        body.insert(context.pick(0, 0, 2), store)
        nest = loop(self.up_to("i", n), f"{self.element} total = 0;", *body, *["oldest++;"] * walks)
        return [Node(start, is_needed=True), nest, *[Node("KEEP(newest - oldest);")] * context.chance(0.5)]

    def reset_pointer(self) -> list[Node]:
        context, n, m = self.context, self.size(), self.size()
        table, target = self.vector(19 * 19 + 42), self.vector(n.form)
        inner = loop(self.up_to("k", m), f"total += {self.mixed('*down')};", f"down += {n.text};")
        reset = f"down = {table} + {context.pick('(i + 1)', '(i + 1)', 'i', '(i + 2)', '2 * (i + 1)')};"
        nest = loop(self.up_to("i", n), f"{self.element} total = 0;", inner, f"{target}[i] = total;", reset)
        start = Node(f"const {self.element} *down = {table} + {context.pick(0, 0, 0, 1)};", is_needed=True)
        return [start, nest, *[Node(f"KEEP(down - {table});")] * context.chance(0.3)]

    def block_scales(self) -> list[Node]:
        context, n, m = self.context, self.size(), self.size()
        block = context.pick(self.choice(context.index_type, 1, 2, 3, 8), "4")
        shift = self.choice(context.index_type, 0, 0, 3, *[] if context.is_unsigned else [-3])
        scales, target = self.vector(19 * 19 + 8), self.vector(n.form)
        place = f"(i * {m.text} + k + {shift})"
        quotient = context.pick(f"{place} / {block}", f"{place} / {block}", f"({place} >> 1)")
        inner = loop(self.up_to("k", m), f"{target}[i] += {self.mixed(f'{scales}[{quotient} + 3]')};")
        return [loop(self.up_to("i", n), inner)]

    def scalars_by_address(self) -> list[Node]:
        """The pointer to the length is null where the original does not read it."""
        context, n, m = self.context, self.size(), self.size()
        mode, target = Symbol("mode", 0, constant(0), constant(2)), self.vector(19 * 19)
        context.sizes.append(mode)
        value, length = context.value(lambda inputs: inputs[mode]), context.value(lambda inputs: inputs[m])
        pointer = f"&({context.index_type}){{{length}}}"
        leaves = [f"if ({test} *length == 77) return;" for test in ("*mode == 7 ||", "*mode &&")]
        before = context.pick("", "KEEP(*length);", *leaves)
        is_certain = "KEEP" in before or "||" in before
        context.parameters.append(("const int *mode", f"&(int){{{value}}}"))
        argument = pointer if is_certain else f"{value} ? {pointer} : 0"
        context.parameters.append((f"const {context.index_type} *length", argument))
        head, cell = f"for ({context.index_type} k = 0; k < *length; k++)", f"{target}[i * {m.text} + k]"
        first, second = loop(head, f"{cell} = 1;"), loop(head, f"{cell} = {self.mixed(cell)};")
        otherwise = Node("} else if (*mode != 0) {", is_needed=True)
        branches = Node("if (*mode == 1) {", (first, otherwise, second), "}")
        return [Node(before, is_needed=True), loop(self.up_to("i", n), branches)]

    def colours(self) -> list[Node]:
        context, n, m = self.context, self.size(), self.size()
        grid, kind = new_array(context, 2), context.index_type
        colour = self.choice(kind, 0, 1, 0, 1, 2, *[] if context.is_unsigned else [-1, -2])
        i, outer = context.symbol("i", constant(1), n.form - 1).form, self.up_to("i", n, 1)
        j = context.symbol("j", Form(), m.form + 3).form
        steps = [(-1, 0), (1, 0), (0, -1), (0, 1)]
        steps += [context.pick((1, 1), (-2, 0), (0, 2))] * context.chance(0.25)
        reads = [grid.at([i + (di + 1), j + (dj + 1)]) for di, dj in context.rng.sample(steps, 3)]
        update = f"{grid.at([i + 1, j + 1])} = {self.mixed(*reads)};"
        if context.chance(0.5):
            start = context.pick(f"1 + (i + {colour}) % 2", f"2 - ((i + {colour}) & 1)", "1 + i % 3",
                                 f"i % 2 == {colour} ? 1 : 2", f"(i + {colour}) & 1 ? 1 : 2")
            step = context.pick(2, 2, 2, 3)
            inner = loop(f"for ({kind} j = {start}; j < {m.text}; j += {step})", update)
            if not context.is_unsigned and context.chance(0.2):
                inner = loop(f"for ({kind} j = {m.text} + 1 - ({start}); j > 0; j -= {step})", update)
            return [loop(outer, inner)]
        test = context.pick(f"(i + j) % 2 == {colour}", f"(i + j + {colour}) % 2 != 0",
                            f"(i + j + {colour}) & 1", "j % 2 == i % 2", f"(i + j) % 3 == {colour}",
                            f"((j - i) & 1) != {colour}")
        seen = context.declare("int", "seen", "0", 1) if context.chance(0.25) else ""
        update += f" {seen} = 5;" * bool(seen)
        body = context.pick(f"if ({test}) {{ {update} }}", f"if ({test}) continue;\n{update}")
        if context.chance(0.3):
            nest = loop(outer, loop(f"for (j = 1; j < {m.text}; j++)", body))
            return [Node(f"{kind} j = 0;", is_needed=True), nest, Node("KEEP(j);")]
        return [loop(outer, loop(self.up_to("j", m, 1), body))]

    def packed_walk(self) -> list[Node]:
        context, n, kind = self.context, self.size(), self.context.index_type
        packed, source = self.vector(2 * 21 * 21), self.vector(n.form + 1)
        low, high = context.pick(("0", "i + 1"), ("0", "i"), ("i", n.text), ("i + 1", n.text))
        outer = self.up_to("i", n, context.pick(0, 0, 1))
        if not context.is_unsigned and context.chance(0.3):
            outer = f"for ({kind} i = {n.text} - 1; i >= 0; i--)"
        step = context.pick(f"{high} - ({low})", f"{high} - ({low})", "i", "i + 2")
        start, cell, after = context.pick(
            (f"{kind} at = 0;", f"{packed}[at++]", []),
            (f"{self.element} *at = {packed};", "(*at++)", []),
            (f"{kind} at = 1;", f"{packed}[at + j - ({low})]", [f"at += {step};"]),
        )
        update = f"{cell} += {self.mixed(f'{source}[i]', f'{source}[j]')};"
        inner = loop(f"for ({kind} j = {low}; j < {high}; j++)", update)
        last = [Node("KEEP(at);")] * ("*" not in start and context.chance(0.2))
        return [Node(start, is_needed=True), loop(outer, inner, *after), *last]

    def neighbour_lists(self) -> list[Node]:
        context, n = self.context, self.size()
        most = (n.form + GREATEST_INDEX + 2) * GREATEST_ASCENT + GREATEST_INDEX + 2
        tables = [new_index_array(context, fill) for fill in ("ascending", "indices", "indices")]
        for table in tables:
            table.reserve([most])
        start, count, near = (table.name for table in tables)
        head, entry = context.pick(
            (f"for (int k = 0; k < {count}[i]; k++)", f"{start}[i] + k"),
            (f"const int k0 = {start}[i], k1 = {start}[i + 1];\nfor (int k = k0; k < k1; k++)", "k"),
            (f"for (int k = {start}[i + 1] - 1; k >= {start}[i]; k--)", "k"),
            (f"for (const int *k = {near} + {start}[i]; k < {near} + {start}[i + 1]; k++)", f"k - {near}"),
            (f"for (int k = 0; k < {count}[i]; k += 2)", "i + k"),
            ("for (int k = 0; k < 3; k++)", "3 * i + k"),
        )
        source, target = self.vector(most), self.vector(most)
        other = context.pick("other", f"{start}[other]", f"{start}[other] + {count}[other]", entry)
        cell = context.pick(f"{target}[i]", f"{target}[i]", f"{target}[{entry}]", f"{target}[{start}[i] + 1]")
        update = f"{cell} += {self.mixed(f'{source}[{other}]')} + ({self.element})other;"
        test = context.pick("", "", "if (other > 2) ", "if (other != 3) ", "if (other == 7) break;\n")
        inner = loop(head, f"const int other = {near}[{entry}];", test + update)
        return [loop(self.up_to("i", n), inner)]

    def chosen_rows(self) -> list[Node]:
        context, n, m = self.context, self.size(), self.size()
        i, j = context.symbol("i", Form(), n.form - 1).form, context.symbol("j", Form(), m.form - 1).form
        rows, other = RowTable(context, 2, self.element), new_array(context, 2)
        marks = new_index_array(context, "indices")
        mark = marks.at([context.pick(i, i, i + j, i + 1)])
        tests = [f"{mark} > 2", mark, f"{mark} != 3 && i + j != 4", f"!({mark} & 1)"]
        tests += [f"{other.at([i, j])} > 1 / 8.0"] * 3 * context.is_ordered
        target = rows.at([i + context.pick(0, 0, 1), j])
        source = context.pick(other, other, rows).at([i + context.pick(0, 0, 1), j])
        update = f"{context.pick(target, target, other.at([i, j]))} += {self.mixed(source)};"
        body = context.pick(f"if ({context.pick(*tests)}) {update}", f"if ({tests[0]}) continue;\n{update}",
                            f"if ({context.pick(*tests)}) {{ }} else {update}")
        return [loop(self.up_to("i", n), loop(self.up_to("j", m), body))]

    def directions(self) -> list[Node]:
        """A lattice's populations move to their neighbours. The table may hold other values by then."""
        context, n, m, kind = self.context, self.size(), self.size(), self.context.index_type
        table, values = context.name("ways") + "@", [[context.pick(-1, 0, 1) for _ in "xy"] for _ in range(4)]
        qualifier = context.pick("static const", "const", "static", "")
        rows = ", ".join(f"{{{x}, {y}}}" for x, y in values)
        context.globals.append(f"{qualifier} int {table}[4][2] = {{{rows}}};")
        if not qualifier:
            value = context.value(lambda _: context.pick(values[2][1], values[2][1], -1, 0, 1))
            context.before_call.append(f"memcpy(&{table}[2][1], &(int){{{value}}}, sizeof(int));")
        source, target = self.vector(20 * 20 * 4), self.vector(20 * 20 * 4)
        way = context.pick("q", "q", "q", "3 - q", "(q + j) % 4")
        x, y = f"i + {table}[{way}][0]", f"j + {table}[{way}][1]"
        wraps = context.chance(0.5)
        if wraps:
            x, y = f"({x} + {n.text}) % {n.text}", f"({y} + {m.text}) % {m.text}"
        heads = [f"for ({kind} i = 1; i + 1 < {n.text}; i++)", f"for ({kind} j = 1; j + 1 < {m.text}; j++)"]
        if wraps:
            end = context.pick(*[f"i < {n.text}"] * 3, f"{n.text} > 0 && i <= {n.text}")
            heads = [f"for ({kind} i = 0; {end}; i++)", f"for ({kind} j = 0; j < {m.text}; j++)"]
        own = f"(i * {m.text} + j) * 4 + q"
        moved = f"(({x}) * {m.text} + ({y})) * 4 + {context.pick('q', 'q', 'q', '0', 'q / 2')}"
        to, start = context.pick((moved, own), (moved, own), (own, moved))
        inner = loop("for (int q = 0; q < 4; q++)", f"{target}[{to}] = {self.mixed(f'{source}[{start}]')};")
        return [loop(heads[0], loop(heads[1], inner))]


FORMS: tuple[Callable[[Forms], list[Node]], ...] = (
    Forms.delay_line,
    Forms.reset_pointer,
    Forms.block_scales,
    Forms.scalars_by_address,
    Forms.colours,
    Forms.colours,
    Forms.packed_walk,
    Forms.directions,
    Forms.chosen_rows,
    Forms.neighbour_lists,
    Forms.neighbour_lists,
)


def real_data_body(context: Context) -> list[Node]:
    return [Node("/* real data */", is_needed=True), *context.pick(*FORMS)(Forms(context))]
