"""Subscripts that nearly collide, and values that depend on the order in which they are computed.

Integers are computed unsigned, so nothing overflows; floating-point values never become integers.
"""
from .arrays import GREATEST_INDEX, Array, new_index_array
from .context import Context, Scope
from .forms import Form, Symbol, compare_without_subtracting, constant


def wrapped(context: Context, counter: Symbol) -> Form:
    """A clamped, periodic, divided or indirect subscript."""
    name, end = counter.text, counter.high + 1
    if context.chance(0.3) or counter.low.least() < 0:
        element = new_index_array(context, "indices").at([counter.form])
        return context.symbol(element, Form(), constant(GREATEST_INDEX)).form
    text = context.pick(
        f"({name} + 1) % {end.operand()}",
        f"({name} + {end - 1}) % {end.operand()}",
        f"{name} > 0 ? {name} - 1 : 0",
        f"MIN({name} + 1, {counter.high})",
        f"{name} / 2",
        f"{name} % 3",
        f"{name} >> 1",
        f"{name} & 1",
    )
    if counter.high.least() < 0 and context.is_unsigned:
        text = f"{name} / 2"
    return context.symbol(f"({text})", Form(), counter.high).form


def near(context: Context, form: Form, probability: float) -> Form:
    if not context.chance(probability):
        return form
    return (
        form + context.macro("OFFSET").form if context.odd(0.15) else form + context.pick(-1, 1, -1, 1, 2, -2)
    )


def strange_subscript(context: Context, scope: Scope) -> Form:
    first, second = context.pick(*scope.counters), context.pick(*scope.counters, *scope.indices)
    if context.odd(0.4):
        return wrapped(context, first)
    return context.pick(
        first.form + second.form,
        first.form * 2,
        first.high - first.form,
        first.low,
        first.high,
        second.form,
        second.form,
        first.form - second.form,
        constant(context.pick(0, 1, 3)),
    )


def subscripts(context: Context, scope: Scope, rank: int, offset_chance: float) -> list[Form]:
    counters = [counter.form for counter in scope.counters]
    if len(counters) > rank or context.chance(0.2):
        chosen = context.rng.sample(range(len(counters)), min(rank, len(counters)))
        counters = [counters[i] for i in (sorted(chosen) if context.chance(0.6) else chosen)]
    forms = counters + [constant(context.pick(0, 1)) for _ in range(rank - len(counters))]
    if scope.indices and context.chance(0.4):
        forms[-1] = context.pick(*scope.indices).form
    if scope.counters and context.chance(0.12):
        forms[context.rng.randrange(rank)] = strange_subscript(context, scope)
    return [near(context, form, offset_chance) for form in forms]


def data_array(context: Context) -> Array:
    return context.pick(*[array for array in context.arrays if array.is_data])


def element(context: Context, scope: Scope, offset_chance: float = 0.3) -> str:
    if scope.rows and context.chance(0.4):
        return context.pick(*scope.rows).at(near(context, scope.counters[-1].form, offset_chance))
    array = data_array(context)
    return array.at(subscripts(context, scope, array.rank, offset_chance))


def literal(context: Context) -> str:
    if context.is_integer:
        return context.pick("3u", "5u", "7u", "11u", "(2u + 1u)")
    return context.pick("0.5", "0.25", "0.3", "-0.4", "0.7f", "(1.0 / 3)")


def product(context: Context, left: str, right: str) -> str:
    if not context.is_ordered:  # gcc 12 contracts a complex product even when told not to
        return f"({left} - {right})"
    return f"(1u * {left}) * {right}" if context.is_integer else f"{left} * {right}"


def operand(context: Context, scope: Scope) -> str:
    variables = scope.temporaries * 3 + tuple(context.scalars)
    if variables and context.chance(0.4 if scope.temporaries else 0.15):
        return context.pick(*variables)
    if scope.counters and context.chance(0.08):
        return context.pick(*scope.counters, *scope.indices).text
    return element(context, scope)


def data_condition(context: Context, scope: Scope) -> str:
    value = operand(context, scope)
    if context.is_integer:
        return f"({value} & {context.pick(1, 2, 6)}) != 0"
    return f"{value} > 0.125" if context.is_ordered else f"__real__ {value} > 0"


def affine_condition(context: Context, scope: Scope) -> str:
    counter = context.pick(*scope.counters)
    other = context.pick(*[s.form for s in scope.counters + tuple(context.sizes)], counter.low, constant(3))
    if context.odd(0.15):
        return f"{counter.text} % 2 == {context.pick(0, 1)}"
    text = compare_without_subtracting(
        counter.form, context.pick("<", "<=", ">", ">=", "==", "!="), near(context, other, 0.3)
    )
    return (
        f"{text} {context.pick('&&', '||')} {affine_condition(context, scope)}"
        if context.chance(0.2)
        else text
    )


def condition(context: Context, scope: Scope) -> str:
    return (affine_condition if scope.counters and context.chance(0.6) else data_condition)(context, scope)


def invariant(context: Context, scope: Scope) -> str:
    """Something for Motion to move; a division may run only if its loop does."""
    counter = scope.counters[-1]
    if context.chance(0.3) and counter.low.least() >= 0:
        return f"(100 / {(counter.high + 1).operand()})"
    outer = Scope(scope.counters[:-1])
    return f"({literal(context)} * {element(context, outer)} + {element(context, outer)})"


def term(context: Context, scope: Scope) -> str:
    value = operand(context, scope)
    if context.chance(0.15):
        value = product(context, value, operand(context, scope))
    elif context.chance(0.08) and scope.counters:
        value = invariant(context, scope)
    elif context.chance(0.04):
        shared = f"({literal(context)} * {value} + {operand(context, scope)})"
        value = product(context, shared, shared)
    elif context.odd(0.1):
        value = f"({condition(context, scope)} ? {value} : {operand(context, scope)})"
    elif context.odd(0.12) and context.is_ordered:
        calls = (
            ["mix({}, 3)", "SCRAMBLE({})"]
            if context.is_integer
            else ["fabs({})", "sqrt(fabs({}))", "floor({})", "blend({}, 0.5)", "HALF({})"]
        )
        value = context.pick(*calls).format(value if context.is_integer else f"1.0 * {value}")
    return f"{literal(context)} * {value}"


def terms(context: Context, scope: Scope) -> list[str]:
    return [term(context, scope) for _ in range(context.pick(1, 1, 2, 2, 3))]


def expression(context: Context, scope: Scope) -> str:
    return " + ".join(terms(context, scope))
