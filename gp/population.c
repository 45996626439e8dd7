#include "gp/population.h"

#include "gp/scored.h"

#include <math.h>
#include <stdlib.h>

/* Memory for nests is bounded between batches. */
enum { BATCH = 512 };

typedef struct {
  Breeder *breeder;
  const void *context;
  Individual *children;
  int first;
  const Nest *nests[BATCH];
  int unscored[BATCH];
} Batch;

static void build_child(void *context, Worker *worker, int index) {
  Batch *batch = context;
  Individual *child = &batch->children[batch->first + index];
  const Nest *original = worker->space->original;
  ChainBuilder builder;
  chain_begin(&builder, worker);
  *child = (Individual){0};
  batch->breeder(batch->context, batch->first + index, &builder, child);
  const Nest *nest = batch->nests[index] = builder.state.nest;
  child->chain = (Chain){COPY_ARRAY(worker->young, Link, builder.links, builder.count), builder.count};
  child->nest = nest->hash;
  child->analysis = builder.analysis;
  child->whole_order = site_loop_order(original, nest, ~(Bits)0);
  child->order = ~builder.focus ? site_loop_order(original, nest, builder.focus) : child->whole_order;
}

static void score_child(void *context, Worker *worker, int index) {
  Batch *batch = context;
  Individual *child = &batch->children[batch->first + batch->unscored[index]];
  child->cost = chain_score(worker, child->chain, batch->nests[batch->unscored[index]]);
}

static void count_lines(void *context, Worker *worker, int index) {
  Batch *batch = context;
  arena_reset(worker->scratch);
  batch->children[batch->first + index].lines =
      fitness_lines(worker->space->fitness, worker->scratch, batch->nests[index]);
}

static void raise_batch(Space *space, Batch *batch, int count) {
  Individual *children = batch->children + batch->first;
  space_spread(space, count, build_child, batch);
  bool judges_routes = space->fitness->route_cost != NULL;
  int unscored = 0;
  for (int i = 0; i < count; i++) {
    if (children[i].analysis.step) space_add_analysis(space, children[i].analysis);
    children[i].is_new = !table_get(&space->scores, children[i].nest);
    if (children[i].is_new) space_add_score(space, children[i].nest);
    if (children[i].is_new || judges_routes) batch->unscored[unscored++] = i;
  }
  space_spread(space, unscored, score_child, batch);
  if (space->fitness->lines) space_spread(space, count, count_lines, batch);
  for (int i = 0; i < count; i++) {
    Score *score = table_get(&space->scores, children[i].nest);
    if (children[i].is_new)
      score->cost = children[i].cost;
    else if (!judges_routes)
      children[i].cost = score->cost;
  }
  if (space->log) scored_add_children(space, children, batch->nests, count);
}

void breed_children(Space *space, Individual *children, int count, Breeder *breeder, const void *context) {
  Batch batch = {breeder, context, children};
  for (; batch.first < count; batch.first += BATCH) {
    space_trim(space);
    raise_batch(space, &batch, count - batch.first < BATCH ? count - batch.first : BATCH);
  }
}

Individual individual_copy(Arena *arena, const Individual *individual) {
  Individual copy = *individual;
  copy.chain.links = COPY_ARRAY(arena, Link, copy.chain.links, copy.chain.count);
  copy.genome = arena_copy(arena, copy.genome, copy.genome_bytes);
  return copy;
}

double survival_score(const Survival *survival, const Individual *individual) {
  if (isinf(individual->cost)) return individual->cost;
  double price = (1 + survival->penalty * individual->chain.count) *
                 price_of_lines(survival->line_price, individual->lines);
  return individual->cost + (price - 1) * fmin(survival->best_cost, individual->cost);
}

static int compare_individuals(const void *left, const void *right) {
  const Individual *a = *(const Individual *const *)left, *b = *(const Individual *const *)right;
  if (a->score != b->score) return a->score < b->score ? -1 : 1;
  if (a->chain.count != b->chain.count) return a->chain.count - b->chain.count;
  return (a > b) - (a < b); /* their order in the one array of candidates */
}

static int *niche_count(Arena *arena, Table *niches, uint64_t key) {
  int *count = table_get(niches, key);
  if (!count) table_put(arena, niches, key, count = NEW(arena, int));
  return count;
}

Population population_of(Arena *arena, Individual *candidates, int count, const Survival *survival) {
  const Individual **ranked = NEW_ARRAY(arena, const Individual *, count);
  for (int i = 0; i < count; i++) {
    candidates[i].score = survival_score(survival, &candidates[i]);
    ranked[i] = &candidates[i];
  }
  qsort((void *)ranked, (size_t)count, sizeof *ranked, compare_individuals);
  Population population = {
      NEW_ARRAY(arena, Individual, count < survival->capacity ? count : survival->capacity)};
  Table nests = {0}, orders = {0}, kernels = {0};
  for (int i = 0; i < count && population.count < survival->capacity; i++) {
    if (table_get(&nests, ranked[i]->nest)) continue;
    uint64_t order = survival->by_whole_order ? ranked[i]->whole_order : ranked[i]->order;
    int *alike = niche_count(arena, &orders, order),
        *akin = niche_count(arena, &kernels, order_kernels(ranked[i]->order));
    if (*alike >= survival->per_order || (survival->per_kernels && *akin >= survival->per_kernels)) continue;
    ++*alike;
    ++*akin;
    table_put(arena, &nests, ranked[i]->nest, ranked[i]);
    population.members[population.count++] = individual_copy(arena, ranked[i]);
  }
  return population;
}

/* A member's share of the wheel is the worst score less its own. */
static const Individual *spin_roulette(const Population *population, gsl_rng *random) {
  const Individual *members = population->members;
  int count = population->count;
  while (count > 1 && isinf(members[count - 1].score)) count--;
  double worst = members[count - 1].score, widest = worst - members[0].score;
  for (;;) {
    const Individual *member = &members[random_below(random, count)];
    if (!(widest > 0) || random_chance(random, (worst - member->score) / widest)) return member;
  }
}

const Individual *population_select(const Population *population, const SearchOptions *options,
                                    gsl_rng *random) {
  if (options->selection == SELECTION_ROULETTE) return spin_roulette(population, random);
  int winner = population->count - 1;
  for (int i = 0; i < options->tournament; i++) {
    int rival = random_below(random, population->count);
    if (rival < winner) winner = rival;
  }
  return &population->members[winner];
}
