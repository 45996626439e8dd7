/* The state of a search between two generations, in a file. Its name is a hash of all that decides the
   search's course, so a search resumes only from its own file. A failure is left in the run's
   checkpoint_problem. */
#ifndef LOOPGP_GP_CHECKPOINT_H
#define LOOPGP_GP_CHECKPOINT_H

#include "gp/run.h"

/* Replaces the file in one step. */
void checkpoint_save(Run *run);
/* Leaves a run that has only scored its original as it is, unless a whole and intact file is there. */
void checkpoint_load(Run *run);

#endif
