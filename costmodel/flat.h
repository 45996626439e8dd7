/* The short loops around a statement, which are best unrolled in full; see loopir/analysis/short_loops.h. */
#ifndef LOOPGP_COSTMODEL_FLAT_H
#define LOOPGP_COSTMODEL_FLAT_H

#include "costmodel/machine.h"
#include "costmodel/survey.h"

typedef struct {
  Bits depths; /* the statement's innermost loops, as far as they are short */
  int around;  /* the depth of the loop around those, or -1 unless it is a plain one, with no jams around */
  bool compiler_unrolls; /* by itself, since it sees their bounds as constants */
  bool is_alone;         /* that loop holds short loops, and no others */
  bool may_be_lanes;     /* besides, its iterations are independent */
  bool has_fixed_bounds; /* all its short loops are straight-line code under `omp simd` */
} ShortLoops;

ShortLoops short_loops_of(const Survey *survey, const Machine *machine, int statement, bool is_as_written);

#endif
