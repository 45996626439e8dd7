#include "loopir/analysis/threading.h"

#include "ast/node.h"
#include "loopir/analysis/storage.h"
#include "loopir/tree.h"

#include <math.h>

/* Each thread clears and merges a partial table of its own. */
enum { MAX_TABLE_LENGTH = 1 << 20 };

static const Var *named_base(const Array *array) {
  if (array->kind == ARRAY_VARIABLE) return array->variable;
  if (array->kind != ARRAY_MEMORY || array->is_temporary) return NULL;
  const Node *base = node_without_conversions(array->base.expression);
  return base->kind == NODE_VAR ? base->var : NULL;
}

static const Node *member_base(const Array *array) {
  if (array->kind != ARRAY_MEMORY || array->is_temporary) return NULL;
  const Node *base = node_without_conversions(array->base.expression);
  return base->kind == NODE_MEMBER && base->type->kind == TYPE_POINTER ? base : NULL;
}

static bool subscripts_table(const Node *node, const Reduction *table) {
  if (node->kind != NODE_INDEX) return false;
  const Node *base = node_without_conversions(node->kids[0]);
  if (table->member) return node_equal(base, table->member);
  return base->var == table->variable && !node_mentions(node->kids[1], table->variable);
}

/* The subscripts that a partial table needs for one access. */
static bool table_range(const Access *access, const Reduction *table, Affine *low, Affine *high) {
  const Var *variable = table->variable;
  if (!subscripts_table(node_without_parens(access->node), table)) return false;
  const Subscript *s = &access->subscripts[0];
  bool is_array = variable && variable->type->kind == TYPE_ARRAY;
  bool is_bounded = s->has_low && s->has_high && !affine_counters(&s->low) && !affine_counters(&s->high);
  bool is_fixed = is_bounded && affine_is_constant(&s->low) && affine_is_constant(&s->high);
  if (is_array && variable->type->length && !(is_fixed && s->low.constant >= 0)) {
    *low = affine_constant(0);
    *high = affine_constant((int32_t)fmin((double)variable->type->length - 1, MAX_TABLE_LENGTH));
    return true;
  }
  *low = is_fixed && s->low.constant > 0 ? affine_constant(0) : s->low;
  *high = s->high;
  return is_bounded;
}

/* Moves `end` out to `other` on the side of `sign`, if the two differ by a constant. */
static bool widen(Affine *end, const Affine *other, int sign) {
  Affine gap = affine_add(other, -1, end);
  if (affine_is_constant(&gap) && sign * gap.constant > 0) *end = *other;
  return affine_is_constant(&gap);
}

static bool add_access(const Body *body, const Access *access, Reduction *reduction) {
  const Array *array = &body->region->arrays[access->array];
  if (access->update != reduction->update || !access->node) return false;
  reduction->element = access->type;
  const Type *type = reduction->member ? reduction->member->type : reduction->variable->type;
  if (array->kind == ARRAY_VARIABLE && (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT))
    return node_without_parens(access->node)->var == reduction->variable;
  /* Only what starts from zero can skip the untouched entries, which the caller need not own. */
  bool starts_at_zero =
      access->update == UPDATE_ADD || access->update == UPDATE_OR || access->update == UPDATE_XOR;
  if (!starts_at_zero || array->dimension_count != 1) return false;
  Affine low, high;
  if (!table_range(access, reduction, &low, &high)) return false;
  if (!reduction->length) reduction->low = low, reduction->high = high;
  if (!widen(&reduction->low, &low, -1) || !widen(&reduction->high, &high, 1)) return false;
  Affine span = affine_add(&reduction->high, -1, &reduction->low);
  double length = fmax(1, affine_value(&span, NULL, body->estimates) + 1);
  reduction->length = (int64_t)fmin(length, MAX_TABLE_LENGTH);
  return affine_fits(&span) && length < MAX_TABLE_LENGTH;
}

static bool is_named_elsewhere(const Statement *statement, const Node *node, const Reduction *table) {
  if (!node) return false;
  for (int a = 0; a < statement->access_count; a++)
    if (statement->accesses[a].array == table->array && statement->accesses[a].node == node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (is_named_elsewhere(statement, node->kids[k], table)) return true;
  return node->var == table->variable;
}

/* A partial table takes the variable's place throughout the statements, so `if (h)` would test that. */
static bool is_only_updated(const Region *region, Bits statements, const Reduction *table) {
  FOR_EACH_BIT (s, statements) {
    const Statement *statement = &region->statements[s];
    if (is_named_elsewhere(statement, statement->body, table)) return false;
    for (int b = 0; b < statement->binding_count; b++)
      if (node_mentions(statement->bindings[b].value, table->variable)) return false;
  }
  return true;
}

static bool describe_reduction(const FlatNest *flat, Bits statements, const Dependence *d,
                               Reduction *reduction) {
  const Region *region = flat->region;
  const Array *array = &region->arrays[d->array];
  *reduction = (Reduction){d->array, region->statements[d->source].accesses[d->source_access].update,
                           named_base(array), .member = member_base(array)};
  if (!reduction->variable && !reduction->member) return false;
  int lifetime = body_lifetime(flat->body, d->source, d->array);
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < region->statements[s].access_count; a++) {
      const Access *access = &region->statements[s].accesses[a];
      if (access->array != d->array) continue;
      if (!add_access(flat->body, access, reduction) || body_lifetime(flat->body, s, d->array) != lifetime)
        return false;
    }
  if (reduction->length && reduction->variable && !is_only_updated(region, statements, reduction))
    return false;
  return lifetime < 0 ||
         (!reduction->length && !storage_of(flat, &flat->body->lifetimes.items[lifetime]).open);
}

bool reductions_add(const FlatNest *flat, Bits statements, const Dependence *d, Reductions *reductions) {
  if (!d->commutes) return false;
  for (int r = 0; r < reductions->count; r++)
    if (reductions->items[r].array == d->array) return true;
  return reductions->count < MAX_REDUCTIONS &&
         describe_reduction(flat, statements, d, &reductions->items[reductions->count++]);
}

bool find_reductions(const FlatNest *flat, Bits statements, int depth, Reductions *reductions) {
  reductions->count = 0;
  const Dependences *all = &flat->body->dependences;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (!dependence_within(d, statements) || !bits_has(flat->courses[i].carried, depth)) continue;
    if (!reductions_add(flat, statements, d, reductions)) return false;
  }
  return true;
}

bool find_partials(const FlatNest *flat, Bits statements, int depth, Reductions *reductions) {
  if (!find_reductions(flat, statements, depth, reductions)) return false;
  for (const Reduction *r = reductions->items; r < reductions->items + reductions->count; r++) {
    bool grows = r->update == UPDATE_ADD || r->update == UPDATE_MULTIPLY;
    if (r->length || (grows && r->element->kind == TYPE_INTEGER && r->element->is_signed)) return false;
  }
  return reductions->count > 0;
}

bool reductions_have_table(const Reductions *reductions) {
  for (int r = 0; r < reductions->count; r++)
    if (reductions->items[r].length) return true;
  return false;
}

bool statements_stay_on_thread(const Region *region, Bits statements) {
  FOR_EACH_BIT (s, statements)
    if (region->statements[s].stays_on_thread) return true;
  return false;
}

bool statements_may_share(const Region *region, Bits statements) {
  return !region->unit->modes.sanitizes_threads && !region->is_in_team &&
         !statements_stay_on_thread(region, statements);
}

bool loop_may_thread(const FlatNest *flat, int loop, Reductions *reductions) {
  const LaidLoop *laid = &flat->loops[loop];
  reductions->count = 0;
  return !laid->carries && !laid->tree->unroll &&
         statements_may_share(flat->region, laid->tree->statements) &&
         (!laid->carries_update || find_reductions(flat, laid->tree->statements, laid->depth, reductions));
}

bool loop_may_wavefront(const FlatNest *flat, int loop) {
  const LaidLoop *laid = &flat->loops[loop];
  const Tree *child = tree_only_loop(laid->tree);
  /* One iteration of the outer loop is spread over waves and threads, so nothing can live in its body. */
  return child && child->tile && laid->tree->tile && laid->carries && !laid->is_tangled &&
         statements_may_share(flat->region, laid->tree->statements) && !loop_houses_temporary(flat, loop);
}
