/* Binary search in anything that is sorted. */
#ifndef LOOPGP_BASE_BISECT_H
#define LOOPGP_BASE_BISECT_H

/* Moves the int `low` up to the first index below `end` at which `is_before`, a test of `at`, fails; or else
   to `end`. */
#define BISECT(low, end, at, is_before)                                                                      \
  for (int high_ = (end), (at); (at) = (low) + (high_ - (low)) / 2, (low) < high_;)                          \
    if (is_before)                                                                                           \
      (low) = (at) + 1;                                                                                      \
    else                                                                                                     \
      high_ = (at)

#endif
