/* Which loops and conditions shape the region's domains, and which stay inside a statement. */
#include "ast/variable_arrays.h"
#include "loopir/lift/allocations.h"
#include "loopir/lift/checks.h"
#include "loopir/lift/residues.h"

#include <string.h>

enum { MAX_COPIES = 4 };

static void lift_node(Lifter *l, const Node *node);

static bool has_loop(const Node *node) {
  if (!node || node->type) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (has_loop(node->kids[k])) return true;
  return node->loop_number || (node_is_loop(node) && node->kind != NODE_DO);
}

static bool any_has_loop(const Node *const *nodes, int count) {
  for (int k = 0; k < count; k++)
    if (has_loop(nodes[k])) return true;
  return false;
}

/* Whether it continues the loop around it. */
static bool continues(const Node *node) {
  if (!node || node->type || node_is_loop(node)) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (continues(node->kids[k])) return true;
  return node->kind == NODE_CONTINUE;
}

static void keep_loops_inside(Lifter *l, const Node *node, const Refusal *why) {
  if (!node || node->type) return;
  if (node->loop_number) PUSH(l->arena, l->kept, (KeptLoop){parsed_node(node), *why});
  static const char INSIDE[] = "it lies in a loop that is kept: ";
  Refusal inner;
  if (node->loop_number && strncmp(why->text, INSIDE, strlen(INSIDE))) {
    refuse(l->arena, &inner, why->reason, why->where, "%s%s", INSIDE, why->text);
    why = &inner;
  }
  for (int k = 0; k < node->kid_count; k++) keep_loops_inside(l, node->kids[k], why);
}

static void lift_whole(Lifter *l, const Node *node, const Node *obstacle, const char *text) {
  Refusal why;
  if (has_loop(node)) {
    refuse(l->arena, &why, REASON_UNSUPPORTED, obstacle->where, "%s `%s`", text, quote_node(l, obstacle));
    keep_loops_inside(l, node, &why);
  }
  lift_statement(l, node, node->where);
}

/* The rest of a block as one statement, from which no `continue` escapes. */
static void lift_rest(Lifter *l, const Node *const *nodes, int count, const char *text) {
  Node *block = node_new(l->arena, NODE_BLOCK, NULL, nodes, count);
  block->where = (Span){nodes[0]->where.begin, nodes[count - 1]->where.end};
  if (continues(block)) {
    Span where = block->where;
    block = node_new(l->arena, NODE_DO, NULL,
                     (const Node *[]){node_integer(l->arena, type_integer(4, true), 0), block}, 2);
    block->where = where;
  }
  lift_whole(l, block, nodes[0], text);
}

static bool is_convex(Lifter *l, const Cases *cases) {
  for (int k = 0; k < cases->count; k++)
    if (!path_with_clause(l, l->state.path, &cases->items[k], NULL)->is_exact) return false;
  return cases->is_exact;
}

static bool is_impossible(Lifter *l, const Clause *clause) {
  const Path *path = l->state.path;
  for (int c = 0; c < clause->count; c++) {
    if (proves(l, poly_linear(l->scratch, -1, clause->items[c], -1), path)) return true;
    path = path_with(l, path, clause->items[c], NULL);
  }
  return false;
}

static void drop_impossible(Lifter *l, Cases *cases) {
  for (int k = cases->count - 1; k >= 0 && cases->count > 1; k--) {
    if (!is_impossible(l, &cases->items[k])) continue;
    cases->count--;
    for (int later = k; later < cases->count; later++) cases->items[later] = cases->items[later + 1];
  }
}

/* Statements, and the cases in which they run. */
typedef struct {
  const Node *const *nodes;
  int count;
  const Cases *cases;
} Branch;

static bool can_copy(Lifter *l, const Branch *branch) {
  if (!branch->count) return true;
  return is_convex(l, branch->cases) &&
         (branch->cases->count == 1 ||
          (!any_has_loop(branch->nodes, branch->count) && l->copies * branch->cases->count <= MAX_COPIES));
}

static State lift_branch(Lifter *l, const Branch *branch, const State *before, const Test *test) {
  State joined = {0};
  int copies = l->copies;
  l->copies *= branch->cases->count;
  for (int k = 0; k < branch->cases->count; k++) {
    l->state = state_copy(l, before);
    l->state.path = path_with_clause(l, before->path, &branch->cases->items[k], test->value.needs);
    lift_sequence(l, branch->nodes, branch->count);
    joined = state_join(l, joined, l->state, NULL);
  }
  l->copies = copies;
  return joined;
}

/* Returns false, having done nothing, unless the condition can go into the domains. */
static bool lift_branches(Lifter *l, const Node *condition, Branch then, Branch otherwise) {
  if (node_has_effects(condition)) return false;
  State before = state_copy(l, &l->state);
  l->stays_on_thread = false;
  Test test = evaluate_test(l, condition);
  drop_impossible(l, &test.yes);
  drop_impossible(l, &test.no);
  then.cases = &test.yes;
  otherwise.cases = &test.no;
  l->state = before;
  if (l->stays_on_thread || !can_copy(l, &then) || !can_copy(l, &otherwise)) return false;
  int raw_statements = l->raw_statements.count;
  State after_then = lift_branch(l, &then, &before, &test);
  l->state = state_join(l, after_then, lift_branch(l, &otherwise, &before, &test), &test);
  l->state.path = before.path;
  if (l->raw_statements.count > raw_statements) commit_needs(l, test.value.needs);
  return true;
}

static void lift_if(Lifter *l, const Node *node) {
  const Node *passed;
  if (rule_out_failure_ahead(l, node, &passed)) {
    lift_sequence(l, &passed, passed != NULL);
    return;
  }
  bool has_else = node->kid_count > 2 && node->kids[2];
  if (!lift_branches(l, node->kids[0], (Branch){&node->kids[1], 1}, (Branch){&node->kids[2], has_else}))
    lift_whole(l, node, node->kids[0], "it can only move together with the test");
}

/* `if (c) { ...; continue; }` makes the rest of the body its other branch. */
static bool lift_skip(Lifter *l, const Node *const *nodes, int count) {
  const Node *node = nodes[0];
  if (node->kind != NODE_IF || (node->kid_count > 2 && node->kids[2])) return false;
  bool is_block = node->kids[1]->kind == NODE_BLOCK;
  Branch then = {is_block ? node->kids[1]->kids : &node->kids[1], is_block ? node->kids[1]->kid_count : 1};
  if (!then.count || then.nodes[--then.count]->kind != NODE_CONTINUE) return false;
  return lift_branches(l, node->kids[0], then, (Branch){nodes + 1, count - 1});
}

void lift_sequence(Lifter *l, const Node *const *nodes, int count) {
  for (int k = 0; k < count && spend_effort(l, 1); k++) {
    const Node *node = nodes[k];
    if (continues(node)) {
      if (!l->depth) give_up(l, REASON_EARLY_EXIT, node, "`continue` leaves the nest early");
      if (count == 1 && node->kind == NODE_BLOCK)
        lift_sequence(l, node->kids, node->kid_count);
      else if (!lift_skip(l, nodes + k, count - k))
        lift_rest(l, nodes + k, count - k, "it may be skipped by");
      break;
    }
    if (node->kind != NODE_DECLARATIONS && !declares_variable_arrays(node)) {
      lift_node(l, node);
    } else if (!lift_declarations(l, without_lengths(node))) {
      lift_rest(l, nodes + k, count - k, "it cannot be parted from the declaration");
      break;
    }
  }
  slots_leave(l, nodes, count);
}

static const Induction *find_moved(const Loop *loop, const Node *condition, bool has_step) {
  for (int m = 0; m < loop->moved.count; m++) {
    const Induction *moved = &loop->moved.items[m];
    if (node_mentions(condition, moved->variable->var) && (moved->step != NULL) == has_step) return moved;
  }
  return NULL;
}

static bool is_memory_read(const Node *node) {
  return node->kind == NODE_INDEX || node->op == OP_DEREFERENCE;
}

/* An integer in `part` of the condition that the loop assigns, but that other code may reach as well. */
static const Var *exposed_counter(Lifter *l, const Loop *loop, const Node *part) {
  if (part && part->kind == NODE_VAR && is_integer(part->type) && node_assigns(loop->node, part->var) &&
      !variable_is_followed(variable_of(l, part->var)))
    return part->var;
  const Var *found = NULL;
  for (int k = 0; part && k < part->kid_count && !found; k++) found = exposed_counter(l, loop, part->kids[k]);
  return found;
}

static Refusal explain_uncounted(Lifter *l, const Loop *loop) {
  Refusal why;
  const Node *condition = loop->condition;
  const Induction *irregular = find_moved(loop, condition, false),
                  *regular = find_moved(loop, condition, true);
  const Var *exposed = exposed_counter(l, loop, condition);
  Span where = condition ? condition->where : loop->node->where;
  if (loop->exit)
    refuse(l->arena, &why, REASON_EARLY_EXIT, loop->exit->where, "`%s` leaves the loop early",
           quote_node(l, loop->exit));
  else if (!condition)
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where, "the loop has no condition");
  else if (loop->is_counted && l->depth == MAX_COUNTERS)
    refuse(l->arena, &why, REASON_LIMIT, where, "the nest is more than %d loops deep", MAX_COUNTERS);
  else if (irregular)
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where, "`%s` does not change by a fixed step",
           irregular->variable->original->name);
  else if (!regular && exposed)
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where, "`%s` cannot serve as a counter, since %s",
           exposed->name,
           !var_is_automatic(exposed) ? "it is not an ordinary local variable" : "its address is taken");
  else if (!regular)
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where,
           "no local variable counts the iterations of `%s`", quote_node(l, condition));
  else if (has_node(condition, is_memory_read))
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where,
           "`%s` depends on data that the loop reads as it goes", quote_node(l, condition));
  else if (!poly_is_constant(regular->step))
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where, "the step of `%s` is not a constant",
           regular->variable->original->name);
  else
    refuse(l->arena, &why, REASON_UNKNOWN_TRIP_COUNT, where,
           "the range of `%s` in `%s` is not a linear function of counters and unchanging values",
           regular->variable->original->name, quote_node(l, condition));
  return why;
}

/* An expression of the header, split at its commas. */
static void lift_header_part(Lifter *l, const Node *expression) {
  const Node *bare = node_without_parens(expression);
  if (bare->kind == NODE_BINARY && bare->op == OP_COMMA) {
    lift_header_part(l, bare->kids[0]);
    lift_header_part(l, bare->kids[1]);
    return;
  }
  Node *statement = node_new(l->arena, NODE_EXPRESSION, NULL, &expression, 1);
  statement->where = expression->where;
  lift_statement(l, statement, statement->where);
}

static const Var *generate_counter(Lifter *l, const Loop *loop) {
  const Induction *moved = find_moved(loop, loop->condition, true);
  const Type *type = moved ? moved->variable->var->type : NULL;
  const Poly *count = poly_symbol(l->scratch, loop->counter);
  Need *needs = NULL;
  bool is_small = type && is_integer(type) && type->size <= 4 && type->is_signed &&
                  require_within(l, poly_linear(l->scratch, 1, count, 1), type_integer(4, true), &needs);
  if (is_small) commit_needs(l, needs);
  const char *wish = arena_format(l->arena, "%s_step", moved ? moved->variable->original->name : "loop");
  Variable *counter =
      variable_of(l, generate_var(l, wish, type_integer(is_small ? 4 : l->unit->long_bytes, true)));
  counter->is_inside = counter->is_counter = true;
  slot_set(l, counter, (Value){.poly = count});
  return counter->var;
}

/* The iterations that are left out would have run the step, so that may only move bound variables. */
static void lift_one_colour(Lifter *l, const Loop *loop, const Node *statements) {
  State skipped = state_copy(l, &l->state);
  lift_sequence(l, &statements, 1);
  l->state = state_join(l, l->state, skipped, NULL);
  l->state.path = skipped.path;
  int raw_statements = l->raw_statements.count;
  if (loop->step) lift_header_part(l, loop->step);
  if (l->raw_statements.count > raw_statements)
    learn_lesson(l, LESSON_ALL_COLOURS, (uintptr_t)parsed_node(loop->node));
}

static void lift_body(Lifter *l, Loop *whole) {
  Loop chosen = *whole, *loop = &chosen;
  bool is_one_piece = knows_lesson(l, LESSON_WHOLE, (uintptr_t)parsed_node(loop->node));
  const Node *one_colour = is_one_piece ? NULL : enter_colour(l, loop);
  whole->iteration = loop->iteration;
  const Node *node = parsed_node(loop->node);
  const SourceLoop *parent = l->loop;
  bool is_own = !parent || (node->loop_number && span_contains(l->around->function->span, node->where));
  SourceLoop *source = NEW(l->arena, SourceLoop);
  *source = (SourceLoop){parent,
                         node,
                         is_own ? node->loop_number : parent->number,
                         l->depth,
                         loop->own ? loop->own->variable->var : generate_counter(l, loop),
                         loop->is_downward};
  Symbol *counter = symbol_at(l, loop->counter);
  counter->node = node_var(l->arena, source->counter);
  counter->type = source->counter->type;
  commit_needs(l, loop->inside->needs);
  int index = l->loops.count, raw_statements = l->raw_statements.count, kept = l->kept.count;
  PUSH(l->scratch, l->loops, (RawLoop){source, loop->inside});
  if (loop->own) loop->own->variable->counts = loop;
  l->loop = source;
  l->depth++;
  if (is_one_piece)
    lift_rest(l, &loop->body, 1, "it lies between an allocation and its release, in");
  else if (one_colour)
    lift_one_colour(l, loop, one_colour);
  else
    lift_sequence(l, &loop->body, 1);
  if (loop->step && !one_colour) lift_header_part(l, loop->step);
  l->depth--;
  l->loop = parent;
  if (loop->own) loop->own->variable->counts = NULL;
  if (!loop->own) slot_clear(l, variable_of(l, source->counter));
  if (l->raw_statements.count > raw_statements) return;
  Refusal why;
  refuse(l->arena, &why, REASON_NO_GAIN, node->where, "the loop stores nothing");
  l->loops.count = index;
  l->kept.count = kept;
  keep_loops_inside(l, loop->node, &why);
}

static bool lift_start(Lifter *l, const Node *start) {
  if (!start || start->kind == NODE_EMPTY) return true;
  if (start->kind == NODE_DECLARATIONS) return lift_declarations(l, start);
  lift_header_part(l, start->kids[0]);
  return true;
}

/* The header is dropped, so what it assigns must not need storing. */
static const Variable *stored_in_header(Lifter *l, const Loop *loop) {
  for (int m = 0; m < loop->moved.count; m++) {
    const Variable *variable = loop->moved.items[m].variable;
    if (!variable_is_bound(l, variable) && node_assigns(loop->condition, variable->var)) return variable;
  }
  return NULL;
}

static void lift_loop(Lifter *l, const Node *node) {
  State before = state_copy(l, &l->state);
  int raw_statements = l->raw_statements.count;
  Refusal why;
  if (node->kind == NODE_FOR && !lift_start(l, node->kids[0])) {
    refuse(l->arena, &why, REASON_UNSUPPORTED, node->kids[0]->where, "the declaration `%s` cannot be moved",
           quote_node(l, node->kids[0]));
  } else {
    Loop loop;
    loop_open(l, &loop, node);
    if (l->has_failed) return;
    const Variable *stored = stored_in_header(l, &loop);
    if (loop.is_counted && loop.is_affine && !loop.exit && !stored) {
      lift_body(l, &loop);
      loop_close(l, &loop);
      if (node->kind == NODE_FOR) slots_leave(l, node->kids, 1);
      return;
    }
    why = explain_uncounted(l, &loop);
  }
  if (!l->depth) {
    give_up(l, why.reason, node, "%s", why.text);
    l->why.where = why.where;
    return;
  }
  l->state = before;
  l->raw_statements.count = raw_statements;
  keep_loops_inside(l, node, &why);
  lift_statement(l, node, node->where);
}

/* `do { ... } while (0)`, as macros write a block. */
static bool is_block_with_loop(const Node *node) {
  return node->kind == NODE_DO && !node->loop_number && has_node(node, is_numbered_loop) &&
         node_without_conversions(node->kids[0])->kind == NODE_INTEGER && !node->kids[0]->macro &&
         !node->kids[0]->value && !node_contains(node, NODE_BREAK) && !node_contains(node, NODE_CONTINUE);
}

static void lift_node(Lifter *l, const Node *node) {
  if (node->has_user_omp && node->directive != l->place->directive)
    give_up(l, REASON_USER_OPENMP, node, "an OpenMP directive applies inside the loop");
  if (node->kind == NODE_BLOCK)
    lift_sequence(l, node->kids, node->kid_count);
  else if (node->kind == NODE_IF)
    lift_if(l, node);
  else if (is_block_with_loop(node))
    lift_node(l, node->kids[1]);
  else if (node_is_loop(node) && (node->loop_number || node->kind != NODE_DO))
    lift_loop(l, node);
  else
    lift_whole(l, node, node, "it lies inside");
}
