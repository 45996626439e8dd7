"""Kernels under OpenMP directives of their own. None has a race or depends on the number of threads."""
import random
from dataclasses import dataclass, field

from .kernel import Kernel, Node, Run

PARAMETERS = "int n, int m, int p, double *out, const double *left, const double *right"
ENTRY = """void entry@(const long *v, void *const *p) {
  kernel@((int)v[0], (int)v[1], (int)v[2], p[0], p[1], p[2]);
  forget_errno();
}"""
SIDE = 20  # no size is greater
SIZES = (-1, 0, 1, 2, 3, 5, 8, 9, 16, 17, SIDE)


@dataclass
class Sketch:
    """The outer loop counts `i`, and its iterations are independent once the `private` variables are."""

    rng: random.Random
    is_c89: bool
    locals: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    endings: list[str] = field(default_factory=list)
    macros: dict[str, str] = field(default_factory=dict)
    may_collapse: bool = False
    is_alone: bool = False  # it has the same results only on one thread

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def variable(self, kind: str, name: str, declarator: str = "") -> str:
        """The start of the statement that first assigns it."""
        if not self.is_c89:
            return f"{kind} {name}"
        if name not in self.private:
            self.locals.append(f"{kind} {name}{declarator} = {'{7}' if declarator else 7};")
            self.private.append(name)
            if not declarator and self.chance(0.1):  # with OpenMP it is still 7
                self.endings.append(f"KEEP({name});")
        return name

    def loop(self, counter: str, bound: str, *body: Node, first: int = 0, is_shared: bool = False) -> Node:
        start = self.variable("int", counter)
        if not is_shared and self.chance(0.15):
            self.macros["EACH@(start, x, end)"] = "for (start; x < (end); x++) {"
            self.macros["DONE@"] = "}"
            return Node(f"EACH@({start} = {first}, {counter}, {bound})", body, "DONE@", loops=1)
        return Node(f"for ({start} = {first}; {counter} < {bound}; {counter}++) {{", body, "}", loops=1)


def needed(text: str) -> Node:
    return Node(text, is_needed=True)


def product(s: Sketch) -> Node:
    s.may_collapse = True
    terms = s.loop("k", "p", Node("t += left[i * p + k] * right[j * p + k];"))
    first = needed(f"{s.variable('double', 't')} = 0.5;")
    return s.loop("j", "m", first, terms, needed("out[i * m + j] += t;"), is_shared=True)


def scaled_rows(s: Sketch) -> Node:
    row = s.loop("j", "m", Node("out[i * m + j] += t * right[k * m + j];"))
    if not s.is_c89 and row.head.startswith("for") and s.chance(0.4):
        row = Node(f"#pragma omp simd\n{row.head}", row.children, row.tail, loops=1)
    return s.loop("k", "p", needed(f"{s.variable('double', 't')} = 1.5 * left[i * p + k];"), row)


def down_columns(s: Sketch) -> Node:
    return s.loop("j", "m", Node("out[j * n + i] = 0.9 * out[(j - 1) * n + i] + left[j * n + i];"), first=1)


def through_scratch(s: Sketch) -> Node:
    declared = s.variable("double", "line", f"[{SIDE}]")
    filled = s.loop("j", "m", needed("line[j] = left[i * m + j] * right[j];"))
    used = s.loop("j", "m", needed("out[i * m + j] -= line[j] + line[m - 1 - j];"))
    head = [] if s.is_c89 else [needed(f"{declared}[{SIDE}];")]
    return Node("", (*head, Node(filled.head, filled.children, filled.tail, is_needed=True, loops=1), used))


def reduction(s: Sketch) -> Node:
    kind, operation, update, is_alone = s.rng.choice((
        ("unsigned", "+", "r += left[i * m + j] > 0;", False),
        ("unsigned", "^", "r ^= (unsigned)(100 + 90 * left[i * m + j]);", False),
        ("unsigned", "+", "r = 3 * r + (left[i * m + j] > 0);", True),
        ("unsigned", "+", "r ^= 1u + (left[i * m + j] > 0);", True),
        ("unsigned", "+", "out[i * m + j] = r++;", True),
        ("double", "+", "r += left[i * m + j];", True),
    ))
    s.is_alone |= is_alone
    s.locals.append(f"{kind} r = 5;")
    s.clauses.append(f"reduction({operation} : r)")
    s.endings.append("KEEP(r);")
    return s.loop("j", "m", needed(update))


def first_value(s: Sketch) -> Node:
    changes = s.chance(0.5)
    s.is_alone |= changes
    s.locals.append("double f = 0.25 * n;")
    s.clauses.append("firstprivate(f)")
    s.endings.append("KEEP(f);")
    return s.loop("j", "m", needed("out[i * m + j] += f * right[j];"), *[Node("f += 1;")] * changes)


def last_value(s: Sketch) -> Node:
    s.locals.append("double edge = 2;")
    s.clauses.append("lastprivate(edge)")
    s.endings.append("if (n > 0) KEEP(edge);")
    return Node("", (needed("edge = left[i];"), s.loop("j", "m", needed("out[i * m + j] *= edge;"))))


BODIES = (product, scaled_rows) * 2 + (down_columns, through_scratch, reduction, first_value, last_value)


def spelled(s: Sketch, directive: str) -> str:
    if s.chance(0.15):
        s.macros["SHARE@"] = f'_Pragma("omp {directive}")'
        return "SHARE@"
    line = f"#pragma omp {directive}"
    return s.rng.choice((line, line, line, f"#ifdef _OPENMP\n{line}\n#endif"))


def construct(s: Sketch, loop: Node, collapses: bool) -> Node:
    clauses = s.clauses + ["collapse(2)"] * collapses
    listed = [name for name in s.private if name != "i" or s.chance(0.5)]
    clauses += [f"private({', '.join(listed)})"] * bool(listed)
    # libomp steals dynamic chunks, and then takes `lastprivate` from whichever iteration a thread ran last.
    kinds = ["static", "static, 3"] + ["dynamic"] * ("lastprivate(edge)" not in clauses)
    clauses += [f"schedule({s.rng.choice(kinds)})"] * s.chance(0.6)
    teams = ("num_threads(1)", "if (0)") if s.is_alone else ("", "", "", "if (n > 4)", "num_threads(2)")
    team = s.rng.choice(teams)
    s.rng.shuffle(clauses)
    is_split = s.chance(0.25)
    directive = " ".join(["for", *clauses] if is_split else ["parallel for", team, *clauses])
    shared = Node(f"{spelled(s, directive)}\n{loop.head}", loop.children, loop.tail, loops=1)
    return Node(f"#pragma omp parallel {team}\n{{", (shared,), "}") if is_split else shared


def new_run(rng: random.Random) -> Run:
    values = tuple(rng.choice(SIZES) for _ in range(3))
    return Run(values, (("double", 8 * SIDE * SIDE),) * 3, ((0, 0), (1, 0), (2, 0)))


def kernel_under_directive(rng: random.Random, seed: int) -> Kernel:
    s = Sketch(rng, rng.random() < 0.5)
    body = [rng.choice(BODIES)(s)]
    collapses = s.may_collapse and s.chance(0.4)
    if not collapses and s.chance(0.2):
        body.append(s.loop("j", "m", Node("(void)right[j];")))
    nest = construct(s, s.loop("i", "n", *body, is_shared=True), collapses)
    # What an earlier nest leaves in a counter outlives the construct's copy of it.
    before = [Node("for (i = 0; i < m; i++) out[i] += right[i];", loops=1)] * (s.is_c89 and s.chance(0.3))
    endings = [*s.endings, *["KEEP(i);"] * len(before), "(void)p, (void)out, (void)left, (void)right;"]
    parts = (*map(needed, s.locals), *before, nest, *map(needed, endings))
    macros = "\n".join(f"#define {name} {text}" for name, text in s.macros.items())
    function = Node(f"void kernel@({PARAMETERS}) {{", parts, "}")
    return Kernel(seed, macros, function, ENTRY, tuple(new_run(rng) for _ in range(10)))
