"""Bodies that are awkward for vectors: inner loops behind a test of data, and products of narrow integers.

Each form is drawn with its near misses, which must be kept or guarded.
"""
from .arrays import Array
from .context import Context
from .forms import constant
from .kernel import Node
from .real_data import Forms, loop

ROOM = 1500  # elements in each array here; a size is at most 19


class Awkward(Forms):
    def array(self, element: str) -> str:
        array = Array(self.context, 1, element)
        array.reserve([constant(ROOM)])
        return array.name

    def skipping_product(self) -> list[Node]:
        context, (rows, columns, depth) = self.context, (self.size() for _ in range(3))
        left, right, result = (self.array(self.element) for _ in range(3))
        miss = context.pick(*[""] * 6, "stored", "mask", "changed", "later")
        load = f"{result if miss == 'stored' else left}[i * {depth.text} + k]"
        is_named = miss == "changed" or context.chance(0.6)
        factor = "factor" if is_named else load
        tested = f"{self.array(self.element)}[k]" if miss == "mask" else factor
        holds, fails = context.pick(("{} != 0", "{} == 0"), ("{}", "!{}"), ("{} != 3", "{} == 3"))
        inner = loop(self.up_to("j", columns),
                     f"{result}[i * {columns.text} + j] += {factor} * {right}[k * {columns.text} + j];")
        body: list[Node | str] = [f"{self.element} factor = {context.pick('', '2 * ')}{load};"] * is_named
        body += ["if (k == 2) factor = 0;"] * (miss == "changed")
        if context.chance(0.4):
            body += [f"if ({fails.format(tested)}) continue;", inner]
        else:
            body += [Node(f"if ({holds.format(tested)}) {{", (inner,), "}")]
        body += [f"{left}[i * {depth.text} + k + 1] = 0;"] * (miss == "later")
        outer, middle = context.rng.sample([self.up_to("i", rows), self.up_to("k", depth)], 2)
        return [loop(outer, loop(middle, *body))]

    def narrow_product(self) -> list[Node]:
        context, (rows, columns, depth) = self.context, (self.size() for _ in range(3))
        left, right = (self.array(context.pick("unsigned char", "short")) for _ in range(2))
        result = self.array("unsigned")
        place = context.pick(f"k * {columns.text} + j", f"j * {depth.text} + k", "j + k")
        term = f"{left}[i * {depth.text} + k] * (unsigned char){right}[{place}]"
        inner = loop(self.up_to("k", depth), f"sum += {term};")
        store = f"{result}[i * {columns.text} + j] = sum;"
        middle = loop(self.up_to("j", columns), "unsigned sum = 0;", inner, store)
        return [loop(self.up_to("i", rows), middle)]


def awkward_body(context: Context) -> list[Node]:
    forms = Awkward(context)
    draw = context.pick(forms.skipping_product, forms.skipping_product, forms.narrow_product)
    return [Node("/* awkward */", is_needed=True), *draw()]
