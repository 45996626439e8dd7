/* How many lines the fast path takes, estimated from the nest without emitting it. */
#ifndef LOOPGP_COSTMODEL_LINES_H
#define LOOPGP_COSTMODEL_LINES_H

#include "costmodel/survey.h"

/* For one outermost loop. `lanes` has, for each of the survey's kernels, the depth that is vectorized, or -1.
 */
double estimate_lines(const Survey *survey, const int *lanes);

#endif
