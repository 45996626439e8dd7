/* Whether a dependence, which the analysis must assume wherever it cannot rule one out, is really there. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_CERTAINTY_H
#define LOOPGP_LOOPIR_ANALYSIS_CERTAINTY_H

#include "loopir/analysis/dependence.h"

typedef enum {
  DOUBT_EFFORT,      /* the question was too hard */
  DOUBT_PLACE,       /* it is not known which element `access` touches */
  DOUBT_CONDITION,   /* it is not known in which iterations `access` is made */
  DOUBT_PARAMETER,   /* the accesses meet only at some values of `parameter` */
  DOUBT_OVERWRITTEN, /* they meet, but the value that is read is always a later one */
  DOUBT_NONE
} DoubtKind;

typedef struct {
  DoubtKind kind;
  const Access *access;
  int parameter;
} Doubt;

/* DOUBT_NONE means that whenever the loops are long enough, the two accesses meet as `dependence` says. */
Doubt dependence_doubt(const Region *region, const Dependence *dependence);

#endif
