/* A guard under construction: one growing conjunction, and what is known where it has held so far. */
#ifndef LOOPGP_EMIT_GUARD_BUILDER_H
#define LOOPGP_EMIT_GUARD_BUILDER_H

#include "emit/guard/guard.h"
#include "emit/runtime/helpers.h"
#include "loopir/sets.h"

#include <isl/constraint.h>

/* A sum of multiples of parameters, with room for the limits of C's types. */
typedef struct {
  int64_t parameter[MAX_PARAMETERS];
  int64_t constant;
} Linear;

typedef struct {
  const Node *node;
  const Linear *nonnegative; /* what it says, if a stricter test of the same sum may take its place */
} Condition;

typedef struct {
  Arena *arena;
  Code *code;
  const Region *region;
  isl_ctx *isl;
  Arena *sets;                   /* owns isl objects, and is freed before their context */
  isl_basic_set *known;          /* parameter values that get past the conditions so far, and perhaps more */
  LIST(struct Survey *) surveys; /* extremes.c derives them from `known`; emptied when that changes */
  Bits ready;                    /* parameters that are safe to evaluate by now */
  bool has_narrow_vectors;
  Nodes declarations, stages;
  const Node *flag;           /* the int that carries the verdict between stages, if there are any */
  LIST(Condition) conditions; /* those from `stage_start` on follow the last stage */
  int stage_start;
  const Node *choice; /* a trial's, which waits for the cheap tests: it goes before a stage, or last */
  int safety_count;   /* of the conditions and stages that are not only for profit */
  int steadied_count, spared_count; /* how many arrays require_steady_scan has tested, in its two ways */
  const char *goal;                 /* what the present conditions are to show, for a message */
  Refusal failure;                  /* the first one; building goes on, to no effect */
} Builder;

/* builder.c */

void builder_fail(Builder *builder, Reason reason, Span where, const char *text);
/* Fails because no parameter values meet the goal. */
void builder_fail_goal(Builder *builder);
/* Leaves out what has been tested before. */
void builder_add(Builder *builder, const Node *condition);
/* A test without which the fast path is still correct. Nothing may be concluded from it. */
void builder_add_for_profit(Builder *builder, const Node *condition);
/* A variable with a fresh name. */
const Node *builder_name(Builder *builder, const Type *type, const char *wish);
void builder_declare(Builder *builder, const Node *name, const char *declaration, const Node *initializer);
const Node *builder_call(Builder *builder, const Type *type, Helper helper, Nodes arguments);
const Node *builder_flag(Builder *builder);
/* Adds a stage: a block that runs if all has held so far, and may clear the flag. */
void builder_run(Builder *builder, Nodes statements);
/* A piece of the user's code; fails if it cannot be printed. */
const Node *builder_operand(Builder *builder, const Node *node);
Guard builder_finish(Builder *builder);

/* asserts.c. An enabled `assert` may be all that keeps the original from a bad read. */

/* Fails unless the original evaluates the loads and divisions in `expression` before any assert. */
void require_before_asserts(Builder *builder, const Node *expression);
/* Fails if the region has an assert, since the guard is to read all of `table`. */
void require_no_asserts(Builder *builder, const Node *table);

/* parameters.c */

/* The values that the types of the parameters allow, under any -D. */
isl_basic_set *parameters_by_type(const Builder *builder);
/* Those of the known values that the types of this build allow; with `has_values`, its constants too. */
isl_basic_set *parameters_in_this_build(const Builder *builder, bool has_values);
/* The type in which a parameter is printed, or NULL if it comes from a macro. */
const Type *parameter_fixed_type(const Builder *builder, int parameter);
bool parameter_is_sizeof(const Builder *builder, int parameter);
Bits parameters_inspected(const Region *region);
/* Adds whatever makes the parameter safe to evaluate. */
void parameter_prepare(Builder *builder, int parameter);
/* Prepares it first. */
const Node *parameter_node(Builder *builder, int parameter);

/* inspections.c */

/* Adds the stage that computes this parameter, and any other that the same pass over the elements gives. */
void inspection_run(Builder *builder, const Inspection *inspection);

/* require.c. Sets of parameter values have no dimensions. Functions take the isl objects that they are given.
 */

Linear linear_from_affine(const Affine *affine);
Linear linear_add(Linear a, int64_t factor, Linear b);
Bits linear_parameters(const Linear *linear);
/* `linear` over a set space of `depth` dimensions. */
isl_aff *linear_to_isl(const Builder *builder, const Linear *linear, int depth);
/* Ignores the dimensions, and saturates the constant at LARGEST_CONSTANT. False if a coefficient is too
 * large. */
bool linear_from_constraint(isl_constraint *constraint, Linear *linear);
/* Beyond this, a constant would spoil the exactness of the guard's arithmetic. */
#define LARGEST_CONSTANT INT64_C(10000000000000)

isl_basic_set *domain_set(const Builder *builder, const Domain *domain);
/* The parameter values for which the set has a point. */
isl_set *where_not_empty(isl_set *set);
bool is_known(const Builder *builder, isl_set *values);
bool is_known_nonnegative(const Builder *builder, const Linear *linear);
/* The test `linear >= 0`. */
const Node *nonnegative_condition(Builder *builder, Linear linear);
void require_nonnegative(Builder *builder, Linear linear);
/* Demands that the parameter is at least -`limit` if `sign` is negative, else at most `limit`. */
void require_limit(Builder *builder, int parameter, int sign, int64_t limit);
void require_values(Builder *builder, isl_set *good);
void forbid_values(Builder *builder, isl_set *bad);
/* A condition that holds exactly for these values, given what is known; NULL if there is no simple one. */
const Node *condition_for(Builder *builder, isl_set *values);

/* work.c */

const Statement *busiest_statement(const Region *region);
void require_work(Builder *builder, const Statement *statement, Thresholds work);
/* NULL if threads pay wherever the fast path does. */
const Node *team_condition(Builder *builder, const LoopNeeds *needs, Thresholds work);

/* facts.c, fit.c, steady_scan.c and overlap.c */

/* Whether it limits a product of parameters, which may itself be the expression of a later parameter. */
bool fact_is_about_product(const Fact *fact);
void require_fact(Builder *builder, const Fact *fact);
void require_fit(Builder *builder, int array);
/* A store that lowers a loaded bound makes the original read less than a scan would. So before one, this
   tests what may steer it against the stores whose range needs none of the `pending` inspected parameters. */
void require_steady_scan(Builder *builder, Bits pending);
/* Rows are inspected only where that is cheap beside `busiest`, unless it is NULL. */
void require_no_overlap(Builder *builder, const Statement *busiest);

#endif
