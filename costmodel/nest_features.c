#include "costmodel/nest_features.h"

#include "costmodel/appraisal.h"
#include "loopir/tree.h"

#include <math.h>

/* A buffer that is declared inside a loop on threads exists once for each. */
static double touch_buffer_bytes(const Machine *machine, const Plan *plan, const Survey *survey,
                                 int statement, const Touch *touch) {
  int depth = touch->packed_at;
  if (depth < 0 && touch->reference.copies) depth = touch->lives_from;
  if (depth < 0) return 0;
  double bytes = (double)touch->reference.access->type->size;
  FOR_EACH_BIT (l, touch->reference.varies) bytes *= survey->passes[statement].extents[depth][l];
  for (int d = 0; d < depth; d++)
    if (plan->loops[survey->flat->places[statement].loops[d]].threads != THREADS_NONE)
      return bytes * machine->cores;
  return bytes;
}

static double buffer_bytes(Arena *scratch, const Machine *machine, const Appraisal *appraisal) {
  Table sizes = {0};
  double total = 0;
  for (int k = 0; k < appraisal->kernels.count; k++) {
    const Survey *survey = appraisal->kernels.items[k].survey;
    FOR_EACH_BIT (s, appraisal->kernels.items[k].kernel->statements)
      for (int t = 0; t < survey->passes[s].touches.count; t++) {
        const Touch *touch = &survey->passes[s].touches.items[t];
        double bytes = touch_buffer_bytes(machine, appraisal->plan, survey, s, touch);
        if (bytes == 0) continue;
        int lifetime = body_lifetime(survey->flat->body, s, touch->reference.access->array);
        uint64_t buffer =
            touch->packed_at >= 0 ? hash_mix(touch->reference.family, (uint64_t)k) : (uint64_t)lifetime + 1;
        double *size = table_get(&sizes, buffer);
        if (!size) table_put(scratch, &sizes, buffer, size = NEW(scratch, double));
        total += fmax(0, bytes - *size);
        *size = fmax(bytes, *size);
      }
  }
  return round(total);
}

double nest_buffer_bytes(Arena *scratch, const Machine *machine, const Nest *nest) {
  Appraisal appraisal = machine_appraise(scratch, machine, nest, false);
  return buffer_bytes(scratch, machine, &appraisal);
}

typedef struct {
  double instances, vector_instances, operations, loads, stores, live_registers;
  TrafficFeatures traffic;
} Sums;

static double operations_in(const Instructions *instructions) {
  double operations = 0;
  for (int kind = 0; kind < WORK_KIND_COUNT; kind++) operations += instructions->operations[kind];
  return operations;
}

static void add_kernel(Sums *sums, const KernelAppraisal *kernel) {
  const CoreFeatures *core = &kernel->core;
  double instances = 0, steps = core->entries * core->steps_per_entry;
  FOR_EACH_BIT (s, kernel->kernel->statements) instances += kernel->survey->passes[s].instances;
  sums->instances += instances;
  if (kernel->lanes >= 0) sums->vector_instances += instances;
  sums->operations += steps * operations_in(&core->step) + core->entries * operations_in(&core->entry) +
                      core->edge_instances * operations_in(&core->edge);
  sums->loads +=
      steps * core->step.loads + core->entries * core->entry.loads + core->edge_instances * core->edge.loads;
  sums->stores += steps * core->step.stores + core->entries * core->entry.stores +
                  core->edge_instances * core->edge.stores;
  sums->live_registers = fmax(sums->live_registers, core->live_registers);
  traffic_add(&sums->traffic, &kernel->traffic);
}

Figures nest_features(Arena *arena, const Machine *machine, const Fitness *model, const Nest *nest,
                      bool is_as_written) {
  Arena *scratch = arena_new();
  Appraisal appraisal = machine_appraise(scratch, machine, nest, is_as_written);
  Sums sums = {0};
  for (int k = 0; k < appraisal.kernels.count; k++) add_kernel(&sums, &appraisal.kernels.items[k]);
  Cursor loops[MAX_NEST_LOOPS];
  int loop_count = nest_loops(nest, loops), depth = 0, tiles = 0, threaded = 0;
  for (int l = 0; l < loop_count; l++) {
    if (loops[l].depth > depth) depth = loops[l].depth;
    tiles += nest_at(nest, loops[l])->tile != 0;
    threaded += appraisal.plan->loops[l].threads != THREADS_NONE;
  }
  Figure all[] = {{"cycles", appraisal.cycles},
                  {"lines", fitness_lines(model, scratch, nest)},
                  {"buffer_bytes", buffer_bytes(scratch, machine, &appraisal)},
                  {"statements", bits_count(nest->root->statements)},
                  {"loops", loop_count},
                  {"depth", depth},
                  {"tile_loops", tiles},
                  {"threaded_loops", threaded},
                  {"instances", sums.instances},
                  {"vector_instances", sums.vector_instances},
                  {"operations", sums.operations},
                  {"loads", sums.loads},
                  {"stores", sums.stores},
                  {"live_registers", sums.live_registers},
                  {"l1_missed_bytes", sums.traffic.missed_bytes[0]},
                  {"l2_missed_bytes", sums.traffic.missed_bytes[1]},
                  {"l3_missed_bytes", sums.traffic.missed_bytes[2]},
                  {"page_walks", sums.traffic.page_walks}};
  arena_free(scratch);
  return (Figures){COPY_ARRAY(arena, Figure, all, COUNT_OF(all)), COUNT_OF(all), COUNT_OF(all)};
}
