/* The user's comments, carried along with the statements and loops that they stand by. */
#ifndef LOOPGP_EMIT_LOOPS_COMMENTS_H
#define LOOPGP_EMIT_LOOPS_COMMENTS_H

#include "ast/node.h"
#include "loopir/region.h"

/* Zero holds none. Each comment is put once. */
typedef struct {
  Arena *arena;
  const Region *region;
  LIST(struct Comment) list;
} Comments;

Comments comments_of(Arena *arena, const Region *region);
/* These add to `block`. `sources` are source loops, by their indices. */
void comments_before_loop(Comments *comments, Bits sources, Nodes *block);
/* `code` is what has become of the statement. */
void comments_around(Comments *comments, int statement, const Node *code, Nodes *block);
void comments_left_over(Comments *comments, Nodes *block);

#endif
