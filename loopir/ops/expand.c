/* Expand (scalar expansion): let a scalar accumulate straight into the element that it ends up in, or else
   give the loop's temporaries one copy for each iteration. */
#include "ast/flow/effects.h"
#include "ast/node.h"
#include "loopir/analysis/revision.h"
#include "loopir/analysis/storage.h"
#include "loopir/ops/step.h"

enum { OPERATIONS = 1000000 };

typedef struct {
  const Body *body;
  const Lifetime *lifetime;
} Candidate;

static const Node *assignment_of(const Statement *statement) {
  const Node *node =
      statement->body->kind == NODE_EXPRESSION ? node_without_parens(statement->body->kids[0]) : NULL;
  return node && node->kind == NODE_ASSIGN && node->op == OP_NONE ? node : NULL;
}

/* The element that the statement assigns, if it could stand in for `scalar`. */
static const Access *final_store(const Region *region, const Statement *statement, const Var *scalar) {
  const Node *assignment = assignment_of(statement);
  for (int a = 0; assignment && a < statement->access_count; a++) {
    const Access *access = &statement->accesses[a];
    const Array *array = &region->arrays[access->array];
    if (access->writes && access->node &&
        node_without_parens(access->node) == node_without_parens(assignment->kids[0]))
      return access->is_certain && access_is_exact(region, access) && !array->is_temporary &&
                     array->dimension_count && type_equal(access->type, scalar->type) &&
                     !node_mentions(access->node, scalar)
                 ? access
                 : NULL;
  }
  return NULL;
}

/* From the private counters to the places that the access touches. */
static isl_basic_map *by_iteration(isl_ctx *isl, const Region *region, const Statement *statement,
                                   const Access *access, int depth) {
  return isl_basic_map_project_out(sets_access(isl, region, statement, access), isl_dim_in, (unsigned)depth,
                                   (unsigned)(statement->domain.depth - depth));
}

static bool meets(isl_ctx *isl, const Region *region, const Statement *statement, const Access *access,
                  isl_basic_map *element) {
  isl_basic_map *touched =
      by_iteration(isl, region, statement, access, isl_basic_map_dim(element, isl_dim_in));
  bool is_apart = isl_basic_map_is_disjoint(touched, element) == isl_bool_true;
  isl_basic_map_free(touched);
  return !is_apart;
}

static bool runs_within(isl_ctx *isl, const Region *region, const Statement *statement,
                        isl_basic_map *element) {
  int depth = isl_basic_map_dim(element, isl_dim_in);
  isl_basic_set *own = sets_domain(isl, region->parameter_count, &statement->domain);
  own = isl_basic_set_project_out(own, isl_dim_set, (unsigned)depth,
                                  (unsigned)(statement->domain.depth - depth));
  isl_basic_set *stored = isl_basic_map_domain(isl_basic_map_copy(element));
  bool is_within = isl_basic_set_is_subset(own, stored) == isl_bool_true;
  isl_basic_set_free(own);
  isl_basic_set_free(stored);
  return is_within;
}

/* Whether every iteration that uses the scalar ends in the store, and nothing else touches the element
 * meanwhile. */
static bool element_is_free(const Region *region, const Lifetime *lifetime, int last, const Access *store) {
  int first = bits_first(lifetime->users), depth = region->arrays[lifetime->array].private_depth;
  const Statement *start = &region->statements[first];
  const Node *opening = start->domain.depth == depth ? assignment_of(start) : NULL;
  bool opens_by_assigning =
      opening && node_without_parens(opening->kids[0])->var == region->arrays[lifetime->array].variable &&
      !node_has_effects(opening->kids[1]);
  isl_ctx *isl = sets_context_new(OPERATIONS);
  isl_basic_map *element = by_iteration(isl, region, &region->statements[last], store, depth);
  bool is_free = element != NULL;
  for (int s = first; is_free && s <= last; s++) {
    const Statement *statement = &region->statements[s];
    if (bits_has(lifetime->users, s)) is_free = runs_within(isl, region, statement, element);
    /* It may be what vouches for the element. */
    is_free &= !statement->asserts;
    for (int a = 0; is_free && a < statement->access_count; a++) {
      const Access *access = &statement->accesses[a];
      if (access->array == lifetime->array) is_free = access->node != NULL;
      if (access->array != store->array || access == store || (s == first && opens_by_assigning)) continue;
      is_free = !meets(isl, region, statement, access, element);
    }
  }
  isl_basic_map_free(element);
  isl_ctx_free(isl);
  return is_free;
}

static Statement redirected(Arena *arena, Statement statement, int array, const Var *scalar,
                            const Access *store, const Node *element) {
  statement.body = node_substitute(arena, statement.body, scalar, element);
  Access *accesses = COPY_ARRAY(arena, Access, statement.accesses, statement.access_count);
  statement.accesses = accesses;
  for (Access *access = accesses; access < accesses + statement.access_count; access++) {
    if (access->array == array) {
      Access old = *access;
      *access = *store;
      access->reads = old.reads, access->writes = old.writes, access->is_certain = old.is_certain;
      access->update = old.update, access->is_float_update = old.is_float_update;
      access->node = element;
    } else if (node_mentions(access->node, scalar)) {
      access->node = NULL;
    }
  }
  if (statement.interior) {
    Statement interior = redirected(arena, *statement.interior, array, scalar, store, element);
    statement.interior = COPY(arena, Statement, &interior);
  }
  return statement;
}

static bool assigns_to_itself(Arena *arena, const Statement *statement) {
  const Node *assignment = assignment_of(statement);
  return assignment && !node_has_effects(assignment->kids[1]) &&
         node_equal(statement_resolve(arena, statement, assignment->kids[0]),
                    statement_resolve(arena, statement, assignment->kids[1]));
}

typedef struct {
  const Region *region;
  bool found;
} TemporarySearch;

static bool find_temporary(const Node *node, void *context) {
  TemporarySearch *search = context;
  for (int a = 0; node->var && a < search->region->array_count; a++)
    search->found |=
        search->region->arrays[a].is_temporary && search->region->arrays[a].variable == node->var;
  return true;
}

static const void *accumulate_in_place(Arena *arena, void *context) {
  const Candidate *candidate = context;
  const Region *region = candidate->body->region;
  const Lifetime *lifetime = candidate->lifetime;
  const Array *array = &region->arrays[lifetime->array];
  int last = bits_last(lifetime->users);
  const Statement *end = &region->statements[last];
  if (!array->variable || array->dimension_count || end->domain.depth != array->private_depth) return NULL;
  const Access *store = final_store(region, end, array->variable);
  if (!store || flow_assigns(end->body, array->variable) ||
      !body_access_may_move(candidate->body, last, store) || !element_is_free(region, lifetime, last, store))
    return NULL;
  const Node *element = statement_resolve(arena, end, store->node);
  FOR_EACH_BIT (s, lifetime->users)
    if (flow_hides(region->statements[s].body, element)) return NULL;
  TemporarySearch search = {region};
  node_visit(element, find_temporary, &search);
  if (search.found) return NULL;
  Revision *revision = revision_new(arena, candidate->body);
  for (int s = 0; s < region->statement_count; s++) {
    Statement statement = region->statements[s];
    if (bits_has(lifetime->users, s)) {
      statement = redirected(arena, statement, lifetime->array, array->variable, store, element);
      if (assigns_to_itself(arena, &statement)) continue;
    }
    revision_add(revision, &statement, s);
  }
  return revision_finish(revision);
}

static bool is_inside(const Lifetime *lifetime, const Tree *loop) {
  return !(lifetime->users & ~loop->statements) && bits_count(lifetime->users) > 1;
}

static bool may_expand(const State *state) {
  const Body *body = state->nest->body;
  for (int i = 0; state->cursor.depth && i < body->lifetimes.count; i++)
    if (is_inside(&body->lifetimes.items[i], state_loop(state))) return true;
  return false;
}

static bool expand_in_place(Attempt *attempt, State *state, int index) {
  const Nest *nest = state->nest;
  Candidate candidate = {nest->body, &nest->body->lifetimes.items[index]};
  const Revision *revision = body_cached(nest->body, hash_mix(hash_string("in place"), (uint64_t)index),
                                         accumulate_in_place, &candidate);
  const Tree *root =
      revision ? tree_renumber(attempt->arena, nest->root, revision->origins, revision->count) : NULL;
  if (!root) return false;
  /* Statements may have gone, so the cursor follows the heaviest one that is left. */
  Bits expanded = 0, inside = 0;
  for (int s = 0; s < revision->count; s++) {
    expanded |= (Bits)bits_has(nest->expanded, revision->origins[s]) << s;
    inside |= (Bits)bits_has(state_loop(state)->statements, revision->origins[s]) << s;
  }
  if (!inside || !step_accept(attempt, state, nest_new(attempt->arena, revision->body, root, expanded),
                              root->statements))
    return false;
  Cursor cursor = {0};
  while (cursor.depth < state->cursor.depth)
    cursor = cursor_child(cursor, tree_child_with(nest_at(state->nest, cursor), bits_first(inside)));
  state->cursor = cursor;
  return true;
}

static bool expand(Attempt *attempt, State *state) {
  if (!may_expand(state)) return step_refuse(attempt, state, "no temporary lives in this loop");
  Attempt quiet = *attempt;
  quiet.why = NULL;
  bool is_done = false;
  for (int i = 0; i < state->nest->body->lifetimes.count; i++)
    if (is_inside(&state->nest->body->lifetimes.items[i], state_loop(state)) &&
        expand_in_place(&quiet, state, i)) {
      is_done = true;
      i = -1;
    }
  if (is_done) return true;
  const Nest *nest = state->nest;
  Bits expanded = nest->expanded;
  for (int i = 0; i < nest->body->lifetimes.count; i++) {
    const Lifetime *lifetime = &nest->body->lifetimes.items[i];
    if (is_inside(lifetime, state_loop(state)) && lifetime_can_expand(nest_region(nest), lifetime))
      expanded |= lifetime->users;
  }
  return step_accept(attempt, state, nest_new(attempt->arena, nest->body, nest->root, expanded), 0);
}

const Operator OPERATOR_EXPAND = {"Expand",
                                  "accumulate a scalar straight into the element that it ends up in, or give "
                                  "temporaries a copy for each iteration",
                                  .changes_body = true, .apply = expand, .may_apply = may_expand};
