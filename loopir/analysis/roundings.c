#include "loopir/analysis/roundings.h"

#include "ast/flow/summary.h"
#include "ast/node.h"

enum { NARROWS = 1, WIDENS = 2 };
enum { MOST_PEELED_TRIPS = 16 }; /* gcc unrolls such a loop in full */

typedef struct {
  Bits fragile;
  /* For each statement: those that may widen the very float that it stores, and the source loops that carry
     that float to them. */
  Bits readers[MAX_STATEMENTS], levels[MAX_STATEMENTS];
} Roundings;

static void find_conversion(const Node *node, void *context) {
  int *found = context;
  bool updates = node->kind == NODE_ASSIGN && node->op != OP_NONE;
  if (!updates && (node->kind != NODE_CAST || !node->kid_count)) return;
  const Type *to = node->type, *from = node->kids[updates]->type;
  if (!from || to->kind != TYPE_FLOAT || from->kind != TYPE_FLOAT) return;
  if (to->size == 4 && from->size == 8) *found |= updates ? NARROWS | WIDENS : NARROWS;
  if (to->size == 8 && from->size == 4) *found |= WIDENS;
}

/* Whether `read` is an operand of arithmetic in float, which uses up its rounding. */
static bool is_float_operand(const Node *code, const Node *read) {
  bool computes = code && (code->kind == NODE_BINARY || code->kind == NODE_ASSIGN) &&
                  (code->op == OP_ADD || code->op == OP_SUB || code->op == OP_MUL || code->op == OP_DIV) &&
                  code->type->size == 4 && code->kids[1]->type->size == 4;
  for (int k = 0; code && k < code->kid_count; k++)
    if ((computes && node_without_conversions(code->kids[k]) == node_without_parens(read)) ||
        is_float_operand(code->kids[k], read))
      return true;
  return false;
}

static bool only_computes_in_float(const Statement *statement, int array) {
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++)
    if (a->array == array && a->reads && !(a->node && is_float_operand(statement->body, a->node)))
      return false;
  return true;
}

static bool carries_float(const Region *region, const Dependence *d) {
  const Type *stored = region->statements[d->source].accesses[d->source_access].type;
  return d->is_flow && stored->kind == TYPE_FLOAT && stored->size == 4;
}

static bool hands_float_on(const Region *region, const Dependence *d) {
  return carries_float(region, d) && !only_computes_in_float(&region->statements[d->target], d->array);
}

/* Adds the statements that may only copy a float on its way to these. */
static Bits with_copiers(const Body *body, Bits statements) {
  const Dependences *all = &body->dependences;
  for (Bits before = 0; statements != before;) {
    before = statements;
    for (const Dependence *d = all->items; d < all->items + all->count; d++)
      if (bits_has(statements, d->target) && !bits_has(statements, d->source) &&
          hands_float_on(body->region, d))
        statements |= bit(d->source);
  }
  return statements;
}

static const void *find_roundings(Arena *arena, void *context) {
  const Body *body = context;
  const Region *region = body->region;
  Bits narrowing = 0, widening = 0;
  for (int s = 0; s < region->statement_count; s++) {
    int found = 0;
    summary_visit(region->statements[s].body, find_conversion, &found);
    if (found & NARROWS) narrowing |= bit(s);
    if (found & WIDENS) widening |= bit(s);
  }
  Roundings *roundings = NEW(arena, Roundings);
  Bits exposing = narrowing ? with_copiers(body, widening) : 0;
  for (int i = 0; i < body->dependences.count && exposing; i++) {
    const Dependence *d = &body->dependences.items[i];
    if (!bits_has(narrowing, d->source) || !carries_float(region, d)) continue;
    if (bits_has(widening, d->target)) roundings->fragile |= bit(d->source);
    if (!bits_has(exposing, d->target) || !hands_float_on(region, d)) continue;
    roundings->fragile |= bit(d->source);
    roundings->readers[d->source] |= bit(d->target);
    roundings->levels[d->source] |= bit(d->level);
  }
  return roundings;
}

static const Roundings *roundings_of(const Body *body) {
  return body_cached(body, hash_string("roundings"), find_roundings, (void *)body);
}

Bits fragile_roundings(const Body *body) { return roundings_of(body)->fragile; }

static bool is_newly_fused(const FlatNest *flat, int a, int b) {
  int shared = 0;
  for (int d = flat_common_depth(flat, a, b) - 1; d >= 0; d--) shared += !flat_tree(flat, a, d)->tile;
  return shared > statements_common_depth(&flat->region->statements[a], &flat->region->statements[b]);
}

/* Whether a short loop of `levels` has come to hold only short loops, among them one that stood around it. */
static bool is_newly_peeled(const FlatNest *flat, int statement, Bits levels) {
  Bits inner = 0;
  for (int d = flat->places[statement].depth - 1; d >= 0; d--) {
    const Affine *row = flat_row(flat, statement, d);
    Range range = estimate_range(&flat->body->shapes[statement], row);
    if (range.high - range.low >= MOST_PEELED_TRIPS) return false;
    FOR_EACH_BIT (c, affine_counters(row) & levels)
      if (inner & bits_below(c)) return true;
    inner |= affine_counters(row);
  }
  return false;
}

bool rounding_meets_widening(const FlatNest *flat, int statement) {
  const Roundings *roundings = roundings_of(flat->body);
  FOR_EACH_BIT (reader, roundings->readers[statement] & ~bit(statement))
    if (is_newly_fused(flat, statement, reader)) return true;
  return roundings->levels[statement] && is_newly_peeled(flat, statement, roundings->levels[statement]);
}
