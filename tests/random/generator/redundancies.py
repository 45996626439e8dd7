"""Statements for Fold, Reuse and Inline, with near misses: values that change between two uses."""
from dataclasses import replace
from typing import Callable

from .arrays import Records
from .context import Context, Scope
from .expressions import condition, data_array, element, expression, literal, operand, product, subscripts
from .kernel import Node


def repeated(context: Context, scope: Scope) -> Node:
    """One expression on several paths, perhaps with stores to its operands in between."""
    kind, is_outer = context.element_types[0], context.chance(0.5)
    name = context.declare(kind, "r", "1", 0.5) if is_outer else context.name("r")
    left, right = element(context, scope), context.pick(name, operand(context, scope))
    shared = context.pick(f"({literal(context)} * {left} + {right})", f"({product(context, left, right)})")

    def use() -> str:
        target = context.pick(left, name, *[element(context, scope)] * 4)
        return f"{target} {context.pick('=', '+=')} {literal(context)} * {shared};"

    def part() -> str:
        test = condition(context, scope)
        shapes: list[Callable[[], str]] = [
            use,
            use,
            lambda: f"if ({test}) {use()}",
            lambda: f"if ({test}) {use()} else {use()}",
            lambda: f"if ({test}) {use()} else {context.pick(left, name)} = {literal(context)};",
            lambda: f"{element(context, scope)} = {test} ? {shared} : {right};",
        ]
        return context.pick(*shapes)()

    declaration = Node(f"{kind} " * (not is_outer) + f"{name} = {operand(context, scope)};", is_needed=True)
    parts = [Node(part()) for _ in range(context.pick(1, 2, 2, 3))]
    return Node("{", (declaration, *parts, Node(use())), "}")


def guarded_division(context: Context, scope: Scope) -> Node:
    """Computing it earlier would trap."""
    counter = context.pick(*scope.counters).text
    text = f"if ({counter} != 2) $ += 100 / ((int){counter} - 2) + 100 / ((int){counter} - 2) % 7 + 200u;"
    return Node("{", tuple(Node(text.replace("$", element(context, scope))) for _ in range(2)), "}")


# A type, and a value for it that is exact only in C's arithmetic.
CONSTANTS = (
    ("int", "7 / 2 + -7 % 3"),
    ("int", "(-1 < 1u) + (3 << 2)"),
    ("int", "SIZE + 2 * 3"),
    ("int", "FLAG ? 2 : 1 + OFFSET"),
    ("unsigned char", "(unsigned char)(200 + 100)"),
    ("unsigned", "(0u - 1u) / 1000000007u"),
    ("long", "sizeof(REAL) + 1"),
    ("_Bool", "2"),
    ("float", "0.1 + 0.2"),
    ("double", "0.1f * 3"),
    ("double", "1 / 2 + 1.0 / 3"),
    ("double", "-0.0 + 0"),
)


def constants(context: Context, scope: Scope) -> Node:
    """A local that is constant, or only on some paths."""
    choices = [c for c in CONSTANTS if not (context.is_integer and c[0] in ("float", "double"))]
    (type_name, value), name = context.pick(*choices), context.name("k")
    nodes = [Node(f"{type_name} {name} = {value};", is_needed=True)]
    for _ in range(context.pick(1, 2)):
        if context.chance(0.4):
            guard = context.pick(f"if ({condition(context, scope)}) ", f"if ({name} > 2) ", "")
            nodes.append(Node(f"{guard}{name} {context.pick('=', '+=', '/=')} {context.pick(1, 2, 3)};"))
        factor = context.pick(name, f"({name} + 1)", f"({name} / 2)", f"({name} > 1 ? 3 : 2)")
        term = f"{literal(context)} * {factor} * {operand(context, scope)}"
        if context.is_integer:
            term = f"{literal(context)} * (unsigned){factor} * {operand(context, scope)}"
        nodes.append(Node(f"{element(context, scope)} += {term};"))
    return Node("{", tuple(nodes), "}")


def callee(context: Context, scope: Scope) -> Node:
    """With early returns, recursion, assigned parameters, or names that the caller has too."""
    array, name = data_array(context), context.name("helper") + "@"
    if isinstance(array, Records):
        return repeated(context, scope)
    kind, factor = array.type_name, literal(context)
    body = context.pick(
        f"if (i > 1) return by; *to = {factor} * *to + by; return {factor} * by;",
        f"by = {factor} * by + *to; i++; return i == 2 ? by : {factor} * by;",
        f"if (i <= 0) return by; return {factor} * {name}(to, by, i - 1) + *to;",
        f"for (int j = 0; j < 3; j++) {{ if (j == i) return by; by += {factor} * *to; }} return *to;",
        f"{kind} t_0 = *to; *to = by; return {factor} * t_0 + {factor} * by + i;",
    )
    context.globals.append(f"static {kind} {name}({kind} *to, {kind} by, int i) {{ {body} }}")
    result = context.name("r")
    count = context.pick("0", "1", "2", f"(int)({context.pick(*scope.counters).text} % 3)")
    if context.is_integer:
        count = f"({count} & 3)"
    place = array.at(subscripts(context, scope, array.rank, 0.2))
    call = Node(f"{kind} {result} = {name}(&{place}, {expression(context, scope)}, {count});", is_needed=True)
    value = expression(context, replace(scope, temporaries=scope.temporaries + (result,)))
    use = Node(f"{element(context, scope)} += {literal(context)} * {result} + {value};")
    return Node("{", (call, use), "}")


REDUNDANCIES: tuple[Callable[[Context, Scope], Node], ...] = (
    repeated,
    repeated,
    repeated,
    guarded_division,
    constants,
    constants,
    callee,
    callee,
)
