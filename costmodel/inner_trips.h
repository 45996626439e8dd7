/* The likely trip counts of loops that lie inside one statement, or in a function that it calls. */
#ifndef LOOPGP_COSTMODEL_INNER_TRIPS_H
#define LOOPGP_COSTMODEL_INNER_TRIPS_H

#include "loopir/analysis/body.h"

/* The calls that lead from the statement to a callee's code, innermost first; NULL in the statement itself.
 */
typedef struct CallChain {
  const Node *call;
  const struct CallChain *caller;
} CallChain;

/* Returns NAN if nothing in the file or the options tells. A loop that can end early gets its most. */
double inner_trips(const Body *body, int statement, const CallChain *chain, const Node *loop);
/* Whether data may end the loop before its counter does. */
bool loop_may_end_early(const Node *loop);
/* Whether every loop in the code and its callees always runs, and counts between constants. */
bool loops_take_equal_time(const Node *code);
/* Whether all it does is assign neighbouring elements, as in `for (j...) y[i * n + j] += f * x[j];`. */
bool loop_updates_row(const Node *loop);

#endif
