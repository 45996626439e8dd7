/* Parses a file once, and rewrites each of its kernels as `loopgp --function KERNEL --apply PROGRAM` would.
 *
 * Usage: random_rewrite INPUT OUTPUT JOBS FLAG...   A line of JOBS is `KERNEL SEED OPTION=VALUE... :PROGRAM`.
 * The program `random` is drawn from the seed, and `search` is left to the search. For each kernel it prints
 * `function KERNEL`, then `program`, `event` and `fault` lines; after a crash the last program is to blame.
 */
#include "base/file.h"
#include "base/limits.h"
#include "driver/driver.h"
#include "loopir/verdict.h"

#include <gsl/gsl_rng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { CPU_SECONDS_FOR_KERNEL = 20, MOST_TRANSFORMATIONS = 7, PLACES_TRIED = 5, SMALL_ARGUMENT = 5 };

typedef LIST(Rewrite) Rewrites;

typedef struct {
  Arena *arena;
  gsl_rng *rng;
  Attempt attempt;
  LIST(Step) steps;
  State state;
  Bits possible_at_first;
} Draw;

static int below(const Draw *draw, int count) {
  return (int)gsl_rng_uniform_int(draw->rng, (unsigned long)count);
}

static const char *drawn_program(const Draw *draw) {
  return program_print(draw->arena, (Program){draw->steps.items, draw->steps.count});
}

/* Mostly small values, so that small inputs have full tiles and remainders. */
static Step random_step(const Draw *draw, int index) {
  const Operator *op = operator_at(index);
  int count = op->max_arguments, greatest = op->greatest;
  if (op->limits) op->limits(&draw->state, &count, &greatest);
  Step step = {index};
  if (count < 1 || greatest < op->least || below(draw, 4) == 0) return step;
  step.arguments.count = below(draw, 2) ? count : 1 + below(draw, count);
  int span =
      (greatest < SMALL_ARGUMENT || op->least > SMALL_ARGUMENT ? greatest : SMALL_ARGUMENT) - op->least + 1;
  for (int i = 0; i < step.arguments.count; i++) {
    int usual = op->usual_count ? op->usual[below(draw, op->usual_count)] : op->least;
    step.arguments.values[i] =
        below(draw, 6) == 0 && usual <= greatest ? usual : op->least + below(draw, span);
  }
  return step;
}

static bool try_step(Draw *draw, Step step) {
  PUSH(draw->arena, draw->steps, step);
  if (step_transforms(step)) printf("program %s\n", drawn_program(draw));
  if (step_apply(&draw->attempt, step, &draw->state)) return true;
  draw->steps.count--;
  return false;
}

static int random_operator(const Draw *draw, bool is_move) {
  for (;;) {
    int index = below(draw, operator_count());
    if (operator_at(index)->is_move == is_move) return index;
  }
}

static void wander(Draw *draw, const Region *region) {
  if (below(draw, 2)) try_step(draw, step_anchor(region->loops[below(draw, region->loop_count)]->number));
  for (int moves = below(draw, 4); moves > 0; moves--) try_step(draw, (Step){random_operator(draw, true)});
}

static Bits possible_operators(const State *state) {
  Cursor cursors[MAX_NEST_LOOPS];
  Bits possible = 0;
  for (int c = nest_loops(state->nest, cursors) - 1; c >= 0; c--)
    for (int index = 0; index < operator_count(); index++)
      if (!operator_at(index)->is_move && operator_at(index)->may_apply(&(State){state->nest, cursors[c]}))
        possible |= bit(index);
  return possible;
}

/* Favours those that only earlier steps made possible, as Jam does for Pack. */
static int next_operator(const Draw *draw) {
  Bits possible = possible_operators(&draw->state), enabled = possible & ~draw->possible_at_first;
  Bits choices = enabled && below(draw, 2) ? enabled : possible;
  int index = random_operator(draw, false);
  while (choices && !bits_has(choices, index)) index = random_operator(draw, false);
  return index;
}

/* Picks the operator first and then looks for a place, so that operators that seldom apply get their turn. */
static bool transform_somewhere(Draw *draw, const Region *region) {
  int index = next_operator(draw), count = draw->steps.count;
  State state = draw->state;
  for (int place = 0; place < PLACES_TRIED; place++) {
    if (place || below(draw, 2)) wander(draw, region);
    if (operator_at(index)->may_apply(&draw->state) && try_step(draw, random_step(draw, index))) return true;
    draw->state = state;
    draw->steps.count = count;
  }
  return false;
}

static void draw_for_regions(Draw *draw, Lifted lifted) {
  for (int i = 0; i < lifted.regions.count; i++) {
    const Region *region = lifted.regions.items[i];
    Refusal why = {0};
    const Nest *nest =
        emit_can_guard(draw->arena, region, &why) ? nest_from_region(draw->arena, region, &why) : NULL;
    if (!nest) {
      draw_for_regions(draw, lift_parts(draw->arena, region));
      continue;
    }
    draw->state = (State){nest};
    draw->possible_at_first = possible_operators(&draw->state);
    if (!try_step(draw, step_anchor(region->loops[0]->number))) continue;
    int wanted = below(draw, 1 + below(draw, MOST_TRANSFORMATIONS)) + (below(draw, 10) != 0);
    for (int tries = 3 * wanted; tries > 0 && wanted > 0; tries--)
      wanted -= transform_somewhere(draw, region);
  }
}

static const char *random_program(const Options *options, const Unit *unit, const char *name,
                                  unsigned long seed) {
  Arena *arena = options->arena;
  Diagnostics diagnostics = {arena};
  Machine machine;
  if (!driver_machine(arena, options, &machine, &diagnostics)) exit(2);
  Draw draw = {arena, gsl_rng_alloc(gsl_rng_mt19937), search_attempt(&machine, options->operators)};
  draw.attempt.arena = draw.attempt.scratch = arena;
  gsl_rng_set(draw.rng, seed);
  LiftOptions lift_options = driver_lift_options(options);
  for (int i = 0; i < unit->function_count; i++)
    if (strcmp(unit->functions[i]->name, name) == 0)
      draw_for_regions(&draw, lift_function(arena, unit, unit->functions[i], &lift_options));
  gsl_rng_free(draw.rng);
  return drawn_program(&draw);
}

static void report_events(const RegionOutcome *region) {
  const RegionDetails *details = region->details;
  puts("event rewritten");
  for (int i = 0; i < details->program.count; i++)
    if (step_transforms(details->program.steps[i]))
      printf("event %s\n", operator_at(details->program.steps[i].op)->name);
  if (region->rewrite.uses_threads) puts("event threads");
  for (const LoopPlan *loop = details->plan.loops; loop < details->plan.loops + MAX_NEST_LOOPS; loop++) {
    if (loop->threads == THREADS_WAVEFRONT) puts("event wavefront");
    if (loop->threads == THREADS_DYNAMIC) puts("event dynamic");
    if (loop->collapses) puts("event collapse");
    if (loop->holds_team) puts("event team");
    if (loop->is_simd) puts("event simd");
  }
}

/* The exact check keeps such a nest from being written, but the fast test should never have allowed it. */
static void report_disagreement(Arena *arena, const RegionOutcome *region) {
  Refusal why = {0};
  if (!nest_check_exactly(arena, region->details->winner, &region->details->plan, &why) &&
      why.reason != REASON_LIMIT)
    printf("fault %s\n", why.text);
}

static void collect(Arena *arena, const FunctionOutcome *function, Rewrites *rewrites) {
  Text program = text_new(arena);
  for (int i = 0; i < function->regions.count; i++) {
    const RegionOutcome *region = &function->regions.items[i];
    if (!region->is_rewritten) {
      printf("kept %s\n", region->why.text);
      report_disagreement(arena, region);
      continue;
    }
    report_events(region);
    text_format(&program, "%s%s", program.length ? " " : "", region->program);
    Rewrite rewrite = region->rewrite;
    rewrite.text = arena_string(arena, rewrite.text);
    PUSH(arena, *rewrites, rewrite);
  }
  if (program.length) printf("winner %s\n", program.bytes);
}

static void set_option(Options *options, const char *name, const char *value) {
  const char *problem = loopgp_options_set(options, name, value);
  if (!problem) return;
  fprintf(stderr, "%s\n", problem);
  exit(2);
}

static void run_job(Arena *arena, const Unit *unit, char *line, Rewrites *rewrites) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {CPU_SECONDS_FOR_KERNEL}}, NULL);
  char *words = strsep(&line, ":");
  const char *name = strsep(&words, " "), *seed = strsep(&words, " "), *program = line;
  printf("function %s\n", name);
  Options *options = loopgp_options_new();
  options->keeps_details = true;
  options->on_fast_path = "fast_path_ran = 1;";
  set_option(options, "function", name);
  for (char *word; (word = strsep(&words, " ")) && *word;) {
    const char *option = strsep(&word, "=");
    set_option(options, option, word);
  }
  if (strcmp(program, "random") == 0) program = random_program(options, unit, name, strtoul(seed, NULL, 10));
  printf("program %s\n", program);
  if (strcmp(program, "search") != 0) set_option(options, "apply", program);
  Outcome *outcome = optimize_unit(options, unit);
  if (outcome->status == LOOPGP_OK && outcome->functions.count)
    collect(arena, outcome->functions.items, rewrites);
  loopgp_result_free(outcome);
  loopgp_options_free(options);
}

static bool rewrite_file(Arena *arena, char **arguments, int count, Diagnostics *diagnostics) {
  Text input = text_new(arena), jobs = text_new(arena);
  if (!file_read(arguments[0], LIMIT_SOURCE_BYTES, &input, diagnostics) ||
      !file_read(arguments[2], LIMIT_SOURCE_BYTES, &jobs, diagnostics))
    return false;
  const Source *source = source_new(arena, arguments[0], input.bytes, input.length);
  const Unit *unit =
      parse_unit(arena, source, (CompileFlags){(const char *const *)arguments + 3, count - 3}, diagnostics);
  if (!unit) return false;
  Rewrites rewrites = {0};
  for (char *rest = jobs.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
    run_job(arena, unit, line, &rewrites);
  size_t length = 0;
  const char *text = emit_apply(
      arena, source, emit_edits(arena, unit, rewrites.items, rewrites.count, &(EmitOptions){0}), &length);
  return file_write(arguments[1], text, length, diagnostics);
}

int main(int count, char **arguments) {
  if (count < 4) return 2;
  setvbuf(stdout, NULL, _IOLBF, 0);
  Arena *arena = arena_new();
  Diagnostics diagnostics = {arena};
  bool is_done = rewrite_file(arena, arguments + 1, count - 1, &diagnostics);
  for (int i = 0; i < diagnostics.list.count && !is_done; i++)
    fprintf(stderr, "%d: %s\n", diagnostics.list.items[i].position.line, diagnostics.list.items[i].text);
  arena_free(arena);
  return !is_done;
}
