#include "driver/models.h"

#include "costmodel/learned/models.h"
#include "driver/evidence.h"
#include "driver/own_fitness.h"
#include "driver/simulate.h"
#include "driver/size.h"

/* A few microseconds, which a guard and the start of threads would eat. */
enum { NEGLIGIBLE_CYCLES = 20000 };

static const Fitness *create_machine(Arena *arena, const ModelInput *input, Refusal *why) {
  (void)why;
  return machine_fitness_over_shapes(arena, input->machine, input->original);
}

static const Fitness *create_steps(Arena *arena, const ModelInput *input, Refusal *why) {
  (void)why;
  return steps_fitness(arena, input->options->fitness.trip_count, input->options->fitness.overhead);
}

static const Fitness *create_time(Arena *arena, const ModelInput *input, Refusal *why) {
  Timer *timer = driver_timer(arena, input->outcome, nest_region(input->original), why);
  return timer ? time_fitness(arena, timer, machine_fitness(arena, input->machine)) : NULL;
}

static const Fitness *create_simulated(Arena *arena, const ModelInput *input, Refusal *why) {
  Scenario scenario = driver_scenario(arena, input->outcome, nest_region(input->original));
  return simulated_fitness(arena, &scenario, machine_fitness(arena, input->machine), why);
}

const LineCounts *profile_for(const Options *options, const Source *source) {
  for (int k = 0; k < options->fitness.profiles.count; k++)
    if (line_counts_are_of(options->fitness.profiles.items[k], source->path))
      return options->fitness.profiles.items[k];
  return NULL;
}

typedef const Fitness *TrainedFitness(Arena *, const Weights *, const Machine *, const Nest *,
                                      const LineCounts *);

static const Fitness *create_trained(Arena *arena, const ModelInput *input, TrainedFitness *create,
                                     Refusal *why) {
  Outcome *outcome = input->outcome;
  if (!outcome->weights) outcome->weights = input->options->fitness.weights;
  if (!outcome->weights) outcome->weights = weights_shipped(outcome->arena, &outcome->diagnostics);
  if (outcome->weights)
    return create(arena, outcome->weights, input->machine, input->original,
                  profile_for(input->options, outcome->source));
  outcome->status = LOOPGP_BAD_INPUT;
  return refuse(arena, why, REASON_LIMIT, nest_region(input->original)->span, "the model cannot be read");
}

static const Fitness *create_learned(Arena *arena, const ModelInput *input, Refusal *why) {
  return create_trained(arena, input, learned_fitness, why);
}

static const Fitness *create_corrected(Arena *arena, const ModelInput *input, Refusal *why) {
  return create_trained(arena, input, corrected_fitness, why);
}

static const Model MODELS[] = {
    {"machine", "predicted cycles on the target; rewrites only for a clear gain", create_machine,
     NEGLIGIBLE_CYCLES},
    {"steps", "parallel steps on an ideal machine; always writes its result", create_steps},
    {"time", "seconds, measured by compiling and running each program; slow", create_time, 1e-5,
     .is_slow = true},
    {"size", "bytes from --cc, at -Os; adds no threads or guards, and also orders locals; slow", size_fitness,
     .is_for_size = true, .is_slow = true},
    {"simulated", "cycles, counted by running each program on the simulated target; slow", create_simulated,
     .is_slow = true},
    {"learned", "cycles, from a chain of two small networks for each step", create_learned, NEGLIGIBLE_CYCLES,
     .is_trained = true},
    {"corrected", "the machine model's cycles, corrected by a network", create_corrected, NEGLIGIBLE_CYCLES,
     .is_trained = true},
    {"command", "what your own program prints for each candidate, as --model command:PROGRAM; slow",
     own_fitness, .is_slow = true, .finish = own_fitness_finish},
};

static const Model CALLBACK = {"callback", "", own_fitness, .is_slow = true, .finish = own_fitness_finish};

const Model *model_at(int index) {
  if (index == MODEL_CALLBACK) return &CALLBACK;
  return index < COUNT_OF(MODELS) ? &MODELS[index] : NULL;
}
