/* The machine model's weights, which tuning.def lists. */
#ifndef LOOPGP_COSTMODEL_TUNING_H
#define LOOPGP_COSTMODEL_TUNING_H

#include "costmodel/downstream.h"

typedef struct {
#define FIXED(name, value) double name;
#define FITTED(name, prior, fitted) double name;
#define BY_COMPILER(name, prior, gcc, clang) double name;
#include "costmodel/tuning.def"
#undef FIXED
#undef FITTED
#undef BY_COMPILER
} CostWeights;

const CostWeights *cost_weights(CompilerFamily family);

#endif
