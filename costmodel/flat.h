/* A flat loop holds only short loops. With those unrolled in full, its own iterations are the lanes. */
#ifndef LOOPGP_COSTMODEL_FLAT_H
#define LOOPGP_COSTMODEL_FLAT_H

#include "costmodel/machine.h"
#include "costmodel/survey.h"

typedef struct {
  int depth;
  double width; /* elements in a vector; 0 where there is no such loop */
} FlatLoop;

FlatLoop flat_loop_around(const Survey *survey, const Machine *machine, int statement);

#endif
