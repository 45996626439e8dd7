/* --model simulated. */
#include "target/simulate/simulator.h"

#include "target/harness/probes.h"

#include <math.h>
#include <pthread.h>

/* A search runs the nest hundreds of times, and gives up a rewrite that does many times the original's work.
 */
enum { MOST_INSTANCES = 2000000, MOST_INSTRUCTIONS = 100000000, WORK_FACTOR = 20, WORK_SLACK = 1000000 };
static const double REQUIRED_GAIN = 1.01, LENGTH_PENALTY = 0.002;

typedef struct {
  Arena *arena;
  Scenario scenario;
  const Fitness *planner;
  Counts original;
  pthread_mutex_t lock; /* for `arena` and `known`, and around emitting and parsing */
  Table known;          /* Counts, by the hash of the text */
} SimulatedModel;

static Counts run_rewrite(Arena *scratch, SimulatedModel *model, const Nest *nest, const Rewrite *rewrite) {
  Simulator *simulator = simulator_new(scratch, &model->scenario, nest_region(nest));
  simulator->most_instructions = WORK_FACTOR * model->original.instructions + WORK_SLACK;
  Refusal why = {0};
  pthread_mutex_lock(&model->lock);
  const Executable *executable = simulator_load_rewrite(simulator, rewrite, &why);
  pthread_mutex_unlock(&model->lock);
  if (!executable) return (Counts){INFINITY};
  Execution execution = simulator_run(scratch, simulator, executable, model->scenario.machine->cores);
  return execution.why.text || execution.race ? (Counts){INFINITY} : execution.counts;
}

static Counts counts_of(Arena *scratch, SimulatedModel *model, const Nest *nest, Plan *plan) {
  if (isinf(model->planner->cost(model->planner, scratch, nest, plan))) return (Counts){INFINITY};
  if (machine_is_straight(model->scenario.machine)) *plan = (Plan){.vector_bytes = plan->vector_bytes};
  plan->work = (WorkThreshold){0};
  Rewrite rewrite = {0};
  Refusal why = {0};
  pthread_mutex_lock(&model->lock);
  bool is_written = emit_rewrite(scratch, nest, plan, "", &(EmitOptions){0}, &rewrite, &why);
  uint64_t key = is_written ? rewrite_hash(&rewrite) : 0;
  const Counts *known = is_written ? table_get(&model->known, key) : NULL;
  pthread_mutex_unlock(&model->lock);
  if (!is_written || known) return known ? *known : (Counts){INFINITY};

  Counts counts = run_rewrite(scratch, model, nest, &rewrite);
  pthread_mutex_lock(&model->lock);
  table_put(model->arena, &model->known, key, COPY(model->arena, Counts, &counts));
  pthread_mutex_unlock(&model->lock);
  return counts;
}

static double simulated_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  return counts_of(scratch, self->data, nest, plan ? plan : NEW(scratch, Plan)).cycles;
}

static double simulated_serial_cost(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch;
  (void)nest;
  return ((const SimulatedModel *)self->data)->original.cycles;
}

static Figures simulated_figures(const Fitness *self, Arena *arena, const Nest *nest) {
  SimulatedModel *model = self->data;
  Counts counts = nest ? counts_of(arena, model, nest, NEW(arena, Plan)) : model->original;
  return isinf(counts.cycles) ? (Figures){0} : counts_figures(arena, model->scenario.machine, &counts);
}

static Execution run_original(Arena *scratch, const Scenario *scenario) {
  Simulator *simulator = simulator_new(scratch, scenario, scenario->region);
  simulator->most_instructions = MOST_INSTRUCTIONS;
  Execution refused = {0};
  if (simulator->instances > MOST_INSTANCES) {
    refuse(scratch, &refused.why, REASON_NOT_SIMULATED, scenario->region->span,
           "it runs about %.2g statements, and a search takes at most %.2g; give smaller sizes with --param "
           "or -D",
           simulator->instances, (double)MOST_INSTANCES);
    return refused;
  }
  const Executable *executable = simulator_load_original(simulator, &refused.why);
  return executable ? simulator_run(scratch, simulator, executable, scenario->machine->cores) : refused;
}

static void release(void *data) {
  SimulatedModel *model = data;
  pthread_mutex_destroy(&model->lock);
  arena_free(model->arena);
}

const Fitness *simulated_fitness(Arena *arena, const Scenario *scenario, const Fitness *planner,
                                 Refusal *why) {
  Arena *scratch = arena_new();
  Execution original = run_original(scratch, scenario);
  if (original.why.text)
    refuse(arena, why, REASON_NOT_SIMULATED,
           span_exists(original.why.where) ? original.why.where : scenario->region->span,
           "the nest cannot be simulated: %s", original.why.text);
  arena_free(scratch);
  if (original.why.text) return NULL;
  SimulatedModel *model = NEW(arena, SimulatedModel);
  *model = (SimulatedModel){arena_new(), *scenario, planner, original.counts};
  pthread_mutex_init(&model->lock, NULL);
  arena_defer(arena, release, model);
  Fitness fitness = {"simulated",
                     "cycles",
                     simulated_cost,
                     simulated_serial_cost,
                     .figures = simulated_figures,
                     .required_gain = REQUIRED_GAIN,
                     .length_penalty = LENGTH_PENALTY,
                     .is_slow = true,
                     .data = model};
  return COPY(arena, Fitness, &fitness);
}
