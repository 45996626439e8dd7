/* A search ends where the model errs most in its favour. So the versions are the winners under today's
   weights and under shaken ones, with a few worse programs from along the way. Their neighbours, with
   other sizes, show the slopes that decide between good programs. */
#include "bench/fit/measure.h"

#include "bench/fit/plans.h"
#include "bench/fit/table.h"
#include "driver/evidence.h"
#include "driver/replay.h"
#include "driver/settings.h"
#include "gp/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_VERSIONS = 6, SPREAD_VERSIONS = 3, DEFAULT_EVALUATIONS = 800 };
static const double SHAKE = 0.7; /* of the logarithm of each weight */
static const double SERIAL_SHARE = 0.5;

const Specimen *open_subject(Arena *arena, const Options *options, const Machine *machine,
                             const Subject *subject, Diagnostics *diagnostics) {
  Options own = *options;
  own.evidence.cc = subject->cc;
  own.fitness.threads = machine->cores;
  Machine *narrowed = COPY(arena, Machine, machine);
  Words flags = {subject->flags.items, subject->flags.count};
  machine_set_compiler(narrowed, downstream_read(compiler_family_of(subject->cc), flags, false));
  return specimen_open(arena, &own, narrowed, subject, diagnostics);
}

/* The same nest under another model of the same compiler. */
static Specimen variant_of(const Specimen *specimen, gsl_rng *random, bool is_shaken, bool is_serial) {
  AllWeights weights = weights_built_in();
  for (int u = 0; is_shaken && u < unknown_count(); u++)
    weights_set(&weights, unknown_at(u),
                weights_get(&weights, unknown_at(u)) * exp(gsl_ran_gaussian(random, SHAKE)));
  Machine *machine = COPY(specimen->arena, Machine, specimen->machine);
  machine->weights = COPY(specimen->arena, CostWeights, &weights.of[machine->compiler.family]);
  if (is_serial) machine->cores = 1;
  Specimen variant = *specimen;
  variant.machine = machine;
  variant.details.fitness = machine_fitness(specimen->arena, machine);
  return variant;
}

typedef LIST(Measurement) Measurements;

/* Plans the subject's versions that have no plan yet. */
static void plan_new_versions(Arena *arena, const Specimen *variant, Subject *subject,
                              Measurements *measurements) {
  for (Version *version = subject->versions.items;
       version < subject->versions.items + subject->versions.count; version++) {
    if (version->plan) continue;
    Replay run = {variant->details.original};
    specimen_replay(variant, version->program, &run);
    Measurement measurement = {run.nest};
    fitness_cost(variant->details.fitness, variant->arena, (Route){run.nest}, &measurement.plan);
    version->plan = plan_print(arena, run.nest, &measurement.plan);
    PUSH(variant->arena, *measurements, measurement);
  }
}

/* Each size moves with an even chance, by up to this many places among its step's usual ones. */
enum { FARTHEST_SIZE = 3, TRIES_PER_NEIGHBOUR = 20 };
static const double DEAREST_NEIGHBOUR = 1.6; /* over the cost of the program that it comes from */

static Program with_other_sizes(Arena *arena, Program program, gsl_rng *random) {
  Step *steps = COPY_ARRAY(arena, Step, program.steps, program.count);
  for (Step *step = steps; step < steps + program.count; step++) {
    const Operator *op = step_is_anchor(*step) ? NULL : operator_at(step->op);
    for (int a = 0; op && op->usual_count > FARTHEST_SIZE && a < step->arguments.count; a++) {
      int place = 0;
      while (place + 1 < op->usual_count && op->usual[place] < step->arguments.values[a]) place++;
      place += random_below(random, 2 * FARTHEST_SIZE + 1) - FARTHEST_SIZE;
      if (place >= 0 && place < op->usual_count && random_chance(random, 0.5))
        step->arguments.values[a] = op->usual[place];
    }
  }
  return (Program){steps, program.count};
}

/* Of the subject's versions from `first` on. */
static void draw_neighbours(Arena *arena, const Specimen *specimen, gsl_rng *random, int first, int wanted,
                            Subject *subject) {
  const Fitness *fitness = specimen->details.fitness;
  int count = subject->versions.count - first;
  Table drawn = {0};
  for (int tries = 0; count && drawn.count < (size_t)wanted && tries < TRIES_PER_NEIGHBOUR * wanted;
       tries++) {
    Replay from;
    specimen_replay(specimen, subject->versions.items[first + tries % count].program, &from);
    Replay run = replay(specimen->arena, specimen->details.original,
                        with_other_sizes(specimen->arena, from.program, random), specimen->outcome->options,
                        specimen->machine);
    if (run.nest->hash == from.nest->hash || table_get(&drawn, run.nest->hash) ||
        fitness_cost(fitness, specimen->arena, run.route, NULL) >
            DEAREST_NEIGHBOUR * fitness_cost(fitness, specimen->arena, from.route, NULL))
      continue;
    table_put(specimen->arena, &drawn, run.nest->hash, subject);
    PUSH(arena, subject->versions,
         (Version){script_print(arena, run.program, specimen->region->loops, false)});
  }
}

static Measurements draw_versions(Arena *arena, const Options *options, const Specimen *specimen,
                                  Subject *subject) {
  gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
  random_seed(random,
              hash_mix(hash_mix(hash_string(subject->text), (uint64_t)options->search.seed),
                       hash_string(words_quote(arena, (Words){subject->flags.items, subject->flags.count})) ^
                           hash_string(subject->cc)));
  int wanted = options->training.versions ? (int)options->training.versions : DEFAULT_VERSIONS;
  int64_t evaluations = options->search.evaluations ? options->search.evaluations : DEFAULT_EVALUATIONS;
  int spread = wanted >= DEFAULT_VERSIONS ? SPREAD_VERSIONS : 1;
  Measurements measurements = {0};
  int neighbours = wanted > DEFAULT_VERSIONS ? (wanted - DEFAULT_VERSIONS) * 3 / 4 : 0,
      first = subject->versions.count;
  wanted -= neighbours;
  for (int k = 0; k <= wanted - spread; k++) {
    Specimen variant = variant_of(specimen, random, k > 0, k > 0 && random_chance(random, SERIAL_SHARE));
    if (k == wanted - spread) {
      draw_neighbours(arena, specimen, random, first, neighbours, subject);
      plan_new_versions(arena, specimen, subject, &measurements);
    }
    specimen_draw(&variant, SEARCH_GP, evaluations, k == wanted - spread ? spread : 1, arena, subject);
    plan_new_versions(arena, &variant, subject, &measurements);
  }
  gsl_rng_free(random);
  return measurements;
}

static bool time_versions(const Specimen *specimen, Measurements measurements, Subject *subject,
                          Diagnostics *diagnostics) {
  Refusal why = {0};
  Timer *timer = driver_timer(specimen->arena, specimen->outcome, specimen->details.region, &why);
  if (!timer) {
    diagnose(diagnostics, SEVERITY_WARNING, subject->path, (Position){0}, reason_name(why.reason),
             "left out under %s, as %s", subject->cc, why.text);
    return false;
  }
  timer_measure_all(timer, measurements.items, measurements.count, driver_jobs(specimen->outcome->options));
  if (subject->seconds == 0) subject->seconds = timer_original(timer).seconds;
  Version *fresh = subject->versions.items + subject->versions.count - measurements.count;
  subject->versions.count -= measurements.count;
  for (int k = 0; k < measurements.count; k++)
    if (isfinite(measurements.items[k].timing.seconds))
      subject->versions.items[subject->versions.count++] =
          (Version){fresh[k].program, measurements.items[k].timing.seconds, fresh[k].plan};
  return true;
}

bool measure_subject(Arena *arena, const Options *options, const Machine *machine, Subject *subject,
                     Diagnostics *diagnostics) {
  Arena *scratch = arena_new();
  const Specimen *specimen = open_subject(scratch, options, machine, subject, diagnostics);
  int known = subject->versions.count;
  bool is_timed = specimen && time_versions(specimen, draw_versions(arena, options, specimen, subject),
                                            subject, diagnostics);
  if (!is_timed) subject->versions.count = known;
  arena_free(scratch);
  return is_timed;
}
