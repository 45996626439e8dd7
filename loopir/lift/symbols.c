/* Symbols, and the assumptions that values carry. */
#include "loopir/lift/lifter.h"

#include "ast/estimate.h"

#include <math.h>

int symbol_new(Lifter *l, const Type *type) {
  Symbol *symbol = NEW(l->scratch, Symbol);
  symbol->type = type;
  symbol->depth = -1;
  PUSH(l->scratch, l->variants, symbol);
  return FIRST_VARIANT + l->variants.count - 1;
}

void symbol_bound(Lifter *l, int id, Side side, const Poly *poly, int64_t divisor) {
  Symbol *symbol = symbol_at(l, id);
  if (!poly || symbol->bound_count[side] == MAX_BOUNDS) return;
  for (int b = 0; b < symbol->bound_count[side]; b++)
    if (poly_equal(symbol->bounds[side][b].poly, poly) && symbol->bounds[side][b].divisor == divisor) return;
  symbol->bounds[side][symbol->bound_count[side]++] = (Bound){poly, divisor};
}

static bool is_no_integer(const void *context, const Node *node, double *value) {
  (void)context;
  *value = NAN;
  return !is_integer(node->type);
}

/* Only an estimate, so whoever builds on it has the guard confirm it. That test is exact, since the value
   fits the node's type. */
bool constant_value(const Node *node, int64_t *value) {
  double estimate = estimate_value(node, is_no_integer, NULL);
  if (!(fabs(estimate) < 0x1p53) || estimate != trunc(estimate)) return false;
  double end = exp2(8.0 * (double)node->type->size - node->type->is_signed);
  if (estimate >= end || estimate < (node->type->is_signed ? -end : 0)) return false;
  *value = (int64_t)estimate;
  return true;
}

static int intern(Lifter *l, const Node *node) {
  uint64_t key = node_hash(node);
  for (const int *id; (id = table_get(&l->interned, key)); key++)
    if (*id < FIRST_VARIANT && node_equal(symbol_at(l, *id)->node, node)) return *id;
  Symbol *symbol = NEW(l->scratch, Symbol);
  *symbol = (Symbol){.type = node->type, .node = node, .depth = -1};
  int64_t value;
  if (constant_value(node, &value)) symbol->estimate = (double)value;
  int id = l->invariants.count;
  PUSH(l->scratch, l->invariants, symbol);
  table_put(l->scratch, &l->interned, key, COPY(l->scratch, int, &id));
  return id;
}

int symbol_for(Lifter *l, const Value *value) {
  if (!value->node || knows_lesson(l, LESSON_VARIANT, node_hash(value->node))) return NO_SYMBOL;
  int id = intern(l, value->node);
  Symbol *symbol = symbol_at(l, id);
  symbol->is_risky |= value->is_risky;
  if (l->rehearsals || (symbol->evaluated_on && (!symbol->is_risky || symbol->evaluated_on == l->state.path ||
                                                 !path_is_weaker(l->state.path, symbol->evaluated_on))))
    return id;
  symbol->needs = value->needs;
  if (l->state.path->is_exact) symbol->evaluated_on = l->state.path;
  return id;
}

int symbol_derived(Lifter *l, const Node *node, const Poly *from) {
  int count = l->invariants.count, id = intern(l, node);
  if (id >= count) symbol_at(l, id)->made_from = from;
  return id;
}

Value value_unknown(Lifter *l, const Type *type) { return value_complete(l, (Value){0}, type); }

static Value complete_integer(Lifter *l, Value value, const Type *type) {
  int64_t constant;
  value.is_wrapped = false;
  if (value.node && knows_lesson(l, LESSON_PINNED, node_hash(value.node)) &&
      constant_value(value.node, &constant)) {
    value.needs = need_both(l, value.needs, need_value(l, value.node, constant));
    value.poly = poly_constant(l->scratch, constant);
    return value;
  }
  int symbol = symbol_for(l, &value);
  if (symbol == NO_SYMBOL) return (Value){.poly = poly_symbol(l->scratch, symbol_new(l, type))};
  value.poly = poly_symbol(l->scratch, symbol);
  return value;
}

Value value_complete(Lifter *l, Value value, const Type *type) {
  if (is_integer(type)) return value.poly ? value : complete_integer(l, value, type);
  if (type->kind != TYPE_POINTER || value.base) return value;
  int symbol = symbol_for(l, &value);
  if (symbol == NO_SYMBOL) return (Value){0};
  value.base = base_of_pointer(l, symbol);
  value.poly = poly_constant(l->scratch, 0);
  value.shape = node_unary(l->arena, OP_DEREFERENCE, type->element, value.node);
  return value;
}

Need *need_new(Lifter *l, Need need) { return COPY(l->scratch, Need, &need); }

Need *need_both(Lifter *l, Need *a, Need *b) {
  if (!a || a == b || a->is_committed) return b;
  if (!b || b->is_committed) return a;
  return need_new(l, (Need){.kind = NEED_BOTH, .first = a, .second = b});
}

Need *need_pin(Lifter *l, const char *condition) {
  return need_new(l, (Need){.kind = NEED_PIN, .pin = node_text(l->arena, type_integer(4, true), condition)});
}

Need *need_value(Lifter *l, const Node *node, int64_t value) {
  const Node *pin =
      node_binary(l->arena, OP_EQ, type_integer(4, true), node, node_integer(l->arena, node->type, value));
  return need_new(l, (Need){.kind = NEED_PIN, .pin = pin});
}

static void add_pin(Lifter *l, const Node *pin) {
  for (int p = 0; p < l->pins.count; p++)
    if (node_equal(l->pins.items[p], pin)) return;
  PUSH(l->arena, l->pins, pin);
}

static void add_load(Lifter *l, const Reference *load) {
  for (int k = 0; k < l->loads.count; k++) {
    const Reference *known = l->loads.items[k];
    if (known->address.base == load->address.base && known->size == load->size &&
        poly_equal(known->address.poly, load->address.poly))
      return;
  }
  PUSH(l->scratch, l->loads, load);
}

void commit_needs(Lifter *l, Need *need) {
  for (; need && !need->is_committed; need = need->first) {
    need->is_committed = true;
    switch (need->kind) {
    case NEED_BOTH: commit_needs(l, need->second); break;
    case NEED_FACT: PUSH(l->scratch, l->facts, need); break;
    case NEED_PIN: add_pin(l, need->pin); break;
    case NEED_LOAD: add_load(l, need->load); break;
    case NEED_ENTRY: learn_lesson(l, LESSON_RENAMED, variable_key(need->variable)); break;
    }
  }
}
