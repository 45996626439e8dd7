/* What can be told about two accesses to one array without isl. */
#ifndef LOOPGP_LOOPIR_ACCESS_PAIR_H
#define LOOPGP_LOOPIR_ACCESS_PAIR_H

#include "loopir/region.h"

bool accesses_alike(const Region *region, const Access *a, const Access *b);
/* Whether they have different constants as subscripts in some dimension, and so never meet. */
bool accesses_are_apart(const Region *region, const Access *a, const Access *b);
/* Of the statement's domain and the directions of its loops. */
uint64_t iterations_hash(const Statement *statement);
/* Equal for pairs that meet at the same values of the counters, such as `x[i]` with `x[i + 1]`, and
   `y[0][i - 1]` with `y[0][i]`. The statements' domains are no part of it. */
uint64_t access_pair_hash(const Region *region, const Access *a, const Access *b);

#endif
