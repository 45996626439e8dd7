#include "loopir/analysis/conditions.h"

#include "ast/flow/anticipation.h"
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/node.h"

static bool names_one_element(const Body *body, int statement, const Access *access) {
  return access->node && !access->shifted && access_is_exact(body->region, access) &&
         body_access_may_move(body, statement, access);
}

/* Whether `wide` has an instance for each of `narrow`, with the same values of its counters. */
static bool runs_whenever(const Statement *wide, const Statement *narrow) {
  if (statements_common_depth(wide, narrow) < wide->domain.depth) return false;
  for (int w = 0; w < wide->domain.constraint_count; w++) {
    bool is_shared = false;
    for (int n = 0; n < narrow->domain.constraint_count; n++)
      is_shared |= affine_equal(&wide->domain.constraints[w], &narrow->domain.constraints[n]);
    if (!is_shared) return false;
  }
  return true;
}

/* The texts must agree too, since a subscript may be right only under its own conditions. */
static bool is_same_element(Arena *arena, const Region *region, const Statement *one, const Access *a,
                            const Statement *other, const Access *b) {
  for (int d = 0; d < region->arrays[a->array].dimension_count; d++)
    if (!affine_equal(&a->subscripts[d].low, &b->subscripts[d].low)) return false;
  return node_equal(statement_resolve(arena, one, a->node), statement_resolve(arena, other, b->node));
}

static bool is_covered(Arena *arena, const Body *body, int index, const Access *access) {
  const Region *region = body->region;
  const Statement *own = &region->statements[index];
  bool is_temporary = region->arrays[access->array].is_temporary;
  if (access->is_certain || own->asserts || !names_one_element(body, index, access)) return false;
  /* A temporary has no value before its first store. */
  for (int s = 0; s < (is_temporary ? index : region->statement_count); s++) {
    const Statement *other = &region->statements[s];
    if (!runs_whenever(other, own) ||
        (is_temporary && body_lifetime(body, s, access->array) != body_lifetime(body, index, access->array)))
      continue;
    for (const Access *sure = other->accesses; sure < other->accesses + other->access_count; sure++)
      if (sure->array == access->array && sure->is_certain && sure->writes >= access->writes &&
          names_one_element(body, s, sure) && is_same_element(arena, region, own, access, other, sure))
        return true;
  }
  return false;
}

static bool is_signed_sum(const Node *node) {
  if (node->type->kind != TYPE_INTEGER || !node->type->is_signed || node->type->size != 4) return false;
  if (node->kind != NODE_PAREN && (node->op < OP_ADD || node->op > OP_MUL)) return !node->kid_count;
  for (int k = 0; k < node->kid_count; k++)
    if (!is_signed_sum(node->kids[k])) return false;
  return true;
}

static bool has_narrow_sum(const Region *region, const Statement *own, const Access *access) {
  const Node *index = access->node && access->node->kind == NODE_INDEX ? access->node->kids[1] : NULL;
  if (access->is_certain || !index || !index->kid_count || !is_signed_sum(index) || region->unit->modes.wraps)
    return false;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *sure = s->accesses; s->loop == own->loop && sure < s->accesses + s->access_count;
         sure++)
      if (sure->is_certain && sure->node && sure->node->kind == NODE_INDEX &&
          node_equal(sure->node->kids[1], index))
        return false;
  return true;
}

static bool writes_array(const Statement *statement, int array) {
  for (int a = 0; a < statement->access_count; a++)
    if (statement->accesses[a].array == array && statement->accesses[a].writes) return true;
  return false;
}

/* The counters that a part of the test depends on; all bits if the statement itself may change it. */
static Bits counters_in(const Body *body, int index, const Node *node) {
  const Region *region = body->region;
  const Statement *statement = &region->statements[index];
  Bits counters = 0;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
    if (a->node != node) continue;
    const Array *array = &region->arrays[a->array];
    if (!names_one_element(body, index, a) || writes_array(statement, a->array)) return ~(Bits)0;
    for (int d = 0; d < array->dimension_count; d++) counters |= affine_counters(&a->subscripts[d].low);
    return counters | (array->is_temporary ? bits_below(array->private_depth) : 0);
  }
  for (const SourceLoop *loop = statement->loop; node->var && loop; loop = loop->parent)
    if (loop->counter == node->var) return bit(loop->depth);
  for (int a = 0; node->var && a < region->array_count; a++)
    if (region->arrays[a].variable == node->var) return ~(Bits)0;
  if (flow_may_trap(node) || node->kind == NODE_MEMBER) return ~(Bits)0;
  for (int k = 0; k < node->kid_count; k++) counters |= counters_in(body, index, node->kids[k]);
  return counters;
}

static bool find_hold_up(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_ASSERT || node->kind == NODE_UNKNOWN || node_is_loop(node) ||
                    node->kind == NODE_GOTO || (node->kind == NODE_CALL && !library_call_is_pure(node));
  return true;
}

/* The accesses that are made whenever `node` is reached. */
static Bits certain_in(const Statement *statement, const Node *node) {
  if (!node) return 0;
  Bits certain = 0;
  for (int a = 0; a < statement->access_count && a < 64; a++)
    certain |= (Bits)(statement->accesses[a].node == node) << a;
  bool branches = node->kind == NODE_IF || node->kind == NODE_SWITCH;
  int count = branches ? 1 : node_is_statement(node) ? node->kid_count : flow_certain_operands(node);
  for (int k = 0; k < count; k++) certain |= certain_in(statement, node->kids[k]);
  return certain;
}

static void find_test(const Body *body, int index, Conditions *conditions) {
  const Statement *statement = &body->region->statements[index];
  const Node *node = statement->body;
  if (node->kind != NODE_IF || (node->kid_count > 2 && node->kids[2]) || node_has_effects(node->kids[0]) ||
      flow_holds_macro_code(node) || !span_exists(node->kids[1]->where))
    return;
  /* A test out of a macro could not be written by itself. */
  if (span_exists(node->kids[0]->where) && !span_exists(node->kids[0]->span)) return;
  for (int b = 0; b < statement->binding_count; b++)
    if (node_mentions(node->kids[0], statement->bindings[b].variable)) return;
  bool may_stop = false;
  node_visit(node->kids[1], find_hold_up, &may_stop);
  conditions->test_counters = counters_in(body, index, node->kids[0]);
  if (may_stop || !~conditions->test_counters) return;
  conditions->test = node->kids[0];
  conditions->action = node->kids[1];
  conditions->behind_test = certain_in(statement, conditions->action);
}

static const void *find_conditions(Arena *arena, void *context) {
  const Body *body = context;
  Conditions *all = NEW_ARRAY(arena, Conditions, body->region->statement_count);
  for (int s = 0; s < body->region->statement_count; s++) {
    const Statement *statement = &body->region->statements[s];
    for (int a = 0; a < statement->access_count && a < 64; a++) {
      all[s].covered |= (Bits)is_covered(arena, body, s, &statement->accesses[a]) << a;
      all[s].narrow_sums |= (Bits)has_narrow_sum(body->region, statement, &statement->accesses[a]) << a;
    }
    find_test(body, s, &all[s]);
  }
  return all;
}

const Conditions *conditions_of(const Body *body) {
  return body_cached(body, hash_string("conditions"), find_conditions, (void *)body);
}

Bits test_depths(const Conditions *conditions, const Basis *basis) {
  if (!conditions->test) return ~(Bits)0;
  Bits depths = 0;
  FOR_EACH_BIT (d, basis->pivots)
    FOR_EACH_BIT (c, conditions->test_counters) depths |= (Bits)(basis->steps[d][c] != 0) << d;
  return depths;
}

TestPlace kernel_test_place(const Kernel *kernel, const Conditions *conditions, const Basis *basis,
                            int lanes) {
  Bits varies = test_depths(conditions, basis);
  if (!conditions->test || kernel->statements != bit(kernel->leader) || (varies & kernel->jams))
    return TEST_INSIDE;
  if (kernel->inner < 0) return kernel->jams ? TEST_ONCE : TEST_INSIDE;
  if (!bits_has(varies, kernel->inner)) return TEST_ONCE;
  return kernel->jams && lanes != kernel->inner ? TEST_EACH_STEP : TEST_INSIDE;
}

bool access_is_sure(const Conditions *conditions, TestPlace place, const Statement *statement,
                    const Access *access) {
  return access->is_certain ||
         accesses_have(conditions->covered | (place ? conditions->behind_test : 0), statement, access);
}
