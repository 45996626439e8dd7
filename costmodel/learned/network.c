#include "costmodel/learned/network.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

typedef struct {
  int inputs, outputs;
  int offset; /* of its rows among the weights */
} Layer;

static Layer first_layer(const Network *network) { return (Layer){network->inputs, network->hidden, 0}; }

static Layer second_layer(const Network *network) {
  return (Layer){network->hidden, network->outputs, network->hidden * (network->inputs + 1)};
}

Network network_new(Arena *arena, int inputs, int hidden, int outputs) {
  Network network = {inputs, hidden, outputs};
  network.weights = NEW_ARRAY(arena, double, network_size(&network));
  return network;
}

Network network_copy(Arena *arena, const Network *network) {
  Network copy = *network;
  copy.weights = COPY_ARRAY(arena, double, network->weights, network_size(network));
  return copy;
}

static void layer_run(Layer layer, const double *weights, const double *input, double *output) {
  const double *rows = weights + layer.offset;
  cblas_dcopy(layer.outputs, rows + layer.inputs, layer.inputs + 1, output, 1);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, layer.outputs, layer.inputs, 1, rows, layer.inputs + 1, input, 1,
              1, output, 1);
}

static void layer_add_gradient(Layer layer, const double *input, const double *slopes, double *gradient) {
  double *rows = gradient + layer.offset;
  cblas_dger(CblasRowMajor, layer.outputs, layer.inputs, 1, slopes, 1, input, 1, rows, layer.inputs + 1);
  cblas_daxpy(layer.outputs, 1, slopes, 1, rows + layer.inputs, layer.inputs + 1);
}

/* A smooth ramp. Far from the training data it stays linear, as the logarithm of a sum of costs does. */
static double ramp(double x) { return (x + sqrt(x * x + 1)) / 2; }
static double ramp_slope(double x) { return (1 + x / sqrt(x * x + 1)) / 2; }

void network_run(const Network *network, const double *input, double *output) {
  double hidden[MAX_NETWORK_WIDTH];
  layer_run(first_layer(network), network->weights, input, hidden);
  for (int h = 0; h < network->hidden; h++) hidden[h] = ramp(hidden[h]);
  layer_run(second_layer(network), network->weights, hidden, output);
}

void network_add_gradient(const Network *network, const double *input, const double *slopes,
                          double *gradient) {
  double sums[MAX_NETWORK_WIDTH], hidden[MAX_NETWORK_WIDTH], back[MAX_NETWORK_WIDTH];
  Layer second = second_layer(network);
  layer_run(first_layer(network), network->weights, input, sums);
  for (int h = 0; h < network->hidden; h++) hidden[h] = ramp(sums[h]);
  layer_add_gradient(second, hidden, slopes, gradient);
  cblas_dgemv(CblasRowMajor, CblasTrans, second.outputs, second.inputs, 1, network->weights + second.offset,
              second.inputs + 1, slopes, 1, 0, back, 1);
  for (int h = 0; h < network->hidden; h++) back[h] *= ramp_slope(sums[h]);
  layer_add_gradient(first_layer(network), input, back, gradient);
}
