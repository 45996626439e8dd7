/* Loops over every m-th point of a grid, from a start that depends on a remainder, as in a red-black sweep.
   With j = e + m * t for a counter t, bounds and subscripts are affine, and the colours never meet. */
#ifndef LOOPGP_LOOPIR_LIFT_RESIDUES_H
#define LOOPGP_LOOPIR_LIFT_RESIDUES_H

#include "loopir/lift/lifter.h"

/* Notes that symbol `id` is `dividend` modulo a constant; with `may_be_negative`, as C's `%` takes it. */
void note_residue(Lifter *l, int id, Value dividend, const Poly *modulus, bool may_be_negative);

/* For `(i + colour) % 2 == 0 ? 1 : 2` and its like: the value, or NULL. `test` held for `a`, on `path`. */
const Poly *choose_by_parity(Lifter *l, const Poly *a, const Poly *b, const Test *test, const Path *path);

/* For `for (j = 1 + (i + colour) % 2; ...; j += 2)`. Sets the loop's phase before it has a counter. */
void find_phase(Lifter *l, Loop *loop);
/* The constraint that the loop has begun, given its counter. */
const Poly *phase_start(Lifter *l, const Loop *loop);

/* For a body that is all under `if ((i + j) % 2 == colour)`, or skipped by the opposite test. Moves the open
   loop to the iterations that pass, and returns what they run; or returns NULL and changes nothing. */
const Node *enter_colour(Lifter *l, Loop *loop);

#endif
