"""Affine forms with known bounds, by which generated subscripts stay inside their arrays."""
from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(eq=False)
class Symbol:
    """An integer in the C text. Wherever it is evaluated, low <= it <= high: forms in symbols of lower order.

    Order 0 marks an input, whose bounds are constants and whose value a run chooses.
    """

    text: str
    order: int
    low: Form
    high: Form

    @property
    def form(self) -> Form:
        return Form({self: 1})


@dataclass
class Form:
    terms: dict[Symbol, int] = field(default_factory=dict)
    constant: int = 0

    def __add__(self, other: Form | int) -> Form:
        if isinstance(other, int):
            return Form(self.terms, self.constant + other)
        terms = {s: self.terms.get(s, 0) + other.terms.get(s, 0) for s in {**self.terms, **other.terms}}
        return Form({s: k for s, k in terms.items() if k}, self.constant + other.constant)

    def __mul__(self, factor: int) -> Form:
        return Form({s: k * factor for s, k in self.terms.items() if factor}, self.constant * factor)

    def __sub__(self, other: Form | int) -> Form:
        return self + other * -1

    def replace(self, symbol: Symbol, value: Form) -> Form:
        return self + (value - symbol.form) * self.terms.get(symbol, 0)

    def upper(self, down_to_order: int = 1) -> Form:
        """An upper bound, by default in inputs only."""
        form = self
        while form.terms and (last := max(form.terms, key=lambda s: s.order)).order >= down_to_order:
            form = form.replace(last, last.high if form.terms[last] > 0 else last.low)
        return form

    def lower(self) -> Form:
        return (self * -1).upper() * -1

    def greatest(self) -> int:
        return self.upper(0).constant

    def least(self) -> int:
        return -(self * -1).greatest()

    def value(self, inputs: dict[Symbol, int]) -> int:
        return self.constant + sum(k * inputs[s] for s, k in self.terms.items())

    def parts(self, sign: int) -> list[str]:
        terms = [
            s.text if k == sign else f"{k * sign} * {s.text}" for s, k in self.terms.items() if k * sign > 0
        ]
        return terms + [str(self.constant * sign)] * (self.constant * sign > 0)

    def __str__(self) -> str:
        """Additions come first, so that unsigned arithmetic wraps only if the whole is negative."""
        added, taken = self.parts(1), self.parts(-1)
        if not added and taken:
            return "-" + " - ".join(taken)
        return " - ".join([" + ".join(added) or "0"] + taken)

    def operand(self) -> str:
        return str(self) if str(self).isalnum() else f"({self})"


def constant(value: int) -> Form:
    return Form({}, value)


def compare_without_subtracting(left: Form, operator: str, right: Form) -> str:
    difference = left - right
    return f"{' + '.join(difference.parts(1)) or 0} {operator} {' + '.join(difference.parts(-1)) or 0}"
