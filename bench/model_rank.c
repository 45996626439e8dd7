/* How well does a model rank what the search shows it? For the dearest region of each file, this times nests
   from the search's own generations, and prints Spearman's correlation of predicted cost and seconds. */
#include "driver/driver.h"
#include "driver/evidence.h"
#include "driver/replay.h"
#include "driver/report.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: model-rank [--nests=N] [--OPTION=VALUE]... FILE[:FUNCTION]... [-- compiler flags]\n"
    "Times N nests of each file (default: 30). The other options are loopgp's, such as --param=n=500.\n";

/* Nests predicted to be this much slower than the original are easy to rank, and take long to time. */
enum { DEFAULT_NESTS = 30, DEAREST_FACTOR = 3 };

typedef struct {
  Program program;
  double cost;
  bool is_taken;
} Sample;

typedef struct {
  Arena *arena;
  double dearest;
  LIST(Sample) seen;
} Census;

static void note_nest(void *context, Program program, double cost) {
  Census *census = context;
  program.steps = COPY_ARRAY(census->arena, Step, program.steps, program.count);
  if (cost > 0 && cost <= census->dearest) PUSH(census->arena, census->seen, (Sample){program, cost});
}

/* The free sample nearest to `share` of the way from the least cost to the greatest, on a log scale. */
static Sample *take_nearest(const Census *census, double share) {
  Sample *first = census->seen.items, *end = first + census->seen.count, *nearest = NULL;
  double least = INFINITY, greatest = 0;
  for (const Sample *sample = first; sample < end; sample++) {
    least = fmin(least, sample->cost);
    greatest = fmax(greatest, sample->cost);
  }
  double wish = least * pow(greatest / least, share);
  for (Sample *sample = first; sample < end; sample++)
    if (!sample->is_taken && (!nearest || fabs(log(sample->cost / wish)) < fabs(log(nearest->cost / wish))))
      nearest = sample;
  if (nearest) nearest->is_taken = true;
  return nearest;
}

typedef struct {
  Measurement *measurements;
  const char **programs;
  double *costs;
  int count;
} Choice;

static Choice choose_nests(Arena *arena, const Outcome *outcome, const RegionOutcome *region, int wanted) {
  const RegionDetails *details = region->details;
  Census census = {arena, DEAREST_FACTOR * fmax(region->serial_cost, region->cost_before)};
  SearchOptions options = driver_search_options(outcome->options, &outcome->machine);
  options.observe = note_nest;
  options.progress_context = &census;
  search(arena, details->original, details->fitness, &options);
  Choice choice = {NEW_ARRAY(arena, Measurement, wanted), NEW_ARRAY(arena, const char *, wanted),
                   NEW_ARRAY(arena, double, wanted)};
  for (const Sample *sample;
       choice.count < wanted && (sample = take_nearest(&census, choice.count / (wanted - 1.0)));) {
    Replay run = replay(arena, details->original, sample->program, outcome->options, &outcome->machine);
    Measurement *measurement = &choice.measurements[choice.count];
    measurement->nest = run.nest;
    choice.programs[choice.count] = script_print(arena, run.program, region->loops, false);
    choice.costs[choice.count++] =
        details->fitness->cost(details->fitness, arena, run.nest, &measurement->plan);
  }
  return choice;
}

/* Prints the table, and returns the correlation or NAN. */
static double correlate(Arena *arena, const Choice *choice) {
  double *costs = NEW_ARRAY(arena, double, choice->count), *seconds = NEW_ARRAY(arena, double, choice->count);
  size_t timed = 0;
  for (int c = 0; c < choice->count; c++) {
    Timing timing = choice->measurements[c].timing;
    printf("%12.4g %10.6f  %s%s%s\n", choice->costs[c], timing.seconds, choice->programs[c],
           timing.failure ? "  # " : "", timing.failure ? timing.failure : "");
    /* One that was given up as too slow has been measured: it ranks last. */
    if (timing.failure && !timing.is_too_slow) continue;
    costs[timed] = choice->costs[c];
    seconds[timed++] = timing.seconds;
  }
  return timed < 3 ? NAN
                   : gsl_stats_spearman(costs, 1, seconds, 1, timed, NEW_ARRAY(arena, double, 2 * timed));
}

static const RegionOutcome *dearest_region(const Outcome *outcome) {
  const RegionOutcome *dearest = NULL;
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++) {
      const RegionOutcome *region = &outcome->functions.items[f].regions.items[r];
      if (!dearest ||
          fmax(region->serial_cost, region->cost_before) > fmax(dearest->serial_cost, dearest->cost_before))
        dearest = region;
    }
  return dearest;
}

static double rank_outcome(Arena *arena, Outcome *outcome, int wanted) {
  const RegionOutcome *region = outcome->status == LOOPGP_OK ? dearest_region(outcome) : NULL;
  Refusal why = {.text = "no region to search"};
  Timer *timer = region ? driver_timer(arena, outcome, region->details->region, &why) : NULL;
  if (!timer) {
    Text messages = text_new(arena);
    for (int d = 0; d < outcome->diagnostics.list.count; d++)
      report_diagnostic(&messages, &outcome->diagnostics.list.items[d]);
    printf("%s%s\n", messages.bytes, why.text);
    return NAN;
  }
  printf("in '%s', with %s\n%12s %10s  program\n%12.4g %10.6f  (the original)\n",
         region->details->region->function->name, timer_sizes(timer), region->cost_unit, "seconds",
         region->serial_cost, timer_original(timer).seconds);
  Choice choice = choose_nests(arena, outcome, region, wanted);
  timer_measure_all(timer, choice.measurements, choice.count, (int)sysconf(_SC_NPROCESSORS_ONLN));
  return correlate(arena, &choice);
}

static double rank_file(const Options *common, const char *argument, int wanted) {
  Arena *arena = arena_new();
  Options options = *common;
  const char *colon = strrchr(argument, ':');
  if (colon) options.functions = (Strings){COPY(arena, const char *, &(const char *){colon + 1}), 1, 1};
  printf("%s: ", argument);
  Outcome *outcome = loopgp_optimize_file(
      &options, colon ? arena_substring(arena, argument, (size_t)(colon - argument)) : argument);
  double correlation = rank_outcome(arena, outcome, wanted);
  printf("correlation %.3f %s\n\n", correlation, argument);
  (void)fflush(stdout);
  arena_free(arena);
  loopgp_result_free(outcome);
  return correlation;
}

/* Returns NULL, or what is wrong. */
static const char *read_words(char **words, Options *options, Strings *files, int *wanted) {
  for (; *words && strcmp(*words, "--") != 0; words++) {
    if (strncmp(*words, "--", 2) != 0) {
      PUSH(options->arena, *files, *words);
      continue;
    }
    const char *equals = strchr(*words, '='), *problem = NULL;
    const char *name = arena_substring(options->arena, *words + 2, strcspn(*words + 2, "="));
    if (equals && !strcmp(name, "nests"))
      *wanted = (int)strtol(equals + 1, NULL, 10);
    else
      problem = loopgp_options_set(options, name, equals ? equals + 1 : NULL);
    if (problem) return problem;
  }
  while (*words && words[1]) loopgp_options_add_flag(options, *++words);
  return files->count && *wanted >= 3 ? NULL : "it takes a file, and at least three nests";
}

int main(int argc, char **argv) {
  Options *options = loopgp_options_new();
  options->keeps_details = true;
  Strings files = {0};
  int wanted = DEFAULT_NESTS;
  const char *problem = read_words(argv + (argc > 0), options, &files, &wanted);
  if (problem) (void)fprintf(stderr, "model-rank: %s\n%s", problem, usage);
  double *correlations = NEW_ARRAY(options->arena, double, files.count);
  size_t ranked = 0;
  for (int f = 0; f < files.count && !problem; f++) {
    correlations[ranked] = rank_file(options, files.items[f], wanted);
    ranked += !isnan(correlations[ranked]);
  }
  if (ranked)
    printf("median correlation %.3f over %zu files\n", gsl_stats_median(correlations, 1, ranked), ranked);
  int status = problem ? LOOPGP_BAD_USAGE : ranked < (size_t)files.count;
  loopgp_options_free(options);
  return status;
}
