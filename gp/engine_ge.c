/* Grammatical evolution: strings of codons choose the productions of a grammar. */
#include "gp/engine.h"
#include "grammar/mapping.h"

enum {
  MOST_CODONS = 512,
  CODON_RANGE = 100000,
  DEPTH_RAMP = 8,
  TRIES_FOR_A_GENOME = 4,
  TRIES_FOR_A_NEW_NEST = 6
};

typedef struct {
  int count, used;
  int codons[MOST_CODONS];
} Genome;

typedef struct {
  gsl_rng *random;
  Genome *genome;
  int depth;
  bool is_full;
} Sapling;

/* Sensible initialization: a production that can end within the depth, for a full tree a recursive one. */
static int choose_sensibly(void *context, const Rule *rule, int choices, int depth) {
  Sapling *sapling = context;
  int chosen = rule->production_count ? -1 : random_below(sapling->random, choices), best = 0, ties = 0;
  for (int i = 0; i < rule->production_count; i++) {
    const Production *production = &rule->productions[i];
    if (depth + production->least_depth > sapling->depth) continue;
    int merit = sapling->is_full && production->is_recursive;
    if (merit < best) continue;
    ties = merit > best ? 1 : ties + 1;
    best = merit;
    if (!random_below(sapling->random, ties)) chosen = i;
  }
  if (chosen < 0 || sapling->genome->count == MOST_CODONS) return -1;
  sapling->genome->codons[sapling->genome->count++] =
      chosen + choices * random_below(sapling->random, CODON_RANGE / choices);
  return chosen;
}

static void found(Worker *worker, const Birth *birth, LoopNumbers loops, Genome *genome) {
  const Grammar *grammar = birth->options->grammar;
  int depth = grammar->rules[0].least_depth + birth->index / 2 % DEPTH_RAMP;
  Sapling sapling = {worker->random, genome, depth, birth->index % 2};
  grammar_derive(worker->scratch, grammar, loops, choose_sensibly, &sapling);
  /* An unused tail, for when a mutation makes the program longer. */
  for (int tail = genome->count / 2 + 1; tail && genome->count < MOST_CODONS; tail--)
    genome->codons[genome->count++] = random_below(worker->random, CODON_RANGE);
}

static void append(Genome *genome, const int *codons, int count) {
  for (int i = 0; i < count && genome->count < MOST_CODONS; i++) genome->codons[genome->count++] = codons[i];
}

/* A stored genome: how many codons the mapping used, then the codons. */
static int used_of(const Individual *individual) { return *(const int *)individual->genome; }
static const int *codons_of(const Individual *individual) { return (const int *)individual->genome + 1; }
static int count_of(const Individual *individual) {
  return (int)(individual->genome_bytes / sizeof(int)) - 1;
}

/* Mutations and both cuts fall within the used part, where they have an effect. */
static void mutate(gsl_rng *random, Genome *genome, int used) {
  if (used > genome->count) used = genome->count;
  for (bool mutates = used > 0; mutates; mutates = random_chance(random, 0.3))
    genome->codons[random_below(random, used)] = random_below(random, CODON_RANGE);
}

static void inherit(gsl_rng *random, const Birth *birth, Genome *genome) {
  const Individual *mother = birth->mother, *father = birth->father;
  int used = used_of(mother);
  append(genome, codons_of(mother), father ? random_below(random, used + 1) : count_of(mother));
  if (father) {
    int cut = random_below(random, used_of(father));
    used = genome->count + used_of(father) - cut;
    append(genome, codons_of(father) + cut, count_of(father) - cut);
  }
  if (birth->mutates) mutate(random, genome, used);
}

static LoopNumbers loop_numbers(Arena *arena, const Region *region) {
  int *numbers = NEW_ARRAY(arena, int, region->loop_count);
  for (int i = 0; i < region->loop_count; i++) numbers[i] = region->loops[i]->number;
  return (LoopNumbers){numbers, region->loop_count};
}

/* Runs the genome's program in the draft. Without one it returns false, and leaves the draft as it is. */
static bool express(ChainBuilder *builder, const Grammar *grammar, LoopNumbers loops, Genome *genome) {
  Worker *worker = builder->worker;
  Program program = {0};
  arena_reset(worker->scratch);
  if (!grammar_map(worker->scratch, grammar, loops, (Codons){genome->codons, genome->count}, &program,
                   &genome->used))
    return false;
  program.steps = COPY_ARRAY(worker->young, Step, program.steps, program.count);
  chain_clear(builder);
  chain_run(builder, program);
  return true;
}

/* Most codons spell steps that do nothing, so most mutations are neutral. They pile up until one is not. */
static void drift(ChainBuilder *builder, const Grammar *grammar, LoopNumbers loops, Genome *genome) {
  const Table *scores = &builder->worker->space->scores;
  for (int i = 0; i < TRIES_FOR_A_NEW_NEST && table_get(scores, builder->state.nest->hash); i++) {
    Genome mutant = *genome;
    mutate(builder->worker->random, &mutant, mutant.used);
    if (express(builder, grammar, loops, &mutant)) *genome = mutant;
  }
}

void breed_codons(const Birth *birth, ChainBuilder *builder, Individual *child) {
  Worker *worker = builder->worker;
  const Grammar *grammar = birth->options->grammar;
  LoopNumbers loops = loop_numbers(worker->young, nest_region(worker->space->original));
  Genome genome;
  /* A genome that maps to no program is bred again, and in the end stands for the empty one. */
  for (int i = 0; i < TRIES_FOR_A_GENOME; i++) {
    genome.count = 0;
    if (birth->mother)
      inherit(worker->random, birth, &genome);
    else
      found(worker, birth, loops, &genome);
    if (express(builder, grammar, loops, &genome)) break;
  }
  if (birth->mutates) drift(builder, grammar, loops, &genome);
  int *stored = NEW_ARRAY(worker->young, int, genome.count + 1);
  stored[0] = genome.used;
  for (int i = 0; i < genome.count; i++) stored[i + 1] = genome.codons[i];
  child->genome = stored;
  child->genome_bytes = (size_t)(genome.count + 1) * sizeof(int);
}
