#include "emit/loops/sum.h"

#include "ast/node.h"

#include <math.h>

static Sum sum_of(Arena *arena, Atom atom) {
  Term term = {1, COPY(arena, Atom, &atom)};
  return (Sum){COPY(arena, Term, &term), 1, 0};
}

Sum sum_exact_quotient(Arena *arena, const Node *node, int64_t divisor, Magnitude magnitude) {
  return sum_of(arena, (Atom){ATOM_VALUE, node, .divisor = divisor, .magnitude = magnitude});
}

Sum sum_value(Arena *arena, const Node *node, Magnitude magnitude) {
  return sum_exact_quotient(arena, node, 1, magnitude);
}

Sum sum_extreme(Arena *arena, AtomKind kind, Sum a, Sum b) {
  Sum difference = sum_add(arena, a, -1, b);
  if (!difference.count) return (difference.constant < 0) == (kind == ATOM_MIN) ? a : b;
  return sum_of(
      arena, (Atom){kind, .a = a, .b = b, .magnitude = magnitude_either(sum_magnitude(a), sum_magnitude(b))});
}

Sum sum_divide(Arena *arena, AtomKind kind, Sum a, int64_t divisor) {
  Magnitude whole = sum_magnitude(a);
  Magnitude part = {whole.slope / (double)divisor, whole.offset / (double)divisor + 1};
  return sum_of(arena, (Atom){kind, .a = a, .divisor = divisor, .magnitude = part});
}

static bool sum_equal(Sum a, Sum b) {
  if (a.count != b.count || a.constant != b.constant) return false;
  for (int i = 0; i < a.count; i++)
    if (a.terms[i].coefficient != b.terms[i].coefficient || !atom_equal(a.terms[i].atom, b.terms[i].atom))
      return false;
  return true;
}

bool atom_equal(const Atom *a, const Atom *b) {
  return a == b || (a->kind == b->kind && a->divisor == b->divisor && node_equal(a->node, b->node) &&
                    sum_equal(a->a, b->a) && sum_equal(a->b, b->b));
}

Sum sum_add(Arena *arena, Sum a, int64_t factor, Sum b) {
  Term *terms = NEW_ARRAY(arena, Term, a.count + b.count);
  int count = a.count, kept = 0;
  for (int i = 0; i < a.count; i++) terms[i] = a.terms[i];
  for (int j = 0; j < b.count; j++) {
    int i = 0;
    while (i < count && !atom_equal(terms[i].atom, b.terms[j].atom)) i++;
    if (i == count) terms[count++] = (Term){0, b.terms[j].atom};
    terms[i].coefficient += factor * b.terms[j].coefficient;
  }
  for (int i = 0; i < count; i++)
    if (terms[i].coefficient) terms[kept++] = terms[i];
  return (Sum){terms, kept, a.constant + factor * b.constant};
}

Sum sum_scale(Arena *arena, int64_t factor, Sum a) { return sum_add(arena, sum_constant(0), factor, a); }

bool sum_is_extreme(Sum a) {
  return a.count == 1 && (a.terms[0].atom->kind == ATOM_MIN || a.terms[0].atom->kind == ATOM_MAX);
}

Sum sum_distributed(Arena *arena, Sum a) {
  if (!sum_is_extreme(a)) return a;
  const Atom *atom = a.terms[0].atom;
  int64_t factor = a.terms[0].coefficient;
  Sum rest = sum_constant(a.constant);
  return sum_extreme(arena, (atom->kind == ATOM_MIN) == (factor > 0) ? ATOM_MIN : ATOM_MAX,
                     sum_add(arena, rest, factor, atom->a), sum_add(arena, rest, factor, atom->b));
}

Sum sum_end(Arena *arena, Sum last, int64_t stride) {
  last = sum_distributed(arena, last);
  const Atom *atom = last.count == 1 && last.terms[0].coefficient == 1 ? last.terms[0].atom : NULL;
  if (sum_is_extreme(last))
    return sum_extreme(arena, last.terms[0].atom->kind, sum_end(arena, last.terms[0].atom->a, stride),
                       sum_end(arena, last.terms[0].atom->b, stride));
  if (atom && atom->kind != ATOM_VALUE && atom->divisor == stride)
    return sum_offset(atom->a, last.constant * stride + 1);
  return sum_scale(arena, stride, sum_offset(last, 1));
}

int64_t sum_denominator(Sum a) {
  int64_t factor = 1;
  for (const Term *term = a.terms; term && term < a.terms + a.count; term++)
    for (int64_t step = factor;
         term->atom->kind == ATOM_VALUE && factor * term->coefficient % term->atom->divisor;)
      factor += step;
  return factor;
}

const Var *sum_variable(Sum a, int64_t coefficient) {
  if (a.count != 1 || a.constant || a.terms[0].atom->kind != ATOM_VALUE) return NULL;
  const Atom *atom = a.terms[0].atom;
  return a.terms[0].coefficient == coefficient * atom->divisor && atom->node->kind == NODE_VAR
             ? atom->node->var
             : NULL;
}

Magnitude sum_magnitude(Sum a) {
  Magnitude total = {0, fabs((double)a.constant)};
  for (int i = 0; i < a.count; i++) {
    total.slope += fabs((double)a.terms[i].coefficient) * a.terms[i].atom->magnitude.slope;
    total.offset += fabs((double)a.terms[i].coefficient) * a.terms[i].atom->magnitude.offset;
  }
  return total;
}

Magnitude magnitude_either(Magnitude a, Magnitude b) {
  return (Magnitude){fmax(a.slope, b.slope), fmax(a.offset, b.offset)};
}
