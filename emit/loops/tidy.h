/* Small passes that make generated code read as if a person had written it. */
#ifndef LOOPGP_EMIT_LOOPS_TIDY_H
#define LOOPGP_EMIT_LOOPS_TIDY_H

#include "ast/names.h"
#include "ast/node.h"
#include "loopir/region.h"

/* tidy.c. Drops needless blocks and braces, tests that are constant and declarations that nothing uses, and
   joins a declaration with its first assignment. Takes a block and returns one. */
const Node *tidy_block(Arena *arena, const Region *region, const Node *block);
/* repeats.c. Computes once, under a name, each loop bound and each place in a buffer that is repeated. */
const Node *name_repeats(Arena *arena, Names *names, const Node *block);

#endif
