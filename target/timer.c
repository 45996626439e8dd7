#include "target/timer.h"

#include "loopir/verdict.h"
#include "target/probes.h"
#include "target/tables.h"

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

/* `rewrite` is NULL for the original. */
static Timing build_and_run(Arena *arena, Timer *timer, const Rewrite *rewrite, Diagnostics *diagnostics) {
  const Unit *unit = timer->region->unit;
  Probed probed = {timer->inputs,
                   {rewrite ? rewrite->text : source_text(arena, unit->source, timer->region->span)}};
  Text program =
      probes_program(arena, unit, &probed, 1, probes_helper_edits(arena, unit, rewrite, rewrite != NULL));
  pthread_mutex_lock(&timer->lock);
  const char *name = arena_format(arena, "timed%d", timer->build_count++);
  pthread_mutex_unlock(&timer->lock);

  pthread_rwlock_rdlock(&timer->machine);
  const char *failure = build(arena, timer, &program, name, diagnostics);
  pthread_rwlock_unlock(&timer->machine);
  if (failure) return failed(failure);
  pthread_rwlock_wrlock(&timer->machine);
  Timing timing = run(arena, timer, name, !rewrite, diagnostics);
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
                        : build_and_run(timer->arena, timer, NULL, diagnostics);
  return diagnostics->error_count == errors ? timer : NULL;
}

Timing timer_original(const Timer *timer) { return timer->original; }
const char *timer_sizes(const Timer *timer) { return timer->trial.text; }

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

static Timing measure(Arena *arena, Timer *timer, const Nest *nest, const Plan *plan) {
  Rewrite rewrite = {0};
  Refusal why = {.text = "it cannot be written"};
  pthread_rwlock_rdlock(&timer->machine);
  pthread_mutex_lock(&timer->lock);
  bool is_written =
      nest_check_exactly(arena, nest, plan, &why) &&
      emit_rewrite(arena, nest, plan, "", &(EmitOptions){.on_fast_path = PROBE_ON_FAST_PATH}, &rewrite, &why);
  pthread_mutex_unlock(&timer->lock);
  pthread_rwlock_unlock(&timer->machine);
  uint64_t key = hash_string(is_written ? rewrite.text : why.text);
  const Timing *known = remember(timer, key, NULL);
  if (known) return *known;
  Timing timing =
      is_written ? build_and_run(arena, timer, &rewrite, &(Diagnostics){arena}) : failed(why.text);
  return *remember(timer, key, &timing);
}

/* The guard is included, without a work threshold. Text that was timed before is not timed again, and a run
   many times slower than the original is given up. */
static Timing timer_measure(Timer *timer, const Nest *nest, const Plan *plan) {
  if (timer->original.failure) return timer->original;
  Arena *arena = arena_new();
  Timing timing = measure(arena, timer, nest, plan);
  arena_free(arena);
  return timing;
}

typedef struct {
  Timer *timer;
  Measurement *measurements;
  int count;
  _Atomic int next;
} Batch;

static void *work_on_batch(void *data) {
  Batch *batch = data;
  for (int index; (index = batch->next++) < batch->count;) {
    Measurement *measurement = &batch->measurements[index];
    measurement->timing = timer_measure(batch->timer, measurement->nest, &measurement->plan);
  }
  return NULL;
}

void timer_measure_all(Timer *timer, Measurement *measurements, int count, int jobs) {
  enum { MAX_HELPERS = 15 };
  Batch batch = {timer, measurements, count};
  pthread_t helpers[MAX_HELPERS];
  int started = 0;
  while (started < MAX_HELPERS && started + 1 < jobs && started + 1 < count &&
         !pthread_create(&helpers[started], NULL, work_on_batch, &batch))
    started++;
  work_on_batch(&batch);
  while (started) pthread_join(helpers[--started], NULL);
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
