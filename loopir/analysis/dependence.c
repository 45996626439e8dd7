#include "loopir/analysis/dependence.h"

#include "base/table.h"
#include "loopir/lift/operations.h"

#include <isl/constraint.h>
#include <isl/val.h>
#include <string.h>

enum {
  MAX_GENERATORS = 64,
  MAX_DEPENDENCES = 3000,
  MAX_INTRICATE = 40,
  MAX_ACCESS_PAIRS = 20000,
  OPERATIONS_PER_QUERY = 200000
};

static isl_basic_map *same_place(isl_ctx *context, const Region *region, const Dependence *d) {
  const Statement *source = &region->statements[d->source], *target = &region->statements[d->target];
  isl_basic_map *from = sets_access(context, region, source, &source->accesses[d->source_access]);
  isl_basic_map *to = sets_access(context, region, target, &target->accesses[d->target_access]);
  return isl_basic_map_apply_range(from, isl_basic_map_reverse(to));
}

static isl_basic_map *ordered_at_level(isl_basic_map *pairs, const Region *region, const Dependence *d) {
  const Statement *source = &region->statements[d->source];
  for (int c = 0; c < d->level; c++) pairs = isl_basic_map_equate(pairs, isl_dim_in, c, isl_dim_out, c);
  if (d->level == statements_common_depth(source, &region->statements[d->target])) return pairs;
  if (statement_loop(source, d->level)->is_downward)
    return isl_basic_map_order_gt(pairs, isl_dim_in, d->level, isl_dim_out, d->level);
  return isl_basic_map_order_gt(pairs, isl_dim_out, d->level, isl_dim_in, d->level);
}

isl_basic_map *dependence_relation(isl_ctx *context, const Region *region, const Dependence *dependence) {
  return ordered_at_level(same_place(context, region, dependence), region, dependence);
}

typedef struct {
  Generator items[MAX_GENERATORS];
  int count, source_depth, target_depth;
  Bits parameters;
} GeneratorReader;

static bool read_coordinate(isl_constraint *constraint, int position, int sign, int32_t *coordinate) {
  isl_val *value = isl_constraint_get_coefficient_val(constraint, isl_dim_set, position);
  bool fits = value && isl_val_cmp_si(value, INT32_MAX / 2) < 0 && isl_val_cmp_si(value, INT32_MIN / 2) > 0;
  *coordinate = fits ? sign * (int32_t)isl_val_get_num_si(value) : 0;
  isl_val_free(value);
  return fits;
}

static bool read_generator(GeneratorReader *reader, isl_constraint *constraint, int sign) {
  if (reader->count == MAX_GENERATORS) return false;
  Generator *g = &reader->items[reader->count++];
  *g = (Generator){0};
  int at = 0;
  bool fits = read_coordinate(constraint, at++, sign, &g->weight);
  FOR_EACH_BIT (p, reader->parameters) fits &= read_coordinate(constraint, at++, sign, &g->parameter[p]);
  for (int c = 0; c < reader->source_depth; c++)
    fits &= read_coordinate(constraint, at++, sign, &g->source[c]);
  for (int c = 0; c < reader->target_depth; c++)
    fits &= read_coordinate(constraint, at++, sign, &g->target[c]);
  return fits && g->weight >= 0;
}

static isl_stat read_constraint(isl_constraint *constraint, void *reader) {
  bool is_line = isl_constraint_is_equality(constraint) == isl_bool_true;
  bool read = read_generator(reader, constraint, 1) && (!is_line || read_generator(reader, constraint, -1));
  isl_constraint_free(constraint);
  return read ? isl_stat_ok : isl_stat_error;
}

static bool same_distance(const Generator *a, const Generator *b) {
  for (int c = 0; c < MAX_COUNTERS; c++)
    if (a->target[c] - a->source[c] != b->target[c] - b->source[c]) return false;
  return a->weight == b->weight;
}

static void group_by_distance(Arena *arena, Dependence *d) {
  LIST(Bits) groups = {0};
  for (Bits rest = d->all; rest; rest &= ~groups.items[groups.count - 1]) {
    Bits group = 0;
    FOR_EACH_BIT (g, rest)
      group |= (Bits)same_distance(&d->generators[bits_first(rest)], &d->generators[g]) << g;
    PUSH(arena, groups, group);
  }
  d->distances = groups.items;
  d->distance_count = groups.count;
}

/* Over the rationals, a pair may lead back to an earlier strip where no pair of integers does. isl takes a
   constraint against that for redundant, so it comes last. */
static isl_basic_map *with_strips_in_order(isl_basic_map *pairs, const Region *region, const Dependence *d) {
  const Statement *source = &region->statements[d->source];
  for (int c = d->level + 1; c < statements_common_depth(source, &region->statements[d->target]); c++) {
    const SourceLoop *loop = statement_loop(source, c);
    if (!loop->strip) continue;
    enum isl_dim_type low = loop->is_downward ? isl_dim_out : isl_dim_in,
                      high = loop->is_downward ? isl_dim_in : isl_dim_out;
    isl_basic_map *back = isl_basic_map_order_gt(isl_basic_map_copy(pairs), low, c, high, c);
    if (isl_basic_map_is_empty(back) == isl_bool_true) pairs = isl_basic_map_order_ge(pairs, high, c, low, c);
    isl_basic_map_free(back);
  }
  return pairs;
}

/* By Farkas' lemma, the constraints on the coefficients of a polyhedron's valid inequalities are its
 * generators. */
static bool find_generators(Arena *arena, const Region *region, isl_basic_map *pairs, Dependence *d) {
  GeneratorReader reader;
  reader.count = 0;
  reader.parameters = 0;
  reader.source_depth = isl_basic_map_dim(pairs, isl_dim_in);
  reader.target_depth = isl_basic_map_dim(pairs, isl_dim_out);
  pairs =
      with_strips_in_order(isl_basic_map_remove_redundancies(isl_basic_map_remove_divs(pairs)), region, d);
  isl_basic_set *set = isl_basic_set_flatten(isl_basic_map_wrap(pairs));
  for (int p = isl_basic_set_dim(set, isl_dim_param) - 1; p >= 0; p--) {
    if (isl_basic_set_involves_dims(set, isl_dim_param, (unsigned)p, 1) != isl_bool_false)
      reader.parameters |= bit(p);
    else
      set = isl_basic_set_remove_dims(set, isl_dim_param, (unsigned)p, 1);
  }
  set = isl_basic_set_coefficients(set);
  bool read = isl_basic_set_foreach_constraint(set, read_constraint, &reader) == isl_stat_ok;
  isl_basic_set_free(set);
  if (!read) return false;
  d->generators = COPY_ARRAY(arena, Generator, reader.items, reader.count);
  d->all = bits_below(reader.count);
  d->parameters = reader.parameters;
  d->vertices = 0;
  for (int g = 0; g < reader.count; g++) d->vertices |= (Bits)(reader.items[g].weight > 0) << g;
  group_by_distance(arena, d);
  return d->vertices != 0;
}

typedef struct {
  Arena *arena, *scratch;
  isl_ctx *context;
  const Region *region;
  Dependences *found;
  int pairs, intricate;
  uint64_t iterations[MAX_STATEMENTS];
  Table solved; /* a Solution for each hash of a pair */
} Finder;

/* The dependences that one pair of accesses gave. Long statements repeat a few pairs many times. */
typedef struct {
  int first, count, intricate;
} Solution;

static bool add_level(Finder *f, isl_basic_map *same, Dependence d) {
  operations_count(f->context, f->region);
  isl_basic_map *pairs = ordered_at_level(isl_basic_map_copy(same), f->region, &d);
  if (isl_basic_map_is_empty(pairs) == isl_bool_true) {
    isl_basic_map_free(pairs);
    return true;
  }
  if (!find_generators(f->arena, f->region, isl_basic_map_detect_equalities(pairs), &d)) {
    if (++f->intricate > MAX_INTRICATE) return false;
    /* Too intricate: take every pair at this level. */
    operations_count(f->context, f->region);
    isl_basic_map *any = isl_basic_map_universe(isl_basic_map_get_space(same));
    if (!find_generators(f->arena, f->region, ordered_at_level(any, f->region, &d), &d)) return false;
  }
  PUSH(f->arena, *f->found, d);
  return f->found->count <= MAX_DEPENDENCES;
}

static bool add_levels(Finder *f, Dependence d, int first, int last) {
  operations_count(f->context, f->region);
  isl_basic_map *same = same_place(f->context, f->region, &d);
  bool ok = same != NULL;
  if (ok && isl_basic_map_is_empty(same) != isl_bool_true)
    for (d.level = first; ok && d.level <= last; d.level++) ok = add_level(f, same, d);
  isl_basic_map_free(same);
  return ok;
}

static bool add_solved(Finder *f, Dependence d, const Solution *solution) {
  for (int i = 0; i < solution->count; i++) {
    Dependence known = f->found->items[solution->first + i];
    d.level = known.level;
    d.generators = known.generators;
    d.all = known.all;
    d.vertices = known.vertices;
    d.distances = known.distances;
    d.distance_count = known.distance_count;
    d.parameters = known.parameters;
    PUSH(f->arena, *f->found, d);
  }
  f->intricate += solution->intricate;
  return f->intricate <= MAX_INTRICATE && f->found->count <= MAX_DEPENDENCES;
}

static bool add_pair(Finder *f, Dependence d, const Access *from, const Access *to) {
  if (++f->pairs > MAX_ACCESS_PAIRS) return false;
  const Array *array = &f->region->arrays[d.array];
  int common = statements_common_depth(&f->region->statements[d.source], &f->region->statements[d.target]);
  int first = array->is_temporary ? array->private_depth : 0,
      last = d.source < d.target ? common : common - 1;
  if (first > common) first = common;
  if (first > last || accesses_are_apart(f->region, from, to)) return true;
  uint64_t key = hash_mix(hash_mix(f->iterations[d.source], f->iterations[d.target]),
                          access_pair_hash(f->region, from, to));
  key = hash_mix(hash_mix(hash_mix(key, (uint64_t)first), (uint64_t)last), (uint64_t)common);
  const Solution *known = table_get(&f->solved, key);
  if (known) return add_solved(f, d, known);
  int found_before = f->found->count, intricate_before = f->intricate;
  if (!add_levels(f, d, first, last)) return false;
  Solution solution = {found_before, f->found->count - found_before, f->intricate - intricate_before};
  table_put(f->scratch, &f->solved, key, COPY(f->scratch, Solution, &solution));
  return true;
}

typedef LIST(int) Indices;

static Indices distinct_accesses(Arena *arena, const Region *region, const Statement *statement) {
  Indices distinct = {0};
  for (int a = 0; a < statement->access_count; a++) {
    int seen = 0;
    while (seen < distinct.count &&
           !accesses_alike(region, &statement->accesses[a], &statement->accesses[distinct.items[seen]]))
      seen++;
    if (seen == distinct.count) PUSH(arena, distinct, a);
  }
  return distinct;
}

static bool add_statements(Finder *f, const Indices *distinct, int source, int target) {
  for (int i = 0; i < distinct[source].count; i++)
    for (int j = 0; j < distinct[target].count; j++) {
      Dependence d = {.source = source,
                      .target = target,
                      .source_access = distinct[source].items[i],
                      .target_access = distinct[target].items[j]};
      const Access *from = &f->region->statements[source].accesses[d.source_access];
      const Access *to = &f->region->statements[target].accesses[d.target_access];
      if (from->array != to->array || (!from->writes && !to->writes)) continue;
      d.array = from->array;
      d.is_flow = from->writes && to->reads;
      d.commutes = from->update != UPDATE_NONE && from->update == to->update;
      if (!add_pair(f, d, from, to)) return false;
    }
  return true;
}

static bool inherit(Finder *f, const Inheritance *inheritance, int source, int target) {
  int from = inheritance ? inheritance->same[source] : -1, to = inheritance ? inheritance->same[target] : -1;
  if (from < 0 || to < 0 || (from < to) != (source < target) || (from == to) != (source == target))
    return false;
  for (int i = 0; i < inheritance->dependences->count; i++) {
    Dependence d = inheritance->dependences->items[i];
    if (d.source != from || d.target != to) continue;
    d.source = source;
    d.target = target;
    PUSH(f->arena, *f->found, d);
  }
  return true;
}

static void find_twins(Arena *scratch, Dependences *dependences) {
  Table firsts = {0};
  for (int i = 0; i < dependences->count; i++) {
    Dependence *d = &dependences->items[i];
    uint64_t ends = hash_mix(hash_mix(d->commutes, (uint64_t)d->source), (uint64_t)d->target);
    uint64_t key = hash_mix(ends, (uintptr_t)d->generators);
    const Dependence *first = table_get(&firsts, key);
    if (!first) table_put(scratch, &firsts, key, d);
    d->twin = first ? first->twin : i;
  }
}

bool dependences_find(Arena *arena, const Region *region, const Inheritance *inheritance,
                      Dependences *dependences) {
  Finder finder = {arena, arena_new(), sets_context_new(OPERATIONS_PER_QUERY), region, dependences, 0};
  Indices distinct[MAX_STATEMENTS];
  int count = region->statement_count;
  for (int s = 0; s < count; s++) {
    distinct[s] = distinct_accesses(finder.scratch, region, &region->statements[s]);
    finder.iterations[s] = iterations_hash(&region->statements[s]);
  }
  bool ok = true;
  for (int source = 0; ok && source < count; source++)
    for (int target = 0; ok && target < count; target++)
      ok = inherit(&finder, inheritance, source, target) || add_statements(&finder, distinct, source, target);
  find_twins(finder.scratch, dependences);
  operations_count_and_free(finder.context, region);
  arena_free(finder.scratch);
  return ok;
}

static Bits differing_parameters(const Affine *a, const Affine *b) {
  if (a == b || !memcmp(a->parameter, b->parameter, sizeof a->parameter)) return 0;
  Bits differing = 0;
  for (int p = 0; p < MAX_PARAMETERS; p++) differing |= (Bits)(a->parameter[p] != b->parameter[p]) << p;
  return differing;
}

/* The terms of two rows that a gap depends on. A row seldom has more than one or two counters. */
typedef struct {
  int count;
  int counters[MAX_COUNTERS];
  int64_t constant, source[MAX_COUNTERS], target[MAX_COUNTERS];
  bool are_parallel; /* in their counters */
} RowPair;

static void pair_rows(RowPair *pair, const Affine *source, const Affine *target) {
  int count = 0;
  int32_t differences = 0;
  for (int c = 0; c < MAX_COUNTERS; c++) {
    if (!(source->counter[c] | target->counter[c])) continue;
    differences |= source->counter[c] ^ target->counter[c];
    pair->counters[count] = c;
    pair->source[count] = source->counter[c];
    pair->target[count++] = target->counter[c];
  }
  pair->count = count;
  pair->constant = target->constant - source->constant;
  pair->are_parallel = !differences;
}

static inline int64_t counter_gap(const Generator *g, const RowPair *pair) {
  int64_t gap = g->weight * pair->constant;
  for (int k = 0; k < pair->count; k++)
    gap += g->target[pair->counters[k]] * pair->target[k] - g->source[pair->counters[k]] * pair->source[k];
  return gap;
}

static int64_t parameter_gap(const Generator *g, const Affine *source, const Affine *target,
                             Bits parameters) {
  int64_t gap = 0;
  FOR_EACH_BIT (p, parameters)
    gap += (int64_t)g->parameter[p] * (target->parameter[p] - source->parameter[p]);
  return gap;
}

int64_t generator_gap(const Generator *generator, const Affine *source, const Affine *target) {
  RowPair pair;
  pair_rows(&pair, source, target);
  return counter_gap(generator, &pair) +
         parameter_gap(generator, source, target, differing_parameters(source, target));
}

Signs dependence_signs(const Dependence *dependence, Bits live, const Affine *source, const Affine *target) {
  Signs signs = {0};
  if (!live) return signs;
  Bits parameters = differing_parameters(source, target);
  if (parameters & ~dependence->parameters) return (Signs){live, live};
  RowPair pair;
  pair_rows(&pair, source, target);
  if (!parameters && pair.are_parallel) {
    for (int i = 0; i < dependence->distance_count; i++) {
      Bits group = dependence->distances[i] & live;
      int64_t gap = group ? counter_gap(&dependence->generators[bits_first(group)], &pair) : 0;
      signs.negative |= gap < 0 ? group : 0;
      signs.positive |= gap > 0 ? group : 0;
    }
    return signs;
  }
  for (Bits rest = live; rest; rest &= rest - 1) {
    int g = bits_first(rest);
    const Generator *generator = &dependence->generators[g];
    int64_t gap = counter_gap(generator, &pair);
    if (parameters) gap += parameter_gap(generator, source, target, parameters);
    signs.negative |= (Bits)(gap < 0) << g;
    signs.positive |= (Bits)(gap > 0) << g;
  }
  return signs;
}

Bits dependence_narrow(const Dependence *dependence, Bits live, Signs signs) {
  if (signs.negative && signs.positive) return live;
  live &= ~(signs.negative | signs.positive);
  return live & dependence->vertices ? live : 0;
}
