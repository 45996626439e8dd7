/* What the tests of data inside a statement leave certain. The cost model and emit/ both read it. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_CONDITIONS_H
#define LOOPGP_LOOPIR_ANALYSIS_CONDITIONS_H

#include "loopir/analysis/kernel.h"

/* The sets are of the statement's accesses, as far as they fit. */
typedef struct {
  /* Those that may be made although their conditions fail, as the original is certain to use the element
     anyway. A store must then write back the value that it found. */
  Bits covered;
  /* Those whose subscript is a sum of ints that only a branch computes. gcc makes no vectors of such a one,
     unless it is computed in `long`, which gives the same value. */
  Bits narrow_sums;
  /* If the statement is `if (test) action`, and the test can be made apart from the action; else NULL. */
  const Node *test, *action;
  Bits test_counters; /* that its value depends on */
  Bits behind_test;   /* those that the action is certain to make */
} Conditions;

/* One for each of the body's statements, cached in it. */
const Conditions *conditions_of(const Body *body);

static inline bool accesses_have(Bits set, const Statement *statement, const Access *access) {
  return access - statement->accesses < 64 && bits_has(set, (int)(access - statement->accesses));
}

/* The depths of the loops along which the statement's test may change; all if it has none. */
Bits test_depths(const Conditions *conditions, const Basis *basis);

/* Where the code for a kernel makes its statement's test (loop unswitching). */
typedef enum {
  TEST_INSIDE,    /* in each instance, if there is one at all */
  TEST_EACH_STEP, /* for all lanes and copies of one iteration of the inner loop */
  TEST_ONCE       /* before the inner loop */
} TestPlace;

/* `conditions` and `basis` are the leader's, and `lanes` is a depth or -1. */
TestPlace kernel_test_place(const Kernel *kernel, const Conditions *conditions, const Basis *basis,
                            int lanes);
/* Whether code with its test at `place` may hold the element in a local, as if the access were certain. */
bool access_is_sure(const Conditions *conditions, TestPlace place, const Statement *statement,
                    const Access *access);

#endif
