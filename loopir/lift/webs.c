#include "loopir/lift/webs.h"

#include "ast/flow/effects.h"
#include "ast/flow/liveness.h"
#include "ast/node.h"
#include "base/table.h"
#include "loopir/access_pair.h"
#include "loopir/lift/operations.h"
#include "loopir/lift/region_edit.h"

#include <isl/constraint.h>
#include <isl/flow.h>
#include <isl/union_map.h>
#include <stdio.h>
#include <stdlib.h>

Bits loop_statements(const Region *region, const SourceLoop *loop) {
  Bits inside = 0;
  for (int s = 0; s < region->statement_count; s++) {
    const Statement *statement = &region->statements[s];
    if (statement->domain.depth > loop->depth && statement_loop(statement, loop->depth) == loop)
      inside |= bit(s);
  }
  return inside;
}

/* Instances of a statement to times that are ordered as the source runs them. */
static isl_map *source_order(isl_ctx *context, const Region *region, int index) {
  const Statement *statement = &region->statements[index];
  int depth = statement->domain.depth, deepest = 0;
  for (int l = 0; l < region->loop_count; l++)
    if (region->loops[l]->depth >= deepest) deepest = region->loops[l]->depth + 1;
  isl_space *space = isl_space_from_domain(sets_space(context, region->parameter_count, depth));
  isl_map *order = isl_map_universe(isl_space_add_dims(space, isl_dim_out, 2 * (unsigned)deepest + 1));
  for (int d = 0; d < depth; d++) {
    const SourceLoop *loop = statement_loop(statement, d);
    order = isl_map_fix_si(order, isl_dim_out, 2 * (unsigned)d, bits_first(loop_statements(region, loop)));
    order =
        (loop->is_downward ? isl_map_oppose : isl_map_equate)(order, isl_dim_in, d, isl_dim_out, 2 * d + 1);
  }
  for (int t = 2 * depth; t <= 2 * deepest; t++)
    order = isl_map_fix_si(order, isl_dim_out, (unsigned)t, index);
  return order;
}

static isl_map *elements(isl_ctx *context, const Region *region, int statement, int access) {
  const Statement *s = &region->statements[statement];
  return isl_map_from_basic_map(sets_access(context, region, s, &s->accesses[access]));
}

static isl_union_map *add_for_statement(isl_union_map *all, isl_map *map, int statement) {
  char name[16];
  snprintf(name, sizeof name, "S%d", statement);
  return isl_union_map_add_map(all, isl_map_set_tuple_name(map, isl_dim_in, name));
}

static int statement_of(isl_map *map, enum isl_dim_type side) {
  return (int)strtol(isl_map_get_tuple_name(map, side) + 1, NULL, 10);
}

/* What an access does to values from outside its statement. */
typedef struct {
  bool reads, writes, overwrites;
} Effect;

static Effect effect_of(const Region *region, const Web *web, int statement, int index) {
  const Statement *s = &region->statements[statement];
  const Access *access = &s->accesses[index];
  if (access->array != web->array) return (Effect){0};
  if (!web->is_plain_scalar)
    return (Effect){access->reads, access->writes, access->writes && access->is_certain};
  Passage passage = flow_passage(s->body, region->arrays[web->array].variable);
  return (Effect){access->reads && passage.is_read, access->writes,
                  access->writes && (access->is_certain || !passage.survives)};
}

static bool repeats_earlier(const Region *region, const Statement *statement, int index) {
  const Access *access = &statement->accesses[index];
  for (const Access *earlier = statement->accesses; earlier < access; earlier++)
    if (earlier->is_certain == access->is_certain && accesses_alike(region, earlier, access)) return true;
  return false;
}

static isl_union_flow *compute_flow(isl_ctx *context, const Region *region, const Web *all) {
  isl_union_map *reads = isl_union_map_empty_ctx(context), *certain = isl_union_map_copy(reads);
  isl_union_map *possible = isl_union_map_copy(reads), *order = isl_union_map_copy(reads);
  FOR_EACH_BIT (s, all->statements) {
    order = add_for_statement(order, source_order(context, region, s), s);
    for (int a = 0; a < region->statements[s].access_count; a++) {
      Effect effect = effect_of(region, all, s, a);
      if ((effect.reads || effect.writes) && repeats_earlier(region, &region->statements[s], a)) continue;
      if (effect.reads) reads = add_for_statement(reads, elements(context, region, s, a), s);
      if (effect.overwrites)
        certain = add_for_statement(certain, elements(context, region, s, a), s);
      else if (effect.writes)
        possible = add_for_statement(possible, elements(context, region, s, a), s);
    }
  }
  isl_union_access_info *info = isl_union_access_info_from_sink(reads);
  info = isl_union_access_info_set_must_source(info, certain);
  info = isl_union_access_info_set_may_source(info, possible);
  return isl_union_access_info_compute_flow(isl_union_access_info_set_schedule_map(info, order));
}

/* For each statement, its web so far, and the depth to which the values that it reads are private. */
typedef struct {
  const Region *region;
  Bits web[MAX_STATEMENTS];
  int depth[MAX_STATEMENTS];
} Partition;

static bool stays_in_iteration(isl_map *dependence, int counter) {
  isl_map *same = isl_map_universe(isl_map_get_space(dependence));
  same = isl_map_equate(same, isl_dim_in, counter, isl_dim_out, counter);
  bool stays = isl_map_is_subset(dependence, same) == isl_bool_true;
  isl_map_free(same);
  return stays;
}

static isl_stat join_statements(isl_map *dependence, void *context) {
  Partition *partition = context;
  if (isl_map_is_empty(dependence) != isl_bool_true) {
    int from = statement_of(dependence, isl_dim_in), to = statement_of(dependence, isl_dim_out);
    Bits joined = partition->web[from] | partition->web[to];
    FOR_EACH_BIT (s, joined) partition->web[s] = joined;
    const Statement *statements = partition->region->statements;
    int common = statements_common_depth(&statements[from], &statements[to]), depth = 0;
    while (depth < common && stays_in_iteration(dependence, depth)) depth++;
    if (depth < partition->depth[to]) partition->depth[to] = depth;
  }
  isl_map_free(dependence);
  return isl_stat_ok;
}

static isl_stat note_value_from_outside(isl_map *reads, void *context) {
  Partition *partition = context;
  if (isl_map_is_empty(reads) != isl_bool_true) partition->depth[statement_of(reads, isl_dim_in)] = 0;
  isl_map_free(reads);
  return isl_stat_ok;
}

static bool partition_statements(isl_ctx *context, const Web *all, Partition *partition) {
  FOR_EACH_BIT (s, all->statements) {
    partition->web[s] = bit(s);
    partition->depth[s] = partition->region->statements[s].domain.depth;
  }
  isl_union_flow *flow = compute_flow(context, partition->region, all);
  isl_union_map *inner = isl_union_flow_get_may_dependence(flow);
  isl_union_map *outer = isl_union_flow_get_may_no_source(flow);
  bool is_known = isl_union_map_foreach_map(inner, join_statements, partition) == isl_stat_ok &&
                  isl_union_map_foreach_map(outer, note_value_from_outside, partition) == isl_stat_ok;
  isl_union_map_free(inner);
  isl_union_map_free(outer);
  isl_union_flow_free(flow);
  return is_known;
}

void webs_find(Arena *arena, isl_ctx *context, const Region *region, int array, bool is_plain_scalar,
               Webs *webs) {
  Web all = {.array = array, .is_plain_scalar = is_plain_scalar, .statements = array_users(region, array)};
  Partition partition = {.region = region};
  operations_count(context, region);
  if (!partition_statements(context, &all, &partition)) return;
  FOR_EACH_BIT (first, all.statements) {
    if (bits_first(partition.web[first]) != first) continue;
    Web web = all;
    web.statements = partition.web[first];
    web.private_depth = MAX_COUNTERS;
    FOR_EACH_BIT (s, web.statements)
      if (partition.depth[s] < web.private_depth) web.private_depth = partition.depth[s];
    if (web.private_depth > 0) PUSH(arena, *webs, web);
  }
}

/* Times to the elements that the web may write then, or is sure to. */
static isl_map *timed_writes(isl_ctx *context, const Region *region, const Web *web, bool is_sure) {
  isl_map *all = NULL;
  bool is_first = true;
  FOR_EACH_BIT (s, web->statements)
    for (int a = 0; a < region->statements[s].access_count; a++) {
      Effect effect = effect_of(region, web, s, a);
      if (!(is_sure ? effect.overwrites : effect.writes)) continue;
      isl_map *writes =
          isl_map_apply_domain(elements(context, region, s, a), source_order(context, region, s));
      all = is_first ? writes : isl_map_union(all, writes);
      is_first = false;
    }
  return all;
}

/* Whether the element is sure to have a value after the statement, and a copy of the access can name it. */
static bool can_copy_after(const Region *region, const Web *web, int statement, int index) {
  const Statement *s = &region->statements[statement];
  const Access *access = &s->accesses[index];
  Effect effect = effect_of(region, web, statement, index);
  if (!effect.reads && !effect.overwrites) return false;
  if (web->is_plain_scalar) return true;
  if (!access->node || access->node->type->is_const || !access->is_certain ||
      !access_is_exact(region, access))
    return false;
  for (int a = 0; a < region->array_count; a++) {
    const Var *stored = region->arrays[a].variable;
    if (a != web->array && stored && node_mentions(access->node, stored) && array_is_written(region, a))
      return false;
  }
  return !flow_changes_operands(s->body, access->node);
}

/* Takes `piece`. */
static bool narrow_domain(Arena *arena, isl_basic_set *piece, int parameter_count, Domain *domain) {
  if (piece)
    piece = isl_basic_set_gist(piece, sets_domain(isl_basic_set_get_ctx(piece), parameter_count, domain));
  return sets_add_constraints(arena, piece, domain);
}

/* Adds last values for all of `instances`, which it takes, or for none. */
static bool add_last_values(Arena *arena, const Region *region, Web *web, LastValue last,
                            isl_set *instances) {
  instances = isl_set_make_disjoint(isl_set_coalesce(isl_set_detect_equalities(instances)));
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(instances);
  int count = isl_basic_set_list_size(pieces);
  bool fits = count > 0 && web->last_value_count + count <= MAX_LAST_VALUES;
  for (int p = 0; fits && p < count; p++) {
    LastValue *added = &web->last_values[web->last_value_count + p];
    *added = last;
    fits =
        narrow_domain(arena, isl_basic_set_list_get_at(pieces, p), region->parameter_count, &added->domain);
  }
  if (fits) web->last_value_count += count;
  isl_basic_set_list_free(pieces);
  isl_set_free(instances);
  return fits;
}

/* Takes the elements that are `missing`, and returns those that remain after copying at one access. */
static isl_set *cover(Arena *arena, const Region *region, Web *web, LastValue last, isl_map *writes,
                      isl_set *missing) {
  isl_ctx *context = isl_map_get_ctx(writes);
  isl_map *touched = elements(context, region, last.statement, last.access);
  isl_map *order = source_order(context, region, last.statement);
  isl_map *later = isl_map_lex_lt(isl_space_range(isl_map_get_space(order)));
  isl_map *written_later = isl_map_apply_range(isl_map_apply_range(order, later), isl_map_copy(writes));
  isl_set *early = isl_map_domain(isl_map_intersect(isl_map_copy(touched), written_later));
  touched = isl_map_intersect_range(isl_map_subtract_domain(touched, early), isl_set_copy(missing));
  if (isl_map_is_empty(touched) == isl_bool_false && isl_map_is_injective(touched) == isl_bool_true &&
      add_last_values(arena, region, web, last, isl_map_domain(isl_map_copy(touched))))
    missing = isl_set_subtract(missing, isl_map_range(isl_map_copy(touched)));
  isl_map_free(touched);
  return missing;
}

bool web_find_last_values(Arena *arena, isl_ctx *context, const Region *region, Web *web) {
  operations_count(context, region);
  isl_map *writes = timed_writes(context, region, web, false);
  if (!writes) return false;
  isl_set *missing = isl_map_range(isl_map_copy(writes));
  /* The shallowest and latest statements first, where a copy is least in the way. */
  for (int depth = 1; depth <= MAX_COUNTERS; depth++)
    for (int s = region->statement_count - 1; s >= 0; s--) {
      const Statement *statement = &region->statements[s];
      if (!bits_has(web->statements, s) || statement->domain.depth != depth) continue;
      for (int a = 0; a < statement->access_count; a++)
        if (can_copy_after(region, web, s, a) && isl_set_is_empty(missing) == isl_bool_false)
          missing = cover(arena, region, web, (LastValue){s, a, statement->domain}, writes, missing);
    }
  bool is_covered = isl_set_is_empty(missing) == isl_bool_true;
  isl_set_free(missing);
  isl_map_free(writes);
  return is_covered;
}

bool web_is_overwritten(isl_ctx *context, const Region *region, const Web *web) {
  operations_count(context, region);
  Web others = *web;
  others.statements = array_users(region, web->array) & ~web->statements;
  isl_map *writes = timed_writes(context, region, web, false);
  isl_map *later = isl_map_lex_lt(isl_space_domain(isl_map_get_space(writes)));
  later = isl_map_apply_range(later, timed_writes(context, region, &others, true));
  bool is_overwritten = isl_map_is_subset(writes, later) == isl_bool_true;
  isl_map_free(writes);
  isl_map_free(later);
  return is_overwritten;
}

static isl_map *elements_by_iteration(isl_ctx *context, const Region *region, const SourceLoop *loop,
                                      int statement, int access) {
  unsigned kept = (unsigned)loop->depth + 1, depth = (unsigned)region->statements[statement].domain.depth;
  return isl_map_project_out(elements(context, region, statement, access), isl_dim_in, kept, depth - kept);
}

/* Takes both maps. */
static bool meet_across(const SourceLoop *loop, isl_map *a, isl_map *b) {
  isl_map *pairs = isl_map_apply_range(a, isl_map_reverse(b));
  for (int d = 0; d < loop->depth; d++) pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  bool meet = !stays_in_iteration(pairs, loop->depth);
  isl_map_free(pairs);
  return meet;
}

typedef struct {
  Arena *arena;
  isl_ctx *context;
  const Region *region;
  const SourceLoop *loop;
  Table tested; /* the pairs that do not meet, by their hash */
} CarryTest;

static bool meets_write(CarryTest *test, int writer, int index, int other) {
  const Region *region = test->region;
  const Statement *statement = &region->statements[other];
  const Access *write = &region->statements[writer].accesses[index];
  uint64_t domains = hash_mix(iterations_hash(&region->statements[writer]), iterations_hash(statement));
  for (int a = 0; a < statement->access_count; a++) {
    const Access *access = &statement->accesses[a];
    if (access->array != write->array || (write->update && write->update == access->update) ||
        accesses_are_apart(region, write, access))
      continue;
    uint64_t key = hash_mix(domains, access_pair_hash(region, write, access));
    if (table_get(&test->tested, key)) continue;
    if (meet_across(test->loop, elements_by_iteration(test->context, region, test->loop, writer, index),
                    elements_by_iteration(test->context, region, test->loop, other, a)))
      return true;
    table_put(test->arena, &test->tested, key, access);
  }
  return false;
}

bool loop_carries(isl_ctx *context, const Region *region, const SourceLoop *loop, int array,
                  Bits statements) {
  statements &= loop_statements(region, loop);
  operations_count(context, region);
  CarryTest test = {arena_new(), context, region, loop};
  bool carries = false;
  FOR_EACH_BIT (s, statements)
    for (int w = 0; w < region->statements[s].access_count && !carries; w++) {
      const Access *write = &region->statements[s].accesses[w];
      if (write->array != array || !write->writes) continue;
      FOR_EACH_BIT (t, statements) carries = carries || meets_write(&test, s, w, t);
    }
  arena_free(test.arena);
  return carries;
}
