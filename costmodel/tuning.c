#include "costmodel/tuning.h"

#define FIXED(name, value) .name = (value),
#define FITTED(name, prior, fitted) .name = (fitted),

static const CostWeights WEIGHTS[COMPILER_FAMILY_COUNT] = {[COMPILER_GCC] =
                                                               {
#define BY_COMPILER(name, prior, gcc, clang) .name = (gcc),
#include "costmodel/tuning.def"
#undef BY_COMPILER
                                                               },
                                                           [COMPILER_CLANG] = {
#define BY_COMPILER(name, prior, gcc, clang) .name = (clang),
#include "costmodel/tuning.def"
                                                           }};

const CostWeights *cost_weights(CompilerFamily family) { return &WEIGHTS[family]; }
