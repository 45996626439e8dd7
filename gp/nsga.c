/* NSGA-II (Deb, Pratap, Agarwal and Meyarivan): parents and children compete by their fronts, and within a
   front by crowding distance. Children are made as in genetic programming. The population is the first
   deme's, best first, so a tournament and a checkpoint need to know nothing of fronts. */
#include "gp/engine.h"
#include "gp/run.h"
#include "gp/scored.h"

#include <math.h>
#include <stdlib.h>

static const double FOUNDER_CHANCE = 0.05, ANALYSIS_CHANCE = 0.05;

static void breed(const void *context, int index, ChainBuilder *builder, Individual *child) {
  const Run *run = context;
  const SearchOptions *options = &run->options;
  const Population *parents = &run->demes->population;
  gsl_rng *random = builder->worker->random;
  int64_t serial = run->children + index;
  random_seed(random, hash_mix(run->seed, (uint64_t)serial));
  bool may_analyse = run->space->analysis_effort < run->most_analysis_effort;
  builder->budget = may_analyse && random_chance(random, ANALYSIS_CHANCE) ? BUDGET_ONE : BUDGET_NONE;
  Birth birth = {options, (int)(serial % INT32_MAX)};
  if (run->children && !random_chance(random, FOUNDER_CHANCE)) {
    birth.mother = population_select(parents, options, random);
    if (random_chance(random, options->crossover_rate))
      birth.father = population_select(parents, options, random);
    birth.mutates = random_chance(random, options->mutation_rate);
  }
  breed_chain(&birth, builder, child);
}

typedef struct {
  const Individual *individual;
  Standing standing;
  int index;
} Rival;

static int compare_rivals(const void *left, const void *right) {
  const Rival *a = left, *b = right;
  if (a->standing.front != b->standing.front) return a->standing.front - b->standing.front;
  if (a->standing.crowding != b->standing.crowding)
    return a->standing.crowding > b->standing.crowding ? -1 : 1;
  return a->index - b->index;
}

/* Shorter chains come first, and so stand before longer ones with the same point. */
static int compare_lengths(const void *left, const void *right) {
  const Rival *a = left, *b = right;
  int longer = a->individual->chain.count - b->individual->chain.count;
  return longer ? longer : a->index - b->index;
}

/* Times span orders of magnitude, over which only the slowest programs would seem to have room. */
static ParetoPoint on_log_scale(ParetoPoint point) {
  for (int k = 0; k < MAX_OBJECTIVES; k++) point.values[k] = asinh(point.values[k] * 1e9);
  return point;
}

static Population survivors(Run *run, const Individual *children, int count) {
  Arena *young = run->space->workers->young;
  Population old = run->demes->population;
  LIST(Rival) rivals = {0};
  Table nests = {0};
  for (int i = 0; i < old.count + count; i++) {
    const Individual *one = i < old.count ? &old.members[i] : &children[i - old.count];
    if (table_get(&nests, one->nest)) continue;
    table_put(young, &nests, one->nest, one);
    PUSH(young, rivals, (Rival){one, .index = i});
  }
  if (!rivals.count) return old;
  qsort(rivals.items, (size_t)rivals.count, sizeof(Rival), compare_lengths);
  ParetoPoint *points = NEW_ARRAY(young, ParetoPoint, rivals.count);
  for (int i = 0; i < rivals.count; i++)
    points[i] = on_log_scale(scored_point(run->space->log, rivals.items[i].individual));
  const Standing *standings = pareto_standings(young, points, rivals.count);
  for (int i = 0; i < rivals.count; i++) rivals.items[i].standing = standings[i];
  qsort(rivals.items, (size_t)rivals.count, sizeof(Rival), compare_rivals);
  Population next = {NEW_ARRAY(run->spare, Individual, rivals.count)};
  for (; next.count < rivals.count && next.count < run->options.population; next.count++) {
    next.members[next.count] = individual_copy(run->spare, rivals.items[next.count].individual);
    next.members[next.count].score = rivals.items[next.count].standing.front; /* for a roulette */
  }
  return next;
}

static bool has_newcomer_in_front(const Population *population) {
  for (int i = 0; i < population->count && population->members[i].score == 0; i++)
    if (population->members[i].is_new) return true;
  return false;
}

bool run_nsga_generation(Run *run, Individual *children, int count) {
  Deme *deme = run->demes;
  if (!deme->population.count) deme->population = run->hall;
  for (int i = 0; i < deme->population.count; i++) deme->population.members[i].is_new = false;
  breed_children(run->space, children, count, breed, run);
  run_admit(run, run->spare, children, count);
  deme->population = survivors(run, children, count);
  deme->best = run->hall.members[0];
  return has_newcomer_in_front(&deme->population);
}
