/* Assume (loop versioning): drop a test of data that stands around an inner loop, such as a product's test
   for zeros. The guard evaluates it in all iterations beforehand, so nothing runs that the original would
   skip. */
#include "ast/build.h"
#include "ast/flow/effects.h"
#include "ast/parts.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "loopir/analysis/premise.h"
#include "loopir/lift/region_edit.h"
#include "loopir/ops/relift.h"

/* With less behind each test, the guard's pass would cost much of what the fast path gains. */
static const double LEAST_WORK_PER_TEST = 16;

typedef struct {
  Nodes path; /* the loops and declarations that lead to the test, outermost first */
  const Node *branch;
  bool skips;   /* it is `if (...) continue;` */
  Nodes behind; /* the statements that it decides on */
} Site;

static bool find_site(Arena *arena, const Node *loop, Site *site) {
  PUSH(arena, site->path, loop);
  const Node *body = loop->kids[3];
  bool is_block = body->kind == NODE_BLOCK;
  const Node *const *list = is_block ? body->kids : &loop->kids[3];
  int count = is_block ? body->kid_count : 1;
  for (int k = 0; k < count; k++) {
    const Node *node = list[k];
    for (int d = 0; node->kind == NODE_DECLARATIONS && d < node->kid_count; d++)
      PUSH(arena, site->path, node->kids[d]);
    if (node->kind == NODE_IF && !node->kids[2]) {
      site->branch = node;
      site->skips = statement_is_skip(node);
      site->behind = (Nodes){0};
      for (int later = k + 1; site->skips && later < count; later++) PUSH(arena, site->behind, list[later]);
      if (!site->skips) PUSH(arena, site->behind, node->kids[1]);
      if (statements_hold_for(site->behind, 0)) return true;
    }
    int depth = site->path.count;
    if (node->kind == NODE_FOR && find_site(arena, node, site)) return true;
    site->path.count = depth;
  }
  return false;
}

/* Whether control passes through it by `for` loops and branches alone, but for `except`. */
static bool runs_through(const Node *node, const Node *except) {
  if (!node || node == except) return true;
  switch (node->kind) {
  case NODE_CALL:
  case NODE_WHILE:
  case NODE_DO:
  case NODE_LABEL:
  case NODE_GOTO:
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_RETURN:
  case NODE_ASSERT:
  case NODE_UNKNOWN: return false;
  default: break;
  }
  for (int k = 0; k < node->kid_count; k++)
    if (!runs_through(node->kids[k], except)) return false;
  return !node->has_user_omp;
}

/* The one statement in a perfect nest, if it has no conditions of its own; else NULL. */
static const Node *only_statement(Nodes statements) {
  const Node *node = statements.count == 1 ? block_unbraced(statements.items[0]) : NULL;
  while (node && node->kind == NODE_FOR) node = block_unbraced(node->kids[3]);
  return node && node->kind == NODE_EXPRESSION ? node : NULL;
}

/* What a loop's header or a declaration on the path gives its first value; else NULL. */
static const Var *variable_of(const Node *step) {
  if (step->kind == NODE_DECLARE) return step->var;
  const Node *start = step->kids[0];
  if (!start || start->kid_count != 1) return NULL;
  const Node *first = start->kids[0];
  if (first->kind == NODE_DECLARE) return first->var;
  return first->kind == NODE_ASSIGN && first->op == OP_NONE ? node_assigned_var(first) : NULL;
}

static const Node *first_value(const Node *step) {
  const Node *first = step->kind == NODE_DECLARE ? step : step->kids[0]->kids[0];
  return first->kid_count ? first->kids[first->kid_count - 1] : NULL;
}

typedef struct {
  Rewriter *rewriter;
  const Region *region;
  Site site;
  Premise *premise;
  int reached; /* the steps of the path before this one are in scope */
  bool may_load, is_plain;
} Slice;

static bool is_on_path(const Slice *slice, const Var *variable) {
  for (int s = 0; s < slice->reached; s++)
    if (variable_of(slice->site.path.items[s]) == variable) return true;
  return false;
}

static bool is_steady(const Slice *slice, const Var *variable) {
  if (is_on_path(slice, variable)) return true;
  for (int r = 0; r < slice->region->root_count; r++)
    if (flow_assigns(slice->region->roots[r], variable)) return false;
  /* A variable in a header is one of the region's parameters, which no store may reach. */
  return flow_is_private(variable) || variable->type->kind == TYPE_ARRAY || variable->type->is_const ||
         !slice->may_load;
}

static bool note_operand(const Node *node, void *context) {
  Slice *slice = context;
  bool is_element = node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->op == OP_DEREFERENCE;
  bool may_trap = (node->op == OP_DIV || node->op == OP_REM) && node->type->kind != TYPE_FLOAT &&
                  node_without_conversions(node->kids[1])->kind != NODE_INTEGER;
  if (node->kind == NODE_VAR) slice->is_plain &= is_steady(slice, node->var);
  if (may_trap || node->op == OP_ADDRESS || (node->type && node->type->is_volatile)) slice->is_plain = false;
  if (is_element && node->type->kind != TYPE_ARRAY && node->type->kind != TYPE_RECORD) {
    slice->is_plain &= slice->may_load;
    PUSH(slice->rewriter->arena, slice->premise->loads, node);
  }
  return true;
}

static void note_value(Slice *slice, const Node *value, bool may_load) {
  slice->may_load = may_load;
  slice->is_plain &= value && !node_has_effects(value);
  if (value) node_visit(value, note_operand, slice);
}

/* Each variable of the path is renamed, so that the scan neither hides nor changes one of the user's. */
static const Node *enclose(Slice *slice, const Node *step, const Node *inner) {
  Arena *arena = slice->rewriter->arena;
  const Var *variable = variable_of(step);
  if (step->kind == NODE_DECLARE && !node_mentions(inner, variable)) return inner;
  slice->is_plain &=
      variable && flow_is_private(variable) && variable->type->kind != TYPE_ARRAY &&
      !node_assigns(step->kind == NODE_FOR ? step->kids[3] : slice->site.path.items[0], variable);
  if (!slice->is_plain) return inner;
  note_value(slice, first_value(step), step->kind == NODE_DECLARE);
  if (step->kind == NODE_FOR) {
    const Node *next = step->kids[2];
    slice->reached++;
    note_value(slice, step->kids[1], false);
    slice->is_plain &= next && node_assigned_var(next) == variable;
    for (int k = 0; next && k < next->kid_count; k++) note_value(slice, next->kids[k], false);
    slice->reached--;
    if (slice->is_plain)
      inner = build_for(arena, NULL, build_and(arena, slice->premise->holds, step->kids[1]), next, inner);
  }
  if (!slice->is_plain) return inner;
  const Var *copy = rewriter_copy_variable(slice->rewriter, variable);
  Nodes block = {0};
  PUSH(arena, block, node_declaration(arena, copy, first_value(step)));
  PUSH(arena, block, node_substitute(arena, inner, variable, node_var(arena, copy)));
  return build_block(arena, block);
}

static const Premise *premise_at(Rewriter *rewriter, const Region *region, Site site) {
  Arena *arena = rewriter->arena;
  const Node *test = site.branch->kids[0];
  Premise *premise = NEW(arena, Premise);
  *premise = (Premise){.holds = node_var(arena, rewriter_new_variable(rewriter, "holds", type_int()))};
  Slice slice = {rewriter, region, site, premise, site.path.count, .is_plain = true};
  note_value(&slice, test, true);
  /* The test goes, so only a statement that repeats its loads makes the guard see that they are steady. Where
     that statement has no instance, the test decides nothing. */
  for (int l = 0; l < premise->loads.count; l++)
    slice.is_plain &= node_has_equal_part(only_statement(site.behind), premise->loads.items[l]);
  const Node *failure =
      build_statement(arena, build_assign(arena, OP_NONE, premise->holds, build_int(arena, 0)));
  const Node *scan = build_if(arena, site.skips ? test : build_unary(arena, OP_NOT, test), failure, NULL);
  while (slice.is_plain && slice.reached--) scan = enclose(&slice, site.path.items[slice.reached], scan);
  premise->scan = scan;
  return slice.is_plain && premise->loads.count && node_print(arena, region->unit, scan) ? premise : NULL;
}

static const Node *drop_test(Rewriter *rewriter, const Node *loop, Refusal *why) {
  Arena *arena = rewriter->arena;
  Region *region = &((RegionEdit *)rewriter->owner)->region;
  Site site = {0};
  bool is_root = false, is_straight = true;
  for (int r = 0; r < region->root_count; r++) is_root |= region->roots[r] == loop;
  if (!is_root || loop->kind != NODE_FOR || !find_site(arena, loop, &site)) {
    refuse(arena, why, REASON_NOT_APPLICABLE, loop->where,
           "this is not an outermost loop with a test around an inner loop");
    return NULL;
  }
  for (int r = 0; r < region->root_count; r++)
    is_straight &= runs_through(region->roots[r], site.skips ? site.branch->kids[1] : NULL) &&
                   !flow_holds_macro_code(region->roots[r]);
  if (!is_straight || !(region->premise = premise_at(rewriter, region, site))) {
    refuse(arena, why, REASON_NOT_APPLICABLE, site.branch->where, "the test cannot be made before the nest");
    return NULL;
  }
  return node_replace(arena, loop, site.branch,
                      site.skips ? build_block(arena, (Nodes){0}) : site.branch->kids[1]);
}

static double most_instances(const Nest *nest, Bits statements) {
  return nest->body->shapes[body_heaviest(nest->body, statements)].instances;
}

static bool may_assume(const State *state) {
  return state->cursor.depth == 1 && relift_may_apply(state, "Assume", drop_test);
}

static bool assume(Attempt *attempt, State *state) {
  State after = *state;
  if (!relift(attempt, &after, "Assume", drop_test)) return false;
  if (!premise_may_be_scanned(nest_region(after.nest)))
    return step_refuse(attempt, state, "the test cannot be made before the nest");
  if (most_instances(after.nest, state_loop(&after)->statements) <
      LEAST_WORK_PER_TEST * most_instances(state->nest, state_loop(state)->statements))
    return step_refuse(attempt, state, "too few iterations depend on the test");
  *state = after;
  return true;
}

const Operator OPERATOR_ASSUME = {
    "Assume",
    "drop a test around an inner loop, where the guard finds that it always holds",
    .changes_body = true,
    .lifts_again = true,
    .apply = assume,
    .may_apply = may_assume};
