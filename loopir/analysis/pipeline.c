#include "loopir/analysis/pipeline.h"

#include "loopir/analysis/intermediates.h"
#include "loopir/analysis/legality.h"
#include "loopir/lift/operations.h"

#include <math.h>
#include <stdlib.h>

enum { OPERATIONS = 400000, MAX_HALO = 64 };

typedef struct {
  const Body *body;
  const SourceLoop *last;
  Arena *arena;
  isl_ctx *isl;
  Pipeline *pipeline;
} Finder;

static Bits statements_in(const Region *region, const SourceLoop *loop) {
  Bits found = 0;
  for (int s = 0; s < region->statement_count; s++)
    if (region->statements[s].domain.depth > loop->depth &&
        statement_loop(&region->statements[s], loop->depth) == loop)
      found |= bit(s);
  return found;
}

static bool is_private_to_stage(const Finder *f, int array) {
  const Array *own = &f->body->region->arrays[array];
  return own->is_temporary && own->private_depth > f->last->depth;
}

static bool is_intermediate(const Pipeline *pipeline, int array) {
  return array < 64 && bits_has(pipeline->intermediates, array);
}

static bool only_fills_intermediates(const Finder *f, const Statement *statement) {
  Pipeline *pipeline = f->pipeline;
  for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
    if (!a->writes || is_private_to_stage(f, a->array)) continue;
    if (a->array >= 64 || (array_users(f->body->region, a->array) & ~pipeline->statements) ||
        intermediate_depth(f->body, a->array) < f->last->depth)
      return false;
    pipeline->intermediates |= bit(a->array);
  }
  return true;
}

/* Whether the producers give the same values whenever they run, and no stage reads its own earlier rows. */
static bool producers_may_repeat(const Finder *f) {
  const Pipeline *pipeline = f->pipeline;
  const Region *region = f->body->region;
  Bits consumer = pipeline->stages[pipeline->count - 1].statements;
  FOR_EACH_BIT (s, pipeline->statements) {
    const Statement *statement = &region->statements[s];
    if (statement->asserts || statement->stays_on_thread || statement->domain.depth == MAX_COUNTERS ||
        (!bits_has(consumer, s) && !only_fills_intermediates(f, statement)))
      return false;
  }
  const Dependences *all = &f->body->dependences;
  for (const Dependence *d = all->items; d && d < all->items + all->count; d++) {
    if (!dependence_within(d, pipeline->statements) || d->level != f->last->depth) continue;
    bool is_carried =
        statements_common_depth(&region->statements[d->source], &region->statements[d->target]) > d->level;
    if (is_intermediate(pipeline, d->array) ? d->is_flow && is_carried : !dependence_within(d, consumer))
      return false;
  }
  return true;
}

/* The sizes that bound the stages' own loops, which would be no bound on a distance worth having. */
static Bits loop_sizes(const Finder *f) {
  const Domain *domain = &f->last->domain;
  Bits lower = 0, upper = 0;
  for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++)
    if (c->counter[f->last->depth])
      *(c->counter[f->last->depth] > 0 ? &lower : &upper) |= affine_parameters(c);
  /* One in both bounds is the width of a border. */
  return lower ^ upper;
}

/* The least and the greatest value of the source's counter less the target's. */
static bool find_distances(const Finder *f, const Dependence *d, Affine ends[2]) {
  unsigned depth = (unsigned)f->last->depth;
  operations_count(f->isl, f->body->region);
  isl_basic_map *pairs = isl_basic_map_reverse(dependence_relation(f->isl, f->body->region, d));
  for (int side = 0; side < 2 && pairs; side++) {
    enum isl_dim_type type = side ? isl_dim_out : isl_dim_in;
    pairs = isl_basic_map_project_out(pairs, type, depth + 1,
                                      (unsigned)isl_basic_map_dim(pairs, type) - depth - 1);
    pairs = isl_basic_map_project_out(pairs, type, 0, depth);
  }
  Domain distances = {1};
  if (!pairs ||
      !sets_add_constraints(f->arena, isl_basic_set_remove_divs(isl_basic_map_deltas(pairs)), &distances))
    return false;
  double room[2] = {INFINITY, INFINITY};
  for (const Affine *c = distances.constraints; c && c < distances.constraints + distances.constraint_count;
       c++) {
    int side = c->counter[0] < 0;
    double value = affine_value(c, NULL, f->body->estimates);
    if (abs(c->counter[0]) != 1 || abs(c->constant) > MAX_HALO || (affine_parameters(c) & loop_sizes(f)) ||
        value >= room[side])
      continue;
    room[side] = value;
    ends[side] = affine_scale(side ? 1 : -1, c);
    ends[side].counter[0] = 0;
  }
  return !isinf(room[0]) && !isinf(room[1]);
}

static void require_order(const Finder *f, const Affine *lesser, const Affine *greater) {
  Affine gap = affine_add(greater, -1, lesser);
  for (int c = 0; c < f->pipeline->conditions.count; c++)
    if (affine_equal(&f->pipeline->conditions.items[c], &gap)) return;
  if (!affine_is_constant(&gap)) PUSH(f->arena, f->pipeline->conditions, gap);
}

/* Moves `end` out to `wanted`, upward for a `sign` of 1. The estimates decide what parameters leave open. */
static void widen(const Finder *f, Affine *end, const Affine *wanted, int sign) {
  Affine gain = affine_add(wanted, -1, end);
  bool moves = sign * affine_value(&gain, NULL, f->body->estimates) > 0;
  if (moves == (sign > 0))
    require_order(f, end, wanted);
  else
    require_order(f, wanted, end);
  if (moves) *end = *wanted;
}

static bool find_reach(const Finder *f, int index) {
  Pipeline *pipeline = f->pipeline;
  Stage *stage = &pipeline->stages[index];
  const Dependences *all = &f->body->dependences;
  bool is_read = false;
  for (const Stage *later = stage + 1; later < pipeline->stages + pipeline->count; later++)
    for (const Dependence *d = all->items; d && d < all->items + all->count; d++) {
      if (!d->is_flow || d->level != f->last->depth || !bits_has(stage->statements, d->source) ||
          !bits_has(later->statements, d->target))
        continue;
      Affine ends[2];
      if (!find_distances(f, d, ends)) return false;
      Affine low = affine_add(&later->low, 1, &ends[0]), high = affine_add(&later->high, 1, &ends[1]);
      if (!is_read) stage->low = low, stage->high = high;
      widen(f, &stage->low, &low, -1);
      widen(f, &stage->high, &high, 1);
      is_read = true;
    }
  /* Then every iteration runs at least once, and raises the flags that it did. */
  require_order(f, &stage->low, &stage->high);
  return is_read &&
         (!affine_parallel(&stage->low, &stage->high) || stage->low.constant <= stage->high.constant);
}

static bool try_stages(const Finder *f, const Stage *stages, int count) {
  Pipeline *pipeline = f->pipeline;
  *pipeline = (Pipeline){.count = count};
  for (int s = 0; s < count; s++) {
    pipeline->stages[s] = stages[s];
    pipeline->statements |= stages[s].statements;
  }
  if (!producers_may_repeat(f)) return false;
  for (int s = count - 2; s >= 0; s--)
    if (!find_reach(f, s)) return false;
  return true;
}

static const void *find_pipeline(Arena *arena, void *context) {
  Finder *f = context;
  const Region *region = f->body->region;
  Stage stages[MAX_STAGES];
  int first = MAX_STAGES;
  for (const SourceLoop *loop = f->last; first && loop && loop->parent == f->last->parent;) {
    stages[--first] = (Stage){loop, statements_in(region, loop)};
    int before = bits_first(stages[first].statements) - 1;
    bool has_loop = before >= 0 && before < region->statement_count &&
                    region->statements[before].domain.depth > loop->depth;
    loop = has_loop ? statement_loop(&region->statements[before], loop->depth) : NULL;
  }
  if (first == MAX_STAGES - 1) return NULL;
  f->arena = arena;
  f->pipeline = NEW(arena, Pipeline);
  f->isl = sets_context_new(OPERATIONS);
  while (first < MAX_STAGES - 1 && !try_stages(f, stages + first, MAX_STAGES - first)) first++;
  operations_count_and_free(f->isl, region);
  return first < MAX_STAGES - 1 ? f->pipeline : NULL;
}

const Pipeline *pipeline_ending_in(const Body *body, int loop) {
  return body_cached(body, hash_mix(hash_string("pipeline"), (uint64_t)loop), find_pipeline,
                     &(Finder){body, body->region->loops[loop]});
}
