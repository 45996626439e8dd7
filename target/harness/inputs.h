/* The variables that a region's text needs from around it, so that it can run in a function of its own. */
#ifndef LOOPGP_TARGET_HARNESS_INPUTS_H
#define LOOPGP_TARGET_HARNESS_INPUTS_H

#include "loopir/region.h"
#include "target/harness/runtime/tables.h"

/* A declaration that is in scope where the region starts. */
typedef struct {
  const Var *variable; /* NULL where it declares types or enum constants */
  const Node *node;    /* then that statement; else the initializer of a constant, or NULL */
  bool is_used;
  int input; /* its index among the inputs, or -1 */
} Declaration;

/* A variable whose value the harness invents. */
typedef struct {
  const Var *variable;
  bool is_local;   /* declared in the function */
  bool lives_on;   /* its value after the region matters */
  bool is_scratch; /* a pointer to a block of its own, whose contents after the region do not matter */
  bool is_length;  /* the length of an array of variable length mentions it */
} Variable;

typedef struct {
  const Region *region;
  LIST(Declaration) scope; /* in order */
  LIST(Variable) variables;
} Inputs;

/* `rewritten` is the region that the new text was made from; it may be `region`. */
const Inputs *inputs_find(Arena *arena, const Region *region, const Region *rewritten);

/* Where an lvalue such as `grid->size[1]` is, or where a pointer leads. False unless that is a fixed path
   from an input. */
bool inputs_place(const Inputs *inputs, const Node *lvalue, Place *place);
bool inputs_target(const Inputs *inputs, const Node *pointer, Place *place);

/* Whether the array is the block of an input that `is_scratch`. */
bool inputs_own_scratch(const Inputs *inputs, const Array *array);

/* What is left of a type under any arrays. */
const Type *type_innermost(const Type *type);
bool type_has_variable_length(const Type *type);

#endif
