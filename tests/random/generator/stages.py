"""Sweeps that follow one another: through time across a swap of buffers, and as the stages of a pipeline.

Each form is drawn with its near misses, which must be kept or guarded.
"""
from typing import Callable

from .arrays import Array
from .context import Context
from .forms import constant
from .kernel import Node
from .real_data import Forms, loop

SIDE = 24  # of every plane here; a size is at most 19
Plane = Callable[[str, str], str]  # spells the element in a row and a column


def needed(text: str) -> Node:
    return Node(text, is_needed=True)


class Stages(Forms):
    def helper(self, stem: str, text: str) -> str:
        name = self.context.name(stem) + "@"
        self.context.globals.append(text.replace("$", name))
        return name

    def plane(self) -> str:
        """Not `restrict`, which a swap would break."""
        array = Array(self.context, 1, self.element)
        array.reserve([constant(SIDE * SIDE)])
        self.context.parameters[-1] = (f"{self.element} *{array.name}", self.context.parameters[-1][1])
        return array.name

    def sweep(self, target: str, sources: list[str], sizes: list[str], pitch: str, extra: str) -> Node:
        context, kind = self.context, self.context.index_type
        if len(sizes) == 1:
            centre, places = "i", ["i - 1", "i", "i + 1"]
        else:
            centre = f"i * {pitch} + j"
            places = [f"(i - 1) * {pitch} + j", f"(i + 1) * {pitch} + j", centre + " - 1", centre + " + 1"]
        places = context.rng.sample(places, context.pick(2, 3))
        reads = [f"{context.pick(*sources)}[{place}]" for place in places]
        body = context.pick("{} = {};", f"const {self.element} sum = {{1}};\n{{0}} = sum;")
        node = needed(body.format(f"{target}[{centre}]", self.mixed(*reads) + extra))
        for name, size in reversed(list(zip("ij", sizes))):
            node = loop(f"for ({kind} {name} = 1; {name} + 1 < {size}; {name}++)", node)
        return node

    def swap(self, names: list[str], may_take_addresses: bool) -> str:
        context, pointer = self.context, f"{self.element} *"
        pairs = list(zip(names, names[1:]))
        moves = " ".join(f"{to} = {source};" for to, source in pairs) + f" {names[-1]} = spare;"
        kind = context.pick("plain", "plain", "outer", "macro", *["helper"] * may_take_addresses)
        if kind == "outer":
            context.locals.append(needed(f"{pointer}spare = {names[0]};"))
            context.endings += [Node("KEEP(spare[0]);")] * context.chance(0.5)
            return f"spare = {names[0]}; {moves}"
        if kind == "macro":
            body = f"{pointer}was = one; one = two; two = was;"
            name = self.helper("SWAP", f"#define $(one, two) do {{ {body} }} while (0)")
            return " ".join(f"{name}({a}, {b});" for a, b in pairs)
        if kind == "helper":
            body = f"{pointer}was = *one; *one = *two; *two = was;"
            name = self.helper("swap", f"static void $({pointer}*one, {pointer}*two) {{ {body} }}")
            return " ".join(f"{name}(&{a}, &{b});" for a, b in pairs)
        return f"{pointer}spare = {names[0]}; {moves}"

    def time_header(self) -> tuple[str, str, str]:
        """The head, what ends the body, and the counter if the sweep may read it."""
        context, kind = self.context, self.context.index_type
        steps = self.choice(kind, 0, 1, 2, 3, 4, 7, 12)
        form = context.pick("for", "for", "for", "outer", "while", "countdown")
        if form == "countdown":
            context.endings += [Node(f"KEEP({steps});")] * context.chance(0.5)
            return f"while ({steps}--{context.pick('', ' > 0')})", "", ""
        header = context.pick(f"t = 0; t < {steps}; t++", f"t = 1; t <= {steps}; t += 2",
                              f"t = {steps}; t > 0; t--", f"t = 0; t != {steps}; t++",
                              f"t = 0; t < {steps}; ++t")
        if form == "for":
            return f"for ({kind} {header})", "", "t"
        context.locals.append(needed(f"{kind} t = 1;"))
        context.endings += [Node("KEEP(t);")] * context.chance(0.5)
        return (f"for ({header})", "", "t") if form == "outer" else (f"while (t < {steps})", "t++;", "t")

    def swapped_buffers(self) -> list[Node]:
        context = self.context
        sizes = [self.size().text for _ in range(context.pick(1, 2, 2))]
        names = [self.plane() for _ in range(context.pick(2, 2, 2, 3))]
        is_global = context.chance(0.15)
        if is_global:
            context.globals += [f"static {self.element} *{name}_global@;" for name in names]
            context.locals += [needed(f"{name}_global@ = {name};") for name in names]
            names = [name + "_global@" for name in names]
        head, step, time = self.time_header()
        sources, miss = names[:-1], context.pick(*[""] * 8, "alias", "skip", "sometimes", "moves")
        if miss == "alias" and is_global:
            current = self.helper("current", f"static {self.element} *$(void) {{ return {names[0]}; }}")
            sources = [current + "()", *sources]
            context.locals.append(needed(f"(void){sources[0]};"))
        elif miss == "alias":
            context.locals.append(needed(f"{self.element} **current = &{names[0]};\n(void)current;"))
            sources = ["(*current)"]
        extra = f" + ({self.element}){time}" if time and context.chance(0.3) else ""
        work = [self.sweep(names[-1], sources, sizes, context.pick(sizes[-1], "19"), extra)]
        work += [Node(f"{names[-1]}[0] = {names[0]}[1];")] * context.chance(0.2)
        work += [Node(f"if ({names[0]}[2] != {names[0]}[1]) continue;")] * (miss == "skip" and not step)
        work += [Node(f"{names[0]}++;")] * (miss == "moves")
        swap = self.swap(names, not is_global)
        if miss == "sometimes":
            swap = f"if ({names[0]}[2] != {names[0]}[1]) {{ {swap} }}"
        work.insert(context.pick(0, len(work), len(work)), needed(swap))
        context.endings += [Node(f"KEEP({name}[3]);") for name in names if context.chance(0.7)]
        return [loop(head, *work, *[step] * bool(step))]

    def intermediate(self, rank: int, pitch: str) -> Plane:
        """It starts with known values, so a read of what no stage has stored is defined."""
        context, name = self.context, self.context.name("between")
        kind = context.pick(*["heap", "local"] * 4, "parameter")
        if kind == "parameter":
            name = self.vector(SIDE * SIDE)
        elif kind == "heap":
            block = f"({self.element} *)calloc({SIDE * SIDE}, sizeof *{name})"
            context.locals.append(needed(f"{self.element} *{name} = {block};"))
        else:
            lengths, values = f"[{SIDE}]" * rank, "{" * rank + "1" + "}" * rank
            context.locals.append(needed(f"{self.element} {name}{lengths} = {values};"))
        is_typed, is_transposed = kind == "local", rank == 2 and context.chance(0.15)

        def at(y: str, x: str) -> str:
            if rank == 1:
                return f"{name}[{y}]"
            y, x = (x, y) if is_transposed else (y, x)
            return f"{name}[{y}][{x}]" if is_typed else f"{name}[({y}) * {pitch} + {x}]"

        context.endings += [Node(f"KEEP({at('2', '2')});")] * context.chance(0.1)
        context.endings += [needed(f"free({name});")] * (kind == "heap")
        return at

    def stage(self, target: Plane, sources: list[Plane], sizes: list[str],
              border: int, is_last: bool) -> Node:
        context, kind = self.context, self.context.index_type
        steps = ["{}", "{} - 1", "{} + 1"] if border else ["{}", "{} + 1"]
        reads = [context.pick(*sources)(context.pick(*steps).format("y"), context.pick(*steps).format("x"))
                 for _ in range(context.pick(1, 2, 2))]
        reads += [sources[-1]("y", "x")]
        if border and context.chance(0.1):
            reads[0] = context.pick(target("y - 1", "x"), sources[-1]("1", "x"))
        cell, value = target("y", "x"), self.mixed(*reads)
        body = [needed(context.pick(*[f"{cell} = {value};"] * 9, f"{cell} = 1;\n{cell} += {value};",
                                    f"if ({reads[0]} > {reads[-1]}) {cell} = {value};"))]
        if is_last and context.chance(0.25):
            radius = self.choice("int", 1, 1, 0, -1) if not context.is_unsigned else "1"
            term = self.mixed(sources[-1]("y + k", "x"))
            window = loop(f"for (int k = -{radius}; k <= {radius}; k++)", f"sum += {term};")
            body = [needed(f"{self.element} sum = 0;"), window, needed(f"{cell} = sum;")]
        for name, size in reversed(list(zip("yx", sizes))):
            head = f"for ({kind} {name} = {border}; {name} + {border} < {size}; {name}++)"
            if not context.is_unsigned and context.chance(0.15):
                head = f"for ({kind} {name} = {size} - {border + 1}; {name} >= {border}; {name}--)"
            body = [loop(head, *body)]
        return body[0]

    def pipeline(self) -> list[Node]:
        context = self.context
        sizes = [self.size().text for _ in range(context.pick(1, 2, 2))]
        pitch = context.pick(sizes[-1], sizes[-1], "20", self.choice(context.index_type, 20, 20, 19, 5))

        def image() -> Plane:
            name = self.vector(SIDE * SIDE)
            return lambda y, x: f"{name}[({y}) * {pitch} + {x}]" if len(sizes) == 2 else f"{name}[{y}]"

        planes, stages, border = [image()], [], 0
        for left in range(context.pick(1, 1, 2), -1, -1):
            if left:
                target = self.intermediate(len(sizes), pitch)
            else:
                target = planes[0] if context.chance(0.15) else image()
            stages.append(self.stage(target, planes[-2:], sizes, border, not left))
            planes.append(target)
            border += 1 if border == 0 else context.pick(1, 1, 1, 1, 0)
        if context.chance(0.2):
            return [loop(f"for (int shot = 0; shot < {self.choice('int', 1, 2, 3)}; shot++)", *stages)]
        return stages


def staged_body(context: Context) -> list[Node]:
    if context.chance(0.4):
        return [needed("/* swapped */"), *Stages(context).swapped_buffers()]
    return [needed("/* pipeline */"), *Stages(context).pipeline()]
