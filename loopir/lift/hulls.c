#include "loopir/lift/hulls.h"

enum { MOST_KEPT_APART = 12 }; /* of one statement's callees to one array */

static bool is_fixed(const Subscript *s) {
  return s->has_low && s->has_high && affine_is_constant(&s->low) && affine_is_constant(&s->high);
}

static bool may_merge(const Access *a, const Access *b) {
  if (!a->callee || !b->callee || a->array != b->array || a->writes != b->writes ||
      a->type->size != b->type->size)
    return false;
  for (int d = 0; d < MAX_DIMENSIONS; d++) {
    const Subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
    if (x->has_low != y->has_low || x->has_high != y->has_high) return false;
    if (!(is_fixed(x) && is_fixed(y)) &&
        !(affine_equal(&x->low, &y->low) && affine_equal(&x->high, &y->high)))
      return false;
  }
  return true;
}

static void widen(Access *hull, const Access *access) {
  hull->reads |= access->reads;
  hull->is_certain = false;
  for (int d = 0; d < MAX_DIMENSIONS; d++) {
    Subscript *own = &hull->subscripts[d];
    const Subscript *other = &access->subscripts[d];
    if (other->low.constant < own->low.constant) own->low = other->low;
    if (other->high.constant > own->high.constant) own->high = other->high;
  }
}

static bool is_crowded(const Access *accesses, int count, int array) {
  int crowd = 0;
  for (int a = 0; a < count; a++) crowd += accesses[a].callee && accesses[a].array == array;
  return crowd > MOST_KEPT_APART;
}

int merge_into_hulls(Access *accesses, int count) {
  Bits crowded = 0;
  for (int a = 0; a < count; a++)
    if (accesses[a].array < 64 && is_crowded(accesses, count, accesses[a].array))
      crowded |= bit(accesses[a].array);
  int kept = 0;
  for (int a = 0; a < count; a++) {
    int hull = accesses[a].array < 64 && bits_has(crowded, accesses[a].array) ? 0 : kept;
    while (hull < kept && !may_merge(&accesses[hull], &accesses[a])) hull++;
    if (hull < kept)
      widen(&accesses[hull], &accesses[a]);
    else
      accesses[kept++] = accesses[a];
  }
  return kept;
}
