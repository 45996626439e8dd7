/* Draws from a GSL generator. */
#ifndef LOOPGP_GP_RANDOM_H
#define LOOPGP_GP_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stdint.h>

static inline void random_seed(gsl_rng *random, uint64_t seed) {
  gsl_rng_set(random, (uint32_t)(seed >> 32));
}

static inline int random_below(gsl_rng *random, int count) {
  return count > 1 ? (int)gsl_rng_uniform_int(random, (unsigned long)count) : 0;
}

static inline bool random_chance(gsl_rng *random, double chance) { return gsl_rng_uniform(random) < chance; }

/* An index drawn in proportion to its weight, or -1 if no weight is positive. */
static inline int random_weighted(gsl_rng *random, const double *weights, int count) {
  double total = 0;
  for (int i = 0; i < count; i++) total += weights[i];
  double left = gsl_rng_uniform(random) * total;
  int last = -1;
  for (int i = 0; i < count && left >= 0; i++) {
    if (weights[i] > 0) last = i;
    left -= weights[i];
  }
  return last;
}

#endif
