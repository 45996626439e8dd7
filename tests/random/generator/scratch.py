"""Scratch storage that an iteration fills and then reads, with near misses that carry a value or keep one.

All of it starts with known values, so a read of what an earlier iteration left is defined.
"""
from dataclasses import dataclass, replace

from .arrays import new_array
from .context import Context, Scope
from .expressions import condition, data_condition, expression, literal
from .forms import Form, constant
from .kernel import Node
from .loops import new_loop

LENGTH = 6  # of every array here; a fill takes at most four elements


def named_constant(context: Context, value: int) -> str:
    name = context.name("count") + "@"
    kind = context.pick("literal", "macro", "enum", "global", "local", "parameter")
    if kind == "literal":
        return str(value)
    if kind == "local":
        context.locals.append(Node(f"const int {name} = {value};\n(void){name};", is_needed=True))
    elif kind == "parameter":
        argument = context.value(lambda _: context.pick(1, 2, 4, value, value))
        context.parameters.append((f"int {name[:-1]}", argument))
        return name[:-1]
    else:
        forms = {"macro": "#define $ #v", "enum": "enum { $ = #v };", "global": "const int $ = #v;"}
        context.globals.append(forms[kind].replace("$", name).replace("#v", str(value)))
    return name


@dataclass
class Scratch:
    context: Context
    type_name: str
    name: str = ""
    is_array: bool = False
    is_fresh: bool = False  # each iteration has a new one, whose elements have no values yet

    def helper(self, stem: str, head: str, body: str) -> str:
        name = self.context.name(stem) + "@"
        self.context.globals.append(f"static inline {head.replace('$', name)} {{ {body} }}")
        return name

    def keep(self, statements: list[str], chance: float) -> None:
        if self.context.chance(chance):
            statements += [f"KEEP({self.name}[{k}]);" for k in range(LENGTH)]

    def declare_shared(self) -> None:
        context, type_name = self.context, self.type_name
        self.name = name = context.name("scratch")
        kind, endings = context.pick("local", "local", "global", "pointer", "member", "heap"), list[str]()
        self.is_array = kind in ("local", "global")
        if kind == "local":
            context.locals.append(Node(f"{type_name} {name}[{LENGTH}] = {{1, 2}};", is_needed=True))
            self.keep(endings, 0.4)
        elif kind == "heap":
            text = f"{type_name} *{name} = ({type_name} *)calloc({LENGTH}, sizeof *{name});"
            context.locals.append(Node(text, is_needed=True))
            self.keep(endings, 0.4)
            endings.append(f"free({name});")
        else:
            self.name = whole = name + "_global@"
            context.globals.append(f"{type_name} {whole}[{LENGTH}];")
            context.before_call.append(f"memset({whole}, 0, sizeof {whole});")
            self.keep(context.after_call, 1)
            if kind == "pointer":
                self.name = name
                context.parameters.append((f"{type_name} *{name}", whole))
            elif kind == "member":
                self.name = f"{name}->cells@"
                context.globals.append(f"struct {name}@ {{ int spare@; {type_name} *cells@; }};")
                context.parameters.append((f"struct {name}@ *{name}", f"&(struct {name}@){{0, {whole}}}"))
        context.endings += [Node(text) for text in endings]

    def declare_fresh(self, count: str) -> tuple[str, str]:
        """The statements before and after its uses."""
        self.name, self.is_fresh = self.context.name("scratch"), True
        name, type_name = self.name, self.type_name
        return self.context.pick(
            (f"{type_name} {name}[{count} + 2];", ""),
            (f"{type_name} *{name} = ({type_name} *)malloc({LENGTH} * sizeof *{name});", f"free({name});"),
        )

    def fill(self, scope: Scope, count: str) -> str:
        context, name, type_name = self.context, self.name, self.type_name
        seed, x = expression(context, scope), context.name("x")
        step = f"{literal(context)} * (seed + c)"
        bodies = [
            f"for (int c = 0; c < count; c++) to[c] = {step};",
            f"for (int c = count - 1; c >= 0; c--) if (seed != 1) to[c] = {step}; else to[c] = 2;",
            f"to[0] = seed; for (int c = 1; c < count; c++) to[c] = {literal(context)} * to[c - 1] + seed;",
            "memset(to, 0, (size_t)count * sizeof *to); to[0] += seed;",
            "while (count-- > 0) *to++ = seed;",
        ]
        misses = [
            f"for (int c = 1; c < count; c++) to[c] = {step};",
            f"for (int c = 0; c < count; c += 2) to[c] = {step};",
            f"for (int c = 0; c < count; c++) to[c] = {literal(context)} * to[c + 1] + seed;",
            f"for (int c = 0; c < count; c++) {{ if (seed == to[c + 1]) return; to[c] = {step}; }}",
            f"for (int c = 0; c < count; c++) to[c] += {step};",
        ]
        if context.chance(0.25):
            index = context.symbol(x, Form(), constant(3))
            value = expression(context, replace(scope, indices=(index,)))
            return f"for (int {x} = 0; {x} < {count}; {x}++) {name}[{x}] = {value};"
        if self.is_array and context.chance(0.2):
            return f"memset({name}, 0, sizeof {name});\n{name}[1] = {seed};"
        body = context.pick(*misses) if not self.is_fresh and context.chance(0.2) else context.pick(*bodies)
        helper = self.helper("fill", f"void $({type_name} *to, int count, {type_name} seed)", body)
        return f"{helper}({name}, {count}, {seed});"

    def read(self, count: str) -> str:
        context, name, type_name = self.context, self.name, self.type_name
        if not self.is_fresh and context.chance(0.2):
            return context.pick(f"{name}[1]", f"{name}[3]", f"{name}[{count}]")
        if context.chance(0.4):
            return context.pick(f"{name}[0]", f"{name}[{count} - 1]")
        loop = f"for (int c = 0; c < count; c++) s = {literal(context)} * s + v[c];"
        head = f"{type_name} $(const {type_name} *v, int count)"
        return f"{self.helper('sum', head, f'{type_name} s = 0; {loop} return s;')}({name}, {count})"


def result(context: Context, scope: Scope) -> str:
    counters = [counter.form for counter in scope.counters][-3:]
    return new_array(context, len(counters)).at(counters)


def guarded(context: Context, scope: Scope, chance: float, *nodes: Node) -> Node:
    if not context.chance(chance):
        return Node("", nodes)
    return Node(f"if ({context.pick(condition, data_condition)(context, scope)}) {{", nodes, "}")


def refilled_scratch(context: Context, scope: Scope) -> Node:
    scratch = Scratch(context, context.element_types[0])
    count = named_constant(context, context.pick(2, 3, 4))
    before = after = ""
    if context.chance(0.2):
        before, after = scratch.declare_fresh(count)
    else:
        scratch.declare_shared()
    text = scratch.fill(scope, count)
    fill = Node(text, is_needed=scratch.is_fresh, loops=text.startswith("for"))
    if not scratch.is_fresh:
        fill = guarded(context, scope, 0.1, fill)
    use = Node(f"{result(context, scope)} += {scratch.read(count)};")
    late = [Node(f"{scratch.name}[{count}] = {expression(context, scope)};")] * context.chance(0.2)
    parts = (fill, use, *late)
    whole = Node("{\n" + before, parts, after + "\n}") if before else Node("", parts)
    return guarded(context, scope, 0.25, whole)


def appended_list(context: Context, scope: Scope) -> Node:
    scratch, count, x = Scratch(context, context.element_types[0]), context.name("found"), context.name("x")
    scratch.declare_shared()
    inner = replace(scope, indices=(context.symbol(x, Form(), constant(1)),))
    name, value = scratch.name, expression(context, inner)
    append = context.pick(
        *[f"{name}[{count}++] = {value};", f"{{ {name}[{count}] = {value}; {count}++; }}"] * 3,
        f"{{ {name}[{count}] = {value}; {count} += 2; }}",
        f"{{ if ({x}) {name}[{count}] = {value}; {count}++; }}",
        f"{name}[++{count}] = {value};",
    )
    test, end = data_condition(context, inner), context.pick("<", "<", "<", "<=")
    gather = Node(f"for (int {x} = 0; {x} < 2; {x}++) if ({test}) {append}", loops=1)
    add = f"{result(context, scope)} += {name}[{x}];"
    use = Node(f"for (int {x} = 0; {x} {end} {count}; {x}++) {add}", loops=1)
    return Node(f"{{\nint {count} = {context.pick(0, 0, 0, 1)};\n(void){count};", (gather, use), "}")


def struct_temporary(context: Context, scope: Scope) -> Node:
    name, type_name = context.name("pair"), context.element_types[0]
    context.globals.append(f"struct {name}@ {{ {type_name} x, y; }};")
    context.locals.append(Node(f"struct {name}@ {name} = {{1, 2}};", is_needed=True))
    context.endings += [Node(f"KEEP({name}.y);")] * context.chance(0.3)
    stores = [Node(f"{name}.{field} = {expression(context, scope)};") for field in "xy"]
    use = Node(f"{result(context, scope)} += {name}.x - {name}.y;")
    if context.chance(0.4):
        head = f"void $(struct {name}@ *to, {type_name} y)"
        setter = Scratch(context, type_name).helper("set", head, "to->y = y;")
        stores[1] = Node(f"{setter}(&{name}, {expression(context, scope)});")
    order = context.pick(*[(*stores, use)] * 4, (stores[0], use, stores[1]))
    return guarded(context, scope, 0.7, *order)


def cleared_accumulator(context: Context, scope: Scope) -> Node:
    name = context.declare(context.element_types[0], "sum", context.pick("0", "0", "0", "1"), 0.4)
    add = Node(f"{name} += {expression(context, scope)};")
    use = Node(f"{result(context, scope)} = {name};")
    reset = guarded(context, scope, 0.15, Node(f"{name} = 0;"))
    return Node("", (guarded(context, scope, 0.4, add), use, reset))


SCRATCH_STATEMENTS = (*[refilled_scratch] * 4, appended_list, struct_temporary, cleared_accumulator)


def scratch_nest(context: Context, scope: Scope) -> Node:
    """Loops with nothing else in them, so that the scratch alone decides whether they get threads."""

    def body(inner: Scope) -> list[Node]:
        if len(inner.counters) < min(context.depth, 2) and context.chance(0.5):
            return [scratch_nest(context, inner)]
        return [context.pick(*SCRATCH_STATEMENTS)(context, inner) for _ in range(context.pick(1, 1, 2))]

    return new_loop(context, scope, Form(), context.pick(*context.sizes).form, context.chance(0.2), body)
