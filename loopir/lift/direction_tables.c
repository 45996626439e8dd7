#include "loopir/lift/direction_tables.h"

#include "ast/flow/words.h"
#include "loopir/lift/places.h"

/* A wrong answer only makes the guard fail. */
static bool keeps_initializer(const Lifter *l, const Var *table) {
  if (type_is_read_only(table->type)) return true;
  if (table->is_address_taken) return false;
  for (int f = 0; f < l->unit->function_count; f++) {
    const Function *function = l->unit->functions[f];
    if (words_in_span(l->unit->source->bytes, function->span, table->name) &&
        changes_part(function->body, table))
      return false;
  }
  return table->storage != STORAGE_THREAD;
}

/* The element that comes `at` places after the first, in any number of dimensions. */
static const Node *flat_element(Lifter *l, const Base *table, const Node *at) {
  const Type *scalar = table->element;
  while (scalar->kind == TYPE_ARRAY) scalar = scalar->element;
  const Node *element = table->node;
  for (int64_t outer = 0; element->type->kind != TYPE_INTEGER;) {
    int64_t inner = element->type->element->size / scalar->size;
    const Node *index =
        outer ? node_binary(l->arena, OP_REM, at->type, at, node_integer(l->arena, at->type, outer)) : at;
    if (inner > 1)
      index = node_binary(l->arena, OP_DIV, at->type, index, node_integer(l->arena, at->type, inner));
    element = spell_element(l, element, index);
    outer = inner;
  }
  return element;
}

static Need *need_shape(Lifter *l, const Var *table) {
  Need *needs = NULL;
  const char *part = table->name;
  for (const Type *type = table->type; type->kind == TYPE_ARRAY; type = type->element) {
    needs = need_both(
        l, needs, need_pin(l, arena_format(l->arena, "(sizeof(%s) == %lld)", part, (long long)type->size)));
    part = arena_format(l->arena, "%s[0]", part);
  }
  return needs;
}

/* The whole variable may be read, whatever the loops do. */
static Need *need_range(Lifter *l, const Base *base, const Type *scalar) {
  const Var *table = base->variable->var;
  const Path *everywhere = l->state.path;
  while (everywhere->parent) everywhere = everywhere->parent;
  const Var *counter = generate_var(l, "at", type_integer(l->unit->long_bytes, true));
  const Node *element = flat_element(l, base, node_var(l->arena, counter));
  const Type *plain = type_integer((int)scalar->size, scalar->is_signed);
  Need *needs = need_shape(l, table);
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    const char *wish = arena_format(l->arena, "%s_%s", table->name, side == SIDE_LOW ? "least" : "greatest");
    int id =
        symbol_for(l, &(Value){.node = node_var(l->arena, generate_var(l, wish, plain)), .is_risky = true});
    if (id == NO_SYMBOL) return NULL;
    Symbol *symbol = symbol_at(l, id);
    symbol->evaluated_on = everywhere;
    symbol->inspection =
        (Inspection){.is_greatest = side == SIDE_HIGH, .counter = counter, .element = element};
    symbol->inspected[SIDE_LOW] = poly_constant(l->scratch, 0);
    symbol->inspected[SIDE_HIGH] = poly_constant(l->scratch, table->type->size / scalar->size - 1);
    Need fact = {NEED_FACT, .poly = poly_symbol(l->scratch, id), .path = everywhere,
                 .low = side == SIDE_LOW ? table->element_range.least : INT64_MIN,
                 .high = side == SIDE_HIGH ? table->element_range.greatest : INT64_MAX};
    needs = need_both(l, needs, need_new(l, fact));
  }
  return needs;
}

Value with_table_range(Lifter *l, const Reference *load, Value value) {
  Base *base = load->address.base;
  const Var *table = base->kind == ARRAY_VARIABLE ? base->variable->var : NULL;
  if (l->rehearsals || !table || !table->element_range.is_known || table != base->variable->original)
    return value;
  const Type *scalar = table->type;
  while (scalar->kind == TYPE_ARRAY) scalar = scalar->element;
  if (!type_equal(scalar, load->type) || scalar->is_enum) return value;
  if (!base->is_range_sought && keeps_initializer(l, table)) base->range_needs = need_range(l, base, scalar);
  base->is_range_sought = true;
  if (!base->range_needs) return value;
  int id = poly_as_symbol(value.poly);
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, table->element_range.least), 1);
  symbol_bound(l, id, SIDE_HIGH, poly_constant(l->scratch, table->element_range.greatest), 1);
  symbol_at(l, id)->is_inspected = true;
  value.needs = need_both(l, value.needs, base->range_needs);
  return value;
}

bool has_table_shift(const Lifter *l, const Poly *poly) {
  for (int t = 0; poly && t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    const Reference *load = symbol_at(l, poly->terms[t].factors[0])->source;
    if (load && load->address.base->range_needs) return true;
  }
  return false;
}

/* Whether one of the subscripts tells the counter's value. */
static bool is_key(const Lifter *l, int counter, const Poly *const *subscripts, int count) {
  for (int d = 0; d < count; d++)
    if (is_affine(l, subscripts[d]) && poly_newest(subscripts[d]) == counter &&
        (subscripts[d]->count == 1 || !term_is_variant(&subscripts[d]->terms[1])))
      return true;
  return false;
}

static bool follows_keys(Lifter *l, const Reference *load, const Poly *const *subscripts, int count) {
  if (!load || load->address.base->is_written || load->address.base->kind > ARRAY_VARIABLE) return false;
  const Poly *offset = load->address.poly;
  for (int t = 0; t < offset->count && term_is_variant(&offset->terms[t]); t++)
    if (!is_key(l, offset->terms[t].factors[0], subscripts, count)) return false;
  commit_needs(l, load->address.needs);
  return true;
}

/* The terms in counters, if all else that varies is a load at a key; else NULL. */
static const Poly *unshifted(Lifter *l, const Poly *poly, const Poly *const *subscripts, int count) {
  const Poly *rest = poly_constant(l->scratch, 0);
  for (int t = 0; t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    const Symbol *symbol = symbol_at(l, poly->terms[t].factors[0]);
    if (symbol->depth >= 0)
      rest = poly_add(l->scratch, rest, 1, poly_term(l->scratch, &poly->terms[t]));
    else if (!follows_keys(l, symbol->source, subscripts, count))
      return NULL;
  }
  return is_affine(l, rest) ? rest : NULL;
}

/* Equal remainders mean equal dividends, where those lie within one period. */
static const Poly *unwrapped(Lifter *l, const Reference *store, const Symbol *remainder,
                             const Poly *const *subscripts, int count) {
  const Poly *place = unshifted(l, remainder->wrapped, subscripts, count);
  const Poly *room = poly_linear(l->scratch, 1, poly_add(l->scratch, remainder->period, -1, place), -1);
  if (!proves(l, place, store->path) || !proves(l, room, store->path)) return NULL;
  commit_needs(l, store->path->needs);
  return place;
}

bool drop_table_shifts(Lifter *l, const Reference *store, const Poly **subscripts, int count) {
  const Poly *plain[MAX_DIMENSIONS];
  bool has_changed = false;
  for (int d = 0; d < count; d++) {
    const Poly *own = subscripts[d];
    if (!own) return false;
    const Symbol *remainder = poly_as_symbol(own) == NO_SYMBOL ? NULL : symbol_at(l, poly_as_symbol(own));
    plain[d] = is_affine(l, own)                 ? NULL
               : remainder && remainder->wrapped ? unwrapped(l, store, remainder, subscripts, count)
                                                 : unshifted(l, own, subscripts, count);
    has_changed |= plain[d] && plain[d]->count;
  }
  for (int d = 0; d < count && has_changed; d++)
    if (plain[d] && plain[d]->count) subscripts[d] = plain[d];
  return has_changed;
}
