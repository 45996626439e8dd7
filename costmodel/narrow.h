/* What compilers make of vectors over 8- and 16-bit integers. */
#ifndef LOOPGP_COSTMODEL_NARROW_H
#define LOOPGP_COSTMODEL_NARROW_H

#include "costmodel/features.h"

/* As core_features, with the vectors that such lanes fill, and the instructions that their products take. */
bool narrow_core_features(const Survey *survey, const Machine *machine, const Kernel *kernel, CodeShape shape,
                          CoreFeatures *features);

#endif
