"""Moves a part of a kernel into a file that it includes."""
import random
from dataclasses import replace

from .kernel import Kernel, Node

INCLUDE = Node('#include "part@.inc"', is_needed=True)


def cut(rng: random.Random, node: Node) -> tuple[Node, str]:
    """The node with an #include for its children, or for those of a nest in it, and their text."""
    nests = [k for k, child in enumerate(node.children) if child.loops and child.children]
    if nests and rng.random() < 0.35:
        k = rng.choice(nests)
        child, text = cut(rng, node.children[k])
        return replace(node, children=(*node.children[:k], child, *node.children[k + 1:])), text
    return replace(node, children=(INCLUDE,)), "\n".join(map(str, node.children))


def with_included_part(rng: random.Random, kernel: Kernel) -> Kernel:
    function, text = cut(rng, kernel.function)
    return replace(kernel, function=function, included=text)
