#include "driver/models.h"

#include "driver/evidence.h"
#include "driver/simulate.h"
#include "driver/size.h"

/* A few microseconds, which a guard and the start of threads would eat. */
enum { NEGLIGIBLE_CYCLES = 20000 };

static const Fitness *create_machine(Arena *arena, const ModelInput *input, Refusal *why) {
  (void)why;
  return machine_fitness(arena, input->machine);
}

static const Fitness *create_steps(Arena *arena, const ModelInput *input, Refusal *why) {
  (void)why;
  return steps_fitness(arena, input->options->trip_count, input->options->overhead);
}

static const Fitness *create_time(Arena *arena, const ModelInput *input, Refusal *why) {
  Timer *timer = driver_timer(arena, input->outcome, nest_region(input->original), why);
  return timer ? time_fitness(arena, timer, machine_fitness(arena, input->machine)) : NULL;
}

static const Fitness *create_simulated(Arena *arena, const ModelInput *input, Refusal *why) {
  Scenario scenario = driver_scenario(arena, input->outcome, nest_region(input->original));
  return simulated_fitness(arena, &scenario, machine_fitness(arena, input->machine), why);
}

static const Model MODELS[] = {
    {"machine", "predicted cycles on the target; rewrites only for a clear gain", create_machine,
     NEGLIGIBLE_CYCLES},
    {"steps", "parallel steps on an ideal machine; always writes its result", create_steps},
    {"time", "seconds, measured by compiling and running each program; slow", create_time, 1e-5},
    {"size", "bytes from --cc, at -Os; adds no threads or guards, and also orders locals; slow", size_fitness,
     .is_for_size = true},
    {"simulated", "cycles, counted by running each program on the simulated target; slow", create_simulated},
};

const Model *model_at(int index) { return index < COUNT_OF(MODELS) ? &MODELS[index] : NULL; }
