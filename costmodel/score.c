/* From counts to cycles. */
#include "costmodel/features.h"
#include "costmodel/tuning.h"

#include <math.h>

static double instruction_count(const Instructions *i) {
  return i->operations[WORK_ADD] + i->operations[WORK_MULTIPLY] + i->operations[WORK_DIVIDE] +
         i->operations[WORK_INTEGER] + i->loads + i->stores + i->shuffles;
}

static double issue_cycles(const Machine *machine, const Instructions *i, double vector_bytes,
                           double overhead) {
  const CostWeights *w = machine->weights;
  const double *operations = i->operations;
  double ports = machine->float_operations_per_cycle;
  /* Where there are four ports, half add and half multiply. */
  double own_ports = ports > 3 ? ports / 2 : ports;
  const double limits[] = {fmax(operations[WORK_ADD], operations[WORK_MULTIPLY]) / own_ports,
                           (operations[WORK_ADD] + operations[WORK_MULTIPLY] +
                            operations[WORK_INTEGER] * w->integer_port_share + i->shuffles + i->stores) /
                               ports,
                           operations[WORK_DIVIDE] * machine_divide_cycles(machine, vector_bytes),
                           i->shuffles / (ports > 3 ? w->wide_core_shuffles : 1),
                           i->loads / machine->loads_per_cycle,
                           i->stores / machine->stores_per_cycle,
                           (instruction_count(i) + overhead) / machine->issue_width};
  double most = 0;
  for (int l = 0; l < COUNT_OF(limits); l++) most = fmax(most, limits[l]);
  return most +
         w->port_conflict_share *
             (i->loads / machine->loads_per_cycle + overhead * w->overhead_conflict_share) +
         operations[WORK_OPAQUE];
}

static double entry_cycles(const CostWeights *w, const CoreFeatures *f) {
  if (f->is_unrolled) return 1;
  if (f->is_vector_loop) return w->vector_loop_entry_cycles;
  return f->steps_per_entry > 1 ? w->loop_entry_cycles : 1;
}

double core_cycles(const Machine *machine, const CoreFeatures *f) {
  const CostWeights *w = machine->weights;
  Instructions step = f->step;
  double room = machine->vector_registers - w->spare_registers - f->live_registers, spills = fmax(0, -room);
  step.loads +=
      w->moves_per_spill * spills + (f->held_operands > room - w->spare_registers ? f->held_operands : 0);
  step.loads += w->spilled_address_loads * fmax(0, f->addresses - w->address_registers);
  step.stores += w->moves_per_spill * spills;
  double issue =
      issue_cycles(machine, &step, f->vector_bytes, w->loop_step_instructions * (1 - f->saved_loop_steps));
  /* The chains of short loops that follow each other overlap. */
  double exposed =
      f->chains_continue
          ? 1
          : fmin(1, w->exposed_chain_share + f->steps_per_entry *
                                                 (instruction_count(&step) + w->loop_step_instructions) /
                                                 (w->chain_window_factor * machine->window));
  /* Instructions that wait fill the core's queues, so only a few short steps overlap their inner chains. */
  double unshared = fmin(1, instruction_count(&step) / (w->waiting_share * machine->window));
  double chain = fmax(f->chain_cycles * exposed, f->copy_chain_cycles * unshared),
         per_step = fmax(issue, chain) + w->port_conflict_share * fmin(issue, chain);
  /* Long bodies outgrow the decoded-instruction cache and the address registers. */
  per_step *= 1 + fmin(1, pow(fmax(0, f->copies - w->comfortable_copies) / w->comfortable_copies, 2) *
                              w->long_body_slowdown);
  double per_entry = issue_cycles(machine, &f->entry, f->vector_bytes, 0) + entry_cycles(w, f);
  if (f->copies > 1 && f->steps_per_entry > 1 && !f->is_unrolled) per_entry += w->block_entry_cycles;
  double edge_issue =
      issue_cycles(machine, &f->edge, f->edge_lanes > 1 ? f->vector_bytes : 0, w->loop_step_instructions);
  return f->entries * (per_entry + f->steps_per_entry * per_step) +
         f->packing_moves / machine->stores_per_cycle +
         f->edge_instances / f->edge_lanes * (edge_issue + w->edge_cycles);
}

TrafficPrice traffic_price(const Machine *machine, const TrafficFeatures *f) {
  const CostWeights *w = machine->weights;
  double flowing = f->first_tlb_misses * w->first_tlb_miss_cycles;
  double stalls = f->page_walks * w->page_walk_cycles + f->fresh_bytes * w->cycles_per_fresh_byte;
  const double stream_factors[CACHE_LEVELS] = {w->l2_stream_factor, w->l3_stream_factor,
                                               w->memory_stream_factor};
  const double in_flight[CACHE_LEVELS] = {w->l2_hits_in_flight, w->l3_hits_in_flight, w->misses_in_flight};
  for (int level = 0; level < CACHE_LEVELS; level++) {
    bool is_last = level == CACHE_LEVELS - 1;
    double rate = is_last ? machine->memory_bytes_per_cycle : machine->caches[level + 1].bytes_per_cycle;
    double latency = is_last ? machine->memory_latency_cycles : machine->caches[level + 1].latency_cycles;
    /* What also misses the next cache is paid for there. */
    double bytes = fmax(0, f->missed_bytes[level] - (is_last ? 0 : f->missed_bytes[level + 1]));
    double bursts = fmax(0, f->missed_bursts[level] - (is_last ? 0 : f->missed_bursts[level + 1]));
    double lone = fmax(0, f->lone_bytes[level] - (is_last ? 0 : f->lone_bytes[level + 1]));
    double moving = (bytes + w->lone_stream_slowdown * lone) * stream_factors[level] / rate;
    double waiting = bursts * latency / in_flight[level];
    /* A burst's first line moves while it is waited for. */
    flowing += moving - fmin(waiting, fmin(moving, bursts * machine->line_bytes / rate));
    /* A core's window bridges the latency of the second cache. */
    *(level ? &stalls : &flowing) += waiting;
  }
  return (TrafficPrice){flowing + stalls, stalls};
}

/* Streams hide behind work the better the less time they need. Misses that nothing foresaw do not: the more
   work lies between them, the fewer are in flight together. */
double overlapped_cycles(const Machine *machine, double core, TrafficPrice traffic) {
  const CostWeights *w = machine->weights;
  double most = fmax(core, traffic.cycles), least = fmin(core, traffic.cycles);
  if (least <= 0) return most;
  return most + w->unhidden_share * least * least / most +
         w->stall_factor * traffic.stall_cycles * core / (core + w->stall_factor * traffic.cycles);
}
