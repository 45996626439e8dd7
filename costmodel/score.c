/* From counts to cycles. */
#include "costmodel/features.h"
#include "costmodel/tuning.h"

#include <math.h>

static double instruction_count(const Instructions *i) {
  return i->operations[WORK_ADD] + i->operations[WORK_MULTIPLY] + i->operations[WORK_DIVIDE] +
         i->operations[WORK_INTEGER] + i->loads + i->stores + i->shuffles;
}

static double issue_cycles(const Machine *machine, const Instructions *i, double overhead) {
  const double *operations = i->operations;
  double ports = machine->float_operations_per_cycle;
  /* Where there are four ports, half add and half multiply. */
  double own_ports = ports > 3 ? ports / 2 : ports;
  const double limits[] = {fmax(operations[WORK_ADD], operations[WORK_MULTIPLY]) / own_ports,
                           (operations[WORK_ADD] + operations[WORK_MULTIPLY] +
                            operations[WORK_INTEGER] * INTEGER_PORT_SHARE + i->shuffles + i->stores) /
                               ports,
                           operations[WORK_DIVIDE] * machine->divide_cycles,
                           i->shuffles / (ports > 3 ? WIDE_CORE_SHUFFLES : 1),
                           i->loads / machine->loads_per_cycle,
                           i->stores / machine->stores_per_cycle,
                           (instruction_count(i) + overhead) / machine->issue_width};
  double most = 0;
  for (int l = 0; l < COUNT_OF(limits); l++) most = fmax(most, limits[l]);
  return most +
         PORT_CONFLICT_SHARE * (i->loads / machine->loads_per_cycle + overhead * OVERHEAD_CONFLICT_SHARE) +
         operations[WORK_OPAQUE];
}

double core_cycles(const Machine *machine, const CoreFeatures *f) {
  Instructions step = f->step;
  double room = machine->vector_registers - SPARE_REGISTERS - f->live_registers, spills = fmax(0, -room);
  step.loads += MOVES_PER_SPILL * spills + (f->held_operands > room - SPARE_REGISTERS ? f->held_operands : 0);
  step.stores += MOVES_PER_SPILL * spills;
  double issue = issue_cycles(machine, &step, LOOP_STEP_INSTRUCTIONS * (1 - f->saved_loop_steps));
  /* The chains of short loops that follow each other overlap. */
  double exposed =
      f->chains_continue
          ? 1
          : fmin(1, LEAST_EXPOSED_CHAIN + f->steps_per_entry *
                                              (instruction_count(&step) + LOOP_STEP_INSTRUCTIONS) /
                                              machine->window);
  /* Instructions that wait fill the core's queues, so only a few short steps overlap their inner chains. */
  double unshared = fmin(1, instruction_count(&step) / (WAITING_SHARE * machine->window));
  double chain = fmax(f->chain_cycles * exposed, f->copy_chain_cycles * unshared),
         per_step = fmax(issue, chain) + PORT_CONFLICT_SHARE * fmin(issue, chain);
  /* Long bodies outgrow the decoded-instruction cache and the address registers. */
  per_step *=
      1 + fmin(1, pow(fmax(0, f->copies - COMFORTABLE_COPIES) / COMFORTABLE_COPIES, 2) * LONG_BODY_SLOWDOWN);
  double per_entry = issue_cycles(machine, &f->entry, 0) + (f->is_vector_loop ? VECTOR_LOOP_ENTRY_CYCLES
                                                            : f->steps_per_entry > 1 ? LOOP_ENTRY_CYCLES
                                                                                     : 1);
  if (f->copies > 1 && f->steps_per_entry > 1) per_entry += BLOCK_ENTRY_CYCLES;
  return f->entries * (per_entry + f->steps_per_entry * per_step) +
         f->packing_moves / machine->stores_per_cycle +
         f->edge_instances * (issue_cycles(machine, &f->edge, LOOP_STEP_INSTRUCTIONS) + EDGE_CYCLES);
}

double unrolled_cycles(const Machine *machine, const CoreFeatures *f, double instances) {
  return instances * issue_cycles(machine, &f->edge, 0);
}

double traffic_cycles(const Machine *machine, const TrafficFeatures *f) {
  double cycles = f->page_walks * PAGE_WALK_CYCLES + f->first_tlb_misses * FIRST_TLB_MISS_CYCLES +
                  f->fresh_bytes * CYCLES_PER_FRESH_BYTE;
  for (int level = 0; level < CACHE_LEVELS; level++) {
    bool is_last = level == CACHE_LEVELS - 1;
    double rate = is_last ? machine->memory_bytes_per_cycle : machine->caches[level + 1].bytes_per_cycle;
    double latency = is_last ? machine->memory_latency_cycles : machine->caches[level + 1].latency_cycles;
    /* What also misses the next cache is paid for there. */
    double bytes = fmax(0, f->missed_bytes[level] - (is_last ? 0 : f->missed_bytes[level + 1]));
    double bursts = fmax(0, f->missed_bursts[level] - (is_last ? 0 : f->missed_bursts[level + 1]));
    cycles += bytes / rate + bursts * latency / MISSES_IN_FLIGHT;
  }
  return cycles;
}

double overlapped_cycles(double core, double traffic) {
  return fmax(core, traffic) + UNHIDDEN_SHARE * fmin(core, traffic);
}
