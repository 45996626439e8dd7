/* Warm starts. What does not apply to this nest is left out, and the rest competes like any other child. */
#include "gp/start.h"

#include "gp/run.h"

static void follow_chain(ChainBuilder *builder, Chain chain, Match match) {
  for (int i = 0; i < chain.count; i++) {
    Link link = chain.links[i];
    bool has_place = chain_has_loop_at(builder, link.cursor);
    if (!has_place) link.before = 0;
    if (!chain_follow(builder, &link, match) && has_place) chain_apply(builder, link.cursor, link.step);
  }
}

static void run_shifted(ChainBuilder *builder, Program program, int shift) {
  Step *steps = COPY_ARRAY(builder->worker->young, Step, program.steps, program.count);
  for (int i = 0; i < program.count; i++)
    if (step_is_anchor(steps[i])) steps[i].arguments.values[0] += shift;
  chain_run(builder, (Program){steps, program.count});
}

/* A program is read as written, and then as if its region began at each of this one's outermost loops. A
   chain is followed by either Match. Returns false past the last reading. */
static bool build_reading(ChainBuilder *builder, const Start *start, int reading) {
  if (start->chain.count) {
    if (reading < 2) follow_chain(builder, start->chain, reading ? MATCH_LEVEL : MATCH_SOURCE);
    return reading < 2;
  }
  const Region *region = nest_region(builder->worker->space->original);
  int shift = 0;
  for (int l = 0; l < region->loop_count && reading; l++)
    if (!region->loops[l]->depth && !--reading) shift = region->loops[l]->number - start->first_loop;
  if (!reading) run_shifted(builder, start->program, shift);
  return !reading;
}

typedef LIST(Chain) Chains;

/* Every start has its first reading before any has its second. */
static Chains distinct_readings(const Run *run, Bits focus, int64_t most) {
  Worker *worker = run->space->workers;
  Chains chains = {0};
  Table nests = {0};
  int last = run->options.start_count - 1;
  /* By diagonals, so that a long list does not crowd out the other readings of its first programs. */
  for (int diagonal = 0, has_more = true; has_more && chains.count < most; diagonal++) {
    has_more = diagonal < last;
    for (int s = diagonal < last ? diagonal : last; s >= 0 && chains.count < most; s--) {
      ChainBuilder builder;
      space_trim(run->space);
      chain_begin(&builder, worker);
      builder.focus = focus;
      has_more |= build_reading(&builder, &run->options.starts[s], diagonal - s);
      if (!builder.count || table_get(&nests, builder.state.nest->hash)) continue;
      table_put(worker->young, &nests, builder.state.nest->hash, worker);
      PUSH(worker->young, chains,
           (Chain){COPY_ARRAY(worker->young, Link, builder.links, builder.count), builder.count});
    }
  }
  return chains;
}

typedef struct {
  const Run *run;
  Bits focus;
  Chains chains;
} Seeding;

static void breed_start(const void *context, int index, ChainBuilder *builder, Individual *child) {
  const Seeding *seeding = context;
  Chain chain = seeding->chains.items[index];
  builder->focus = seeding->focus;
  chain_follow_all(builder, chain, 0, chain.count, MATCH_SOURCE);
  if (seeding->run->options.kind != SEARCH_GA) return;
  Program genome = chain_program(builder->worker->young, builder->worker, chain_built(builder));
  child->genome = genome.steps;
  child->genome_bytes = (size_t)genome.count * sizeof(Step);
}

static int seed_deme(Run *run, Deme *deme, int64_t most) {
  Space *space = run->space;
  Seeding seeding = {run, deme->focus, distinct_readings(run, deme->focus, most)};
  int count = seeding.chains.count;
  if (!count) return 0;
  Individual *children = NEW_ARRAY(space->workers->young, Individual, count);
  breed_children(space, children, count, breed_start, &seeding);
  run_admit(run, run->living, children, count);
  Survival survival = run_survival(run);
  survival.capacity = run->options.population;
  survival.per_order = INT32_MAX;
  Population seeds = population_of(run->living, children, count, &survival);
  if (seeds.members->score < survival_score(&survival, &deme->best)) deme->best = seeds.members[0];
  /* No codons are known for them, so grammatical evolution only has them to beat. */
  if (run->options.kind != SEARCH_GE) deme->population = seeds;
  space_end_generation(space);
  return count;
}

/* They may take half of the evaluations, and those for the parts a quarter of the rest. */
int run_start(Run *run) {
  int count = seed_deme(run, run->demes, 1 + run_evaluations_left(run) / 2);
  int64_t for_parts = run_evaluations_left(run) / 4;
  for (int d = 1; d < run->deme_count; d++) seed_deme(run, &run->demes[d], for_parts / (run->deme_count - 1));
  return count;
}

uint64_t starts_hash(uint64_t hash, const Start *starts, int count) {
  for (const Start *start = starts; start && start < starts + count; start++) {
    hash = hash_mix(hash, (uint64_t)start->first_loop);
    for (int i = 0; i < start->program.count; i++) hash = step_hash(hash, start->program.steps[i]);
    for (const Link *link = start->chain.links; link && link < start->chain.links + start->chain.count;
         link++)
      hash = hash_bytes(step_hash(hash_mix(hash, link->before), link->step), link->cursor.child,
                        link->cursor.depth);
  }
  return hash;
}
