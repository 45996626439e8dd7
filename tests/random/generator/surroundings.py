"""Statements whose results depend on the caller's floating-point environment or on -fwrapv, or set errno."""
from .arrays import Records
from .context import Context, Scope
from .expressions import data_array, element, literal, subscripts
from .forms import constant
from .kernel import Node

# Each compares its result, so that no NaN or infinity hides later differences. $ lies within -0.7 and 0.8.
ERRORS = ("sqrt($ + 0.63) > 0.5", "log($ + 0.63) > -1", "exp(1000 * $) > 2")
EXCEPTIONS = ("1 / floor(4 * $) > 0.4", "$ * 1e-300 * 1e-10 > 0")


def floating_fault(context: Context, scope: Scope) -> Node:
    """Some elements set errno, raise an exception flag, or become subnormal."""
    value = f"(double){element(context, scope)}"
    if context.is_integer:
        value = f"({element(context, scope)} % 15u * 0.1 - 0.7)"
    test = context.pick(context.failing_call, context.failing_call, *EXCEPTIONS).replace("$", value)
    return Node(f"{element(context, scope, 0)} += {test} ? 1u : 2u;")


def wrapping(context: Context, scope: Scope) -> Node:
    """Signed arithmetic that overflows part of the way through a loop."""
    counter, edge = context.pick(*scope.counters), context.name("edge")
    value = context.value(lambda _: context.pick(0, 2**31 - 1, 2**31 - 3, 2**31 - 5))
    context.parameters.append((f"int {edge}", value))
    i, array = f"(int){counter.text}" if context.index_type != "int" else counter.text, data_array(context)
    if context.chance(0.3) and not isinstance(array, Records):
        # Every second or fourth iteration meets the same element.
        factor = context.pick("1073741824", "(-2147483647 - 1)")
        index = context.symbol(f"({i} * {factor} / 1073741824 + 2)", constant(0), constant(3)).form
        target = array.at(subscripts(context, scope, array.rank, 0)[:-1] + [index])
        return Node(f"{target} = {literal(context)} * {target} + ({i} + {edge} > 0);")
    test = context.pick(f"{i} + {edge} > 0", f"{i} + {edge} >= {edge}", f"{i} * 1073741824 + {edge} < 0")
    return Node(f"if ({test}) {element(context, scope)} += {literal(context)} * {element(context, scope)};")
