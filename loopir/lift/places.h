/* Addresses back to C lvalues, for the loads that the guard repeats. */
#ifndef LOOPGP_LOOPIR_LIFT_PLACES_H
#define LOOPGP_LOOPIR_LIFT_PLACES_H

#include "loopir/lift/lifter.h"

/* Names for varying symbols. */
typedef struct {
  int symbol;
  const Node *node;
} Spelled;
typedef LIST(Spelled) Spellings;

/* A conversion between integer types, without the generated casts that it makes needless. */
const Node *spell_cast(Lifter *l, const Type *type, const Node *node);
/* `poly` as a `long`, right modulo its range; NULL if one of its varying symbols has no spelling. */
const Node *spell_poly(Lifter *l, const Poly *poly, const Spellings *names);
/* Takes the index of an element of `type` out of `*offset`, which is left with the bytes within it. */
const Poly *take_index(Lifter *l, const Type *type, const Poly **offset);
/* The part of the lvalue `whole` that has this type and starts `offset` bytes into it, or NULL. */
const Node *spell_part(Lifter *l, const Node *whole, const Poly *offset, const Type *type,
                       const Spellings *names);
/* `pointer[index]` */
const Node *spell_element(Lifter *l, const Node *pointer, const Node *index);

#endif
