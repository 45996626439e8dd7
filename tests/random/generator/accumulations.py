"""Nests whose iterations share only what they accumulate: sums in order, extremes, and their near misses."""
from dataclasses import replace
from typing import Callable

from .arrays import GREATEST_INDEX, Array, new_array, new_index_array
from .checks import failing_check, indirect_call
from .context import Context, Scope
from .expressions import condition, data_condition, expression, literal, operand, subscripts
from .forms import Form, constant
from .kernel import Node
from .loops import new_loop
from .statements import bounds, statement, temporary

Parts = tuple[Callable[[Context, Scope], Node], ...]


def small_index(context: Context, scope: Scope) -> str:
    return new_index_array(context, "indices").at(subscripts(context, scope, 1, 0.1))


def accumulator(context: Context, scope: Scope) -> str:
    """A variable, a place in memory, or an element that the data picks."""
    type_name = context.pick(*context.element_types)
    if context.chance(0.7):
        start = context.pick("0", "1", "2" if context.is_integer else "-0.0")
        return context.declare(type_name, "s", start, 1)
    picked = context.symbol(small_index(context, scope), Form(), constant(GREATEST_INDEX)).form
    table = Array(context, 1, type_name)
    table.is_data = False
    return table.at([context.pick(Form(), picked)])


def ordered_sum(context: Context, scope: Scope) -> Node:
    total, value = accumulator(context, scope), expression(context, scope)
    text = context.pick(
        *[f"$ += {value};"] * 4,
        f"$ = $ + ({value});",
        f"$ -= {value};",
        f"$ = $ + {value};",
        f"$ = {literal(context)} * $ + {value};",
        f"$ += {value}, $ -= {operand(context, scope)};",
        f"$ += {condition(context, scope)} ? {value} : $;",
    )
    if context.chance(0.1):  # others see the running sum
        context.scalars.append(total)
    return Node(text.replace("$", total))


def contestant(context: Context, scope: Scope) -> tuple[str, str]:
    """A value with many ties, perhaps between zeros of both signs, and its type."""
    small = small_index(context, scope)
    if context.is_integer or not context.is_ordered:
        return context.pick((small, "int"), (f"({small} - 3)", "long"), (f"({small} * 40)", "unsigned char"))
    value = operand(context, scope)
    texts = (f"fabs(1.0 * {value})", f"(1.0 * {value})", f"(({small} - 3) * 0.0)", f"(0.5 * {small})")
    spoiled = f"({small} ? 1.0 * {value} : NAN)"
    return context.pick(*texts, spoiled, *[f"fabs{spoiled}"] * 2), context.pick(*["double"] * 5, "float")


def extreme(context: Context, scope: Scope) -> Node:
    value, type_name = contestant(context, scope)
    is_real = type_name in ("double", "float")
    best = context.declare(type_name, "best", context.pick("0", "0", "3", "-1" if is_real else "1"), 1)
    operator = context.pick(*[">", "<"] * 5, ">=", "<=")
    test = context.pick(f"{value} {operator} {best}", f"{best} {operator} {value}")
    position = f"{context.declare('long', 'at', '-1', 1)} = (long){context.pick(*scope.counters).text};"
    forms = [
        *[f"if ({test}) {best} = {value};"] * 2,
        *[f"if ({test}) {{ {best} = {value}; {position} }}"] * 3,
        f"if ({test}) {{ {position} {best} = {value}; }}",
        f"if ({test}) {{ {best} = {value}; {position.replace(' = ', ' += ')} }}",
        f"if ({test}) {best} = {value}; else {position}",
        f"{best} = {test} ? {value} : {best};",
        f"{best} = {test} ? {best} : {value};",
        f"{best} = MAX({best}, {value});",
    ]
    if is_real:
        forms.append(f"{best} = {context.pick('fmax', 'fmin')}({best}, fabs({value}));")
    return Node(context.pick(*forms))


def own_store(context: Context, scope: Scope) -> Node:
    """To an element that no other iteration touches."""
    target = Array(context, len(scope.counters), context.pick(*context.element_types))
    target.is_data = False
    return Node(f"{target.at([counter.form for counter in scope.counters])} = {expression(context, scope)};")


def tally(context: Context, scope: Scope) -> Node:
    return Node(f"{context.declare('int', 'count', '0', 1)} += {small_index(context, scope)};")


def histogram(context: Context, scope: Scope) -> Node:
    """Behind a pointer, with subscripts that may be negative or that only a size bounds."""
    bins = Array(context, 1, "unsigned", "bits")
    place = len(context.parameters) - 1
    byte = Array(context, 1, "unsigned char", "bits").at(subscripts(context, scope, 1, 0.1))
    size = context.pick(*context.sizes)
    if context.chance(0.5):
        bins.reserve([constant(600)])
        declaration, pointer = context.parameters[place]
        context.parameters[place] = (declaration, f"(unsigned *){pointer} + 300")
        bins.may_overlap = False
        index = context.pick("(char)$", "(signed char)$", "$ - 9", "(signed char)$ / 2").replace("$", byte)
        return Node(f"{bins.name}[{index}]{context.pick('++', ' += 3u', ' ^= 5u')};")
    bins.reserve([size.form + 1])
    bins.reserve([constant(1)])
    test = f"(long){byte} < (long){size.text}"
    return Node(f"if ({test}) {bins.name}[{byte}]++;")


def masked(context: Context, scope: Scope, parts: Parts) -> Node:
    declared, inner = Node(""), scope
    if context.chance(0.6):
        name = context.name("local")
        declared = Node(f"{context.pick(*context.element_types)} {name} = {expression(context, scope)};")
        declared, inner = replace(declared, is_needed=True), replace(scope, temporaries=(name,))
        declared = replace(declared, tail=f"(void){name};")
    body = [context.pick(*parts)(context, inner) for _ in range(context.pick(1, 1, 2))]
    if scope.can_continue and context.chance(0.3):
        return Node(f"if ({data_condition(context, scope)}) continue;", (declared, *body))
    return Node(f"if ({data_condition(context, scope)}) {{", (declared, *body), "}")


# Each nest draws from one of these, since most mixtures would only keep it on one thread.
THEMES: tuple[Parts, ...] = (
    *[(ordered_sum, ordered_sum, ordered_sum, own_store, tally)] * 3,
    *[(extreme, extreme, extreme, own_store, tally)] * 3,
    (histogram, histogram, own_store),
    (failing_check, indirect_call, own_store),
    (ordered_sum, extreme, histogram, failing_check, indirect_call, statement),
)


def accumulating_body(context: Context) -> list[Node]:
    for _ in range(context.pick(1, 2)):
        new_array(context, min(context.depth, context.pick(1, 2)))

    parts = context.pick(*THEMES)

    def part(scope: Scope) -> Node:
        return masked(context, scope, parts) if context.chance(0.25) else context.pick(*parts)(context, scope)

    def body(scope: Scope) -> list[Node]:
        if len(scope.counters) < context.depth:
            after = [part(scope) for _ in range(context.chance(0.2))]
            return [loop(scope), *after]
        nodes = []
        if context.chance(0.3):
            node, scope = temporary(context, scope)
            nodes.append(node)
        return nodes + [part(scope) for _ in range(context.pick(1, 1, 2, 3))]

    def loop(scope: Scope) -> Node:
        return new_loop(context, scope, *bounds(context, scope), context.chance(0.15), body)

    return [loop(Scope())]
