#include "loopir/scratch.h"

bool loop_goes_on(const SourceLoop *loop, Affine *constraint) {
  int count = 0;
  for (int c = 0; c < loop->domain.constraint_count; c++) {
    const Affine *limit = &loop->domain.constraints[c];
    int32_t change = limit->counter[loop->depth] * (loop->is_downward ? -1 : 1);
    if (change >= 0) continue;
    *constraint = *limit;
    constraint->constant += change;
    count++;
  }
  return count == 1 && affine_fits(constraint);
}
