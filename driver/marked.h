/* What a run does about the blocks that are already in its file. An error sets the outcome's status. */
#ifndef LOOPGP_DRIVER_MARKED_H
#define LOOPGP_DRIVER_MARKED_H

#include "driver/outcome.h"
#include "emit/text/stamp.h"

/* --restore and --check. */
void restore_selected_blocks(Outcome *outcome);
void check_selected_blocks(Outcome *outcome);

/* The blocks of the outcome's file, each with its state and whether it is to be taken out. */
typedef struct {
  MarkedBlocks blocks;
  const BlockState *states;
  bool *goes;
} BlockChoice;

/* Chooses the selected nests that must be made anew, and what only they use. */
BlockChoice choose_stale_blocks(Outcome *outcome);
/* A message at the block's first line: its state, and then `more`. */
void tell_of_block(Outcome *outcome, const BlockChoice *choice, int index, Severity severity,
                   const char *more);

#endif
