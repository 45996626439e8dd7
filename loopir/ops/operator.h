/* The one table of steps, which the grammar, the search and --help all read. */
#ifndef LOOPGP_LOOPIR_OPS_OPERATOR_H
#define LOOPGP_LOOPIR_OPS_OPERATOR_H

#include "loopir/analysis/nests.h"

enum { MAX_ARGUMENTS = 4 };

typedef struct {
  int count;
  int values[MAX_ARGUMENTS];
} Arguments;

/* Where a program stands. */
typedef struct {
  const Nest *nest;
  Cursor cursor;
} State;

/* One application of a step. Steps may run on several threads at once, each with its own arenas. */
typedef struct {
  Arena *arena;   /* for the result, which may also share parts of the nest before */
  Arena *scratch; /* for what the caller may discard once the step returns */
  Bits allowed; /* operators, by index, that a step may use to enable itself when it would else do nothing */
  Arguments arguments;                /* a step that solves for missing ones leaves them here */
  int vector_bytes, vector_registers; /* of the target, for solved sizes */
  int64_t cache_bytes;                /* of its largest private cache */
  Refusal *why;                       /* NULL unless the reason is wanted */
} Attempt;

typedef struct {
  const char *name;
  const char *summary; /* one line for --help and the manual */
  bool is_move;
  bool changes_body;   /* it may need a new dependence analysis, so searches ration it */
  bool lifts_again;    /* it applies only to a nest as lifted; see grammar/trail.h */
  int max_arguments;   /* all are optional */
  int least, greatest; /* of each argument */
  const int *usual;    /* values worth trying, ascending */
  int usual_count;
  /* Changes `state` and returns true, or fills `why`, leaves `state` alone and returns false. A new nest is
   * legal. */
  bool (*apply)(Attempt *attempt, State *state);
  /* A quick look at the shape: false if the step is sure to do nothing here. */
  bool (*may_apply)(const State *state);
  /* The most arguments that make sense here, and the greatest value; NULL where the table's limits do. */
  void (*limits)(const State *state, int *count, int *greatest);
} Operator;

int operator_count(void);
const Operator *operator_at(int index);
/* Returns its index, or -1. */
int operator_find(const char *name, size_t length);

#endif
