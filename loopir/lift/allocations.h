/* Storage that lives and dies inside one statement: blocks from malloc, and arrays of variable length. */
#ifndef LOOPGP_LOOPIR_LIFT_ALLOCATIONS_H
#define LOOPGP_LOOPIR_LIFT_ALLOCATIONS_H

#include "loopir/lift/state.h"

/* Has the guard limit its size, so that the blocks of all threads fit where the original's one did. */
Value allocate_block(Lifter *l, const Node *call, const Value *arguments);
/* Whether a condition that has just been evaluated holds only where an allocation has failed. */
bool tells_of_no_memory(Lifter *l, const Node *condition);
void free_block(Lifter *l, const Node *call, Value pointer);
/* Gives up if `value`, which `store` puts in memory, points into a block. */
void refuse_kept_block(Lifter *l, const Node *store, const Value *value);
/* Ends a statement. A block that it has not freed makes the body of its loop one statement. */
void close_blocks(Lifter *l);

/* Runs a declaration of arrays of variable length, and has the guard see that they fit on any stack. */
void run_variable_arrays(Lifter *l, const Node *declaration);
/* The declarations in it, if each array's copies could be sized from its accesses instead; else `node`. */
const Node *without_lengths(const Node *node);
/* Keeps such an array's declaration with its uses, unless all of them are plain. */
void check_variable_array(Lifter *l, const Base *base, Reference *const *references, int count);

#endif
