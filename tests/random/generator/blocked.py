"""Nests for what needs one exact shape: Panel, Bulk, Privatize, the shear of Relayout and aligned stores.

Only their bounds, subscripts and directions are bent, so that those steps often apply, or only just fail to.
"""
import random
from dataclasses import dataclass

from .directives import ENTRY, SIDE, SIZES
from .kernel import Kernel, Node, Run

MARGIN = 3  # around the elements that the counters name
ROW = SIDE + 2 * MARGIN
PARAMETERS = "int n, int m, int p, " + ", ".join(f"unsigned (*{name})[{ROW}]" for name in "ABC")


@dataclass
class Shapes:
    rng: random.Random
    bend: float  # the chance of each departure from the usual shape

    def usually(self, usual: str, *others: str) -> str:
        return self.rng.choice(others) if self.rng.random() < self.bend else usual

    def at(self, array: str, row: str, column: str) -> str:
        shifts = (self.usually(str(MARGIN), str(MARGIN - 1), str(MARGIN + 1)) for _ in range(2))
        return array + "".join(f"[{form} + {shift}]" for form, shift in zip((row, column), shifts))

    def loop(self, name: str, low: str, high: str, *body: Node, way: str = "up") -> Node:
        low = self.usually(low, "0", "1")
        if self.usually(way, "up", "down") == "up":
            return Node(f"for (int {name} = {low}; {name} < {high}; {name}++) {{", body, "}", loops=1)
        return Node(f"for (int {name} = {high} - 1; {name} >= {low}; {name}--) {{", body, "}", loops=1)

    def some(self, *statements: Node) -> list[Node]:
        return [statement for statement in statements if self.rng.random() < 0.3]

    def pivots(self) -> Node:
        at, pick = self.at, self.rng.choice
        factor, source = at("A", "i", "k"), at("A", *pick(("kj", "kj", "jk")))
        start = self.some(Node(f"{at('A', 'i', 'k')} += 3u * {at('A', 'k', 'k')};"))
        end = self.some(Node(f"{at('B', 'i', '0')} += {at('A', 'i', 'k')} * {at('B', 'k', '0')};"))
        if self.rng.random() < 0.4:
            start, factor = [*start, Node(f"unsigned factor = {factor} + 1u;", is_needed=True)], "factor"
        update = Node(f"{at('A', 'i', 'j')} {pick(('+=', '^=', '='))} {factor} * {source} + 5u;")
        columns = self.loop("j", pick(("0", "k", "k + 1")), pick(("n", "m", "i + 1")), update)
        rows = self.loop("i", pick(("0", "k + 1")), pick("nnm"), *start, columns, *end)
        scaling = self.loop("j", "k + 1", "n", Node(f"{at('A', 'k', 'j')} += {at('A', 'k', 'k')};"))
        return self.loop("k", "0", pick("nnp"), *self.some(scaling), rows)

    def intervals(self) -> Node:
        at, pick = self.at, self.rng.choice
        term = Node(f"{at('A', 'i', 'j')} += {at('A', 'i', 'k')} * {at('A', pick(('k', 'k + 1')), 'j')};")
        splits = self.loop("k", "i + 1", pick(("j", "j - 1")), term)
        start = self.some(Node(f"{at('A', 'i', 'j')} += {at('A', 'i + 1', 'j - 1')};"))
        end = self.some(Node(f"{at('A', 'i', 'j')} *= 3u;"))
        return self.loop("i", "0", "n", self.loop("j", "i + 1", pick("nm"), *start, splits, *end), way="down")

    def work_rows(self) -> Node:
        at = self.at

        def sweep(width: str, *subscripts: str) -> Node:
            fill = Node(f"{at('B', 'i', 'j')} = 3u * {at('A', *subscripts)} + 1u;")
            use = Node(f"{at('A', *subscripts)} += {at('B', 'i', 'j')} * {at('B', 'i', 'j - 1')};")
            return self.loop("i", "0", "n", self.loop("j", "0", width, fill), self.loop("j", "1", width, use))

        second = self.some(sweep(self.rng.choice("nm"), "i", "j"))
        return self.loop("t", "0", "p", sweep("m", "j", "i"), *second)

    def wavefronts(self) -> Node:
        square = [(row, column) for row in ("i - 1", "i", "i + 1") for column in ("j - 1", "j", "j + 1")]
        read = [("i - 1", "j"), ("i", "j - 1"), *self.rng.sample(square, 2)]
        points = " + ".join(f"3u * {self.at('A', *point)}" for point in read)
        columns = self.loop("j", self.usually("0", "i"), "m", Node(f"{self.at('A', 'i', 'j')} = {points};"))
        return self.loop("t", "0", "p", self.loop("i", "0", "n", columns))

    def sweeps(self) -> Node:
        at, pick = self.at, self.rng.choice
        product = f"{at('B', 'i', 'j - 1')} * {at('B', 'i', 'j')}"
        store = Node(f"{at('A', 'i', 'j')} {pick(('=', '+='))} {product};")
        second = self.some(Node(f"{at('C', 'i', 'j')} {pick(('=', '+='))} {at('B', 'i + 1', 'j')};"))
        return self.loop("t", "0", "p", self.loop("i", "0", "n", self.loop("j", "0", "m", store, *second)))


def new_run(rng: random.Random) -> Run:
    values = tuple(rng.choice(SIZES) for _ in range(3))
    pointers = tuple((own if rng.random() < 0.9 else 0, 0) for own in range(3))
    return Run(values, (("bits", 4 * ROW * ROW),) * 3, pointers)


def blocked_kernel(rng: random.Random, seed: int) -> Kernel:
    shapes = Shapes(rng, rng.choice((0, 0.05, 0.1)))
    draw = rng.choice((shapes.pivots, shapes.intervals, shapes.work_rows, shapes.wavefronts, shapes.sweeps))
    ending = Node("(void)n, (void)m, (void)p, (void)B, (void)C;", is_needed=True)
    function = Node(f"void kernel@({PARAMETERS}) {{ /* blocked {draw.__name__} */", (draw(), ending), "}")
    return Kernel(seed, "", function, ENTRY, tuple(new_run(rng) for _ in range(10)))
