/* The `steps` model: parallel steps on a machine with as many cores as there are iterations. */
#include "costmodel/fitness.h"
#include "loopir/analysis/threading.h"
#include "loopir/tree.h"

typedef struct {
  double trip_count, overhead;
} Prices;

typedef struct {
  const Prices *prices;
  const FlatNest *flat;
  Plan *plan;
  int next_loop;
} Walk;

static double cost_of(Walk *walk, const Tree *tree, bool is_in_threads) {
  if (tree_is_statement(tree)) return 1;
  bool is_parallel = false;
  if (tree_is_loop(tree)) {
    int loop = walk->next_loop++;
    Reductions reductions;
    is_parallel = loop_may_thread(walk->flat, loop, &reductions);
    bool is_wavefront = tree->is_wavefront && loop_may_wavefront(walk->flat, loop);
    if ((is_parallel || is_wavefront) && !is_in_threads && walk->plan)
      walk->plan->loops[loop].threads = is_parallel ? THREADS_BLOCKS : THREADS_WAVEFRONT;
    is_in_threads |= is_parallel || is_wavefront;
  }
  double body = 0;
  for (int c = 0; c < tree->child_count; c++) body += cost_of(walk, tree->children[c], is_in_threads);
  if (!tree_is_loop(tree)) return body;
  return is_parallel ? body + walk->prices->overhead : walk->prices->trip_count * body;
}

static double steps_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  FlatNest *flat = flat_nest_new(scratch, nest);
  flat_trace(flat, nest->root->statements);
  if (plan) *plan = (Plan){0};
  return cost_of(&(Walk){self->data, flat, plan, 0}, nest->root, false);
}

const Fitness *steps_fitness(Arena *arena, double trip_count, double overhead) {
  Prices prices = {trip_count, overhead};
  Fitness fitness = {.name = "steps",
                     .unit = "steps",
                     .cost = steps_cost,
                     .required_gain = 1,
                     .data = COPY(arena, Prices, &prices)};
  return COPY(arena, Fitness, &fitness);
}
