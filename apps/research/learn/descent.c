#include "apps/research/learn/descent.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static const double MEAN_MEMORY = 0.9, SQUARE_MEMORY = 0.995, LEAST_SPREAD = 1e-6;

Network network_random(Arena *arena, gsl_rng *random, int inputs, int hidden, int outputs) {
  Network network = network_new(arena, inputs, hidden, outputs);
  for (int k = 0; k < hidden * (inputs + 1); k++)
    network.weights[k] = gsl_ran_gaussian(random, 1 / sqrt(inputs));
  return network;
}

Descent descent_new(Arena *arena, Network *network, const double *anchor, double pull) {
  int size = network_size(network);
  return (Descent){network,
                   anchor,
                   pull,
                   NEW_ARRAY(arena, double, size),
                   NEW_ARRAY(arena, double, size),
                   NEW_ARRAY(arena, double, size)};
}

void descent_add(Descent *descent, const double *input, const double *slopes) {
  network_add_gradient(descent->network, input, slopes, descent->gradient);
  descent->pending++;
}

void descent_step(Descent *descent, double rate) {
  if (!descent->pending) return;
  descent->steps++;
  double *weights = descent->network->weights;
  double mean_scale = 1 / (1 - pow(MEAN_MEMORY, descent->steps));
  double square_scale = 1 / (1 - pow(SQUARE_MEMORY, descent->steps));
  for (int k = 0, size = network_size(descent->network); k < size; k++) {
    double slope = descent->gradient[k] / descent->pending +
                   descent->pull * (weights[k] - (descent->anchor ? descent->anchor[k] : 0));
    descent->mean[k] += (1 - MEAN_MEMORY) * (slope - descent->mean[k]);
    descent->square[k] += (1 - SQUARE_MEMORY) * (slope * slope - descent->square[k]);
    weights[k] -=
        rate * mean_scale * descent->mean[k] / (sqrt(square_scale * descent->square[k]) + LEAST_SPREAD);
    descent->gradient[k] = 0;
  }
  descent->pending = 0;
}
