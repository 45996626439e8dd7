#include "loopir/lift/windows.h"

Bits window_counters(const Region *region, const Statement *statement) {
  Bits offsets = 0, stored = 0;
  for (const Access *access = statement->accesses; access < statement->accesses + statement->access_count;
       access++) {
    const Array *array = &region->arrays[access->array];
    if (access->writes && array->is_temporary) stored |= bits_below(array->private_depth);
    for (int d = 0; d < array->dimension_count; d++) {
      Bits counters = affine_counters(&access->subscripts[d].low);
      if (access->writes)
        stored |= counters;
      else if (bits_count(counters) > 1)
        offsets |= counters;
    }
  }
  return offsets & stored ? offsets & ~stored : 0;
}

Bits window_parameters(const Region *region, const Statement *statement) {
  const Domain *domain = &statement->domain;
  Bits windows = window_counters(region, statement), inside = 0, outside = 0;
  for (const Affine *c = domain->constraints; c < domain->constraints + domain->constraint_count; c++)
    FOR_EACH_BIT (p, affine_counters(c) ? affine_parameters(c) : 0)
      if (c->parameter[p] > 0) *(affine_counters(c) & ~windows ? &outside : &inside) |= bit(p);
  return inside & ~outside;
}
