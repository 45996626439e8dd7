"""What the guard settles before a nest: checks that would end the program, and calls through pointers."""
from .context import Context, Scope
from .expressions import condition, expression, literal
from .kernel import Node


def failing_check(context: Context, scope: Scope) -> Node:
    """The branch looks fatal, but returns first, so that runs in which the check fails can be compared."""
    size, counter = context.pick(*context.sizes).text, context.pick(*scope.counters).text
    failure = "{ KEEP(77); return; __builtin_abort(); }"
    if context.chance(0.5):
        tests = (f"{size} > 30", f"{size} == 7 || {size} < 2", f"{counter} > 16", condition(context, scope))
        test = context.pick(*tests)
        return Node(context.pick(f"if ({test}) {failure}", f"if (!({test})) (void)0; else {failure}"))
    name = context.name("check") + "@"
    test = context.pick("count > 30", "count < 1 || count == 8", "at >= count", "at == 3", "count & 8")
    context.globals.append(
        f"static void {name}(long count, long at) {{\n  (void)count, (void)at;\n  if ({test}) {failure}\n}}"
    )
    return Node(f"{name}((long){size}, (long){counter});")


def indirect_call(context: Context, scope: Scope) -> Node:
    """The pointer leads to one of two pure functions, or to one that counts its calls."""
    type_name, stem = context.pick(*context.element_types), context.name("map")
    context.globals.append(f"static unsigned {stem}_calls@;\ntypedef struct {{ int spare; }} {stem}_tag@;")
    context.before_call.append(f"{stem}_calls@ = 0;")
    results = {"a": f"{literal(context)} * x", "b": f"x + {literal(context)}", "c": f"x + {stem}_calls@++"}
    for suffix, result in results.items():
        head = f"static {type_name} {stem}_{suffix}@({type_name} x, {stem}_tag@ *tag)"
        context.globals.append(f"{head} {{ (void)tag; return {result}; }}")
    choice = context.value(lambda _: context.pick(0, 0, 1, 1, 2))
    context.parameters.append(
        (
            f"{stem}_pointer@ {stem}",
            f"{choice} == 0 ? {stem}_a@ : {choice} == 1 ? {stem}_b@ : {stem}_c@",
        )
    )
    context.globals.append(f"typedef {type_name} (*{stem}_pointer@)({type_name}, {stem}_tag@ *);")
    callee = context.pick(stem, stem, f"(*{stem})", f"({condition(context, scope)} ? {stem} : {stem}_c@)")
    total = context.declare(type_name, "mapped", "0", 1)
    return Node(f"{total} {context.pick('=', '+=')} {callee}({expression(context, scope)}, 0);")
