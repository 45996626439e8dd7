/* Gradient descent on one network, by Adam. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_DESCENT_H
#define LOOPGP_APPS_RESEARCH_LEARN_DESCENT_H

#include "costmodel/learned/network.h"

#include <gsl/gsl_rng.h>

typedef struct {
  Network *network;
  const double *anchor; /* the weights that it is pulled toward; NULL for zeros */
  double pull;
  double *gradient, *mean, *square;
  int pending, steps;
} Descent;

/* A network with small random weights, whose outputs start at zero. */
Network network_random(Arena *arena, gsl_rng *random, int inputs, int hidden, int outputs);

Descent descent_new(Arena *arena, Network *network, const double *anchor, double pull);
/* Adds one case; see network_add_gradient. */
void descent_add(Descent *descent, const double *input, const double *slopes);
/* Moves the weights, if any case has been added since the last step. */
void descent_step(Descent *descent, double rate);

#endif
