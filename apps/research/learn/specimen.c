#include "apps/research/learn/specimen.h"

#include "base/file.h"
#include "base/limits.h"
#include "driver/driver.h"
#include "driver/evidence.h"

#include <math.h>
#include <string.h>

/* Nests predicted to be this much slower than the original are easy to rank, and take long to time. */
static const double DEAREST_FACTOR = 3;
/* Less work than this is timed badly. */
static const double LEAST_CYCLES = 1e5;

static void release_outcome(void *outcome) { loopgp_result_free(outcome); }

/* Under the steps model no region is cut into parts, so the regions depend on the source alone. */
static Outcome *lift(Arena *arena, const Options *given, const Subject *subject) {
  Options *options = COPY(arena, Options, given);
  options->arena = arena;
  memset(&options->settings, 0, sizeof options->settings);
  memset(&options->fitness.sizes, 0, sizeof options->fitness.sizes);
  memset(&options->fitness.profiles, 0, sizeof options->fitness.profiles);
  options->fitness.weights = NULL;
  options->input.flags = subject->flags;
  if (subject->function)
    options->input.functions = (Strings){COPY(arena, const char *, &subject->function), 1, 1};
  for (int k = 0; k < subject->sizes.count; k++)
    loopgp_options_set(options, "param", subject->sizes.items[k]);
  loopgp_options_set(options, "model", "steps");
  options->search.evaluations = 1;
  options->output.keeps_details = options->output.only_predicts = true;
  Outcome *outcome = loopgp_optimize_buffer(options, subject->path, subject->text, strlen(subject->text));
  arena_defer(arena, release_outcome, outcome);
  return outcome;
}

static Specimen dearest_region(Arena *arena, Outcome *outcome, const Machine *machine,
                               const FunctionOutcome *function) {
  Specimen dearest = {.serial_cycles = LEAST_CYCLES};
  for (int r = 0; r < function->regions.count; r++) {
    Specimen own = {arena, outcome, machine, &function->regions.items[r]};
    if (!own.region->details) continue;
    own.details = *own.region->details;
    const Fitness *fitness = own.details.fitness = machine_fitness(arena, machine);
    own.serial_cycles = fitness->serial_cost(fitness, arena, own.details.original);
    if (own.serial_cycles > dearest.serial_cycles) dearest = own;
  }
  return dearest;
}

static void pass_on_errors(const Outcome *outcome, Severity severity, Diagnostics *diagnostics) {
  for (int k = 0; k < outcome->diagnostics.list.count; k++) {
    const Diagnostic *d = &outcome->diagnostics.list.items[k];
    if (d->severity == SEVERITY_ERROR)
      diagnose(diagnostics, severity, d->path, d->position, d->name, "%s", d->text);
  }
}

bool subjects_of_file(const Options *options, const char *path, Samples *samples, Diagnostics *diagnostics) {
  Text text = text_new(samples->arena);
  if (!file_read(path, LIMIT_SOURCE_BYTES, &text, diagnostics)) return false;
  Subject subject = {path, text.bytes, .flags = options->input.flags};
  for (const NamedSize *size = options->fitness.sizes.items;
       size && size < options->fitness.sizes.items + options->fitness.sizes.count; size++)
    PUSH(samples->arena, subject.sizes,
         arena_format(samples->arena, "%s=%lld", size->name, (long long)size->value));
  Arena *scratch = arena_new();
  Outcome *outcome = lift(scratch, options, &subject);
  bool is_read = outcome->status == LOOPGP_OK;
  int known = samples->subjects.count;
  for (int f = 0; is_read && f < outcome->functions.count; f++) {
    subject.function = arena_string(samples->arena, outcome->functions.items[f].function->name);
    if (dearest_region(scratch, outcome, &samples->machine, &outcome->functions.items[f]).region)
      PUSH(samples->arena, samples->subjects, subject);
  }
  pass_on_errors(outcome, SEVERITY_ERROR, diagnostics);
  if (is_read && samples->subjects.count == known)
    diagnose(diagnostics, SEVERITY_WARNING, path, (Position){0}, "no-subject",
             "no nest here is worth timing");
  arena_free(scratch);
  return is_read;
}

const Specimen *specimen_open(Arena *arena, const Options *options, const Machine *machine,
                              const Subject *subject, Diagnostics *diagnostics) {
  Outcome *outcome = lift(arena, options, subject);
  Specimen specimen = {0};
  if (outcome->status == LOOPGP_OK && outcome->functions.count)
    specimen = dearest_region(arena, outcome, machine, outcome->functions.items);
  if (specimen.region) return COPY(arena, Specimen, &specimen);
  pass_on_errors(outcome, SEVERITY_WARNING, diagnostics);
  diagnose(diagnostics, SEVERITY_WARNING, subject->path, (Position){0}, "no-subject",
           "'%s' has no nest to learn from, and is left out", subject->function);
  return NULL;
}

typedef struct {
  Program program;
  double cost;
  bool is_taken;
} Sighting;

typedef struct {
  Arena *arena;
  double dearest, least, greatest;
  LIST(Sighting) seen;
} Census;

static void note_nest(void *context, Program program, double cost) {
  Census *census = context;
  if (!(cost > 0 && cost <= census->dearest)) return;
  program.steps = COPY_ARRAY(census->arena, Step, program.steps, program.count);
  PUSH(census->arena, census->seen, (Sighting){program, cost});
  census->least = fmin(census->least, cost);
  census->greatest = fmax(census->greatest, cost);
}

/* The free one nearest to `share` of the way from the least cost to the greatest, on a log scale. */
static const Sighting *take_nearest(const Census *census, double share) {
  double wish = census->least * pow(census->greatest / census->least, share);
  Sighting *nearest = NULL;
  for (int k = 0; k < census->seen.count; k++) {
    Sighting *one = &census->seen.items[k];
    if (!one->is_taken && (!nearest || fabs(log(one->cost / wish)) < fabs(log(nearest->cost / wish))))
      nearest = one;
  }
  if (nearest) nearest->is_taken = true;
  return nearest;
}

void specimen_draw(const Specimen *specimen, SearchKind kind, int64_t evaluations, int wanted, Arena *arena,
                   Subject *subject) {
  const Options *options = specimen->outcome->options;
  const RegionDetails *details = &specimen->details;
  Census census = {specimen->arena, DEAREST_FACTOR * specimen->serial_cycles, INFINITY};
  SearchOptions how = driver_region_search_options(options, specimen->machine, details);
  how.kind = kind;
  how.evaluations = evaluations;
  how.keep = 1;
  how.observe = note_nest;
  how.progress_context = &census;
  search(specimen->arena, details->original, details->fitness, &how);
  Table drawn = {0};
  Replay run;
  for (int k = 0; k < subject->versions.count; k++)
    if (specimen_replay(specimen, subject->versions.items[k].program, &run))
      table_put(specimen->arena, &drawn, run.nest->hash, subject);
  const Sighting *sighting = NULL;
  for (int count = 0; count < wanted && (sighting = take_nearest(&census, count / fmax(1, wanted - 1)));) {
    run = replay(specimen->arena, details->original, sighting->program, options, specimen->machine);
    if (table_get(&drawn, run.nest->hash)) continue;
    table_put(specimen->arena, &drawn, run.nest->hash, subject);
    PUSH(arena, subject->versions,
         (Version){script_print(arena, run.program, specimen->region->loops, false)});
    count++;
  }
}

bool specimen_replay(const Specimen *specimen, const char *program, Replay *run) {
  Script script;
  if (script_parse(specimen->arena, program, &script)) return false;
  *run = replay(specimen->arena, specimen->details.original, script.program, specimen->outcome->options,
                specimen->machine);
  return run->program.count == script.program.count;
}

bool specimen_measure(const Specimen *specimen, Subject *subject, Diagnostics *diagnostics) {
  Outcome *outcome = specimen->outcome;
  Refusal why = {0};
  Timer *timer = driver_timer(specimen->arena, outcome, specimen->details.region, &why);
  pass_on_errors(outcome, SEVERITY_ERROR, diagnostics);
  if (!timer && outcome->status == LOOPGP_OK)
    diagnose(diagnostics, SEVERITY_WARNING, subject->path, (Position){0}, reason_name(why.reason),
             "'%s' is left out, as %s", subject->function, why.text);
  if (!timer) return false;
  Version *versions = subject->versions.items;
  int count = subject->versions.count;
  Measurement *measurements = NEW_ARRAY(specimen->arena, Measurement, count);
  for (int k = 0; k < count; k++) {
    Replay run = {specimen->details.original};
    specimen_replay(specimen, versions[k].program, &run);
    measurements[k].nest = run.nest;
    fitness_cost(specimen->details.fitness, specimen->arena, (Route){run.nest}, &measurements[k].plan);
  }
  timer_measure_all(timer, measurements, count, driver_jobs(outcome->options));
  subject->seconds = timer_original(timer).seconds;
  subject->versions.count = 0;
  for (int k = 0; k < count; k++) {
    Timing timing = measurements[k].timing;
    /* One that was given up has been measured all the same: it ranks last. */
    if (timing.is_too_slow) timing.seconds = 10 * DEAREST_FACTOR * subject->seconds;
    if (isfinite(timing.seconds))
      versions[subject->versions.count++] = (Version){versions[k].program, timing.seconds};
  }
  return true;
}
