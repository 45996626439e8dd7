#include "loopir/analysis/description.h"
#include "loopir/analysis/band.h"

#include "ast/node.h"
#include "base/text.h"
#include "loopir/analysis/conditions.h"
#include "loopir/analysis/storage.h"
#include "loopir/tree.h"

#include <string.h>

typedef LIST(const char *) Words;

/* All but threads and vectors are told of the loops around the busiest statement. */
typedef struct {
  Arena *arena;
  const FlatNest *flat;
  const Plan *plan;
  int busiest, depth;
  Words clauses;
} Describer;

static void add_word(Arena *arena, Words *words, const char *word) {
  for (int w = 0; w < words->count; w++)
    if (!strcmp(words->items[w], word)) return;
  PUSH(arena, *words, word);
}

static const char *joined(Arena *arena, Words words, const char *between, const char *before_last) {
  Text text = text_new(arena);
  for (int w = 0; w < words.count; w++) {
    if (w) text_add(&text, w + 1 < words.count ? between : before_last);
    text_add(&text, words.items[w]);
  }
  return text.bytes;
}

static const char *listed(const Describer *d, Words words) { return joined(d->arena, words, ", ", " and "); }

/* `format` takes the list, and nothing is said of an empty one. */
#define SAY_OF(d, format, words)                                                                             \
  ((words).count ? (void)PUSH((d)->arena, (d)->clauses, arena_format((d)->arena, format, listed(d, words)))  \
                 : (void)0)

static void say(Describer *d, const char *clause) { PUSH(d->arena, d->clauses, clause); }

static const Tree *loop_at(const Describer *d, int depth) { return flat_tree(d->flat, d->busiest, depth); }

static const char *name_at(const Describer *d, int depth) {
  return nest_counter_name(d->flat->nest, loop_at(d, depth));
}

static bool count_call(const Node *node, void *count) {
  *(int *)count += node->kind == NODE_CALL && !node->function->is_from_system && span_exists(node->where);
  return true;
}

/* Whether `count` finds less in the region's code than it did before a step rewrote that. */
static bool has_fewer(const Region *region, bool (*count)(const Node *, void *)) {
  int before = 0, after = 0;
  for (int r = 0; r < region->root_count; r++) {
    node_visit(region->roots[r]->original ? region->roots[r]->original : region->roots[r], count, &before);
    node_visit(region->roots[r], count, &after);
  }
  return after < before;
}

static bool has_inlined_calls(const Region *region) { return has_fewer(region, count_call); }

static bool count_branch(const Node *node, void *count) {
  *(int *)count += node->kind == NODE_IF && node_contains(node, NODE_FOR);
  *(int *)count += node->kind == NODE_CONTINUE;
  return true;
}

/* Whether fewer loops stand behind a test than did. */
static bool has_moved_tests(const Region *region) { return has_fewer(region, count_branch); }

/* Relayout fills its copies, and writes them back, in loops of their own. */
static bool is_snapshot(const Region *region, int copy) {
  Bits users = array_users(region, copy);
  return users && statements_common_depth(&region->statements[bits_first(users)],
                                          &region->statements[bits_last(users)]);
}

static void describe_body(Describer *d) {
  const Region *region = d->flat->region;
  bool is_rewritten = false, is_split = false;
  for (int r = 0; r < region->root_count; r++) is_rewritten |= region->roots[r]->original != NULL;
  for (int a = 0; a < region->statement_count; a++)
    for (int b = 0; b < a; b++) {
      const Statement *one = &region->statements[a], *other = &region->statements[b];
      is_split |= one->loop == other->loop && span_exists(one->body->span) &&
                  !memcmp(&one->body->span, &other->body->span, sizeof(Span));
    }
  if (is_rewritten && has_inlined_calls(region))
    say(d, "calls inlined");
  else if (is_rewritten && !region->premise)
    say(d, has_moved_tests(region) ? "tests moved into the inner loops" : "body simplified");
  if (region->premise) say(d, "for data that always passes the test");
  if (is_split) say(d, "special cases split off");
  for (int l = 0; l + 1 < region->loop_count; l++)
    if (region->loops[l]->strip)
      say(d, arena_format(d->arena, "%s in strips of %d", region->loops[l + 1]->counter->name,
                          region->loops[l]->strip));
  Words copied = {0}, saved = {0};
  for (int a = 0; a < region->array_count; a++)
    if (array_is_copy(&region->arrays[a]))
      add_word(d->arena, is_snapshot(region, a) ? &saved : &copied, region->arrays[a].name);
  SAY_OF(d, "values of %s saved", saved);
  SAY_OF(d, "%s copied into another layout", copied);
  Words contracted = {0};
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].is_intermediate) add_word(d->arena, &contracted, region->arrays[a].name);
  SAY_OF(d, "only a part of %s kept", contracted);
  if (d->flat->nest->expanded) say(d, "temporaries expanded");
}

static void describe_grouping(Describer *d) {
  const Region *region = d->flat->region;
  bool is_fused = false, is_distributed = false;
  for (int a = 0; a < region->statement_count; a++)
    for (int b = 0; b < a; b++) {
      int shared = 0;
      for (int depth = flat_common_depth(d->flat, a, b) - 1; depth >= 0; depth--)
        shared += !flat_tree(d->flat, a, depth)->tile;
      int before = statements_common_depth(&region->statements[a], &region->statements[b]);
      is_fused |= shared > before && region->statements[a].domain.depth > before &&
                  region->statements[b].domain.depth > before;
      is_distributed |= shared < before;
    }
  if (is_distributed) say(d, "loops split");
  if (is_fused) say(d, "loops fused");
}

static bool is_diamond_side(const Describer *d, int depth) {
  return tiles_are_diamonds(loop_at(d, depth), d->busiest) ||
         (depth && tiles_are_diamonds(loop_at(d, depth - 1), d->busiest));
}

static void describe_order(Describer *d) {
  Words order = {0}, skewed = {0}, reversed = {0};
  const Statement *statement = &d->flat->region->statements[d->busiest];
  int previous = -1;
  bool is_permuted = false;
  for (int depth = 0; depth < d->depth; depth++) {
    const Affine *row = flat_row(d->flat, d->busiest, depth);
    Bits counters = affine_counters(row);
    if (bits_count(counters) > 1 && !is_diamond_side(d, depth))
      add_word(d->arena, &skewed, name_at(d, depth));
    if (!counters || loop_at(d, depth)->tile) continue;
    int counter = bits_last(counters);
    if ((row->counter[counter] < 0) != statement_loop(statement, counter)->is_downward)
      add_word(d->arena, &reversed, name_at(d, depth));
    add_word(d->arena, &order, name_at(d, depth));
    is_permuted |= counter < previous;
    previous = counter;
  }
  if (is_permuted) say(d, arena_format(d->arena, "loop order (%s)", joined(d->arena, order, ", ", ", ")));
  SAY_OF(d, "%s reversed", reversed);
  SAY_OF(d, "%s skewed", skewed);
}

static void describe_tiles(Describer *d) {
  Words sizes = {0}, names = {0};
  for (int depth = 0; depth < d->depth; depth++) {
    if (tiles_are_diamonds(loop_at(d, depth), d->busiest))
      say(d,
          arena_format(d->arena, "diamond tiles of %d over %s", loop_at(d, depth)->tile, name_at(d, depth)));
    if (!loop_at(d, depth)->tile || is_diamond_side(d, depth)) continue;
    PUSH(d->arena, sizes, arena_format(d->arena, "%d", loop_at(d, depth)->tile));
    PUSH(d->arena, names, name_at(d, depth));
  }
  if (sizes.count)
    say(d,
        arena_format(d->arena, "tiles of %s over %s", joined(d->arena, sizes, "x", "x"), listed(d, names)));
}

static void describe_kernel(Describer *d, const Basis *bases, const Kernel *kernel) {
  Words sizes = {0}, names = {0}, packed = {0};
  const LanePlan *lanes = &d->plan->lanes[kernel->leader];
  /* Rows before lanes, as in the array that holds them. */
  for (int are_lanes = 0; are_lanes < 2; are_lanes++)
    FOR_EACH_BIT (depth, kernel->jams) {
      if ((lanes->statements && lanes->depth == depth) != are_lanes) continue;
      PUSH(d->arena, sizes, arena_format(d->arena, "%d", loop_at(d, depth)->jam));
      PUSH(d->arena, names, name_at(d, depth));
    }
  bool holds_results = false;
  const Conditions *conditions = conditions_of(d->flat->body);
  TestPlace place = kernel_test_place(kernel, &conditions[kernel->leader], &bases[kernel->leader],
                                      lanes->statements ? lanes->depth : -1);
  FOR_EACH_BIT (s, kernel->statements) {
    const Statement *statement = &d->flat->region->statements[s];
    for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
         access++) {
      Reference reference = reference_new(d->arena, d->flat, &bases[s], s, access, 0);
      PlaceUse use = {access_is_sure(&conditions[s], place, statement, access), access->writes};
      holds_results |= access->writes && reference_holding(kernel, lanes->statements ? lanes->depth : -1,
                                                           &reference, use) == HELD_THROUGHOUT;
      if (reference_packed_at(d->flat, kernel, &reference) >= 0)
        add_word(d->arena, &packed, d->flat->region->arrays[access->array].name);
    }
  }
  const char *size = joined(d->arena, sizes, "x", "x");
  say(d, holds_results ? arena_format(d->arena, "%s results held in registers", size)
                       : arena_format(d->arena, "%s iterations of %s at a time", size, listed(d, names)));
  SAY_OF(d, "%s packed", packed);
}

static void describe_jams(Describer *d) {
  const Place *place = &d->flat->places[d->busiest];
  if (!place->jams) return;
  Basis *bases = NEW_ARRAY(d->arena, Basis, MAX_STATEMENTS);
  FOR_EACH_BIT (s, place->run)
    if (!basis_of(d->flat, s, &bases[s])) return;
  Kernel kernels[MAX_STATEMENTS];
  kernels_of_run(d->flat, bases, place->run, kernels);
  describe_kernel(d, bases, &kernels[0]);
}

static void describe_plan(Describer *d) {
  Words unrolled = {0}, threaded = {0}, diagonal = {0}, vectorized = {0}, in_order = {0};
  for (int l = 0; l < d->flat->loop_count; l++) {
    const LaidLoop *loop = &d->flat->loops[l];
    const LoopPlan *plan = &d->plan->loops[l];
    const char *name = nest_counter_name(d->flat->nest, loop->tree);
    const LoopPlan *outer = loop->parent < 0 ? &(LoopPlan){0} : &d->plan->loops[loop->parent];
    if (loop->tree->unroll) add_word(d->arena, &unrolled, name);
    if (plan->threads == THREADS_WAVEFRONT || outer->threads == THREADS_WAVEFRONT)
      add_word(d->arena, &diagonal, name);
    else if (plan->threads == THREADS_RELAY)
      add_word(d->arena, &in_order, "accumulation");
    else if (plan->threads || outer->collapses)
      add_word(d->arena, &threaded, name);
    if (plan->takes_turns)
      add_word(d->arena, &in_order, plan->threads == THREADS_CYCLIC ? "accumulation" : "extremes");
    if (plan->is_simd) add_word(d->arena, &vectorized, name);
  }
  SAY_OF(d, "%s unrolled", unrolled);
  SAY_OF(d, "vectors over %s", vectorized);
  bool selects = false;
  for (int s = 0; s < d->flat->region->statement_count; s++) selects |= d->plan->lanes[s].selects;
  if (selects) say(d, "branches as selects");
  SAY_OF(d, "threads along the diagonals of %s", diagonal);
  SAY_OF(d, "threads over %s", threaded);
  SAY_OF(d, "%s in order", in_order);
}

const char *rewrite_describe(Arena *arena, const Nest *nest, const Plan *plan) {
  Arena *scratch = arena_new();
  FlatNest *flat = flat_nest_new(scratch, nest);
  flat_trace(flat, nest->root->statements);
  int busiest = body_heaviest(nest->body, nest->root->statements);
  Describer d = {scratch, flat, plan, busiest, flat->places[busiest].depth};
  describe_body(&d);
  describe_grouping(&d);
  describe_order(&d);
  describe_tiles(&d);
  describe_jams(&d);
  describe_plan(&d);
  const char *sentence = arena_string(arena, d.clauses.count ? joined(scratch, d.clauses, ", ", ", ")
                                                             : "the loops in their own order");
  arena_free(scratch);
  return sentence;
}
