"""Bodies that are awkward for vectors: tests of data, windows of unknown size, and narrow integers.

Each form is drawn with its near misses, which must be kept or guarded.
"""
from .arrays import Array
from .context import Context
from .forms import Symbol, constant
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
        orders = [("{} > 0", "{} <= 0"), ("{} > 0.6", "{} <= 0.6")] * context.is_ordered
        holds, fails = context.pick(("{} != 0", "{} == 0"), ("{}", "!{}"), ("{} != 3", "{} == 3"), *orders)
        inner = loop(self.up_to("j", columns),
                     f"{result}[i * {columns.text} + j] += {factor} * {right}[k * {columns.text} + j];")
        body: list[Node | str] = [f"{self.element} factor = {context.pick('', '2 * ')}{load};"] * is_named
        body += ["if (k == 2) factor = 0;"] * (miss == "changed")
        behind = [Node(f"{result}[i * {columns.text}] -= 1;")] * context.chance(0.2) + [inner]
        if context.chance(0.3):
            behind.insert(0, Node(f"{self.element} scale = {right}[k];"))
            behind.append(loop(self.up_to("j", columns), f"{self.array(self.element)}[j] += scale;"))
        if context.chance(0.4):
            body += [f"if ({fails.format(tested)}) continue;", *behind]
        else:
            other = f"}} else {self.up_to('j', rows)} {self.array(self.element)}[j] += 1;"
            body += [Node(f"if ({holds.format(tested)}) {{", tuple(behind), context.pick("}", "}", other))]
        body += [f"{left}[i * {depth.text} + k + 1] = 0;"] * (miss == "later")
        outer, middle = context.rng.sample([self.up_to("i", rows), self.up_to("k", depth)], 2)
        return [loop(outer, loop(middle, *body))]

    def real_array(self) -> str:
        return self.array(self.element if self.element in ("float", "double") else "double")

    def test(self, *values: str) -> str:
        context = self.context
        limit = context.pick("0", "0.5", *values[1:])
        one = f"{context.pick(*values)} {context.pick('<', '>', '!=', '>=')} {limit}"
        return f"({one} {context.pick('&&', '||')} {self.test(*values)})" if context.chance(0.2) else one

    def term(self, *values: str) -> str:
        """It often divides by zero or overflows where the test in front of it fails."""
        context = self.context
        one, other = context.pick(*values), context.pick(*values)
        return context.pick(f"{one} / {other}", f"{one} * 1e300 * {other}", f"0.1 * {one} + 0.7", one,
                            f"-{one} / ({other} + 1)", f"({one} < 0 ? {one} / 3 : 2 / {other})")

    def branching_body(self) -> list[Node]:
        context, rows, columns = self.context, self.size(), self.size()
        left, right, extra, result = (self.real_array() for _ in range(4))
        is_sum = context.chance(0.5)
        target = f"{result}[i]" if is_sum else f"{result}[i * {columns.text} + j]"
        values = ("gap", f"{left}[i]", f"{right}[j]")
        terms = (*values, f"{extra}[{context.pick('i', 'j')}]")
        test = self.test(*values)
        store, other = (f"{target} {context.pick('+=', '-=', '=')} {self.term(*terms)};" for _ in range(2))
        code = context.pick(
            f"if ({test}) {store}", f"if ({test}) {store} else {other}", f"if ({test}) continue;\n{store}",
            f"{target} += {test} ? {self.term(*terms)} : {self.term(*terms)};",
            f"if ({test}) {{ double part = {self.term(*terms)};\n"
            f"if (part > 0) part /= gap; {target} += part; }}")
        inner = loop(self.up_to("j", columns), f"double gap = {left}[i] - {right}[j];", code)
        start = [f"{target} = -0.0;"] * (is_sum and context.chance(0.7))
        return [loop(self.up_to("i", rows), *start, inner)]

    def filter(self) -> list[Node]:
        context, rows, columns = self.context, self.size(), self.size()
        taps = Symbol(self.choice(context.index_type, 0, 1, 2, 3, 3, 4, 5, 5, 7), 0, constant(0), constant(7))
        image, weights, result = (self.array(self.element) for _ in range(3))
        is_square = context.chance(0.4)
        row = f"({'i + dy' if is_square else 'i'}) * ({columns.text} + {taps.text})"
        term = f"sum += {weights}[{f'dy * {taps.text} + ' * is_square}dx] * {image}[{row} + j + dx];"
        window = loop(self.up_to("dx", taps), term)
        if is_square:
            window = loop(self.up_to("dy", taps), window)
        body = (f"{self.element} sum = 0;", window, f"{result}[i * {columns.text} + j] = sum;")
        outer, middle = context.rng.sample([self.up_to("i", rows), self.up_to("j", columns)], 2)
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
    draw = context.pick(forms.skipping_product, forms.skipping_product, forms.branching_body,
                        forms.branching_body, forms.filter, forms.narrow_product)
    return [Node("/* awkward */", is_needed=True), *draw()]
