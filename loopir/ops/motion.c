/* Motion (loop-invariant code motion): compute before the loop what all its iterations compute alike. What
   moves runs only for the values of the outer counters at which the statement had an instance, so a loop of
   no trips still loads and divides nothing. */
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/node.h"
#include "ast/parts.h"
#include "loopir/analysis/revision.h"
#include "loopir/ops/step.h"

#include <stdlib.h>

typedef struct {
  const Body *body;
  Bits statements; /* all under the loop */
  Bits movable;    /* those whose innermost counter is the loop's */
  Revision *revision;
  /* The statement being worked on. */
  int index;
  const Statement *statement;
  LIST(Access) accesses;
  Bits hoisted; /* the new statements that stand before the loop */
} Mover;

typedef struct {
  const Revision *revision;
  Bits hoisted;
} Moved;

/* Fourier-Motzkin elimination of the last counter, which is exact for unit coefficients. */
static bool outer_domain(Arena *arena, const Domain *domain, Domain *outer) {
  int last = domain->depth - 1;
  LIST(Affine) constraints = {0};
  for (int i = 0; i < domain->constraint_count; i++) {
    const Affine *a = &domain->constraints[i];
    if (abs(a->counter[last]) > 1) return false;
    if (!a->counter[last]) PUSH(arena, constraints, *a);
    for (int j = 0; a->counter[last] == 1 && j < domain->constraint_count; j++) {
      if (domain->constraints[j].counter[last] != -1) continue;
      Affine sum = affine_add(a, 1, &domain->constraints[j]);
      if (!affine_fits(&sum)) return false;
      PUSH(arena, constraints, sum);
    }
  }
  *outer = (Domain){last, constraints.items, constraints.count};
  return true;
}

/* The statements of the source loop, and those that the nest has merged with them. */
static Bits neighbours(const Mover *m) {
  const Region *region = m->body->region;
  Bits statements = m->statements;
  for (int s = 0; s < region->statement_count; s++)
    if (statements_common_depth(m->statement, &region->statements[s]) == m->statement->domain.depth)
      statements |= bit(s);
  return statements;
}

static bool is_touched(const Region *region, Bits statements, int array, bool only_writes) {
  FOR_EACH_BIT (s, statements)
    for (int a = 0; a < region->statements[s].access_count; a++)
      if (region->statements[s].accesses[a].array == array &&
          (!only_writes || region->statements[s].accesses[a].writes))
        return true;
  return false;
}

static bool any_asserts(const Region *region, Bits statements) {
  FOR_EACH_BIT (s, statements)
    if (region->statements[s].asserts) return true;
  return false;
}

static bool is_part_of(const Access *access, const Node *node) {
  return node_has_part(node, access->node ? access->node : access->cause);
}

typedef struct {
  const Mover *mover;
  bool varies, works;
} Inspector;

static bool inspect(const Node *node, void *context) {
  Inspector *inspector = context;
  const Statement *statement = inspector->mover->statement;
  bool is_library_call = library_call_is_pure(node) && node->type->kind == TYPE_FLOAT;
  bool is_effect = node->kind == NODE_ASSIGN || node->kind == NODE_UNKNOWN || node->kind == NODE_ASSERT ||
                   (node->kind == NODE_CALL && !is_library_call) ||
                   (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT);
  inspector->varies |= is_effect || node->var == statement->loop->counter;
  inspector->works |= is_library_call || node->op == OP_DIV || node->op == OP_REM ||
                      (node->kind == NODE_BINARY && node->type->kind == TYPE_FLOAT);
  return true;
}

/* Whether the expression has one value throughout the loop, and if so whether it takes any work. */
static bool is_invariant(const Mover *m, const Node *node, bool *works) {
  const Region *region = m->body->region;
  Inspector inspector = {m, .varies = flow_changes_operands(m->statement->body, node)};
  node_visit(statement_resolve(m->revision->arena, m->statement, node), inspect, &inspector);
  for (int a = 0; a < m->statement->access_count && !inspector.varies; a++) {
    const Access *access = &m->statement->accesses[a];
    /* An access that cannot be traced to its place might be anywhere in the statement. */
    if (!is_part_of(access, node) && is_part_of(access, m->statement->body)) continue;
    inspector.varies = !is_part_of(access, node) || is_touched(region, neighbours(m), access->array, true);
    for (int d = 0; d < region->arrays[access->array].dimension_count; d++)
      inspector.varies |= access->subscripts[d].low.counter[m->statement->loop->depth] ||
                          access->subscripts[d].high.counter[m->statement->loop->depth];
  }
  *works = inspector.works;
  return !inspector.varies;
}

/* A statement before the loop with the given body, and the accesses that lie in `part`. */
static Statement hoisted_statement(const Mover *m, const Node *body, const Node *part, const Access *extra) {
  Arena *arena = m->revision->arena;
  Statement statement = *m->statement;
  statement.loop = m->statement->loop->parent;
  statement.body = body;
  statement.interior = NULL;
  outer_domain(arena, &m->statement->domain, &statement.domain);
  LIST(Access) accesses = {0};
  for (int a = 0; a < m->statement->access_count; a++)
    if (is_part_of(&m->statement->accesses[a], part)) PUSH(arena, accesses, m->statement->accesses[a]);
  if (extra) PUSH(arena, accesses, *extra);
  statement.accesses = accesses.items;
  statement.access_count = accesses.count;
  return statement;
}

static void add_hoisted(Mover *m, const Statement *statement) {
  m->hoisted |= bit(revision_add(m->revision, statement, m->index));
}

static const Node *hoist_expression(const Node *node, void *context) {
  Mover *m = context;
  Arena *arena = m->revision->arena;
  /* Only what every instance evaluates may move, and subscripts stay as they were analysed. */
  bool is_lazy = node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR;
  bool is_place = node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->op == OP_DEREFERENCE ||
                  node->op == OP_ADDRESS;
  if (is_place || node->macro || node->kind == NODE_ASSERT ||
      (node_is_statement(node) && node->kind != NODE_EXPRESSION))
    return node;
  bool works = false;
  if (node_is_statement(node) || (node->type->kind != TYPE_FLOAT && node->type->kind != TYPE_INTEGER) ||
      !is_invariant(m, node, &works))
    return is_lazy ? node : NULL;
  if (!works) return node;
  Type *type = COPY(arena, Type, node->type);
  type->spelling = type->canonical;
  const Var *variable = var_new(arena, revision_name(m->revision, "invariant"), type);
  Array array = {.kind = ARRAY_VARIABLE,
                 .name = variable->name,
                 .variable = variable,
                 .is_unaliased = true,
                 .is_temporary = true,
                 .private_depth = m->statement->loop->depth};
  const Node *target = node_var(arena, variable), *use = node_var(arena, variable);
  Access access = {.array = revision_add_array(m->revision, &array),
                   .writes = true,
                   .is_certain = true,
                   .type = type,
                   .node = target,
                   .cause = node};
  Statement statement = hoisted_statement(m, node_assignment(arena, target, node), node, &access);
  add_hoisted(m, &statement);
  int kept = 0;
  for (int a = 0; a < m->accesses.count; a++)
    if (!is_part_of(&m->accesses.items[a], node)) m->accesses.items[kept++] = m->accesses.items[a];
  m->accesses.count = kept;
  access.writes = false, access.reads = true, access.node = use;
  PUSH(arena, m->accesses, access);
  return use;
}

/* `target = invariant;` moves whole if no other statement of the loop touches the target. */
static bool hoist_whole(Mover *m) {
  const Node *node = node_without_parens(m->statement->body->kids[0]);
  bool works;
  if (node->kind != NODE_ASSIGN || node->op != OP_NONE || !is_invariant(m, node->kids[1], &works))
    return false;
  const Region *region = m->body->region;
  Inspector target = {m};
  node_visit(statement_resolve(m->revision->arena, m->statement, node->kids[0]), inspect, &target);
  for (int a = 0; a < m->statement->access_count; a++) {
    const Access *access = &m->statement->accesses[a];
    if (!is_part_of(access, node->kids[0])) continue;
    target.varies |= region->arrays[access->array].is_temporary || !access_is_exact(region, access) ||
                     is_touched(region, neighbours(m) & ~bit(m->index), access->array, !access->writes);
  }
  if (target.varies) return false;
  Statement statement = hoisted_statement(m, m->statement->body, m->statement->body, NULL);
  add_hoisted(m, &statement);
  return true;
}

/* Adds what moves to the revision, and returns whether anything of the statement is left. */
static bool move_from(Mover *m, int index, Statement *rest) {
  m->index = index;
  m->statement = &m->body->region->statements[index];
  *rest = *m->statement;
  Domain outer;
  if (rest->body->kind != NODE_EXPRESSION || rest->stays_on_thread ||
      any_asserts(m->body->region, neighbours(m)) || !outer_domain(m->revision->arena, &rest->domain, &outer))
    return true;
  if (hoist_whole(m)) return false;
  m->accesses.items = COPY_ARRAY(m->revision->arena, Access, rest->accesses, rest->access_count);
  m->accesses.count = m->accesses.capacity = rest->access_count;
  rest->body = node_rewrite(m->revision->arena, rest->body, hoist_expression, m);
  if (rest->body == m->statement->body) return true;
  rest->accesses = m->accesses.items;
  rest->access_count = m->accesses.count;
  rest->interior = NULL;
  return true;
}

static const void *move_invariants(Arena *arena, void *context) {
  Mover *m = context;
  const Region *region = m->body->region;
  m->revision = revision_new(arena, m->body);
  /* Statements are listed in source order, so what moves goes before the first statement of its source loop.
   */
  Statement *rests = COPY_ARRAY(arena, Statement, region->statements, region->statement_count);
  Bits waiting = m->movable, gone = 0;
  for (int s = 0; s < region->statement_count; s++) {
    FOR_EACH_BIT (t, waiting) {
      if (statements_common_depth(&region->statements[s], &region->statements[t]) <
          region->statements[t].domain.depth)
        continue;
      waiting &= ~bit(t);
      if (!move_from(m, t, &rests[t])) gone |= bit(t);
    }
    if (!bits_has(gone, s)) revision_add(m->revision, &rests[s], s);
  }
  Moved moved = {m->hoisted ? revision_finish(m->revision) : NULL, m->hoisted};
  return moved.revision ? COPY(arena, Moved, &moved) : NULL;
}

static Bits movable_statements(const State *state) {
  const Tree *loop = state_loop(state);
  Bits movable = 0;
  for (int c = 0; state->cursor.depth && !loop->tile && c < loop->child_count; c++) {
    if (tree_is_loop(loop->children[c])) continue;
    int s = bits_first(loop->children[c]->statements),
        last = nest_region(state->nest)->statements[s].domain.depth - 1;
    bool is_innermost = last >= 0 && tree_row(loop, s)->counter[last];
    for (Cursor outer = cursor_parent(state->cursor); is_innermost && outer.depth;
         outer = cursor_parent(outer))
      is_innermost = !tree_row(nest_at(state->nest, outer), s)->counter[last];
    if (is_innermost) movable |= bit(s);
  }
  return movable;
}

static bool may_move(const State *state) { return movable_statements(state) != 0; }

static bool motion(Attempt *attempt, State *state) {
  const Nest *nest = state->nest;
  Mover mover = {nest->body, state_loop(state)->statements, movable_statements(state)};
  uint64_t key = hash_mix(hash_mix(hash_string("motion"), mover.statements), mover.movable);
  const Moved *moved = mover.movable ? body_cached(nest->body, key, move_invariants, &mover) : NULL;
  if (!moved) return step_refuse(attempt, state, "nothing in the loop is the same in all its iterations");
  const Revision *revision = moved->revision;
  Nest whole = {revision->body,
                tree_renumber(attempt->arena, nest->root, revision->origins, revision->count)};
  const Tree *rest = tree_restrict(attempt->arena, nest_at(&whole, state->cursor), ~moved->hoisted);
  if (!rest) return step_refuse(attempt, state, "nothing would be left of the loop");
  Forest forest = {0};
  Bits expanded = 0;
  for (int s = 0; s < revision->count; s++) {
    if (bits_has(moved->hoisted, s)) forest_add(&forest, tree_statement(attempt->arena, s));
    expanded |= (Bits)bits_has(nest->expanded, revision->origins[s]) << s;
  }
  forest_add(&forest, rest);
  const Tree *root = tree_splice(attempt->arena, whole.root, state->cursor, 1, &forest);
  if (!step_accept(attempt, state, nest_new(attempt->arena, revision->body, root, expanded),
                   root->statements))
    return false;
  state->cursor.child[state->cursor.depth - 1] += (uint8_t)bits_count(moved->hoisted);
  return true;
}

const Operator OPERATOR_MOTION = {"Motion", "move loop-invariant statements and expressions out of the loop",
                                  .changes_body = true, .apply = motion, .may_apply = may_move};
