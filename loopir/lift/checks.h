/* What the guard settles before the nest, so that the walk can go on: that a check does not fail, and which
   function a pointer leads to. */
#ifndef LOOPGP_LOOPIR_LIFT_CHECKS_H
#define LOOPGP_LOOPIR_LIFT_CHECKS_H

#include "loopir/lift/state.h"

/* For an `if` with a fatal branch, whose condition gave `test`: has the guard see to it that this branch is
   never taken, and sets `other` to the other one, perhaps NULL. Returns false if no guard can. */
bool rule_out_failure(Lifter *l, const Node *node, const Test *test, const Node **other);
/* The same between statements, where the condition has not been evaluated yet. */
bool rule_out_failure_ahead(Lifter *l, const Node *node, const Node **other);
/* Whether the name means this function where the region starts. */
bool guard_may_name(const Lifter *l, const Function *function);
/* A function as a value, which is invariant if the guard can name it. */
Value evaluate_function_name(Lifter *l, const Node *node);
/* Walks each function that the pointer may lead to, and has the guard see to it that it leads to no other. */
Value evaluate_indirect_call(Lifter *l, const Node *call);

#endif
