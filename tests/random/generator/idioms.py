"""Nests shaped like numerical code, so that the larger steps apply, each bent a little at random.

A line is `for COUNTER LOW HIGH`, `down COUNTER LOW HIGH`, `tally INDEX`, `join ROW MIDDLE COLUMN` or a
statement. Capitals are arrays, `s` and `u` are scalars, `#` is a constant, and n, m and p are sizes.
The updates of a tally and a join commute. A comment names the idiom, for the hunt's `--matching`.
"""
import re
import textwrap
from dataclasses import dataclass, field

from .arrays import Array, new_array
from .context import Context, Scope
from .expressions import literal, near, product
from .forms import Form
from .kernel import Node
from .loops import new_loop
from .statements import build_dependent, statement

IDIOMS = [
    textwrap.dedent(text).strip().splitlines()
    for text in """
    for i 0 n
      for j 0 m
        C[i,j] = # * C[i,j]
        for k 0 p
          C[i,j] += A[i,k] * B[k,j]

    /* sweeps */
    for t 0 p
      for i 1 n
        for j 0 m
          B[i,j] = # * A[i-1,j] + # * A[i+1,j]
      for i 1 n
        for j 0 m
          A[i,j] = # * B[i-1,j] + # * B[i+1,j]

    for t 0 p
      for i 0 n
        P[i,0] = # * U[0,i]
        for j 1 m
          P[i,j] = # * P[i,j-1] + # * U[j,i]
        down j 1 m
          U[j,i] = P[i,j] * U[j+1,i]
      for i 0 n
        for j 0 m
          P[i,j] = # * U[i,j]
        for j 1 m
          U[i,j] = # * P[i,j-1] + # * P[i,j]

    for t 0 p
      for i 0 n
        P[i,0] = # * P[i,0] + Q[t,1]
        for j 1 m
          U[j,i] = # * U[j-1,i] + # * P[i,1]

    for i 0 n
      for j 0 m
        s = 0
        for k 0 p
          s += A[i,k] * B[j,k]
        C[i,j] = # * s

    for i 0 n
      for k 0 p
        s = # * A[i,k]
        for j 0 m
          C[i,j] += s * B[k,j]

    for i 0 n
      for j 0 m
        T[i,j] = 0
        for k 0 p
          T[i,j] += A[i,k] * B[k,j]
    for i 0 n
      for j 0 p
        for k 0 m
          D[i,j] += T[i,k] * C[k,j]

    for i 0 n
      for j 0 i+1
        for k 0 m
          C[i,j] += A[k,i] * A[k,j]
        C[j,i] = C[i,j]

    for i 0 n
      for j 0 m
        for k i+1 n
          B[i,j] += A[k,i] * B[k,j]
        B[i,j] = # * B[i,j]

    for i 0 n
      for j 0 m
        u = 0
        for k 0 i
          C[k,j] += B[i,j] * A[i,k]
          u += B[k,j] * A[i,k]
        C[i,j] = # * C[i,j] + u

    for i 0 n
      for j 0 i
        for k 0 j
          A[i,j] -= A[i,k] * A[k,j]
        A[i,j] = # * A[i,j] + # * A[j,j]
      for j i n
        for k 0 i
          A[i,j] -= A[i,k] * A[k,j]

    for k 0 n
      for i k+1 n
        A[i,k] = # * A[i,k] + # * A[k,k]
        for j k+1 n
          A[i,j] -= A[i,k] * A[k,j]

    for k 0 n
      for i 0 n
        for j 0 n
          A[i,j] = # * A[i,j] + # * A[i,k] + # * A[k,j]

    for k 0 n
      u = # * A[k,k]
      for i 0 n
        s = # * A[i,k] + # * u
        for j 0 m
          A[i,j] = # * A[i,j] + s * A[k,j]
        B[i] += s * B[k]

    for k 0 n
      for i k+1 n
        A[i,k] = # * A[i,k] + # * A[k,k]
      for i k+1 n
        for j k+1 i+1
          A[i,j] -= A[i,k] * A[j,k]

    down i 0 n
      for j i+1 n
        A[i,j] += # * A[i+1,j-1]
        for k i+1 j
          A[i,j] = # * A[i,j] + A[i,k] * A[k+1,j]

    down i 0 n
      for j i+1 n
        for k i+1 j-1
          join i k j

    down i 0 n
      s = B[i]
      for j i+1 n
        s -= A[i,j] * X[j]
      X[i] = # * s

    for i 0 n
      T[i] = 0
      for j 0 m
        T[i] += A[i,j] * X[j]
      for j 0 m
        Y[j] += A[i,j] * T[i]

    for i 0 n
      for j 0 m
        T[j] = 0
        for k 0 m
          T[j] += A[i,k] * C[k,j]
      for j 0 m
        A[i,j] = T[j]

    /* sweeps */
    for t 0 p
      for i 1 n-1
        B[i] = # * A[i-1] + # * A[i] + # * A[i+1]
      for i 1 n-1
        A[i] = # * B[i-1] + # * B[i+1]

    /* sweeps */
    for t 0 p
      for i 1 n-1
        for j 1 m-1
          B[i,j] = # * A[i-1,j] + # * A[i,j+1] + # * A[i+1,j] + # * A[i,j-1]
      for i 1 n-1
        for j 1 m-1
          A[i,j] = # * B[i,j] + # * B[i+1,j]

    for t 0 p
      for i 1 n-1
        for j 1 m-1
          A[i,j] = # * A[i-1,j+1] + # * A[i,j-1] + # * A[i+1,j] + # * A[i,j+1]

    for i 1 n
      for j 1 m
        A[i,j] = # * A[i-1,j] + # * A[i,j-1] + # * A[i-1,j-1] + X[i] * Y[j]

    for i 1 n
      for j 1 m
        A[i,j] = # * A[i-1,j] + # * A[i,j-1]
        tally i+j

    for i 0 n
      for j 1 m
        B[i,j] = # * A[i,j-1] + # * A[i,j]
    for i 1 n
      for j 1 m-1
        C[i,j] = # * B[i-1,j] + # * B[i,j+1]

    for j 0 m
      s = 0
      u = 0
      for i 0 n
        B[i,j] = # * A[i,j] + # * s + # * u
        u = s
        s = B[i,j]
      down i 1 n
        A[i-1,j] = # * A[i,j] + B[i,j]

    for i 1 n
      for j 1 m
        for k 1 p
          B[i,j,k] = # * A[i-1,j,k] + # * A[i,j-1,k] + # * A[i,j,k-1] + # * B[i-1,j,k]

    for i 0 n
      for j 0 m
        s = 0
        for k 0 3
          s += A[i,j+k] * W[k]
        B[i,j] = s

    for i 0 n
      B[i] = # * A[i] + # * B[i]
    for i 0 n
      C[i] = # * B[i+2] + # * B[i]
    for i 0 n
      A[i] = # * C[i+1]

    for i 0 n
      for j 0 m
        B[i,j] = # * A[i,j+1] + # * B[i,j]
      for j 0 m
        A[i,j] = # * B[i,j+1] + # * A[i,j+2]

    for i 0 n
      for j 0 m
        for k 0 p
          B[i,j,k] += # * A[i,j,k] + X[j] * Y[k]

    for i 0 n
      for k 0 p
        for j 0 m
          C[i,j] += A[i,k] * B[k,j]
    """.split(
        "\n\n"
    )
]

OPERAND = r"[A-Z]\[[^]]*\]|\b[su]\b"


def idiom_depth(lines: list[str]) -> int:
    return max(len(line) - len(line.lstrip()) for line in lines) // 2


@dataclass
class Instance:
    context: Context
    bend: float  # the chance of each departure from the idiom
    arrays: dict[str, Array] = field(default_factory=dict)
    scalars: dict[str, str] = field(default_factory=dict)

    def form(self, text: str, names: dict[str, Form]) -> Form:
        total = Form()
        for sign, word in re.findall(r"([+-]?)(\w+)", text):
            total = total + (int(word) if word.isdigit() else names[word]) * (-1 if sign == "-" else 1)
        return near(self.context, total, self.bend)

    def operand(self, text: str, names: dict[str, Form]) -> str:
        context = self.context
        if text.islower():
            if text not in self.scalars:
                self.scalars[text] = context.declare(context.element_types[0], text, "1", 0.25)
            return self.scalars[text]
        forms = [self.form(part, names) for part in text[2:-1].split(",")]
        if text[0] not in self.arrays:
            twins = [array for array in self.arrays.values() if array.rank == len(forms)]
            is_twin = twins and context.chance(self.bend)
            self.arrays[text[0]] = context.pick(*twins) if is_twin else new_array(context, len(forms))
        return self.arrays[text[0]].at(forms[::-1] if context.chance(self.bend / 2) else forms)

    def statement(self, text: str, names: dict[str, Form]) -> Node:
        if text.startswith("/*"):
            return Node(text, is_needed=True)
        if text.startswith("tally "):
            counts = Array(self.context, 1, "unsigned", "bits")
            return Node(f"{counts.at([self.form(text.split()[1], names)])} += 7u; /* tally */")
        if text.startswith("join "):
            row, middle, column = (self.form(word, names) for word in text.split()[1:])
            table = Array(self.context, 2, "unsigned", "bits")
            halves = f"{table.at([row, middle])} * {table.at([middle + 1, column])}"
            return Node(f"{table.at([row, column])} += {halves}; /* join */")
        text = re.sub(rf"({OPERAND}) \* ({OPERAND})", lambda m: product(self.context, m[1], m[2]), text)
        text = re.sub(OPERAND, lambda m: self.operand(m[0], names), text)
        return Node(re.sub("#", lambda _: literal(self.context), text) + ";")

    def loop(self, header: str, body: list[str], scope: Scope, names: dict[str, Form]) -> Node:
        word, counter, low, high = header.split()
        return new_loop(
            self.context,
            scope,
            self.form(low, names),
            self.form(high, names),
            (word == "down") != self.context.chance(self.bend),
            lambda inner: self.block(body, inner, {**names, counter: inner.counters[-1].form}),
        )

    def block(self, lines: list[str], scope: Scope, names: dict[str, Form]) -> list[Node]:
        nodes = []
        starts = [i for i, line in enumerate(lines) if not line.startswith(" ")]
        for start, end in zip(starts, starts[1:] + [len(lines)]):
            body = [line[2:] for line in lines[start + 1:end]]
            nodes.append(
                self.loop(lines[start], body, scope, names) if body else self.statement(lines[start], names)
            )
            if self.arrays and self.context.chance(self.bend):
                nodes.append(statement(self.context, scope))
        if self.arrays and self.context.chance(0.6):
            nodes += filter(None, [build_dependent(self.context, scope)])
        return nodes


def instantiate(context: Context, lines: list[str]) -> list[Node]:
    names = {name: size.form for name, size in zip("nmp", context.sizes * 3)}
    return Instance(context, context.pick(0, 0.03, 0.08, 0.15)).block(lines, Scope(), names)
