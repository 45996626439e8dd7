/* A genetic algorithm on strings of steps. They run to the letter, and keep the steps that do nothing. */
#include "gp/engine.h"
#include "gp/sample.h"

enum { MOST_STEPS = 128 };

typedef struct {
  Step steps[MOST_STEPS];
  int count;
} Genome;

static Program program_of(const Individual *individual) {
  return (Program){individual->genome, (int)(individual->genome_bytes / sizeof(Step))};
}

static void append(Genome *genome, Program program, int begin, int end) {
  for (int i = begin; i < end && genome->count < MOST_STEPS; i++)
    genome->steps[genome->count++] = program.steps[i];
}

static Step sample_gene(Worker *worker, State state) {
  const Region *region = nest_region(state.nest);
  Step step;
  if (random_chance(worker->random, 0.6) && sample_transformation(worker, state, &step)) return step;
  if (state.cursor.depth && random_chance(worker->random, 0.5)) return sample_move(worker);
  return step_anchor(region->loops[random_below(worker->random, region->loop_count)]->number);
}

/* Replaces up to one step by up to two. */
static Genome mutated(ChainBuilder *builder, const Genome *genome) {
  Worker *worker = builder->worker;
  Program program = {genome->steps, genome->count};
  int at = random_below(worker->random, genome->count + 1);
  int removed = at < genome->count && random_chance(worker->random, 0.5);
  Genome child = {0};
  append(&child, program, 0, at);
  chain_clear(builder);
  chain_run(builder, (Program){program.steps, at});
  for (int added = removed ? random_below(worker->random, 2) : 1 + random_below(worker->random, 2); added;
       added--) {
    Step step = sample_gene(worker, builder->state);
    chain_run(builder, (Program){&step, 1});
    append(&child, (Program){&step, 1}, 0, 1);
  }
  append(&child, program, at + removed, program.count);
  return child;
}

static Genome founder(ChainBuilder *builder, int index) {
  Worker *worker = builder->worker;
  sample_chain(builder, index);
  Program program = chain_program(worker->young, worker, chain_built(builder));
  Genome genome = {0};
  append(&genome, program, 0, program.count);
  return genome;
}

/* Cut and splice: each parent is cut at a point of its own, so lengths change. */
static Genome inherit(gsl_rng *random, const Birth *birth) {
  Program mother = program_of(birth->mother);
  Genome genome = {0};
  append(&genome, mother, 0, birth->father ? random_below(random, mother.count + 1) : mother.count);
  if (birth->father) {
    Program father = program_of(birth->father);
    append(&genome, father, random_below(random, father.count + 1), father.count);
  }
  return genome;
}

void breed_steps(const Birth *birth, ChainBuilder *builder, Individual *child) {
  Worker *worker = builder->worker;
  Genome genome = birth->mother ? inherit(worker->random, birth) : founder(builder, birth->index);
  if (birth->mother && birth->mutates) genome = mutated(builder, &genome);
  chain_clear(builder);
  chain_run(builder, (Program){genome.steps, genome.count});
  child->genome_bytes = (size_t)genome.count * sizeof(Step);
  child->genome = arena_copy(worker->young, genome.steps, child->genome_bytes);
}
