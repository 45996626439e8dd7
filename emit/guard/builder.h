/* A guard under construction: one growing conjunction, and what is known where it has held so far. */
#ifndef LOOPGP_EMIT_GUARD_BUILDER_H
#define LOOPGP_EMIT_GUARD_BUILDER_H

#include "emit/guard/guard.h"
#include "loopir/sets.h"

#include <isl/constraint.h>

/* A sum of multiples of parameters, with room for the limits of C's types. */
typedef struct {
  int64_t parameter[MAX_PARAMETERS];
  int64_t constant;
} Linear;

typedef struct {
  Arena *arena;
  Code *code;
  const Region *region;
  isl_ctx *isl;
  Arena *sets;                   /* owns isl objects, and is freed before their context */
  isl_basic_set *known;          /* parameter values that get past the conditions so far, and perhaps more */
  LIST(struct Survey *) surveys; /* extremes.c derives them from `known`; emptied when that changes */
  Bits ready;                    /* parameters that are safe to evaluate by now */
  Guard guard;
  int condition_count;
  int steadied_count; /* how many arrays the last require_steady_scan tested */
  const char *goal;   /* what the present conditions are to show, for a message */
  Refusal failure;    /* the first one; building goes on, to no effect */
} Builder;

/* builder.c */

void builder_fail(Builder *builder, Reason reason, Span where, const char *text);
/* Fails because no parameter values meet the goal. */
void builder_fail_goal(Builder *builder);
/* `condition` must bind at least as tightly as &&. */
void builder_add(Builder *builder, const char *condition);
void builder_declare(Builder *builder, const char *declaration);
const char *builder_flag(Builder *builder);
/* An empty Code for the statements that builder_run will be given. */
Code builder_statements(const Builder *builder);
/* Ends the present stage with these statements. */
void builder_run(Builder *builder, const Code *statements);
/* For a pin or a lone `sizeof`. */
const char *without_needless_parens(Arena *arena, const char *text);
const char *builder_operand(Builder *builder, const Node *node);

/* parameters.c */

/* The values that the types of the parameters allow, under any -D. */
isl_basic_set *parameters_by_type(const Builder *builder);
/* The type in which a parameter is printed, or NULL if -D could change it. */
const Type *parameter_fixed_type(const Builder *builder, int parameter);
bool parameter_is_sizeof(const Builder *builder, int parameter);
Bits parameters_inspected(const Region *region);
/* Adds whatever makes the parameter safe to evaluate. */
void parameter_prepare(Builder *builder, int parameter);
/* Prepares it first. */
const char *parameter_text(Builder *builder, int parameter);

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
void require_nonnegative(Builder *builder, Linear linear);
/* Demands that the parameter is at least -`limit` if `sign` is negative, else at most `limit`. */
void require_limit(Builder *builder, int parameter, int sign, int64_t limit);
void require_values(Builder *builder, isl_set *good);
void forbid_values(Builder *builder, isl_set *bad);
/* A condition that holds exactly for these values, given what is known; NULL if there is no simple one. */
const char *condition_for(Builder *builder, isl_set *values);

/* facts.c, fit.c and overlap.c */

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
