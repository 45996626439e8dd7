#include "costmodel/learned/traits.h"

#include "loopir/analysis/threading.h"
#include "loopir/tree.h"

#include <math.h>
#include <string.h>

static int line_of(const Region *region, int statement) {
  Span where = region->statements[statement].where;
  return span_exists(where) ? source_position(region->unit->source, where.begin).line : 0;
}

Scales scales_new(const Nest *original, const LineCounts *profile) {
  const Region *region = nest_region(original);
  Scales scales = {original, profile};
  double counted = 0, estimated = 0, counts[MAX_STATEMENTS];
  FOR_EACH_BIT (s, original->root->statements) {
    counts[s] = profile ? line_count(profile, line_of(region, s)) : -1;
    scales.work += original->body->shapes[s].instances;
    if (counts[s] < 0) continue;
    counted += counts[s];
    estimated += original->body->shapes[s].instances;
  }
  /* The region may have been entered many times, so a profile tells only how its work is shared. */
  FOR_EACH_BIT (s, original->root->statements)
    scales.runs[s] = counts[s] < 0 || counted <= 0
                         ? 1
                         : counts[s] / counted * estimated / fmax(1, original->body->shapes[s].instances);
  scales.work = fmax(1, scales.work);
  return scales;
}

double scales_share(const Scales *scales, const Nest *nest, int statement) {
  double share = nest->body->shapes[statement].instances / scales->work;
  Span where = nest_region(nest)->statements[statement].where;
  FOR_EACH_BIT (s, scales->profile ? scales->original->root->statements : 0)
    if (span_contains(nest_region(scales->original)->statements[s].where, where))
      return share * scales->runs[s];
  return share;
}

static double share_of_all(const Scales *scales, const Nest *nest, Bits statements) {
  double share = 0;
  FOR_EACH_BIT (s, statements) share += scales_share(scales, nest, s);
  return share;
}

void count_room(const Scales *scales, const Nest *nest, int op, double room[ROOM_TRAITS]) {
  Cursor loops[MAX_NEST_LOOPS];
  double count = 0, executions = 0;
  for (int l = nest_loops(nest, loops) - 1; l >= 0; l--) {
    if (operator_at(op)->may_apply && !operator_at(op)->may_apply(&(State){nest, loops[l]})) continue;
    count++;
    executions += share_of_all(scales, nest, nest_at(nest, loops[l])->statements);
  }
  room[0] = log1p(count) / 6;
  room[1] = log1p(executions) / 4;
}

void count_step(const Scales *scales, const Leg *leg, double *traits) {
  const Tree *loop = nest_at(leg->before.nest, leg->before.cursor);
  const Arguments *arguments = &leg->step.arguments;
  for (int a = 0; a < MAX_ARGUMENTS; a++)
    traits[a] = a < arguments->count ? log1p(fabs((double)arguments->values[a])) / 4 : 0;
  traits[MAX_ARGUMENTS] = fmin(2, share_of_all(scales, leg->before.nest, loop->statements));
  traits[MAX_ARGUMENTS + 1] = leg->before.cursor.depth / 4.0;
  traits[MAX_ARGUMENTS + 2] = tree_height(loop) / 4.0;
}

static void add_instructions(const Instructions *instructions, double times, double *load) {
  const double *operations = instructions->operations;
  load[LOAD_ARITHMETIC] += times * (operations[WORK_ADD] + operations[WORK_MULTIPLY]);
  load[LOAD_DIVISIONS] += times * operations[WORK_DIVIDE];
  load[LOAD_OTHER_WORK] += times * (operations[WORK_INTEGER] + 3 * operations[WORK_OPAQUE]);
  load[LOAD_LOADS] += times * instructions->loads;
  load[LOAD_STORES] += times * instructions->stores;
  load[LOAD_SHUFFLES] += times * instructions->shuffles;
}

static void add_threads(const KernelAppraisal *kernel, const Plan *plan, double share, double *load) {
  const Place *place = &kernel->survey->flat->places[kernel->kernel->leader];
  const Passage *passage = &kernel->survey->passes[kernel->kernel->leader];
  for (int d = 0; d < place->depth; d++) {
    Threads threads = plan->loops[place->loops[d]].threads;
    if (threads == THREADS_NONE) continue;
    double waves = threads == THREADS_WAVEFRONT ? passage->trips[d] + passage->trips[d + 1] : 1;
    load[LOAD_MEETINGS] += share / fmax(1, passage->instances) * passage->entries[d] * waves;
    load[LOAD_ON_THREADS] += share;
  }
}

static void add_kernel(const Scales *scales, const Machine *machine, const KernelAppraisal *kernel,
                       const Plan *plan, double *load) {
  const Nest *nest = kernel->survey->flat->nest;
  const CoreFeatures *core = &kernel->core;
  int leader = kernel->kernel->leader;
  double share = share_of_all(scales, nest, kernel->kernel->statements);
  double each = scales_share(scales, nest, leader) / fmax(1, nest->body->shapes[leader].instances);
  double entries = each * core->entries;
  double steps = entries * core->steps_per_entry;
  add_instructions(&core->step, steps, load);
  add_instructions(&core->entry, entries, load);
  add_instructions(&core->edge, each * core->edge_instances, load);
  load[LOAD_CHAINS] += steps * core->chain_cycles;
  load[LOAD_STEPS] += steps;
  load[LOAD_ENTRIES] += entries;
  load[LOAD_EDGES] += each * core->edge_instances;
  load[LOAD_PACKING] += each * core->packing_moves;
  load[LOAD_SPILLS] +=
      steps * fmax(0, core->live_registers + core->held_operands + 2 - machine->vector_registers);
  for (int level = 0; level < CACHE_LEVELS; level++) {
    load[LOAD_MISSED_BYTES + level] += each * kernel->traffic.missed_bytes[level];
    load[LOAD_MISSED_BURSTS + level] += each * kernel->traffic.missed_bursts[level];
  }
  load[LOAD_PAGE_WALKS] += each * kernel->traffic.page_walks;
  load[LOAD_FRESH_BYTES] += each * kernel->traffic.fresh_bytes;
  load[LOAD_IN_LANES] += kernel->lanes >= 0 ? share : 0;
  add_threads(kernel, plan, share, load);
}

void count_load(const Scales *scales, const Machine *machine, const Appraisal *appraisal, double *load) {
  /* The count for each instance below which nothing shows in the time. */
  static const double FLOORS[LOAD_IN_LANES] = {[LOAD_ARITHMETIC] = 0.1,
                                               [LOAD_DIVISIONS] = 0.02,
                                               [LOAD_OTHER_WORK] = 0.2,
                                               [LOAD_LOADS] = 0.1,
                                               [LOAD_STORES] = 0.05,
                                               [LOAD_SHUFFLES] = 0.1,
                                               [LOAD_CHAINS] = 0.1,
                                               [LOAD_STEPS] = 0.05,
                                               [LOAD_ENTRIES] = 0.003,
                                               [LOAD_EDGES] = 0.03,
                                               [LOAD_PACKING] = 0.05,
                                               [LOAD_SPILLS] = 0.05,
                                               [LOAD_MISSED_BYTES] = 2,
                                               1,
                                               0.4,
                                               [LOAD_MISSED_BURSTS] = 0.03,
                                               0.01,
                                               0.002,
                                               [LOAD_PAGE_WALKS] = 0.004,
                                               [LOAD_FRESH_BYTES] = 0.1,
                                               [LOAD_MEETINGS] = 2e-5};
  memset(load, 0, LOAD_COUNT * sizeof *load);
  for (int k = 0; k < appraisal->kernels.count; k++)
    add_kernel(scales, machine, &appraisal->kernels.items[k], appraisal->plan, load);
  for (int t = 0; t < COUNT_OF(FLOORS); t++) load[t] = log1p(load[t] / FLOORS[t]) / 2;
}
