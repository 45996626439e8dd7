/* Polynomials back to C: the values of bindings, and the last values of variables. */
#include "ast/flow/liveness.h"
#include "loopir/lift/lifter.h"

#include <stdlib.h>

typedef struct {
  Lifter *lifter;
  const Type *type; /* of the arithmetic */
  Need **needs;     /* if set, takes the Facts that keep it from overflowing */
  bool has_failed;
} Writer;

static void check(Writer *writer, const Poly *part) {
  if (writer->needs) writer->has_failed |= !require_within(writer->lifter, part, writer->type, writer->needs);
}

static const Node *write_poly(Writer *writer, const Poly *poly);

static const Node *write_symbol(Writer *writer, int id) {
  Lifter *l = writer->lifter;
  const Symbol *symbol = symbol_at(l, id);
  if (symbol->node) return node_cast(l->arena, writer->type, symbol->node);
  writer->has_failed = true;
  return node_integer(l->arena, writer->type, 0);
}

/* Without the sign. */
static const Node *write_term(Writer *writer, const Term *term) {
  Lifter *l = writer->lifter;
  Term part = {llabs(term->coefficient)};
  const Node *product =
      part.coefficient != 1 || !term->degree ? node_integer(l->arena, writer->type, part.coefficient) : NULL;
  const Poly *value = poly_term(l->scratch, &part);
  for (int f = term->degree - 1; f >= 0; f--) {
    const Node *factor = write_symbol(writer, term->factors[f]);
    value = poly_multiply(l->scratch, value, poly_symbol(l->scratch, term->factors[f]));
    if (product) check(writer, value);
    product = product ? node_binary(l->arena, OP_MUL, writer->type, product, factor) : factor;
  }
  return product;
}

static const Node *write_poly(Writer *writer, const Poly *poly) {
  Lifter *l = writer->lifter;
  const Node *sum = NULL;
  const Poly *value = poly_constant(l->scratch, 0);
  /* Invariants first, then the constant, then the counters from the outermost in. */
  int first_invariant = 0, written = 0;
  while (first_invariant < poly->count && term_is_variant(&poly->terms[first_invariant])) first_invariant++;
  for (int k = 0; k < poly->count; k++) {
    int invariants = poly->count - first_invariant;
    const Term *term = &poly->terms[k < invariants ? first_invariant + k : poly->count - 1 - k];
    const Node *part = write_term(writer, term);
    bool is_negative = term->coefficient < 0;
    value = poly_add(l->scratch, value, 1, poly_term(l->scratch, term));
    if (++written < poly->count && (sum || is_negative)) check(writer, value);
    if (sum)
      sum = node_binary(l->arena, is_negative ? OP_SUB : OP_ADD, writer->type, sum, part);
    else
      sum = is_negative ? node_unary(l->arena, OP_NEGATE, writer->type, part) : part;
  }
  return sum ? sum : node_integer(l->arena, writer->type, 0);
}

/* An upper bound on the bits that any partial result takes; 64 or more if it may overflow. */
static int magnitude_bits(const Lifter *l, const Poly *poly, int *widest_factor) {
  int most = 0;
  for (const Term *term = poly->terms; term < poly->terms + poly->count; term++) {
    int bits = bits_last((uint64_t)llabs(term->coefficient));
    if (bits + 1 > *widest_factor) *widest_factor = bits + 1;
    for (int f = 0; f < term->degree; f++) {
      const Type *type = symbol_at(l, term->factors[f])->type;
      int factor = type ? (int)type->size * 8 - type->is_signed : 64;
      if (factor > *widest_factor) *widest_factor = factor;
      bits += factor;
    }
    if (bits > most) most = bits;
  }
  return most + 1 + (poly->count > 1 ? 32 - __builtin_clz((unsigned)poly->count - 1) : 0);
}

static const Type *wide_type(const Lifter *l, bool is_signed) {
  static const Type LONG_LONG[2] = {
      {TYPE_INTEGER, 8, .spelling = "unsigned long long", .canonical = "unsigned long long"},
      {TYPE_INTEGER, 8, true, .spelling = "long long", .canonical = "long long"}};
  return l->unit->long_bytes == 8 ? type_integer(8, is_signed) : &LONG_LONG[is_signed];
}

/* Right modulo 2^64, without overflow; NULL if a symbol has no name. */
static const Node *write_safely(Lifter *l, const Poly *poly) {
  int widest = 0;
  Writer writer = {l, wide_type(l, magnitude_bits(l, poly, &widest) < 64)};
  const Node *node = write_poly(&writer, poly);
  return writer.has_failed ? NULL : node;
}

const Node *express_wide(Lifter *l, const Poly *poly) {
  return node_cast(l->arena, wide_type(l, true), write_safely(l, poly));
}

/* Signed arithmetic is what a compiler can vectorize, so it is worth Facts where the value is used in a loop.
 */
static const Node *write_integer(Lifter *l, const Poly *poly, const Type *type, bool is_wrapped,
                                 Need **needs) {
  int widest = 0, alone = poly_as_symbol(poly);
  if (alone != NO_SYMBOL) return symbol_at(l, alone)->node;
  if (poly_is_constant(poly) && llabs(poly_constant_term(poly)) <= INT32_MAX)
    return write_poly(&(Writer){l, type_integer(4, true)}, poly);
  bool is_safe_when_wide = magnitude_bits(l, poly, &widest) < 64;
  if (needs && !is_wrapped && type->is_signed && type->size >= 4 && widest < 8 * type->size &&
      (type->size == 4 || !is_safe_when_wide)) {
    Need *facts = *needs;
    Writer writer = {l, type->size == 4 ? type_integer(4, true) : wide_type(l, true), &facts};
    const Node *node = write_poly(&writer, poly);
    if (!writer.has_failed) *needs = facts;
    if (!writer.has_failed) return node;
  }
  return write_safely(l, poly);
}

static const Node *write_pointer(Lifter *l, const Value *value, const Type *type, Need **needs) {
  static const Type BYTE = {TYPE_INTEGER, 1, .spelling = "char", .canonical = "char"};
  static const Type BYTES = {TYPE_POINTER, 8, .element = &BYTE, .spelling = "char *", .canonical = "char *"};
  const Base *base = value->base;
  if (!base || !base->node || base->kind == ARRAY_ROWS || base->is_private || base->is_nameless ||
      (base->variable && (base->variable->is_inside || base->variable->var->storage == STORAGE_THREAD)) ||
      (!needs && base->symbol != NO_SYMBOL && symbol_at(l, base->symbol)->is_risky))
    return NULL;
  const Node *start = base->node;
  if (!value->poly->count) return start;
  bool is_plain = base->element->kind != TYPE_ARRAY && type_equal(base->element, type->element);
  const Poly *index = is_plain ? poly_divide(l->scratch, value->poly, base->element->size) : NULL;
  if (!index) start = node_cast(l->arena, &BYTES, start);
  const Node *offset = write_integer(l, index ? index : value->poly, wide_type(l, true), true, needs);
  if (offset && !offset->type->is_signed && poly_as_symbol(index) == NO_SYMBOL)
    offset = node_cast(l->arena, wide_type(l, true), offset);
  return offset ? node_binary(l->arena, OP_ADD, start->type, start, offset) : NULL;
}

const Node *express_value(Lifter *l, const Value *value, const Type *type, Need **needs) {
  if (!value->poly) return NULL;
  const Node *node = type->kind == TYPE_POINTER
                         ? write_pointer(l, value, type, needs)
                         : write_integer(l, value->poly, type, value->is_wrapped, needs);
  return node ? node_cast(l->arena, type, node) : NULL;
}

static bool is_live(Lifter *l, const Variable *variable) {
  uint64_t key = variable_key(variable);
  const Region *place = l->around->replaced ? l->around->replaced : l->place;
  if (!knows_lesson(l, LESSON_LIVE, key) && !knows_lesson(l, LESSON_DEAD, key))
    learn_lesson(
        l,
        flow_is_live_after(l->unit, place->function, place->roots[place->root_count - 1], variable->original)
            ? LESSON_LIVE
            : LESSON_DEAD,
        key);
  return knows_lesson(l, LESSON_LIVE, key);
}

typedef struct {
  const Var *variable;
  const Node *value;
} LastValue;

/* One last value may be computed from what another variable held at the start. */
static void assign_together(Lifter *l, LastValue *values, int count) {
  LIST(const Node *) statements = {0};
  for (int a = 0; a < count; a++) {
    bool is_clobbered = false;
    for (int b = 0; b < a; b++) is_clobbered |= node_mentions(values[a].value, values[b].variable);
    if (!is_clobbered) continue;
    Var *held = COPY(l->arena, Var, values[a].variable);
    held->name = generate_var(l, arena_format(l->arena, "%s_last", held->name), held->type)->name;
    PUSH(l->scratch, statements, node_declaration(l->arena, held, values[a].value));
    values[a].value = node_var(l->arena, held);
  }
  bool declares = statements.count > 0;
  for (int a = 0; a < count; a++)
    PUSH(l->scratch, statements,
         node_assignment(l->arena, node_var(l->arena, values[a].variable), values[a].value));
  if (declares)
    PUSH(l->arena, l->epilogue, node_new(l->arena, NODE_BLOCK, NULL, statements.items, statements.count));
  for (int s = 0; !declares && s < statements.count; s++) PUSH(l->arena, l->epilogue, statements.items[s]);
}

void write_epilogue(Lifter *l) {
  LIST(LastValue) values = {0};
  for (int v = 0; v < l->variable_list.count; v++) {
    Variable *variable = l->variable_list.items[v];
    if (variable->is_inside || !variable_is_bound(l, variable) || !is_live(l, variable)) continue;
    const Value *value = &slot_of(&l->state, variable)->value;
    const Node *node =
        poly_is_invariant(value->poly) ? express_value(l, value, variable->var->type, NULL) : NULL;
    if (!node) {
      learn_lesson(l, LESSON_STORED, variable_key(variable));
      continue;
    }
    commit_needs(l, value->needs);
    PUSH(l->scratch, l->evaluated, value->poly);
    if (node->var != variable->original) PUSH(l->scratch, values, (LastValue){variable->original, node});
  }
  assign_together(l, values.items, values.count);
}
