/* Making a nest from a region, finding its loops, and naming them. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_NESTS_H
#define LOOPGP_LOOPIR_ANALYSIS_NESTS_H

#include "loopir/nest.h"

const Nest *nest_new(Arena *arena, const Body *body, const Tree *root, Bits expanded);
/* The root of the region's own loops. */
const Tree *tree_as_written(Arena *arena, const Region *region);
/* The region as written, with its dependences. Returns NULL after filling `why`. All that later steps cache
   about the region is released with `arena`. */
const Nest *nest_from_region(Arena *arena, const Region *region, Refusal *why);
/* The statements that this nest orders. Body steps make it differ from the lifted region. */
const Region *nest_region(const Nest *nest);
const Tree *nest_at(const Nest *nest, Cursor cursor);
/* Finds the first loop in preorder that derives from source loop L`number`. */
bool nest_find_loop(const Nest *nest, int number, Cursor *cursor);
/* Fills `cursors` with every loop in preorder, and returns how many there are. */
int nest_loops(const Nest *nest, Cursor cursors[MAX_NEST_LOOPS]);
/* The name of the innermost source counter that the loop moves in its busiest statement, or "once". */
const char *nest_counter_name(const Nest *nest, const Tree *loop);
/* A loop's label in the user's names, such as "i", "i/32" or "j+2*t jam 4". */
const char *nest_loop_label(Arena *arena, const Nest *nest, const Tree *loop);
/* The tree as indented text, a loop or a statement to a line. */
const char *nest_describe(Arena *arena, const Nest *nest);

#endif
