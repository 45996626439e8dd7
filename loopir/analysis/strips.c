#include "loopir/analysis/strips.h"

#include "ast/node.h"
#include "loopir/analysis/intermediates.h"
#include "loopir/lift/region_edit.h"

#include <stdlib.h>

enum { MAX_SLOPE = 8 };

typedef struct {
  const Body *body;
  const Pipeline *pipeline;
  int size;
  int depth; /* of the strip's counter */
  int index; /* of its loop in the region */
  Revision *revision;
} Stripper;

static const Stage *last_stage(const Pipeline *pipeline) { return &pipeline->stages[pipeline->count - 1]; }

static int loop_index(const Region *region, const SourceLoop *loop) {
  int index = 0;
  while (region->loops[index] != loop) index++;
  return index;
}

/* Makes room for the strip's counter. */
static Affine deepened(const Stripper *s, Affine a) {
  for (int c = MAX_COUNTERS - 1; c > s->depth; c--) a.counter[c] = a.counter[c - 1];
  a.counter[s->depth] = 0;
  return a;
}

/* With the constraints of the stage's strip after the first `position` others. */
static Domain strip_of(const Stripper *s, const Domain *domain, const Stage *stage, int position) {
  Affine *constraints = NEW_ARRAY(s->revision->arena, Affine, domain->constraint_count + 2);
  for (int c = 0; c < domain->constraint_count; c++)
    constraints[c < position ? c : c + 2] = deepened(s, domain->constraints[c]);
  Affine within = affine_counter(s->depth + 1);
  within.counter[s->depth] = -s->size;
  constraints[position] = affine_add(&within, -1, &stage->low);
  constraints[position + 1] = affine_add(&stage->high, -1, &within);
  constraints[position + 1].constant += s->size - 1;
  return (Domain){domain->depth + 1, constraints, domain->constraint_count + 2};
}

/* Its own range is whatever the stages need. */
static const SourceLoop *strip_loop(const Stripper *s) {
  Arena *arena = s->revision->arena;
  SourceLoop *loop = COPY(arena, SourceLoop, last_stage(s->pipeline)->loop);
  int bytes = 4;
  for (const Stage *stage = s->pipeline->stages; stage <= last_stage(s->pipeline); stage++)
    if (stage->loop->counter->type->size > 4) bytes = 8;
  loop->counter = var_new(arena, revision_name(s->revision, "strip"), type_integer(bytes, true));
  loop->domain = loop->parent ? loop->parent->domain : (Domain){0};
  loop->domain.depth++;
  loop->strip = s->size;
  return loop;
}

static const Stage *stage_around(const Stripper *s, const SourceLoop *loop) {
  while (loop && loop->depth > s->depth) loop = loop->parent;
  for (const Stage *stage = s->pipeline->stages; stage <= last_stage(s->pipeline); stage++)
    if (stage->loop == loop) return stage;
  return NULL;
}

static const SourceLoop *moved_loop(const Stripper *s, const SourceLoop *loop) {
  return s->revision->region.loops[loop_index(s->body->region, loop) + 1];
}

static void insert_strip_loop(const Stripper *s) {
  const Region *old = s->body->region;
  const SourceLoop **loops = NEW_ARRAY(s->revision->arena, const SourceLoop *, old->loop_count + 1);
  s->revision->region.loops = loops;
  s->revision->region.loop_count++;
  loops[s->index] = strip_loop(s);
  for (int l = 0; l < old->loop_count; l++) {
    const Stage *stage = stage_around(s, old->loops[l]);
    loops[l + (l >= s->index)] = old->loops[l];
    if (!stage) continue;
    SourceLoop *loop = COPY(s->revision->arena, SourceLoop, old->loops[l]);
    loop->parent = loop->depth == s->depth ? loops[s->index] : moved_loop(s, loop->parent);
    loop->depth++;
    loop->domain = strip_of(s, &loop->domain, stage, loop->domain.constraint_count);
    loops[l + 1] = loop;
  }
}

static void move_into_strip(const Stripper *s, Statement *statement) {
  Arena *arena = s->revision->arena;
  const Stage *stage = stage_around(s, statement->loop);
  int position = statement->domain.constraint_count;
  for (Statement *form = statement; stage && form; form = statement_own_interior(arena, form)) {
    form->loop = moved_loop(s, form->loop);
    form->domain = strip_of(s, &form->domain, stage, position);
    Access *accesses = statement_own_accesses(arena, form);
    for (Access *access = accesses; access < accesses + form->access_count; access++)
      for (Subscript *x = access->subscripts; x < access->subscripts + MAX_DIMENSIONS; x++)
        *x = (Subscript){deepened(s, x->low), deepened(s, x->high), x->has_low, x->has_high};
  }
}

/* How the subscript moves with the stages' counters, if alike in all accesses; else 0. */
static int common_slope(const Stripper *s, int array, int dimension) {
  const Region *region = s->body->region;
  int slope = 0, count = 0;
  FOR_EACH_BIT (user, array_users(region, array)) {
    const Statement *statement = &region->statements[user];
    for (const Access *a = statement->accesses; a < statement->accesses + statement->access_count; a++) {
      int own = a->subscripts[dimension].low.counter[s->depth];
      if (a->array == array && count++ && own != slope) return 0;
      if (a->array == array) slope = own;
    }
  }
  return abs(slope) <= MAX_SLOPE ? slope : 0;
}

/* Counts subscripts from the strip's start, so that a buffer holds one strip. Not where the guard needs the
   real ones, to see that a flat array's rows stay apart. */
static void count_from_strip(const Stripper *s, int array) {
  const Array *old = &s->body->region->arrays[array];
  for (int d = 0; d < old->dimension_count; d++) {
    int shift = d && !bits_has(old->typed_dimensions, d) ? 0 : common_slope(s, array, d) * s->size;
    FOR_EACH_BIT (user, array_users(s->body->region, array))
      for (Statement *form = &s->revision->statements[user]; form;
           form = statement_own_interior(s->revision->arena, form)) {
        Access *accesses = statement_own_accesses(s->revision->arena, form);
        for (Access *a = accesses; a < accesses + form->access_count; a++)
          if (a->array == array)
            a->subscripts[d].high.counter[s->depth] = a->subscripts[d].low.counter[s->depth] = -shift;
      }
  }
}

static void privatize_arrays(const Stripper *s) {
  Region *region = &s->revision->region;
  Array *arrays = COPY_ARRAY(s->revision->arena, Array, region->arrays, region->array_count);
  for (int a = 0; a < region->array_count; a++)
    arrays[a].private_depth +=
        arrays[a].private_depth > s->depth && (array_users(s->body->region, a) & s->pipeline->statements);
  region->arrays = arrays;
  FOR_EACH_BIT (a, s->pipeline->intermediates) {
    revision_make_intermediate(s->revision, a, s->depth + 1);
    count_from_strip(s, a);
  }
}

static void add_conditions(const Stripper *s) {
  Arena *arena = s->revision->arena;
  Region *region = &s->revision->region;
  LIST(Fact) facts = {0};
  for (int f = 0; f < region->fact_count; f++) PUSH(arena, facts, region->facts[f]);
  for (int c = 0; c < s->pipeline->conditions.count; c++) {
    FactTerm term = {{1}, s->pipeline->conditions.items[c]};
    /* A Fact that starts at zero is taken for one about a length. */
    term.factor.constant++;
    PUSH(arena, facts,
         (Fact){.terms = COPY(arena, FactTerm, &term), .term_count = 1, .low = 1, .high = INT64_MAX});
  }
  region->facts = facts.items;
  region->fact_count = facts.count;
}

static const void *cut_into_strips(Arena *arena, void *context) {
  Stripper *s = context;
  const Region *region = s->body->region;
  s->revision = revision_new(arena, s->body);
  insert_strip_loop(s);
  for (int k = 0; k < region->statement_count; k++)
    move_into_strip(s, &s->revision->statements[revision_add(s->revision, &region->statements[k], k)]);
  privatize_arrays(s);
  add_conditions(s);
  return revision_finish(s->revision) ? s->revision->body : NULL;
}

/* A strip's two faces multiply the corners of each dependence, and isl takes seconds to find many. */
static bool has_few_corners(const Body *body, Bits statements) {
  enum { MOST_GENERATORS = 32 };
  const Dependences *all = &body->dependences;
  for (int i = 0; i < all->count; i++)
    if (bits_has(statements, all->items[i].source) && bits_count(all->items[i].all) > MOST_GENERATORS)
      return false;
  return true;
}

const Body *body_in_strips(const Body *body, const Pipeline *pipeline, int size) {
  if (!has_few_corners(body, pipeline->statements)) return NULL;
  const SourceLoop *first = pipeline->stages[0].loop;
  Stripper s = {body, pipeline, size, first->depth, loop_index(body->region, first)};
  uint64_t key = hash_mix(hash_mix(hash_string("strips"), pipeline->statements), (uint64_t)s.index);
  return body_cached(body, hash_mix(key, (uint64_t)size), cut_into_strips, &s);
}
