"""Elementwise kernels and their near misses, mostly called with one array as both input and output."""
import random

from .directives import ENTRY, PARAMETERS, SIDE, SIZES
from .kernel import Kernel, Node, Run

ELEMENTS = ("i * m + j",) * 6 + ("i * m + j + 1", "i * m + m - 1 - j", "i * m", "j * n + i")


def store(rng: random.Random) -> Node:
    target, first, second = (rng.choice(ELEMENTS) for _ in range(3))
    return Node(f"out[{target}] {rng.choice(('=', '=', '+='))} left[{first}] / 3 - right[{second}];")


def new_run(rng: random.Random) -> Run:
    values = tuple(rng.choice(SIZES) for _ in range(3))
    pointers = tuple(rng.choice(((0, 0), (0, 0), (0, 0), (0, 8), (own, 0), (own, 0))) for own in (1, 2))
    return Run(values, (("double", 8 * (SIDE * SIDE + 2)),) * 3, ((0, 0), *pointers))


def kernel_in_place(rng: random.Random, seed: int) -> Kernel:
    stores = tuple(store(rng) for _ in range(rng.choice((1, 1, 1, 2))))
    inner = Node("for (int j = 0; j < m; j++) {", stores, "}", loops=1)
    nest = Node("for (int i = 0; i < n; i++) {", (inner,), "}", loops=1)
    ending = Node("(void)n, (void)m, (void)p, (void)out, (void)left, (void)right;", is_needed=True)
    function = Node(f"void kernel@({PARAMETERS}) {{ /* in place */", (nest, ending), "}")
    return Kernel(seed, "", function, ENTRY, tuple(new_run(rng) for _ in range(10)))
