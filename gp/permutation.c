#include "gp/permutation.h"

#include "base/team.h"
#include "gp/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { USUAL_POPULATION = 8, USUAL_EVALUATIONS = 100, CHILDREN_FOR_EVALUATION = 20 };
static const double USUAL_CROSSOVER_RATE = 0.5, USUAL_MUTATION_RATE = 0.9;

typedef struct {
  const int *order;
  double cost;
} Member;

typedef LIST(const Member *) Members;

typedef struct {
  Arena *arena;
  const Permuting *problem;
  SearchOptions options;
  gsl_rng *random;
  Team *team;
  Table known;
  LIST(Member *) unscored;
  Members parents, children;
  const Member *best;
  int64_t evaluations;
} Breeder;

static bool is_among(const int *values, int count, int value) {
  while (count && values[count - 1] != value) count--;
  return count > 0;
}

void permutation_cross(int *child, const int *first, const int *second, int length, int cut) {
  memcpy(child, first, (size_t)cut * sizeof *child);
  for (int from = 0, to = cut; from < length; from++)
    if (!is_among(first, cut, second[from])) child[to++] = second[from];
}

static void add_child(Breeder *b, const int *order) {
  uint64_t key = hash_bytes(0, order, (size_t)b->problem->length * sizeof *order);
  Member *member = table_get(&b->known, key);
  if (!member) {
    if (b->evaluations == b->options.evaluations) return;
    b->evaluations++;
    member = COPY(b->arena, Member, &(Member){order});
    table_put(b->arena, &b->known, key, member);
    PUSH(b->arena, b->unscored, member);
  }
  PUSH(b->arena, b->children, member);
}

static void score_one(void *context, int thread, int index) {
  (void)thread;
  const Breeder *b = context;
  Member *member = b->unscored.items[index];
  member->cost = b->problem->cost(b->problem->context, member->order);
}

static void end_generation(Breeder *b) {
  team_run(b->team, b->unscored.count, b->unscored.count, score_one, b);
  for (int m = 0; m < b->unscored.count; m++)
    if (b->unscored.items[m]->cost < b->best->cost) b->best = b->unscored.items[m];
  b->unscored.count = 0;
  b->parents = b->children;
  b->children = (Members){0};
}

static const int *random_order(const Breeder *b) {
  int *order = COPY_ARRAY(b->arena, int, b->problem->starts[0], b->problem->length);
  gsl_ran_shuffle(b->random, order, (size_t)b->problem->length, sizeof *order);
  return order;
}

/* Costs lie close together, so a slice is what a parent saves over the worst, squared. */
static const int *spin_roulette(const Breeder *b) {
  double *slices = NEW_ARRAY(b->arena, double, b->parents.count), worst = b->best->cost;
  for (int p = 0; p < b->parents.count; p++)
    if (isfinite(b->parents.items[p]->cost)) worst = fmax(worst, b->parents.items[p]->cost);
  for (int p = 0; p < b->parents.count; p++)
    if (isfinite(b->parents.items[p]->cost)) slices[p] = pow(worst - b->parents.items[p]->cost + 1, 2);
  int chosen = random_weighted(b->random, slices, b->parents.count);
  return chosen < 0 ? b->best->order : b->parents.items[chosen]->order;
}

static const int *bred_order(const Breeder *b) {
  int length = b->problem->length;
  const int *first = spin_roulette(b);
  int *order = COPY_ARRAY(b->arena, int, first, length);
  if (random_chance(b->random, b->options.crossover_rate)) {
    const int *second = spin_roulette(b);
    permutation_cross(order, first, second, length, 1 + random_below(b->random, length - 1));
  }
  if (random_chance(b->random, b->options.mutation_rate)) {
    int one = random_below(b->random, length);
    int other = (one + 1 + random_below(b->random, length - 1)) % length, moved = order[one];
    order[one] = order[other];
    order[other] = moved;
  }
  return order;
}

static SearchOptions with_defaults(SearchOptions options, int length) {
  if (options.population <= 0) options.population = USUAL_POPULATION;
  if (options.evaluations <= 0)
    options.evaluations =
        options.generations > 0 ? (int64_t)options.generations * options.population : USUAL_EVALUATIONS;
  double orders = 1;
  for (int n = 2; n <= length; n++) orders *= n;
  if (orders < (double)options.evaluations) options.evaluations = (int64_t)orders;
  if (options.generations <= 0)
    options.generations =
        (int)fmin(INT32_MAX, 1 + CHILDREN_FOR_EVALUATION * (double)options.evaluations / options.population);
  if (options.crossover_rate == 0) options.crossover_rate = USUAL_CROSSOVER_RATE;
  if (options.mutation_rate == 0) options.mutation_rate = USUAL_MUTATION_RATE;
  return options;
}

static Permuted permute(Arena *arena, const Permuting *problem, const SearchOptions *options,
                        const int *(*next_order)(const Breeder *b)) {
  Breeder b = {arena_new(), problem, with_defaults(*options, problem->length), gsl_rng_alloc(gsl_rng_taus2)};
  b.team = team_new(b.arena, options->jobs > 0 ? options->jobs : team_usable_cpus());
  random_seed(b.random, hash_mix(0, options->seed));
  const Member unscored = {problem->starts[0], INFINITY};
  b.best = &unscored;
  for (int s = 0; s < problem->start_count; s++) add_child(&b, problem->starts[s]);
  for (int generation = 0; generation < b.options.generations; generation++) {
    if (generation) add_child(&b, b.best->order);
    for (int c = b.children.count; c < b.options.population; c++)
      add_child(&b, generation ? next_order(&b) : random_order(&b));
    end_generation(&b);
    if (b.evaluations == b.options.evaluations ||
        (options->progress && !options->progress(options->progress_context, generation + 1, b.best->cost)))
      break;
  }
  Permuted found = {COPY_ARRAY(arena, int, b.best->order, problem->length), b.best->cost, b.evaluations};
  gsl_rng_free(b.random);
  arena_free(b.arena);
  return found;
}

Permuted permutation_evolve(Arena *arena, const Permuting *problem, const SearchOptions *options) {
  return permute(arena, problem, options, bred_order);
}

Permuted permutation_sample(Arena *arena, const Permuting *problem, const SearchOptions *options) {
  return permute(arena, problem, options, random_order);
}
