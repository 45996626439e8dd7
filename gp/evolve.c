/* The generations that all engines share. Each child has a random stream of its own, and sees only the last
   generation, so the result does not depend on which thread builds it. */
#include "gp/checkpoint.h"
#include "gp/engine.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { PROBING_GENERATIONS = 6, PATIENCE = 16, REGROWTH = 10, CHECKPOINT_SECONDS = 1 };

/* Without the second, the many ways to tile one kernel would crowd out all other kernels. */
enum { PER_ORDER = 4, KERNELS_KEPT = 12 };

enum { FIRST_ANALYSES = 3, CHILDREN_PER_ANALYSIS = 3 };

static const double EFFORT_PER_CHILD = 0.5, FOUNDER_CHANCE = 0.03, BORROW_CHANCE = 0.03;

typedef struct {
  const Run *run;
  int count;
  int *demes;     /* of each child */
  bool has_union; /* the first child joins the best programs of the parts */
  double analysis_chance;
} Offspring;

/* Founders are drawn afresh until this many have been tried. */
static int deme_capacity(const Run *run) {
  int population = run->options.population;
  return run->deme_count > 1 && population > 24 ? population / 2 : population;
}

static Bits shifted(Bits set, Bits from, Bits to) {
  int distance = bits_first(to) - bits_first(from);
  return !from || !to ? set : distance >= 0 ? set << distance : set >> -distance;
}

/* Parts are often alike, so try the best program of another part on this one. */
static void borrow(const Run *run, const Deme *deme, ChainBuilder *builder) {
  const Deme *lender = &run->demes[1 + random_below(builder->worker->random, run->deme_count - 1)];
  Match match = random_chance(builder->worker->random, 0.5) ? MATCH_SOURCE : MATCH_LEVEL;
  for (int i = 0; i < lender->best.chain.count; i++) {
    Link link = lender->best.chain.links[i];
    link.before = 0;
    link.site.first = (uint8_t)(link.site.first + bits_first(deme->focus) - bits_first(lender->focus));
    link.site.statements = link.site.statements == lender->focus
                               ? deme->focus
                               : shifted(link.site.statements, lender->focus, deme->focus);
    link.site.sources = shifted(link.site.sources, lender->sources, deme->sources);
    chain_follow(builder, &link, match);
  }
}

static void breed_in_deme(const Run *run, const Deme *deme, int index, ChainBuilder *builder,
                          Individual *child) {
  const SearchOptions *options = &run->options;
  gsl_rng *random = builder->worker->random;
  Birth birth = {options, index};
  builder->focus = deme->focus;

  bool is_seeded =
      options->kind != SEARCH_RANDOM && deme->population.count && deme->age >= deme_capacity(run);
  if (is_seeded && deme != run->demes && random_chance(random, BORROW_CHANCE)) {
    borrow(run, deme, builder);
    return;
  }
  if (is_seeded && !random_chance(random, options->kind == SEARCH_GP ? FOUNDER_CHANCE : 0)) {
    birth.mother = population_select(&deme->population, options, random);
    if (random_chance(random, options->crossover_rate))
      birth.father = population_select(&deme->population, options, random);
    birth.mutates = random_chance(random, options->mutation_rate);
  }
  (options->kind == SEARCH_GE   ? breed_codons
   : options->kind == SEARCH_GA ? breed_steps
                                : breed_chain)(&birth, builder, child);
}

static void breed(const void *context, int index, ChainBuilder *builder, Individual *child) {
  const Offspring *offspring = context;
  const Run *run = offspring->run;
  int64_t serial = run->children + index;
  random_seed(builder->worker->random, hash_mix(run->seed, (uint64_t)serial));
  if (offspring->has_union && !index) {
    run_join_parts(run, builder);
    return;
  }
  builder->budget =
      random_chance(builder->worker->random, offspring->analysis_chance) ? BUDGET_ONE : BUDGET_NONE;
  breed_in_deme(run, &run->demes[offspring->demes[index]], (int)(serial % INT32_MAX), builder, child);
}

/* The joined parts would crowd out programs that fuse or tile across parts, so those get a head start. */
static bool welcomes_union(const Run *run) {
  return 3 * (run_evaluations_left(run) - run_polish_share(run)) <
             run->options.evaluations - run_polish_share(run) ||
         run->history.count > run->options.generations / 3 * 2;
}

/* New analyses get a steady share of the effort. Only some of the children that may take one will. */
static double analysis_chance(const Run *run, int count) {
  const Space *space = run->space;
  double each = analysis_effort(space->original->body);
  double left = FIRST_ANALYSES * each + EFFORT_PER_CHILD * (double)(run->children + count) -
                (double)space->analysis_effort;
  double affordable = (double)(run->most_analysis_effort - space->analysis_effort);
  if (affordable < ANALYSES_PER_LIFTING * each) return 0;
  return fmin(left, affordable) / each * CHILDREN_PER_ANALYSIS / count;
}

/* A deme's share of the children falls each time that it starts afresh in vain. */
static Offspring plan_offspring(const Run *run, int count) {
  Worker *worker = run->space->workers;
  Offspring offspring = {run, count, NEW_ARRAY(worker->young, int, count),
                         run->deme_count > 1 && run->children};
  double *weights = NEW_ARRAY(worker->young, double, run->deme_count);
  for (int i = 0; i < run->deme_count; i++) {
    double failures = 1 + run->demes[i].fruitless;
    weights[i] = run->demes[i].worth / (failures * failures);
  }
  offspring.analysis_chance = analysis_chance(run, count);
  random_seed(worker->random, hash_mix(~run->seed, (uint64_t)run->children));
  for (int i = 0; run->deme_count > 1 && i < count; i++)
    offspring.demes[i] = random_weighted(worker->random, weights, run->deme_count);
  if (offspring.has_union) offspring.demes[0] = welcomes_union(run) ? 0 : -1;
  return offspring;
}

static bool gains(const Survival *survival, const Individual *after, const Individual *before) {
  return survival_score(survival, after) <
         survival_score(survival, before) - survival->penalty * survival->best_cost;
}

/* A deme that has stopped gaining starts afresh, and so may find another valley. Near the end, its members
 * serve better as starts for the finish. */
static void reseed_if_stale(const Run *run, Deme *deme) {
  if (run->options.kind != SEARCH_GP || deme->stale < (int64_t)PATIENCE * deme_capacity(run)) return;
  if (run_evaluations_left(run) - run_polish_share(run) < (int64_t)REGROWTH * run->options.population) return;
  deme->population.count = 0;
  deme->age = deme->stale = 0;
  deme->fruitless++;
}

static void renew_deme(Run *run, Deme *deme, const Offspring *offspring, const Individual *children) {
  Population old = deme->population;
  int elites =
      old.count < run->options.elites || deme->age < deme_capacity(run) ? old.count : run->options.elites;
  Individual *candidates = NEW_ARRAY(run->space->workers->young, Individual, elites + offspring->count);
  if (elites) memcpy(candidates, old.members, (size_t)elites * sizeof *candidates);
  int count = elites;
  for (int i = 0; i < offspring->count; i++)
    if (offspring->demes[i] == deme - run->demes) candidates[count++] = children[i];
  Survival survival = run_survival(run);
  survival.capacity = deme_capacity(run);
  survival.per_order = INT32_MAX;
  if (run->options.kind == SEARCH_GP) {
    survival.per_order = PER_ORDER + deme_capacity(run) / 64;
    survival.per_kernels = PER_ORDER + deme_capacity(run) / KERNELS_KEPT;
  }
  deme->population = population_of(run->spare, candidates, count, &survival);
  deme->age += count - elites;
  deme->stale += count - elites;
  const Individual *leader = count ? deme->population.members : &deme->best;
  if (old.count && gains(&survival, leader, old.members)) deme->stale = 0;
  if (gains(&survival, leader, &deme->best)) deme->fruitless = 0;
  bool leads = survival_score(&survival, leader) < survival_score(&survival, &deme->best);
  deme->best = individual_copy(run->spare, leads ? leader : &deme->best);
  reseed_if_stale(run, deme);
}

/* Like run_nsga_generation, for one objective. */
static bool renew_demes(Run *run, Individual *children, int count) {
  Offspring offspring = plan_offspring(run, count);
  breed_children(run->space, children, count, breed, &offspring);
  bool has_gained = run_admit(run, run->spare, children, count);
  for (int i = 0; i < run->deme_count; i++) renew_deme(run, &run->demes[i], &offspring, children);
  return has_gained;
}

static bool run_generation(Run *run, int count) {
  Individual *children = NEW_ARRAY(run->space->workers->young, Individual, count);
  int known = run->space->scored.count;
  bool has_gained =
      (run->options.kind == SEARCH_NSGA ? run_nsga_generation : renew_demes)(run, children, count);
  run->stalled = has_gained ? 0 : run->stalled + 1;
  run->barren = run->space->scored.count > known ? 0 : run->barren + 1;
  run->children += count;
  bool goes_on = run_record(run, children, count);
  Arena *old = run->living;
  run->living = run->spare;
  run->spare = old;
  arena_reset(old);
  space_end_generation(run->space);
  return goes_on;
}

/* The size of the next generation, or 0 at the end. */
static int next_count(const Run *run) {
  const SearchOptions *options = &run->options;
  if (run->history.count >= options->generations || run->children >= run->most_children ||
      run->barren >= run->most_barren || (options->stall > 0 && run->stalled >= options->stall))
    return 0;
  if (run->history.count >= PROBING_GENERATIONS &&
      run->hall.members->cost * run->promising_gain > run->space->scored.items[0]->cost)
    return 0;
  int64_t left = run_evaluations_left(run) - run_polish_share(run);
  return left < 0 ? 0 : left < options->population ? (int)left : options->population;
}

bool run_evolve(Run *run) {
  if (run->options.checkpoints) checkpoint_load(run);
  /* The clock decides only when the state is saved, never what it is. */
  time_t saved = time(NULL);
  bool goes_on = true;
  while (goes_on && next_count(run)) {
    goes_on = run_generation(run, next_count(run));
    bool is_due = !goes_on || !next_count(run) || time(NULL) - saved > CHECKPOINT_SECONDS;
    if (!run->options.checkpoints || !is_due) continue;
    checkpoint_save(run);
    saved = time(NULL);
  }
  return goes_on;
}
