/* The latency of the values that a kernel carries, from step to step and from copy to copy. */
#include "costmodel/counter.h"

static double chain_cycles(const Machine *machine, const LatencyPath *chain) {
  return chain->counts[WORK_ADD] * machine->add_latency +
         chain->counts[WORK_MULTIPLY] * machine->multiply_latency +
         chain->counts[WORK_DIVIDE] * machine->divide_latency + chain->counts[WORK_INTEGER] +
         chain->counts[WORK_OPAQUE];
}

static double edge_cycles(const Counter *c, const Dependence *d) {
  const Statement *target = &c->survey->flat->region->statements[d->target];
  double cycles = 0;
  for (int a = d->target_access; a < target->access_count; a++)
    if (a == d->target_access ||
        accesses_alike(c->survey->flat->region, &target->accesses[a], &target->accesses[d->target_access]))
      cycles = fmax(cycles, chain_cycles(c->machine, &c->survey->op_counts[d->target].chains[a]));
  return cycles;
}

/* The longest path of values within one step, from the result of `from` to that of `to`; negative for none.
 */
static double path_cycles(const Counter *c, int from, int to) {
  if (from == to) return 0;
  const FlatNest *flat = c->survey->flat;
  const Dependences *all = &flat->body->dependences;
  double reached[MAX_STATEMENTS];
  FOR_EACH_BIT (s, c->kernel->statements) reached[s] = s == from ? 0 : -1;
  /* Dependences are listed by source, and within a step they lead forward. */
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (d->is_flow && flat->courses[i].is_tied && d->source < d->target &&
        dependence_within(d, c->kernel->statements) && reached[d->source] >= 0)
      reached[d->target] = fmax(reached[d->target], reached[d->source] + edge_cycles(c, d));
  }
  return reached[to];
}

void count_chains(Counter *c) {
  const FlatNest *flat = c->survey->flat;
  const Kernel *kernel = c->kernel;
  const Dependences *all = &flat->body->dependences;
  const Passage *passage = &c->survey->passes[kernel->leader];
  /* Where the run is not alone in a plain loop, the steps still follow each other along the last loop. */
  int along = c->unrolled ? kernel->inner : flat->places[kernel->leader].depth - 1, around = along - 1;
  while (around >= 0 && passage->trips[around] <= 1) around--;
  for (int i = 0; i < all->count && along >= 0; i++) {
    const Dependence *d = &all->items[i];
    if (!d->is_flow || !dependence_within(d, kernel->statements) ||
        !bits_has(flat->courses[i].carried, along))
      continue;
    /* A value that passes to another copy does not come back. */
    if (flat->courses[i].carried & kernel->jams & ~bit(along)) continue;
    double back = path_cycles(c, d->target, d->source);
    if (back < 0) continue;
    const Access *read = &flat->region->statements[d->target].accesses[d->target_access];
    const Touch *touch = touch_of(c, d->target, read);
    double cycles = back + edge_cycles(c, d);
    if (touch && !touch->reference.is_exact)
      cycles = fmin(cycles, 2);
    else if (touch && read->type->kind == TYPE_FLOAT && bits_has(touch->reference.varies, along) &&
             (kernel->jams || bits_count(kernel->statements) > 1))
      cycles += c->w->store_forward_cycles;
    else if (lanes_stay_in_memory(c))
      cycles += c->w->store_forward_cycles;
    /* Copies that feed the same place lengthen its chain. */
    Bits apart = touch ? touch->reference.varies & ~bit(along) : 0;
    const Array *array = &flat->region->arrays[d->array];
    if (!touch && array->is_temporary)
      apart = depths_of(&c->survey->bases[d->target], bits_below(array->private_depth));
    FOR_EACH_BIT (depth, c->copied & ~apart) cycles *= jam_at(c, depth);
    c->features->chains_continue |=
        kernel->inner < 0 || (around >= 0 && bits_has(flat->courses[i].carried, around));
    c->features->chain_cycles = fmax(c->features->chain_cycles, cycles);
  }
}

void count_copy_chains(Counter *c) {
  const FlatNest *flat = c->survey->flat;
  const Dependences *all = &flat->body->dependences;
  FOR_EACH_BIT (depth, c->copied) {
    double link = 0;
    for (int i = 0; i < all->count; i++) {
      const Dependence *d = &all->items[i];
      Bits across = bits_has(c->unrolled, depth) ? flat->courses[i].carried : flat->courses[i].lanes;
      if (!d->is_flow || !bits_has(across, depth) || !dependence_within(d, c->kernel->statements)) continue;
      double back = path_cycles(c, d->target, d->source);
      if (back >= 0) link = fmax(link, back + edge_cycles(c, d));
    }
    c->features->copy_chain_cycles += (jam_at(c, depth) - 1) * link;
  }
}
