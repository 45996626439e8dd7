/* Parses a file once, and rewrites its kernels as `loopgp --function KERNEL --apply PROGRAM` would.
 *
 * Usage: random_rewrite INPUT OUTPUT JOBS FLAG...   A line of JOBS is `SUFFIX SEED OPTION=VALUE... :PROGRAM`.
 * The program `random` is drawn from the seed, `search` is left to the search, and `frame` shuffles the
 * locals. OUTPUT gets the head of the file with the helpers for all jobs, and then the kernel's unit once for
 * each job. For each it prints `job`, then `program`, `event` and `fault` lines. */
#include "base/file.h"
#include "costmodel/versions.h"
#include "driver/driver.h"
#include "driver/models.h"
#include "emit/runtime/helper.h"
#include "emit/text/frame.h"
#include "loopir/analysis/exact.h"
#include "loopir/analysis/turns.h"
#include "tests/random/draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { CPU_SECONDS_FOR_JOB = 20, MOST_BYTES = 1 << 24 };

/* Under a kernel's own directive, several threads get there. */
static const char ON_FAST_PATH[] = "__atomic_store_n(&fast_path_ran, 1, __ATOMIC_RELAXED);";

typedef LIST(Rewrite) Rewrites;

typedef struct {
  Text units;
  uint64_t helpers; /* that they use */
} Output;

/* Analysis is the dearest part, so neighbouring jobs on one kernel share it. */
typedef struct {
  Arena *arena;
  const char *name;
  LiftOptions options;
  LIST(const Nest *) nests;
} Analysis;

static void add_nests(Analysis *analysis, Lifted lifted) {
  Arena *arena = analysis->arena;
  for (int i = 0; i < lifted.regions.count; i++) {
    const Region *region = lifted.regions.items[i];
    Refusal why = {0};
    const Nest *nest = emit_can_guard(arena, region, &why) ? nest_from_region(arena, region, &why) : NULL;
    if (nest)
      PUSH(arena, analysis->nests, nest);
    else
      add_nests(analysis, lift_parts(arena, region));
  }
}

static void analyse(Analysis *analysis, const Unit *unit, const char *name, const Options *options) {
  if (analysis->name && strcmp(analysis->name, name) == 0 &&
      analysis->options.no_privatize == options->freedom.no_privatize &&
      analysis->options.size_count == options->fitness.sizes.count)
    return;
  arena_reset(analysis->arena);
  *analysis = (Analysis){
      analysis->arena,
      arena_string(analysis->arena, name),
      {.no_privatize = options->freedom.no_privatize, .enters_openmp = true, .takes_directives = true}};
  NamedSize *sizes = NEW_ARRAY(analysis->arena, NamedSize, options->fitness.sizes.count);
  for (int i = 0; i < options->fitness.sizes.count; i++) {
    NamedSize given = options->fitness.sizes.items[i];
    sizes[analysis->options.size_count++] =
        (NamedSize){arena_string(analysis->arena, given.name), given.value};
  }
  analysis->options.sizes = sizes;
  for (int i = 0; i < unit->function_count; i++)
    if (strcmp(unit->functions[i]->name, name) == 0)
      add_nests(analysis, lift_function(analysis->arena, unit, unit->functions[i], &analysis->options));
}

static void report_events(Program program, const Plan *plan, const Rewrite *rewrite) {
  puts("event rewritten");
  for (int i = 0; i < program.count; i++)
    if (step_transforms(program.steps[i])) printf("event %s\n", operator_at(program.steps[i].op)->name);
  if (rewrite->versions.count) puts(rewrite->versions.items[0].below ? "event thin" : "event window");
  if (rewrite->helpers & (bit(HELPER_SELECT) | bit(HELPER_SELECTF))) puts("event selects");
  if (rewrite->helpers & (bit(HELPER_UNTIL_LINE) | bit(HELPER_LINE_OFFSET))) puts("event aligned");
  if (rewrite->uses_threads) puts("event threads");
  for (const LoopPlan *loop = plan->loops; loop < plan->loops + MAX_NEST_LOOPS; loop++) {
    if (loop->threads == THREADS_WAVEFRONT) puts("event wavefront");
    if (loop->threads == THREADS_DYNAMIC) puts("event dynamic");
    if (loop->threads == THREADS_RELAY) puts("event relay");
    if (loop->takes_turns) puts(loop->threads == THREADS_CYCLIC ? "event ordered" : "event extremes");
    if (loop->collapses) puts("event collapse");
    if (loop->holds_team) puts("event team");
    if (loop->is_simd) puts("event simd");
  }
}

/* The exact check keeps such a nest from being written, but the fast test should never have allowed it. */
static bool checks_agree(Arena *arena, const Nest *nest, const Plan *plan) {
  Refusal why = {0};
  if (nest_check_exactly(arena, nest, plan, &why)) return true;
  if (why.reason != REASON_LIMIT) printf("fault %s\n", why.text);
  return false;
}

/* The model lets threads take turns only where that pays, which it seldom does in these small loops. */
static void add_turns(const FlatNest *flat, int first, int end, gsl_rng *rng, Plan *plan) {
  for (int loop = first, earlier = -1; loop < end; earlier = loop, loop = flat->loops[loop].end) {
    if (plan->loops[loop].threads) continue;
    Turns turns;
    LoopPlan own = {0};
    if (earlier >= 0 && plan->loops[earlier].threads && loop_may_relay(flat, earlier, loop))
      own.threads = THREADS_RELAY;
    else if (loop_may_take_turns(flat, loop, &turns) && gsl_rng_uniform_int(rng, 3))
      own = (LoopPlan){turns.tail ? THREADS_CYCLIC : THREADS_BLOCKS, .takes_turns = true};
    for (int inner = loop; own.threads && inner < flat->loops[loop].end; inner++)
      plan->loops[inner] = inner == loop ? own : (LoopPlan){0};
    if (!own.threads) add_turns(flat, loop + 1, flat->loops[loop].end, rng, plan);
  }
}

static bool has_reductions(const FlatNest *flat, int statement, int depth) {
  const LaidLoop *loop = &flat->loops[flat->places[statement].loops[depth]];
  return !loop->tree->jam && (loop->carries || loop->carries_update);
}

static Rewrites rewrite_at_random(const Analysis *analysis, const Options *options, unsigned long seed) {
  Arena *arena = options->arena;
  Diagnostics diagnostics = {arena};
  Machine machine;
  if (!driver_machine(arena, options, &machine, &diagnostics)) exit(2);
  Draw draw = {arena, gsl_rng_alloc(gsl_rng_mt19937), search_attempt(&machine, options->search.operators)};
  draw.attempt.arena = draw.attempt.scratch = arena;
  gsl_rng_set(draw.rng, seed);
  Rewrites rewrites = {0};
  for (int i = 0; i < analysis->nests.count; i++) {
    int first = draw.steps.count;
    const Nest *nest = draw_steps(&draw, analysis->nests.items[i]);
    printf("program %s\n", drawn_program(&draw));
    Refusal why = {0};
    const Fitness *fitness =
        model_at(options->fitness.model)
            ->create(arena, &(ModelInput){options, &machine, analysis->nests.items[i]}, &why);
    Plan plan = {0};
    fitness->cost(fitness, arena, nest, &plan);
    FlatNest *flat = flat_nest_new(arena, nest);
    flat_trace(flat, nest->root->statements);
    if (!plan.vector_bytes) add_turns(flat, 0, flat->loop_count, draw.rng, &plan);
    Rewrite rewrite;
    EmitOptions emit = {.min_work = options->freedom.min_work,
                        .on_fast_path = ON_FAST_PATH,
                        .original = {options->freedom.min_work == MIN_WORK_AUTO ? 1e6 : 0, 1e5}};
    /* The model seldom finds that these pay in so small a nest. */
    for (int s = 0; s < nest_region(nest)->statement_count; s++)
      if (plan.lanes[s].statements && !has_reductions(flat, s, plan.lanes[s].depth))
        plan.lanes[s].selects |= gsl_rng_uniform_int(draw.rng, 2);
    if (plan.vector_bytes && gsl_rng_uniform_int(draw.rng, 2))
      emit.versions = versions_choose(
          arena, &(VersionRequest){&machine, analysis->nests.items[i], nest, &plan, draw.attempt, true});
    if (!checks_agree(arena, nest, &plan) ||
        !emit_rewrite(arena, nest, &plan, "random", &emit, &rewrite, &why))
      continue;
    report_events((Program){draw.steps.items + first, draw.steps.count - first}, &plan, &rewrite);
    if (nest_region(nest)->directive) puts("event directive");
    if (nest_region(nest)->is_in_team) puts("event in-team");
    PUSH(arena, rewrites, rewrite);
  }
  gsl_rng_free(draw.rng);
  return rewrites;
}

/* The kernel's locals in a random order. */
static Rewrites rewrite_frame(Arena *arena, const Unit *unit, const char *name, unsigned long seed) {
  const Function *const *function = unit->functions;
  while (strcmp((*function)->name, name) != 0) function++;
  Frame frame = {unit, *function, locals_for_frame(arena, unit, *function, seed % 4), seed % 5 == 0};
  Rewrites rewrites = {0};
  if (!frame.locals.count) return rewrites;
  int *order = NEW_ARRAY(arena, int, frame.locals.count);
  for (int i = 0; i < frame.locals.count; i++) {
    int other = (int)(hash_mix(seed, (uint64_t)i) % (uint64_t)(i + 1));
    order[i] = order[other];
    order[other] = i;
  }
  uint32_t start = frame.function->body->span.begin + 1;
  PUSH(arena, rewrites, (Rewrite){frame.function, {start, start}, ON_FAST_PATH});
  Edits edits = frame_edits(arena, &frame, order);
  for (int i = 0; i < edits.count; i++)
    PUSH(arena, rewrites, (Rewrite){frame.function, edits.items[i].span, edits.items[i].text});
  puts("event rewritten\nevent frame");
  return rewrites;
}

static void set_option(Options *options, const char *name, const char *value) {
  const char *problem = loopgp_options_set(options, name, value);
  if (!problem) return;
  fprintf(stderr, "%s\n", problem);
  exit(2);
}

/* Where text was pasted, only the edits have the block that holds it. */
static Rewrites rewrites_of_edits(Arena *arena, const Outcome *outcome, Rewrites rewrites) {
  Rewrite like = {outcome->functions.items[0].function};
  for (int i = 0; i < rewrites.count; i++) like.helpers |= rewrites.items[i].helpers;
  Rewrites edits = {0};
  for (const Edit *edit = outcome->edits.items; edit < outcome->edits.items + outcome->edits.count; edit++)
    if (span_contains(like.function->span, edit->span) && edit->span.begin > like.function->span.begin)
      PUSH(arena, edits,
           (Rewrite){like.function, edit->span, arena_string(arena, edit->text), .helpers = like.helpers});
  if (edits.count) puts("event included");
  return edits;
}

static bool includes_text(const Unit *unit, const Function *function) {
  return memmem(unit->source->bytes + function->span.begin, function->span.end - function->span.begin,
                "#include", strlen("#include"));
}

static Rewrites rewrite_by_driver(const Unit *unit, Options *options, const char *program) {
  Arena *arena = options->arena;
  options->output.keeps_details = true;
  options->output.on_fast_path = ON_FAST_PATH;
  if (strcmp(program, "search") != 0) set_option(options, "apply", program);
  Outcome *outcome = optimize_unit(options, unit);
  Text applied = text_new(arena);
  Rewrites rewrites = {0};
  for (int i = 0; outcome->functions.count && i < outcome->functions.items[0].regions.count; i++) {
    const RegionOutcome *region = &outcome->functions.items[0].regions.items[i];
    if (!region->is_rewritten) {
      checks_agree(arena, region->details->winner, &region->details->plan);
      continue;
    }
    report_events(region->details->program, &region->details->plan, &region->rewrite);
    text_format(&applied, "%s%s", applied.length ? " " : "", region->program);
    Rewrite rewrite = region->rewrite;
    rewrite.text = arena_string(arena, rewrite.text);
    /* Its own may be that of a copy with the included parts pasted in, which ends with the outcome. */
    rewrite.function = outcome->functions.items[0].function;
    if (rewrite.outlined_text) {
      rewrite.outlined_name = arena_string(arena, rewrite.outlined_name);
      rewrite.outlined_text = arena_string(arena, rewrite.outlined_text);
    }
    PUSH(arena, rewrites, rewrite);
  }
  if (rewrites.count && includes_text(unit, outcome->functions.items[0].function))
    rewrites = rewrites_of_edits(arena, outcome, rewrites);
  if (applied.length && !options->search.apply) printf("program %s\n", applied.bytes);
  loopgp_result_free(outcome);
  return rewrites;
}

static const char *rewritten_file(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count) {
  return emit_apply(arena, unit->source, emit_edits(arena, unit, rewrites, count, &(EmitOptions){0}), NULL);
}

/* One block of helpers serves all units, since compiling one for each would take most of the time. */
static void add_unit(Arena *arena, const Unit *unit, Rewrites rewrites, const char *suffix, Output *output) {
  for (int i = 0; i < rewrites.count; i++) {
    output->helpers |= rewrites.items[i].helpers;
    rewrites.items[i].helpers = 0;
  }
  const char *file = rewritten_file(arena, unit, rewrites.items, rewrites.count);
  const char *begin = strstr(file, arena_format(arena, "/* unit %s */", suffix));
  const char *end = strstr(begin + 1, "/* unit ");
  text_add_bytes(&output->units, begin, end ? (size_t)(end - begin) : strlen(begin));
}

/* An empty rewrite of the file's first function draws the helpers into the head. */
static Text whole_output(Arena *arena, const Unit *unit, const Output *output) {
  const Function *first = unit->functions[0];
  uint32_t inside = first->body->span.begin + 1;
  const char *file =
      rewritten_file(arena, unit, &(Rewrite){first, {inside, inside}, "", .helpers = output->helpers}, 1);
  Text text = text_new(arena);
  text_add_bytes(&text, file, (size_t)(strstr(file, "/* unit ") - file));
  text_add_bytes(&text, output->units.bytes, output->units.length);
  return text;
}

static void run_job(Analysis *analysis, const Unit *unit, CompileFlags flags, char *line, Output *output) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {CPU_SECONDS_FOR_JOB}}, NULL);
  char *words = strsep(&line, ":");
  const char *suffix = strsep(&words, " "), *seed = strsep(&words, " "), *program = line;
  bool is_random = strcmp(program, "random") == 0;
  printf("job\nprogram %s\n", is_random ? "" : program);
  Options *options = loopgp_options_new();
  const char *name = arena_format(options->arena, "kernel%s", suffix);
  set_option(options, "function", name);
  for (int f = 0; f < flags.flag_count; f++) loopgp_options_add_flag(options, flags.flags[f]);
  options->input.parser_flag_count = flags.flag_count; /* so that nothing is added to them */
  for (char *word; (word = strsep(&words, " ")) && *word;) {
    const char *option = strsep(&word, "=");
    set_option(options, option, word);
  }
  if (is_random) analyse(analysis, unit, name, options);
  Rewrites rewrites = is_random ? rewrite_at_random(analysis, options, strtoul(seed, NULL, 10))
                      : strcmp(program, "frame") == 0
                          ? rewrite_frame(options->arena, unit, name, strtoul(seed, NULL, 10))
                          : rewrite_by_driver(unit, options, program);
  add_unit(options->arena, unit, rewrites, suffix, output);
  loopgp_options_free(options);
}

static bool rewrite_file(Arena *arena, char **arguments, int count, Diagnostics *diagnostics) {
  Text input = text_new(arena), jobs = text_new(arena);
  Output output = {text_new(arena)};
  if (!file_read(arguments[0], MOST_BYTES, &input, diagnostics) ||
      !file_read(arguments[2], MOST_BYTES, &jobs, diagnostics))
    return false;
  const Source *source = source_new(arena, arguments[0], input.bytes, input.length);
  CompileFlags flags = {(const char *const *)arguments + 3, count - 3};
  const Unit *unit = parse_unit(arena, source, flags, diagnostics);
  if (!unit) return false;
  Analysis analysis = {arena_new()};
  for (char *rest = jobs.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
    run_job(&analysis, unit, flags, line, &output);
  arena_free(analysis.arena);
  Text text = whole_output(arena, unit, &output);
  return file_write(arguments[1], text.bytes, text.length, diagnostics);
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
