"""Makes a failing pair smaller for as long as it fails in the same way."""
import re
from dataclasses import replace
from typing import Iterator

from .batch import Batch, Outcome, Pair
from .generator import Node

CANDIDATES_AT_ONCE = 12


def smaller_nodes(node: Node, loops_before: int) -> Iterator[tuple[Node, range]]:
    """Each with the numbers of the loops that it lacks."""
    starts = [loops_before + node.loops]
    for child in node.children:
        starts.append(starts[-1] + child.loop_count())

    def with_child(index: int, *children: Node) -> Node:
        return replace(node, children=node.children[:index] + children + node.children[index + 1:])

    for index, child in reversed(list(enumerate(node.children))):
        if not child.is_needed:
            yield with_child(index), range(starts[index] + 1, starts[index + 1] + 1)
    for index, child in enumerate(node.children):
        for smaller, lost in smaller_nodes(child, starts[index]):
            yield with_child(index, smaller), lost
    for head in node.simpler:
        yield replace(node, head=head, simpler=node.simpler[-1:] if "+" in head else ()), range(0)


def without_loops(program: str, lost: range) -> str:
    def renumber(match: re.Match[str]) -> str:
        return f"L{int(match[1]) - sum(number <= int(match[1]) for number in lost)}"

    rest = re.sub(
        r"(?<!\S)L(\d+).*?(?= L\d|$)", lambda match: "" if int(match[1]) in lost else match[0], program
    )
    return " ".join(re.sub(r"L(\d+)", renumber, rest).split())


def smaller_pairs(pair: Pair) -> Iterator[Pair]:
    program = pair.program
    steps = program.split() if program != "search" else []
    for count in sorted({len(steps), 3, 2, 1}, reverse=True):
        for start in range(len(steps) - count, -1, -1) if 0 < count <= len(steps) else ():
            rest = " ".join(steps[:start] + steps[start + count:])
            if re.match(r"L\d|$", rest):
                yield replace(pair, program=rest)
    for function, lost in smaller_nodes(pair.kernel.function, 0):
        if function != pair.kernel.function:
            yield replace(
                pair, kernel=replace(pair.kernel, function=function), program=without_loops(program, lost)
            )


def shrink(batch: Batch, failure: Outcome) -> Outcome:
    """Leaves the files of the result in the batch's folder."""
    position, since_success = 0, 0
    while since_success < len(candidates := list(smaller_pairs(failure.pair))):
        position = position if position < len(candidates) else 0
        outcomes = batch.run(candidates[position:position + CANDIDATES_AT_ONCE])
        alike = [i for i, outcome in enumerate(outcomes) if outcome.signature == failure.signature]
        if alike:
            failure, position, since_success = outcomes[alike[0]], position + alike[0], 0
        else:
            position, since_success = position + len(outcomes), since_success + len(outcomes)
    batch.run([failure.pair])
    return failure
