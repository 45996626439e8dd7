/* Schedule (affine scheduling): take the order that isl's scheduler finds for an outermost loop, for later
   steps to build on. */
#include "loopir/ops/step.h"

#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdlib.h>

/* The scheduler solves integer programs whose size grows fast with the statements. */
enum { OPERATIONS = 300000, MAX_SCHEDULED_STATEMENTS = 12, MAX_SCHEDULE_COEFFICIENT = 4 };

typedef struct {
  Arena *arena;
  const Body *body;
  Bits statements;
  bool has_failed;
} Scheduler;

static const char *tuple_name(Arena *arena, int statement) { return arena_format(arena, "S%d", statement); }

static isl_schedule *compute_schedule(const Scheduler *s, isl_ctx *isl) {
  const Region *region = s->body->region;
  isl_union_set *domain = isl_union_set_empty_ctx(isl);
  FOR_EACH_BIT (i, s->statements) {
    isl_basic_set *own = sets_domain(isl, region->parameter_count, &region->statements[i].domain);
    domain = isl_union_set_add_set(
        domain, isl_set_from_basic_set(isl_basic_set_set_tuple_name(own, tuple_name(s->arena, i))));
  }
  isl_union_map *dependences = isl_union_map_empty_ctx(isl);
  for (int i = 0; i < s->body->dependences.count; i++) {
    const Dependence *d = &s->body->dependences.items[i];
    if (!bits_has(s->statements, d->source) || !bits_has(s->statements, d->target)) continue;
    isl_basic_map *pairs = isl_basic_map_set_tuple_name(dependence_relation(isl, region, d), isl_dim_in,
                                                        tuple_name(s->arena, d->source));
    pairs = isl_basic_map_set_tuple_name(pairs, isl_dim_out, tuple_name(s->arena, d->target));
    dependences = isl_union_map_add_map(dependences, isl_map_from_basic_map(pairs));
  }
  dependences = isl_union_map_coalesce(dependences);
  isl_options_set_schedule_max_coefficient(isl, MAX_SCHEDULE_COEFFICIENT);
  isl_options_set_schedule_maximize_band_depth(isl, 1);
  isl_options_set_schedule_treat_coalescing(isl, 0);
  isl_schedule_constraints *constraints = isl_schedule_constraints_on_domain(domain);
  constraints = isl_schedule_constraints_set_validity(constraints, isl_union_map_copy(dependences));
  constraints = isl_schedule_constraints_set_coincidence(constraints, isl_union_map_copy(dependences));
  return isl_schedule_constraints_compute_schedule(
      isl_schedule_constraints_set_proximity(constraints, dependences));
}

static isl_stat add_statement(isl_set *set, void *statements) {
  *(Bits *)statements |= bit((int)strtol(isl_set_get_tuple_name(set) + 1, NULL, 10));
  isl_set_free(set);
  return isl_stat_ok;
}

static Bits statements_at(isl_schedule_node *node) {
  Bits statements = 0;
  isl_union_set *domain = isl_schedule_node_get_domain(node);
  isl_union_set_foreach_set(domain, add_statement, &statements);
  isl_union_set_free(domain);
  return statements;
}

typedef struct {
  Scheduler *scheduler;
  Rows rows;
  Bits read;
} RowReader;

static isl_stat read_row(isl_pw_aff *piecewise, void *context) {
  RowReader *reader = context;
  isl_space *space = isl_pw_aff_get_domain_space(piecewise);
  int statement = (int)strtol(isl_space_get_tuple_name(space, isl_dim_set) + 1, NULL, 10);
  isl_space_free(space);
  isl_aff *aff = isl_pw_aff_as_aff(piecewise);
  Affine *row = NEW(reader->scheduler->arena, Affine);
  if (aff && sets_read_affine(aff, row)) reader->read |= bit(statement);
  reader->rows.of[statement] = row;
  isl_aff_free(aff);
  return isl_stat_ok;
}

/* A new loop derives from the source loops whose counters lead its rows. */
static Bits sources_of(const Region *region, const Rows *rows, Bits statements) {
  Bits sources = 0;
  FOR_EACH_BIT (s, statements) {
    Bits counters = affine_counters(rows->of[s]);
    for (int l = 0; counters && l < region->loop_count; l++)
      sources |= (Bits)(region->loops[l] == statement_loop(&region->statements[s], bits_last(counters))) << l;
  }
  return sources;
}

static Forest wrap_in_band(Scheduler *s, isl_schedule_node *band, Forest inside) {
  Bits statements = statements_at(band);
  isl_multi_union_pw_aff *members = isl_schedule_node_band_get_partial_schedule(band);
  for (int m = isl_schedule_node_band_n_member(band) - 1; m >= 0 && !s->has_failed; m--) {
    RowReader reader = {s};
    isl_union_pw_aff *member = isl_multi_union_pw_aff_get_at(members, m);
    isl_union_pw_aff_foreach_pw_aff(member, read_row, &reader);
    isl_union_pw_aff_free(member);
    s->has_failed = (statements & ~reader.read) || !inside.count;
    if (s->has_failed) break;
    inside = forest_of(tree_new(s->arena,
                                &(Tree){.sources = sources_of(s->body->region, &reader.rows, statements)},
                                &reader.rows, &inside));
  }
  isl_multi_union_pw_aff_free(members);
  return inside;
}

/* Takes the node. */
static void add_trees(Scheduler *s, isl_schedule_node *node, Forest *forest) {
  enum isl_schedule_node_type type = isl_schedule_node_get_type(node);
  Forest own = {0};
  s->has_failed |= type == isl_schedule_node_error;
  if (type == isl_schedule_node_leaf)
    FOR_EACH_BIT (i, statements_at(node)) forest_add(&own, tree_statement(s->arena, i));
  for (int c = 0; c < isl_schedule_node_n_children(node) && !s->has_failed; c++)
    add_trees(s, isl_schedule_node_get_child(node, c), &own);
  if (type == isl_schedule_node_band && !s->has_failed) own = wrap_in_band(s, node, own);
  for (int i = 0; i < own.count; i++) forest_add(forest, own.items[i]);
  isl_schedule_node_free(node);
}

static const void *schedule_statements(Arena *arena, void *context) {
  Scheduler *s = context;
  s->arena = arena;
  isl_ctx *isl = sets_context_new(OPERATIONS);
  isl_schedule *schedule = compute_schedule(s, isl);
  Forest *forest = NEW(arena, Forest);
  if (schedule) add_trees(s, isl_schedule_get_root(schedule), forest);
  isl_schedule_free(schedule);
  isl_ctx_free(isl);
  Bits placed = 0;
  for (int i = 0; i < forest->count; i++) placed |= forest->items[i]->statements;
  return s->has_failed || placed != s->statements ? NULL : forest;
}

static bool may_schedule(const State *state) {
  const Tree *loop = state_loop(state);
  /* Strips are tiles too. */
  for (int l = 0; l < nest_region(state->nest)->loop_count; l++)
    if (bits_has(loop->sources, l) && nest_region(state->nest)->loops[l]->strip) return false;
  return state->cursor.depth == 1 && tree_height(loop) > 1 && !tree_has_tiles(loop) && !tree_has_jam(loop) &&
         bits_count(loop->statements) <= MAX_SCHEDULED_STATEMENTS;
}

static bool schedule(Attempt *attempt, State *state) {
  if (!may_schedule(state))
    return step_refuse(attempt, state,
                       "only an outermost loop of a few statements, not yet tiled or jammed, is scheduled");
  Scheduler scheduler = {.body = state->nest->body, .statements = state_loop(state)->statements};
  const Forest *forest = body_cached(scheduler.body, hash_mix(hash_string("schedule"), scheduler.statements),
                                     schedule_statements, &scheduler);
  int first_loop = 0;
  while (forest && first_loop < forest->count && !tree_is_loop(forest->items[first_loop])) first_loop++;
  if (!forest || first_loop == forest->count)
    return step_refuse(attempt, state, "isl found no schedule within its budget");
  if (!step_replace(attempt, state, 1, forest)) return false;
  state->cursor.child[0] += (uint8_t)first_loop;
  return true;
}

const Operator OPERATOR_SCHEDULE = {"Schedule", "reorder an outermost loop as isl's scheduler would",
                                    .apply = schedule, .may_apply = may_schedule, .changes_body = true};
