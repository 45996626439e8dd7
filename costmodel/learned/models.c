#include "costmodel/learned/models.h"

#include "costmodel/learned/predict.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* A search finds where networks err, so they must promise more than the machine model, and pay more for a
 * step.
 */
static const double REQUIRED_GAIN = 1.5, LENGTH_PENALTY = 0.02, TRUSTED_FACTOR = 2;

typedef struct {
  const Weights *weights;
  const Machine *machine;
  const Fitness *planner;
  Scales scales;
  double serial_cycles;
  double compiled_cycles; /* fewer, where the compiler interchanges the loops itself */
  Traits as_written, placed;
  double serial_input[CORRECTION_INPUTS];
  pthread_mutex_t lock; /* for what follows */
  Arena *arena;
  Table outlines; /* by nest, since programs share most of their routes */
} Model;

static void find_outline(Model *model, Arena *scratch, const Nest *nest, double *outline) {
  pthread_mutex_lock(&model->lock);
  const double *known = table_get(&model->outlines, nest->hash);
  pthread_mutex_unlock(&model->lock);
  if (known) {
    memcpy(outline, known, OUTLINE_COUNT * sizeof *outline);
    return;
  }
  count_outline(scratch, &model->scales, nest, false, outline);
  pthread_mutex_lock(&model->lock);
  table_put(model->arena, &model->outlines, nest->hash,
            COPY_ARRAY(model->arena, double, outline, OUTLINE_COUNT));
  pthread_mutex_unlock(&model->lock);
}

/* The machine model's veto: a nest that it does not see gain gets its cost, and the networks only rank the
   rest, within a factor of what it predicts. */
static double vetoed(const Model *model, double learned_cycles, double machine_cycles) {
  machine_cycles *= model->serial_cycles / model->compiled_cycles;
  if (machine_cycles * model->planner->required_gain > model->serial_cycles)
    return fmax(learned_cycles, machine_cycles);
  return fmax(learned_cycles, machine_cycles / TRUSTED_FACTOR);
}

static double chained_cost(const Fitness *self, Arena *scratch, Route route) {
  Model *model = self->data;
  Stride *strides = NEW_ARRAY(scratch, Stride, route.count);
  for (int k = 0; k < route.count; k++) {
    strides[k] = stride_of(&model->scales, &route.legs[k]);
    find_outline(model, scratch, route.legs[k].after, strides[k].outline);
  }
  double log_time =
      predict_log_time(model->weights, &model->as_written, &model->placed, strides, route.count);
  return vetoed(model, model->serial_cycles * exp(log_time),
                model->planner->cost(model->planner, scratch, route_end(route), NULL));
}

static double planned_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const Fitness *planner = ((const Model *)self->data)->planner;
  return planner->cost(planner, scratch, nest, plan);
}

static int planned_lines(const Fitness *self, Arena *scratch, const Nest *nest) {
  return fitness_lines(((const Model *)self->data)->planner, scratch, nest);
}

static double corrected_cost(const Fitness *self, Arena *scratch, const Nest *nest, Plan *plan) {
  const Model *model = self->data;
  double input[CORRECTION_INPUTS];
  if (plan) planned_cost(self, scratch, nest, plan);
  double cycles = correction_input(scratch, &model->scales, model->machine, nest, false, input);
  if (isinf(cycles)) return cycles;
  return vetoed(model, cycles * exp(predict_change(&model->weights->correction, model->serial_input, input)),
                cycles);
}

static double serial_cost(const Fitness *self, Arena *scratch, const Nest *nest) {
  (void)scratch;
  (void)nest;
  return ((const Model *)self->data)->serial_cycles;
}

static void model_free(void *data) {
  Model *model = data;
  arena_free(model->arena);
  pthread_mutex_destroy(&model->lock);
}

static Fitness *fitness_new(Arena *arena, const char *name, const Weights *weights, const Machine *machine,
                            const Nest *original, const LineCounts *profile) {
  Model *model = NEW(arena, Model);
  *model = (Model){weights, machine, machine_fitness(arena, machine), scales_new(original, profile),
                   .arena = arena_new()};
  pthread_mutex_init(&model->lock, NULL);
  arena_defer(arena, model_free, model);
  model->serial_cycles =
      correction_input(arena, &model->scales, machine, original, true, model->serial_input);
  model->compiled_cycles = model->planner->serial_cost(model->planner, arena, original);
  Fitness fitness = {name,
                     "cycles",
                     planned_cost,
                     serial_cost,
                     .required_gain = REQUIRED_GAIN,
                     .length_penalty = LENGTH_PENALTY,
                     .data = model,
                     .lines = planned_lines};
  return COPY(arena, Fitness, &fitness);
}

const Fitness *learned_fitness(Arena *arena, const Weights *weights, const Machine *machine,
                               const Nest *original, const LineCounts *profile) {
  Fitness *fitness = fitness_new(arena, "learned", weights, machine, original, profile);
  Model *model = fitness->data;
  model->as_written = count_traits(arena, weights, &model->scales, machine, original, true);
  model->placed = count_traits(arena, weights, &model->scales, machine, original, false);
  fitness->route_cost = chained_cost;
  return fitness;
}

const Fitness *corrected_fitness(Arena *arena, const Weights *weights, const Machine *machine,
                                 const Nest *original, const LineCounts *profile) {
  Fitness *fitness = fitness_new(arena, "corrected", weights, machine, original, profile);
  fitness->cost = corrected_cost;
  return fitness;
}
