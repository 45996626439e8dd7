/* A neural network with one hidden layer. */
#ifndef LOOPGP_COSTMODEL_LEARNED_NETWORK_H
#define LOOPGP_COSTMODEL_LEARNED_NETWORK_H

#include "base/arena.h"

enum { MAX_NETWORK_WIDTH = 256 };

typedef struct {
  int inputs, hidden, outputs;
  /* A row for each hidden unit, then one for each output. A row ends in its bias. */
  double *weights;
} Network;

static inline int network_size(const Network *network) {
  return network->hidden * (network->inputs + 1) + network->outputs * (network->hidden + 1);
}
/* With all weights zero. */
Network network_new(Arena *arena, int inputs, int hidden, int outputs);
Network network_copy(Arena *arena, const Network *network);
void network_run(const Network *network, const double *input, double *output);
/* Back-propagation: adds to `gradient`, which is laid out as the weights are, the derivatives of a loss whose
   derivatives by the outputs are `slopes`. */
void network_add_gradient(const Network *network, const double *input, const double *slopes,
                          double *gradient);

#endif
