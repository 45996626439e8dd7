/* Statements that only copy pointers from one variable to another, as a swap does, run on symbols. */
#ifndef LOOPGP_LOOPIR_LIFT_SHUFFLES_H
#define LOOPGP_LOOPIR_LIFT_SHUFFLES_H

#include "ast/ast.h"

enum { MAX_SHUFFLED = 24 };

/* What `variable` held at the start, or its address. */
typedef struct {
  const Var *variable;
  bool is_address;
} Held;

/* The variables that have been read or assigned so far, those of callees too. */
typedef struct {
  const Var *variables[MAX_SHUFFLED];
  Held values[MAX_SHUFFLED];
  int count;
} Shuffle;

/* Returns false, and leaves `shuffle` undefined, if the statement does anything else. */
bool shuffle_run(Shuffle *shuffle, const Node *statement);
Held shuffle_value(const Shuffle *shuffle, const Var *variable);

#endif
