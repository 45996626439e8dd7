"""Inputs for a kernel: sizes at the edges, short rows, and arrays that touch or overlap."""
from .arrays import Array
from .context import Context, Inputs
from .kernel import Caller, Run

EDGE_SIZES = (-1, 0, 0, 1, 1, 2, 3, 4, 5)
USUAL_SIZES = (3, 4, 5, 6, 7, 8, 9, 11, 12, 13)
LARGE_SIZES = (15, 16, 17, 19, 24, 25, 31, 32, 33, 37, 64, 65)


def choose_inputs(context: Context, sizes: tuple[int, ...], has_short_rows: bool) -> Inputs:
    inputs = dict(context.fixed_inputs)
    shared = context.pick(*sizes) if context.chance(0.3) else None
    for size in context.sizes:
        value = context.pick(*sizes) if shared is None else shared
        inputs.setdefault(size, min(max(value, size.low.constant), size.high.constant))
    for array in context.arrays:
        array.choose_pitches(inputs, has_short_rows and context.chance(0.5))
    return inputs


def can_share(first: Array, second: Array) -> bool:
    types = {first.resolved_type, second.resolved_type}
    may_alias = len(types) == 1 or "unsigned char" in types or types == {"int", "unsigned"}
    may_alias = may_alias and first.fill == second.fill
    return first is not second and first.may_overlap and second.may_overlap and may_alias


def new_caller(context: Context) -> Caller:
    if not context.configuration.is_literal:
        return Caller()
    return Caller(context.pick(0, 0, 0, 1, 2, 3), int(context.chance(0.25)), 1)


def new_run(context: Context, sizes: tuple[int, ...], has_short_rows: bool, has_overlap: bool) -> Run:
    inputs = choose_inputs(context, sizes, has_short_rows)
    arrays = context.arrays
    blocks = [(array.fill, array.bytes(inputs)) for array in arrays]
    pointers = [(index, array.origin(inputs)) for index, array in enumerate(arrays)]
    pairs = [(i, j) for i, a in enumerate(arrays) for j, b in enumerate(arrays) if can_share(a, b)]
    if has_overlap and pairs:
        host, guest = context.pick(*pairs)
        unit = arrays[guest].element_bytes
        length = blocks[host][1] // unit
        offset = unit * max(0, context.pick(0, 1, 2, length // 2, length - 2, length - 1, length - 1, length))
        blocks[host] = (blocks[host][0], max(blocks[host][1], offset + blocks[guest][1]))
        pointers[guest] = (host, offset + pointers[guest][1])
    values = tuple(compute(inputs) for compute in context.values)
    return Run(values, tuple(blocks), tuple(pointers), new_caller(context))


def new_runs(context: Context) -> tuple[Run, ...]:
    plans = [(EDGE_SIZES, False, False)] * 3 + [(USUAL_SIZES, False, False)] * 2
    plans += [
        (USUAL_SIZES, True, False),
        (USUAL_SIZES, False, True),
        (USUAL_SIZES, False, True),
        (EDGE_SIZES, True, True),
        (LARGE_SIZES, False, False),
    ]
    return tuple(new_run(context, *plan) for plan in plans)
