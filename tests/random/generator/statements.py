"""Statements, blocks and nests drawn at random."""
from dataclasses import replace
from typing import Callable

from .arrays import GREATEST_ASCENT, GREATEST_INDEX, Array, Records, new_index_array
from .context import Context, Scope
from .expressions import condition, data_array, data_condition, element, expression, literal, near, operand
from .expressions import subscripts, terms
from .forms import Form, constant
from .kernel import Node
from .loops import new_loop
from .redundancies import REDUNDANCIES
from .scratch import SCRATCH_STATEMENTS, scratch_nest
from .surroundings import floating_fault, wrapping
from .switches import SWITCHED


def assign(context: Context, scope: Scope, target: str) -> Node:
    operator = context.pick("=", "=", "=", "+=", "+=", "-=", "^=" if context.is_integer else "=")
    parts = terms(context, scope)
    fewer = [parts[:i] + parts[i + 1:] for i in range(len(parts))]
    return Node(
        f"{target} {operator} {' + '.join(parts)};",
        simpler=tuple(f"{target} {operator} {' + '.join(rest) or 1};" for rest in fewer),
    )


def store(context: Context, scope: Scope) -> Node:
    if scope.temporaries and context.chance(0.15):
        return assign(context, scope, context.pick(*scope.temporaries))
    return assign(context, scope, element(context, scope, 0.15))


def scalar_store(context: Context, scope: Scope) -> Node:
    if not context.scalars or context.chance(0.3):
        context.scalars.append(context.declare(context.pick(*context.element_types), "s", "1", 0.6))
    return assign(context, scope, context.pick(*context.scalars))


def branch(context: Context, scope: Scope) -> Node:
    head = f"if ({condition(context, scope)}) {{"
    first = tuple(block(context, scope, context.pick(1, 1, 2), 0.15))
    if context.chance(0.6):
        return Node(head, first, "}")
    second = tuple(block(context, scope, 1, 0.1))
    return Node("", (Node(head, first, "}", is_needed=True), Node("else {", second, "}")))


def reduction(context: Context, scope: Scope) -> Node:
    small = new_index_array(context, "indices").at(subscripts(context, scope, 1, 0.1))
    value = operand(context, scope) if context.is_ordered else small
    type_name = context.pick(*context.element_types) if context.is_ordered else "int"
    update, type_name = context.pick(
        (f"$ += {small};", context.pick("int", "long", "unsigned char")),
        (f"$ = $ - {small};", "int"),
        (f"$ *= 2u * {small} + 1u;", "unsigned"),
        (f"$ ^= 1u << {small};", "unsigned"),
        (f"$ |= 1 << {small};", "int"),
        (f"if ({data_condition(context, scope)}) $++;", "int"),
        (f"$ += {literal(context)} * {value};", type_name),
        (f"if ({value} > $) $ = {value};", type_name),
        (f"$ = MIN($, {value});", type_name),
    )
    return Node(update.replace("$", context.declare(type_name, "total", "1", 1)))


def histogram(context: Context, scope: Scope) -> Node:
    bins = Array(context, 1, "unsigned", "bits")
    index = new_index_array(context, "indices").at(subscripts(context, scope, 1, 0.1))
    target = bins.at([context.symbol(index, Form(), constant(GREATEST_INDEX)).form])
    return Node(context.pick(f"{target}++;", f"{target} += 3u;", f"{target} = 3u * {target} + 1u;"))


def bound_in_memory(context: Context, scope: Scope) -> Node:
    """The loop's stores may change its own bound, or the indices of other statements."""
    bound, table = new_index_array(context, "indices"), new_index_array(context, "indices")
    table = context.pick(*[array for array in context.arrays if array.fill == "indices"], table)
    index = context.symbol(context.name("x"), Form(), constant(GREATEST_INDEX))
    cell, name = table.at([index.form]), index.text
    body = (
        Node(f"{cell} = ({cell} + 3) & {GREATEST_INDEX};"),
        store(context, replace(scope, indices=(index,))),
    )
    return Node(f"for (int {name} = 0; {name} < {bound.at([Form()])}; {name}++) {{", body, "}", loops=1)


def jump(context: Context, scope: Scope) -> Node:
    word = context.pick(
        *["continue"] * 8 * scope.can_continue, "break" if scope.counters else "return", "return"
    )
    return Node(f"if ({condition(context, scope)}) {word};")


def switch(context: Context, scope: Scope) -> Node:
    selector = context.pick(*scope.counters, *context.sizes).text
    ends = ["break;", "break;", "/* fall through */"] + ["continue;"] * scope.can_continue
    cases = [Node(label, (store(context, scope),), context.pick(*ends)) for label in ("case 0:", "case 2:")]
    return Node(
        f"switch ({selector} % 4) {{", (*cases, Node("default:", (store(context, scope),), "break;")), "}"
    )


def inner_while(context: Context, scope: Scope) -> Node:
    name, inner = context.name("tries"), replace(scope, can_continue=False)
    head = f"int {name} = 0;\nwhile ({data_condition(context, scope)}) {{"
    return Node(
        head, (store(context, inner), Node(f"if (++{name} == 3) break;", is_needed=True)), "}", loops=1
    )


def assertion(context: Context, scope: Scope) -> Node:
    return Node(f"assert({context.pick(*scope.counters, *context.sizes).text} < 1000);")


def row_operation(context: Context, scope: Scope) -> Node:
    """memset, memmove, or a callee with a loop, along the last dimension."""
    target, source, count = data_array(context), data_array(context), context.pick(*context.sizes)
    if isinstance(target, Records) or isinstance(source, Records) or count.form.least() < 0:
        return store(context, scope)

    def start(array: Array) -> str:
        outer = subscripts(context, scope, array.rank - 1, 0.2) if array.rank > 1 else []
        array.reserve(outer + [count.form])
        return "&" + array.at(outer + [Form()])

    size = f"{count.text} * sizeof({target.type_name})"
    if target.type_name != source.type_name or context.chance(0.2):
        return Node(f"memset({start(target)}, 0, {size});")
    if context.chance(0.3):
        if target is source:
            return Node(f"memmove({start(target)}, {start(source)}, {size});")
        target.may_overlap = target.may_be_pointed_at = source.may_be_pointed_at = False
        return Node(f"memcpy({start(target)}, {start(source)}, {size});")
    name, index = context.name("add_row") + "@", context.index_type
    context.globals.append(
        f"static void {name}({index} count, {target.type_name} *to, const {target.type_name} *from) {{\n"
        f"  for ({index} x = 0; x < count; x++) to[x] += {literal(context)} * from[x];\n}}"
    )
    return Node(f"{name}({count.text}, {start(target)}, {start(source)});")


def call(context: Context, scope: Scope) -> Node:
    array, name = data_array(context), context.name("update") + "@"
    if isinstance(array, Records):
        return store(context, scope)
    effect = f"*to = {literal(context)} * *to + by;"
    if context.chance(0.25):
        state = context.name("calls") + "@"
        context.globals.append(f"static {context.pick('', '_Thread_local ')}unsigned {state};")
        context.before_call.append(f"{state} = 2;")
        effect = f"*to = {literal(context)} * by + {state}{context.pick('', '++')};"
    context.globals.append(f"static void {name}({array.type_name} *to, {array.type_name} by) {{ {effect} }}")
    return Node(
        f"{name}(&{array.at(subscripts(context, scope, array.rank, 0.2))}, {expression(context, scope)});"
    )


def thread_state(context: Context, scope: Scope) -> Node:
    """Other threads would see the initial value."""
    name = context.name("own") + "@"
    context.globals.append(f"static _Thread_local unsigned {name};")
    context.before_call.append(f"{name} = 2;")
    return Node(f"{element(context, scope, 0)} += {name};")


def opaque_call(context: Context, scope: Scope) -> Node:
    return Node(f"KEEP({element(context, scope)});")


def configured(context: Context, scope: Scope) -> Node:
    head, tail = context.pick(("#if FLAG", "#endif"), ("if (FLAG) {", "}"), ("if (!FLAG) {", "}"))
    return Node(head, (store(context, scope),), tail)


def scratch_array(context: Context, scope: Scope) -> Node:
    """Filled, perhaps only in part, and then read."""
    name, length, type_name = (
        context.name("scratch"),
        context.pick(2, 3, 4),
        context.pick(*context.element_types),
    )
    declaration = f"{type_name} {name}[{length}] = {{0}};"
    is_shared = context.chance(0.6)
    if is_shared:
        context.locals.append(Node(declaration))
        context.endings += [Node(f"KEEP({name}[1]);")] * context.chance(0.3)
    index = context.symbol(context.name("x"), Form(), constant(length - 1))
    value = expression(context, replace(scope, counters=scope.counters + (index,)))
    fill = Node(
        f"for ({context.index_type} {index.text} = {context.pick(0, 0, 0, 1)}; {index.text} < {length}; "
        f"{index.text}++) {name}[{index.text}] = {value};",
        loops=1,
    )
    readers = replace(scope, temporaries=(f"{name}[0]", f"{name}[{length - 1}]"))
    return Node("" if is_shared else declaration, (fill, store(context, readers), store(context, readers)))


def sparse_row(context: Context, scope: Scope) -> Node:
    if not scope.counters or scope.counters[-1].low.least() < 0:
        return store(context, scope)
    row, starts, name = scope.counters[-1].form, new_index_array(context, "ascending"), context.name("e")
    entry = context.symbol(name, Form(), (row + 2) * GREATEST_ASCENT)
    column = context.symbol(
        new_index_array(context, "indices").at([entry.form]), Form(), constant(GREATEST_INDEX)
    )
    body = store(context, replace(scope, indices=(entry, column)))
    return Node(
        f"for (int {name} = {starts.at([row])}; {name} < {starts.at([row + 1])}; {name}++) {{",
        (body,),
        "}",
        loops=1,
    )


ODD_STATEMENTS: tuple[Callable[[Context, Scope], Node], ...] = (
    reduction,
    reduction,
    reduction,
    histogram,
    jump,
    switch,
    inner_while,
    assertion,
    row_operation,
    row_operation,
    call,
    call,
    thread_state,
    opaque_call,
    configured,
    scratch_array,
    scratch_array,
    *SCRATCH_STATEMENTS[2:],
    sparse_row,
    bound_in_memory,
)


def build_dependent(context: Context, scope: Scope) -> Node | None:
    """Perhaps a statement whose effect depends on the build or on the caller."""
    if not scope.counters:
        return None
    if context.chance(0.4 * context.switchiness):
        return context.pick(*SWITCHED)(context, scope)
    if context.failing_call and context.chance(0.5):
        return floating_fault(context, scope)
    if context.configuration.wraps and context.chance(0.25):
        return wrapping(context, scope)
    return None


def statement(context: Context, scope: Scope) -> Node:
    if special := build_dependent(context, scope):
        return special
    if scope.counters and context.chance(0.7 if context.is_scalar else 0.03):
        return context.pick(*REDUNDANCIES)(context, scope)
    if scope.counters and context.odd(0.3):
        return context.pick(*ODD_STATEMENTS)(context, scope)
    return context.rng.choices((store, scalar_store, branch), (16, 1, 2))[0](context, scope)


def temporary(context: Context, scope: Scope) -> tuple[Node, Scope]:
    type_name, value = context.pick(*context.element_types), expression(context, scope)
    if context.chance(0.5):
        name = f"t_{len(scope.temporaries)}"  # as in other blocks
        text = f"{type_name} {name} = {value};"
    else:
        name = context.declare(type_name, "t", "1", 0.5)
        text = f"if ({condition(context, scope)}) " * context.chance(0.15) + f"{name} = {value};"
    return Node(text, simpler=(text.replace(value, "1"),)), replace(
        scope, temporaries=scope.temporaries + (name,)
    )


def bounds(context: Context, scope: Scope) -> tuple[Form, Form]:
    size = context.sizes[len(scope.counters) % len(context.sizes)]
    low, high = Form(), (size if context.chance(0.8) else context.pick(*context.sizes)).form
    if scope.counters and context.chance(0.25):
        outer = context.pick(*scope.counters).form
        low, high = context.pick(
            (low, outer), (outer, high), (outer + 1, high), (low, outer + 1), (outer, outer + 3)
        )
    elif context.odd(0.05) and high.least() >= 0:
        high = context.symbol(f"({high} / 2)", Form(), high).form
    return near(context, low, 0.2), near(context, high, 0.2)


def nest(context: Context, scope: Scope) -> Node:
    def body(inner: Scope) -> list[Node]:
        if len(inner.counters) < context.depth and context.chance(0.5):
            return [nest(context, inner)]
        count = context.pick(1, 1, 2) if context.is_scalar else context.pick(1, 2, 2, 3)
        return block(context, inner, count, 0.5)

    if not scope.counters and not context.is_scalar and context.chance(0.07):
        return scratch_nest(context, scope)
    return new_loop(context, scope, *bounds(context, scope), context.chance(0.15), body)


def block(context: Context, scope: Scope, count: int, loop_chance: float) -> list[Node]:
    nodes = []
    for _ in range(count):
        if context.chance(0.15):
            node, scope = temporary(context, scope)
            nodes.append(node)
        is_loop = len(scope.counters) < context.depth and context.chance(loop_chance)
        nodes.append(nest(context, scope) if is_loop else statement(context, scope))
    return nodes
