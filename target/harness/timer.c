#include "target/harness/timer.h"

#include "base/team.h"
#include "loopir/analysis/exact.h"
#include "target/harness/probes.h"
#include "target/harness/tables.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

struct Timer {
  Arena *arena;
  const Compiler *compiler;
  const Region *region;
  const Inputs *inputs;
  Trial trial;
  Timing original;
  pthread_rwlock_t machine; /* shared for a build, exclusive for a run */
  pthread_mutex_t lock;     /* for `arena` and what follows */
  Table timings;            /* by the hash of the text */
  int build_count;
};

static Timing failed(const char *failure) { return (Timing){INFINITY, failure}; }

/* Returns NULL, or what failed. Where the tool is at fault, it says so in `diagnostics` too. */
static const char *run_step(Arena *arena, Command command, ProcessResult *result, Diagnostics *diagnostics) {
  *result = process_run(arena, &command);
  if (result->end != PROCESS_EXITED) compiler_complain(arena, &command, result, diagnostics);
  return process_succeeded(result) ? NULL : compiler_failure(arena, &command, result);
}

static const char *build(Arena *arena, const Timer *timer, const Text *program, const char *name,
                         Diagnostics *diagnostics) {
  const Compiler *compiler = timer->compiler;
  const char *source = arena_format(arena, "%s.c", name), *object = arena_format(arena, "%s.o", name);
  if (!compiler_write(arena, compiler, source, program, diagnostics)) return "its source cannot be written";
  ProcessResult result;
  const char *failure =
      run_step(arena, probes_compile_command(arena, compiler, source, object, NULL), &result, diagnostics);
  if (!failure)
    failure = run_step(arena, probes_link_command(arena, compiler, object, "runtime.o", name), &result,
                       diagnostics);
  (void)remove(compiler_path(arena, compiler, source));
  (void)remove(compiler_path(arena, compiler, object));
  return failure;
}

static Timing run(Arena *arena, const Timer *timer, const char *name, bool is_original,
                  Diagnostics *diagnostics) {
  double limit = is_original ? 8.0 * timer->trial.config.seconds : 5 + 10 * timer->original.seconds;
  Command command = compiler_run_command(arena, timer->compiler, name, limit);
  words_append(arena, &command.words, (const char *[]){"time", "0:0"}, 2);
  ProcessResult result;
  const char *failure = run_step(arena, command, &result, diagnostics);
  (void)remove(compiler_path(arena, timer->compiler, name));
  if (result.end == PROCESS_TIMED_OUT) return (Timing){INFINITY, "it is far too slow", true};
  if (failure) return failed(failure);
  const Finding *finding = findings_read(arena, result.output, 1);
  if (finding->outcome != FINDING_DONE)
    return failed(finding->outcome ? finding->message : "it printed no time");
  if (!is_original && !finding->fast_versions) return failed("its fast path does not run on invented data");
  return (Timing){fmax(finding->number, 1e-9)};
}

/* A text on its way to a time. */
typedef struct {
  uint64_t key;
  const char *name;    /* of its program, if one was built */
  const char *failure; /* or NULL */
} Build;

/* `rewrite` is NULL for the original. */
static Build build_text(Arena *arena, Timer *timer, const Rewrite *rewrite, Diagnostics *diagnostics) {
  const Unit *unit = timer->region->unit;
  Probed probed = {timer->inputs,
                   {rewrite ? rewrite->text : source_text(arena, unit->source, timer->region->span)}};
  Text program =
      probes_program(arena, unit, &probed, 1, probes_helper_edits(arena, unit, rewrite, rewrite != NULL));
  pthread_mutex_lock(&timer->lock);
  Build result = {hash_string(rewrite ? rewrite->text : ""),
                  arena_format(arena, "timed%d", timer->build_count++)};
  pthread_mutex_unlock(&timer->lock);
  pthread_rwlock_rdlock(&timer->machine);
  result.failure = build(arena, timer, &program, result.name, diagnostics);
  pthread_rwlock_unlock(&timer->machine);
  return result;
}

static Timing run_build(Arena *arena, Timer *timer, Build built, bool is_original, Diagnostics *diagnostics) {
  if (built.failure) return failed(built.failure);
  pthread_rwlock_wrlock(&timer->machine);
  Timing timing = run(arena, timer, built.name, is_original, diagnostics);
  pthread_rwlock_unlock(&timer->machine);
  return timing;
}

static bool build_runtime(const Timer *timer, Diagnostics *diagnostics) {
  Arena *arena = timer->arena;
  TableWriter tables = tables_new(arena, timer->region->unit);
  tables_add_subject(&tables, timer->inputs, 1, false);
  tables_add_case(&tables, &timer->trial);
  Text runtime = tables_finish(&tables, RUNTIME_INVENTED);
  if (!compiler_write(arena, timer->compiler, "runtime.c", &runtime, diagnostics)) return false;
  Command command = probes_runtime_command(arena, timer->compiler, "runtime.c", "runtime.o");
  ProcessResult result = process_run(arena, &command);
  if (!process_succeeded(&result)) compiler_complain(arena, &command, &result, diagnostics);
  return process_succeeded(&result);
}

static void release(void *data) {
  Timer *timer = data;
  pthread_rwlock_destroy(&timer->machine);
  pthread_mutex_destroy(&timer->lock);
  arena_free(timer->arena);
}

Timer *timer_new(Arena *arena, const CompilerOptions *options, const Region *region, int threads,
                 Diagnostics *diagnostics) {
  Timer *timer = NEW(arena, Timer);
  *timer = (Timer){arena_new(), .region = region};
  pthread_rwlock_init(&timer->machine, NULL);
  pthread_mutex_init(&timer->lock, NULL);
  arena_defer(arena, release, timer);
  timer->compiler = compiler_new(timer->arena, options, region->unit->source->path, diagnostics);
  timer->inputs = inputs_find(timer->arena, region, region);
  timer->trial = case_for_timing(timer->arena, knobs_find(timer->arena, timer->inputs), threads);
  if (!timer->compiler || !build_runtime(timer, diagnostics)) return NULL;
  int errors = diagnostics->error_count;
  timer->original = timer->inputs->variables.count > MAX_INPUTS
                        ? failed("it uses too many variables")
                        : run_build(timer->arena, timer, build_text(timer->arena, timer, NULL, diagnostics),
                                    true, diagnostics);
  return diagnostics->error_count == errors ? timer : NULL;
}

Timing timer_original(const Timer *timer) { return timer->original; }

/* Returns what is known under `key`, after storing `timing` there if that is nothing. */
static const Timing *remember(Timer *timer, uint64_t key, const Timing *timing) {
  pthread_mutex_lock(&timer->lock);
  const Timing *known = table_get(&timer->timings, key);
  if (!known && timing) {
    Timing copy = {timing->seconds, timing->failure ? arena_string(timer->arena, timing->failure) : NULL,
                   timing->is_too_slow};
    known = COPY(timer->arena, Timing, &copy);
    table_put(timer->arena, &timer->timings, key, known);
  }
  pthread_mutex_unlock(&timer->lock);
  return known;
}

/* Builds nothing for a text that was timed before. */
static Build build_nest(Arena *arena, Timer *timer, const Nest *nest, const Plan *plan) {
  Rewrite rewrite = {0};
  Refusal why = {.text = "it cannot be written"};
  pthread_rwlock_rdlock(&timer->machine);
  pthread_mutex_lock(&timer->lock);
  bool is_written =
      nest_check_exactly(arena, nest, plan, &why) &&
      emit_rewrite(arena, nest, plan, "", &(EmitOptions){.on_fast_path = PROBE_ON_FAST_PATH}, &rewrite, &why);
  pthread_mutex_unlock(&timer->lock);
  pthread_rwlock_unlock(&timer->machine);
  uint64_t key = is_written ? rewrite_hash(&rewrite) : hash_string(why.text);
  if (!is_written || remember(timer, key, NULL)) return (Build){key, .failure = why.text};
  return build_text(arena, timer, &rewrite, &(Diagnostics){arena});
}

static Timing time_build(Arena *arena, Timer *timer, Build built) {
  const Timing *known = remember(timer, built.key, NULL);
  if (known) return *known;
  Timing timing = run_build(arena, timer, built, false, &(Diagnostics){arena});
  return *remember(timer, built.key, &timing);
}

static Timing timer_measure(Timer *timer, const Nest *nest, const Plan *plan) {
  if (timer->original.failure) return timer->original;
  Arena *arena = arena_new();
  Timing timing = time_build(arena, timer, build_nest(arena, timer, nest, plan));
  arena_free(arena);
  return timing;
}

typedef struct {
  Timer *timer;
  const Measurement *measurements;
  Build *builds;
  Arena **arenas; /* one for each member of the team */
} Batch;

static void build_measurement(void *context, int member, int index) {
  const Batch *batch = context;
  const Measurement *measurement = &batch->measurements[index];
  batch->builds[index] =
      build_nest(batch->arenas[member], batch->timer, measurement->nest, &measurement->plan);
}

/* All builds come first, since a run would have to wait for those under way. */
void timer_measure_all(Timer *timer, Measurement *measurements, int count, int jobs) {
  Arena *arena = arena_new();
  Batch batch = {timer, measurements, NEW_ARRAY(arena, Build, count), NEW_ARRAY(arena, Arena *, jobs)};
  for (int member = 0; member < jobs; member++) batch.arenas[member] = arena_new();
  if (!timer->original.failure) team_run(team_new(arena, jobs), jobs, count, build_measurement, &batch);
  for (int k = 0; k < count; k++)
    measurements[k].timing =
        timer->original.failure ? timer->original : time_build(arena, timer, batch.builds[k]);
  for (int member = 0; member < jobs; member++) arena_free(batch.arenas[member]);
  arena_free(arena);
}

typedef struct {
  Timer *timer;
  const Fitness *planner;
} TimeModel;

static double measured_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const TimeModel *model = self->data;
  if (!plan) plan = NEW(scratch, Plan);
  if (isinf(model->planner->cost(model->planner, scratch, nest, plan))) return INFINITY;
  return timer_measure(model->timer, nest, plan).seconds;
}

static double measured_serial_cost(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch;
  (void)nest;
  return ((const TimeModel *)self->data)->timer->original.seconds;
}

const Fitness *time_fitness(Arena *arena, Timer *timer, const Fitness *planner) {
  TimeModel model = {timer, planner};
  Fitness fitness = {"time",
                     "seconds",
                     measured_cost,
                     measured_serial_cost,
                     .required_gain = MEASURED_GAIN,
                     .length_penalty = 0.01,
                     .is_slow = true,
                     .data = COPY(arena, TimeModel, &model)};
  return COPY(arena, Fitness, &fitness);
}
