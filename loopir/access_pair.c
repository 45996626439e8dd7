#include "loopir/access_pair.h"

#include "base/table.h"

static bool same_subscript(const Subscript *a, const Subscript *b) {
  return a->has_low == b->has_low && a->has_high == b->has_high &&
         (!a->has_low || affine_equal(&a->low, &b->low)) &&
         (!a->has_high || affine_equal(&a->high, &b->high));
}

bool accesses_alike(const Region *region, const Access *a, const Access *b) {
  if (a->array != b->array || a->reads != b->reads || a->writes != b->writes || a->update != b->update)
    return false;
  for (int d = 0; d < region->arrays[a->array].dimension_count; d++)
    if (!same_subscript(&a->subscripts[d], &b->subscripts[d])) return false;
  return true;
}

static bool is_number(const Subscript *subscript) {
  return subscript_is_exact(subscript) && affine_is_constant(&subscript->low);
}

bool accesses_are_apart(const Region *region, const Access *a, const Access *b) {
  for (int d = 0; d < region->arrays[a->array].dimension_count; d++) {
    const Subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
    if (x->low.constant != y->low.constant && is_number(x) && is_number(y)) return true;
  }
  return false;
}

uint64_t iterations_hash(const Statement *statement) {
  const Domain *domain = &statement->domain;
  uint64_t hash = hash_mix(0, (uint64_t)domain->depth);
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent)
    hash = hash_mix(hash, loop->is_downward);
  return hash_bytes(hash, domain->constraints, sizeof(Affine) * (size_t)domain->constraint_count);
}

static uint64_t hash_interval(uint64_t hash, const Subscript *subscript) {
  hash = hash_mix(hash_mix(hash, subscript->has_low), subscript->has_high);
  if (subscript->has_low) hash = hash_bytes(hash, &subscript->low, sizeof(Affine));
  return subscript->has_high ? hash_bytes(hash, &subscript->high, sizeof(Affine)) : hash;
}

/* Two exact subscripts meet where one equation holds, whichever side its other terms stand on. */
static uint64_t hash_equation(uint64_t hash, const Affine *a, const Affine *b) {
  Affine equation = *a;
  for (int p = 0; p < MAX_PARAMETERS; p++) equation.parameter[p] -= b->parameter[p];
  equation.constant -= b->constant;
  if (affine_is_constant(&equation) && !equation.constant && !affine_counters(b)) return hash;
  return hash_bytes(hash_bytes(hash, &equation, sizeof equation), b->counter, sizeof b->counter);
}

uint64_t access_pair_hash(const Region *region, const Access *a, const Access *b) {
  const Array *array = &region->arrays[a->array];
  uint64_t hash = hash_mix(0, array->is_temporary ? (uint64_t)array->private_depth : 0);
  for (int d = 0; d < array->dimension_count; d++) {
    const Subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
    hash = subscript_is_exact(x) && subscript_is_exact(y) ? hash_equation(hash, &x->low, &y->low)
                                                          : hash_interval(hash_interval(hash, x), y);
  }
  return hash;
}
