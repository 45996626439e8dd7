/* The step sampler that every engine and the random control share. It draws from the worker's generator. */
#ifndef LOOPGP_GP_SAMPLE_H
#define LOOPGP_GP_SAMPLE_H

#include "gp/chain.h"

enum { MOST_ARGUMENT_VALUES = 32 };

/* The arguments worth trying for one operator on one loop. */
typedef struct {
  int most; /* how many it takes at most */
  int values[MOST_ARGUMENT_VALUES];
  int value_count;
} Choices;

Choices choices_at(State state, int op);
/* A transformation that may apply where the cursor stands. Returns false if there is none. */
bool sample_transformation(Worker *worker, State state, Step *step);
Step sample_move(Worker *worker);
/* A loop in the draft's focus: the one under the cursor, one a few moves away, or any, hot ones first. */
Cursor sample_loop(ChainBuilder *builder);
/* Adds a few moves and a transformation that applies after them. Returns false if it found none. */
bool sample_link(ChainBuilder *builder);
/* Fills an empty draft. The length ramps with `index`, from one link up to a limit that grows with the focus.
 */
void sample_chain(ChainBuilder *builder, int index);

#endif
