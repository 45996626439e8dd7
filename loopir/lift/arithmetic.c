/* C's integer operators on polynomials. Unsigned arithmetic is right modulo the type's range, and needs a
   Fact only where its result is relied on. So is signed arithmetic under -fwrapv or -ftrapv. Otherwise that
   is exact, since overflow is undefined; but as the output may yet be built with -fwrapv, the places where
   programs count on wrapping are checked too: hashes, conditions and dividends. */
#include "loopir/lift/direction_tables.h"
#include "loopir/lift/quotients.h"
#include "loopir/lift/residues.h"
#include "loopir/lift/rows.h"

#include <stdlib.h>

/* A counter of likely size, times this, stays within an int. */
enum { SMALL_FACTOR = 16 };

static bool holds_all_of(const Type *to, const Type *from) {
  return type_limit(to, SIDE_LOW) <= type_limit(from, SIDE_LOW) &&
         (to->size > from->size || (to->size == from->size && to->is_signed == from->is_signed));
}

static int64_t wrap_constant(int64_t value, const Type *type) {
  uint64_t range = bit((int)type->size * 8), rest = (uint64_t)value & (range - 1);
  return (int64_t)rest - (type->is_signed && rest >= range / 2 ? (int64_t)range : 0);
}

static bool is_proven_within(Lifter *l, const Poly *poly, const Type *type) {
  return proves(l, poly_linear(l->scratch, 1, poly, -type_limit(type, SIDE_LOW)), l->state.path) &&
         proves(l, poly_linear(l->scratch, -1, poly, type_limit(type, SIDE_HIGH)), l->state.path);
}

/* Whether something that varies has so large a factor that a hundred steps leave the type, as in a hash. */
static bool is_meant_to_wrap(const Poly *poly, const Type *type) {
  int64_t large = (int64_t)1 << (8 * type->size - 8);
  for (int t = 0; poly && type->size >= 4 && t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (term_is_variant(term) && (term->coefficient > large || term->coefficient < -large)) return true;
  }
  return false;
}

Value settle_value(Lifter *l, Value value, const Type *type) {
  /* A variable that a loop steps gets its large factor from no multiplication. */
  value.is_wrapped |= is_meant_to_wrap(value.poly, type) && !l->is_in_header && !l->rehearsals;
  if (!value.is_wrapped) return value;
  value.is_wrapped = false;
  if (poly_is_constant(value.poly) && type->size < 8) {
    value.poly = poly_constant(l->scratch, wrap_constant(poly_constant_term(value.poly), type));
    return value;
  }
  /* A narrow value that varies is usually meant to wrap, and a guard against that would always fail. */
  bool is_hopeless = (type->size < 4 || is_meant_to_wrap(value.poly, type)) && !l->rehearsals &&
                     !l->is_in_header && !poly_is_invariant(value.poly) &&
                     !is_proven_within(l, value.poly, type);
  Need *needs = value.needs;
  if (!is_hopeless && require_within(l, value.poly, type, &needs)) {
    value.needs = needs;
    return value;
  }
  value.poly = NULL;
  return value_complete(l, value, type);
}

static bool multiplies_variant(const Poly *poly) {
  for (int t = 0; t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (term_is_variant(term) && (term->degree > 1 || llabs(term->coefficient) > SMALL_FACTOR)) return true;
  }
  return false;
}

Value settle_operand(Lifter *l, Value value, const Type *type) {
  bool may_have_wrapped = type->is_signed && type->size == 4 && value.poly && multiplies_variant(value.poly);
  value.is_wrapped |= may_have_wrapped && !l->is_in_header && !l->rehearsals;
  return settle_value(l, value, type);
}

Value convert_value(Lifter *l, Value value, const Type *from, const Type *to) {
  if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER) {
    if (type_equal(from->element, to->element) && (to->element->size || to->element->kind != TYPE_ARRAY))
      return value;
    value.shape = NULL;
    value.is_loose = true;
    return value;
  }
  if (!is_integer(from) || !is_integer(to)) return (Value){.needs = value.needs};
  if (to->size > from->size) value = settle_value(l, value, from);
  value.is_wrapped |= !holds_all_of(to, from);
  return value;
}

static const Poly *multiply(Lifter *l, const Poly *a, const Poly *b) {
  return poly_is_invariant(a) || poly_is_invariant(b) ? poly_multiply(l->scratch, a, b) : NULL;
}

static bool is_positive_constant(const Poly *poly) {
  return poly_is_constant(poly) && poly_constant_term(poly) > 0;
}

/* A quotient by a positive number lies between zero and the dividend. */
static void bound_toward_zero(Lifter *l, int id, const Poly *dividend) {
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    const Poly *end = bound_of(l, dividend, side, l->state.path, 0);
    /* A strict bound leaves room for one more. */
    if (side == SIDE_HIGH) end = poly_linear(l->scratch, 1, end, 1);
    if (proves(l, poly_linear(l->scratch, side == SIDE_LOW ? -1 : 1, end, 0), l->state.path))
      symbol_bound(l, id, side, end, 1);
  }
}

/* `i / step` is below `n` where `i` is below `n * step`. */
static bool bound_by_factor(Lifter *l, int id, const Poly *dividend, const Poly *divisor) {
  const Poly *end = poly_linear(l->scratch, 1, bound_of(l, dividend, SIDE_HIGH, l->state.path, 0), 1);
  const Poly *factor, *rest;
  int symbol = poly_as_symbol(divisor);
  if (!end || symbol == NO_SYMBOL || !poly_split(l->scratch, end, symbol, &factor, &rest) || rest->count)
    return false;
  symbol_bound(l, id, SIDE_HIGH, poly_linear(l->scratch, 1, factor, -1), 1);
  return true;
}

static Value divide(Lifter *l, Value left, Value right, const Type *type) {
  left = settle_operand(l, left, type);
  right = settle_value(l, right, type);
  Value result = {.needs = need_both(l, need_both(l, left.needs, right.needs), l->state.path->needs)};
  if (is_positive_constant(right.poly))
    result.poly = poly_divide(l->scratch, left.poly, poly_constant_term(right.poly));
  if (result.poly || l->rehearsals || !demand_at_least(l, right.poly, 0, &result.needs)) return result;
  int id = symbol_new(l, type);
  result.poly = poly_symbol(l->scratch, id);
  const Path *path = assume_forward_strides(l, left.poly, &result.needs);
  if (!proves(l, left.poly, path)) {
    bound_toward_zero(l, id, left.poly);
    const Symbol *quotient = symbol_at(l, id);
    /* An offset of unknown sign is most likely meant to be positive. */
    if (quotient->bound_count[SIDE_LOW] || !poly_is_invariant(bound_of(l, left.poly, SIDE_LOW, path, 0)) ||
        !demand_at_least(l, left.poly, 0, &result.needs))
      return result;
    symbol_at(l, id)->bound_count[SIDE_HIGH] = 0;
  }
  if (is_positive_constant(right.poly)) {
    int64_t divisor = poly_constant_term(right.poly);
    symbol_bound(l, id, SIDE_LOW, poly_linear(l->scratch, 1, left.poly, 1 - divisor), divisor);
    symbol_bound(l, id, SIDE_HIGH, left.poly, divisor);
  }
  if (!bound_by_factor(l, id, left.poly, right.poly))
    bound_by_greatest_quotient(l, id, left.poly, right.poly, path, &result.needs);
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, id, SIDE_HIGH, left.poly, 1);
  return result;
}

/* `(x + 1) % n` is at rest as x + 1, and `(x + n - 1) % n` as x - 1. */
static void note_wrap(Lifter *l, int id, const Poly *dividend, const Poly *divisor) {
  if (!is_affine(l, dividend) || !poly_is_invariant(divisor) || poly_is_constant(divisor)) return;
  if (llabs(poly_coefficient(dividend, poly_newest(dividend))) != 1) return;
  bool adds_period = poly_mentions(dividend, poly_newest(divisor));
  Symbol *symbol = symbol_at(l, id);
  symbol->interior = poly_add(l->scratch, dividend, -adds_period, divisor);
  const Poly *room = poly_linear(l->scratch, 1, poly_add(l->scratch, divisor, -1, symbol->interior), -1);
  symbol->interior_when = (Clause){{symbol->interior, room}, 2};
}

static Value remainder_of(Lifter *l, Value left, Value right, const Type *type) {
  if (type->is_signed) left = settle_operand(l, left, type);
  right = settle_value(l, right, type);
  Value result = {.needs = need_both(l, right.needs, l->state.path->needs)};
  if (l->rehearsals || !demand_at_least(l, right.poly, 0, &result.needs)) return result;
  /* Only a period that is a size suggests that the dividend is meant never to be negative. */
  bool is_periodic = !poly_is_constant(right.poly) && is_affine(l, left.poly);
  bool is_shifted = has_table_shift(l, left.poly);
  if (is_periodic || is_shifted) left = settle_value(l, left, type);
  if (type->is_signed || is_periodic || is_shifted) result.needs = need_both(l, result.needs, left.needs);
  bool is_nonnegative = !type->is_signed || proves(l, left.poly, l->state.path) ||
                        (is_periodic && poly_mentions(left.poly, poly_newest(right.poly)) &&
                         demand_at_least(l, left.poly, 0, &result.needs));
  int id = symbol_new(l, type);
  symbol_bound(l, id, SIDE_LOW, poly_linear(l->scratch, -!is_nonnegative, right.poly, !is_nonnegative), 1);
  symbol_bound(l, id, SIDE_HIGH, poly_linear(l->scratch, 1, right.poly, -1), 1);
  note_residue(l, id, left, right.poly, !is_nonnegative);
  if (is_shifted && poly_is_invariant(right.poly)) {
    symbol_at(l, id)->wrapped = left.poly;
    symbol_at(l, id)->period = right.poly;
  }
  if (is_periodic) note_wrap(l, id, left.poly, right.poly);
  result.poly = poly_symbol(l->scratch, id);
  return result;
}

static Value mask(Lifter *l, Value left, Value right, const Type *type) {
  Value limit = settle_value(l, poly_is_invariant(left.poly) ? left : right, type);
  if (l->rehearsals || !poly_is_invariant(limit.poly) || !demand_at_least(l, limit.poly, 0, &limit.needs))
    return (Value){0};
  int id = symbol_new(l, type);
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, id, SIDE_HIGH, limit.poly, 1);
  int64_t ones = poly_constant_term(limit.poly);
  if (ones < INT32_MAX && !(ones & (ones + 1)))
    note_residue(l, id, poly_is_invariant(left.poly) ? right : left,
                 poly_linear(l->scratch, 1, limit.poly, 1), false);
  return (Value){.poly = poly_symbol(l->scratch, id), .needs = limit.needs};
}

static Value ring_operation(Lifter *l, Op op, Value left, Value right, const Type *type) {
  const CompileModes *modes = &l->unit->modes;
  bool is_modular = !type->is_signed || modes->wraps || is_meant_to_wrap(left.poly, type) ||
                    is_meant_to_wrap(right.poly, type);
  if (!is_modular) {
    left = settle_value(l, left, type);
    right = settle_value(l, right, type);
  }
  Value result = {.poly = op == OP_MUL ? multiply(l, left.poly, right.poly)
                                       : poly_add(l->scratch, left.poly, op == OP_ADD ? 1 : -1, right.poly),
                  .needs = need_both(l, left.needs, right.needs)};
  result.is_wrapped = is_modular || is_meant_to_wrap(result.poly, type);
  if (op == OP_MUL && !modes->traps) note_formula(l, op, (Value[]){left, right}, type, &result);
  if (!modes->traps || !type->is_signed || !result.poly) return result;
  /* Whatever stands in for the operation will not trap, so the operation itself must be known not to. */
  result.is_wrapped = true;
  return settle_value(l, result, type);
}

static Value shift(Lifter *l, Op op, Value left, Value right, const Type *type) {
  int64_t places = poly_is_constant(right.poly) ? poly_constant_term(right.poly) : -1;
  if (places < 0 || places >= 8 * type->size - 1) return (Value){0};
  Value power = {.poly = poly_constant(l->scratch, (int64_t)1 << places), .needs = right.needs};
  if (op == OP_SHL) return ring_operation(l, OP_MUL, left, power, type);
  Value quotient = divide(l, left, power, type);
  note_formula(l, op, (Value[]){left, right}, type, &quotient);
  return quotient;
}

static Value calculate_with_pointer(Lifter *l, Op op, Value left, const Type *left_type, Value right,
                                    const Type *right_type) {
  if (op != OP_ADD && op != OP_SUB) return (Value){0};
  /* Only a subscript is trusted to stay within its row. */
  left.is_loose |= left.is_in_row;
  right.is_loose |= right.is_in_row;
  if (left_type->kind != TYPE_POINTER) return pointer_add(l, right, right_type, 1, left, left_type);
  if (right_type->kind != TYPE_POINTER)
    return pointer_add(l, left, left_type, op == OP_ADD ? 1 : -1, right, right_type);
  Value difference = pointer_difference(l, left, right, left_type);
  difference.poly = poly_divide(l->scratch, difference.poly, left_type->element->size);
  return difference;
}

Value calculate_value(Lifter *l, Op op, Value left, const Type *left_type, Value right,
                      const Type *right_type, const Type *type) {
  if (left_type->kind == TYPE_POINTER || right_type->kind == TYPE_POINTER)
    return calculate_with_pointer(l, op, left, left_type, right, right_type);
  if (!is_integer(type) || !is_integer(left_type) || !is_integer(right_type)) return (Value){0};
  left = convert_value(l, left, left_type, type);
  if (op != OP_SHL && op != OP_SHR) right = convert_value(l, right, right_type, type);
  if (op == OP_ADD || op == OP_SUB || op == OP_MUL) return ring_operation(l, op, left, right, type);
  if (op == OP_SHL) return shift(l, op, left, right, type);
  /* The guard computes these itself. */
  if (left.node && right.node) return (Value){0};
  switch (op) {
  case OP_SHR: return shift(l, op, left, right, type);
  case OP_DIV: {
    Value quotient = divide(l, left, right, type);
    note_formula(l, op, (Value[]){left, right}, type, &quotient);
    return quotient;
  }
  case OP_REM: return remainder_of(l, left, right, type);
  case OP_AND: return mask(l, left, right, type);
  default: return (Value){0};
  }
}
