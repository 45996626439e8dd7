#include "loopir/lift/operations.h"

#include "loopir/lift/lift.h"

#include <stdlib.h>

/* isl does not tell its count, but refuses to allocate once that has reached the limit, so bisection finds
   it. The probes count too, which adds a few. */
static unsigned long operations_so_far(isl_ctx *context) {
  unsigned long limit = isl_ctx_get_max_operations(context), low = 0, high = limit;
  while (high - low > 1) {
    unsigned long middle = low + (high - low) / 2;
    isl_ctx_set_max_operations(context, middle);
    char *probe = isl_alloc_type(context, char);
    *(probe ? &high : &low) = middle;
    free(probe);
  }
  isl_ctx_set_max_operations(context, limit);
  isl_ctx_reset_error(context);
  return low;
}

void operations_count(isl_ctx *context, const Region *region) {
  if (region->options && region->options->operations)
    *region->options->operations += (int64_t)operations_so_far(context);
  isl_ctx_reset_operations(context);
}

void operations_count_and_free(isl_ctx *context, const Region *region) {
  operations_count(context, region);
  isl_ctx_free(context);
}
