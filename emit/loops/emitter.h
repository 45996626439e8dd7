/* The state shared by the parts that write a nest's loops. Each axis of loopir/analysis/order.h is scanned on
   its own by isl's AST generator, with the axes around it as parameters "c0", "c1", ..., so that every loop
   of the nest stays one place in the code for its pragmas and declarations. */
#ifndef LOOPGP_EMIT_LOOPS_EMITTER_H
#define LOOPGP_EMIT_LOOPS_EMITTER_H

#include "emit/loops/loops.h"
#include "emit/loops/sum.h"
#include "loopir/analysis/kernel.h"
#include "loopir/analysis/order.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/threading.h"

#include <isl/ast.h>

typedef struct {
  Sum low, extent;
} Extent;

/* Room for values, on the stack if it is small and of fixed size, and else in the heap. */
typedef struct {
  const char *name, *element_type;
  Extent dimensions[MAX_REFERENCE_DIMENSIONS + MAX_AXES];
  int dimension_count;
  int64_t stack_elements; /* 0 in the heap */
  bool is_per_thread;
  const char *heap_name;
} Buffer;

typedef struct {
  const Lifetime *lifetime;
  Housing housing;
  const char *name;
  Buffer *buffer;             /* NULL for a plain variable */
  int counters[MAX_COUNTERS]; /* the open ones, in the buffer's order */
} Temporary;

/* A kernel's iterations in which all its jammed blocks are full and nothing else in its run has an instance.
 */
typedef struct {
  Kernel kernel;
  int lanes;      /* a depth, or -1 */
  isl_set *space; /* convex, over the axes before the points */
} FullBlocks;

typedef struct {
  Reference reference;
  const FullBlocks *blocks;
  int loop; /* it is filled before this one */
  Buffer buffer;
} Packing;

typedef struct {
  const char *wish, *name;
} KnownName;

typedef struct {
  const char *request; /* the axis and the sets, as text */
  isl_ast_node *loops;
} Scanned;

typedef struct {
  Arena *arena;
  Code *code;
  isl_ctx *isl;
  const FlatNest *flat;
  const Region *region;
  const Plan *plan;
  LoopNeeds *needs;
  Refusal *why;
  bool has_failed;

  Basis bases[MAX_STATEMENTS];
  Axes axes[MAX_STATEMENTS];
  isl_set *spaces[MAX_STATEMENTS]; /* each statement's instances, by the values of its axes */
  Temporary *temporaries;          /* by lifetime */
  Bits laneless;                   /* statements whose lanes would share one buffer */
  LIST(FullBlocks) blocks;
  LIST(Packing) packings;
  LIST(KnownName) names;
  LIST(Scanned) scanned;
  isl_set *too_low; /* from guard_too_low, once it is needed */

  const Type *index_type;
  const char *parameter_locals[MAX_PARAMETERS]; /* for those that are worth computing once */
  Bits used_parameters, used_locals;
  bool is_outside; /* the text goes before the block that declares those locals */
  double parameter_limit;

  /* Where the code being written stands. */
  Sum values[MAX_AXES];
  const char *variables[MAX_AXES + 2];
  int variable_positions[MAX_AXES + 2];
  int variable_count;
  int last_loop_position; /* the axis of the `for` that a scan closed last */
  bool is_in_team;
  Reductions tables; /* whose updates go to `table_names` */
  const char *table_names[MAX_REDUCTIONS];
} Emitter;

/* context.c */
void emitter_fail(Emitter *e, const char *text);
/* Takes the set, and frees it with the emitter's arena. Every set passed between these parts is borrowed. */
isl_set *kept(Emitter *e, isl_set *set);
/* The values of the axis at `position`, with the axes before it as parameters. */
isl_set *axis_values(Emitter *e, isl_set *space, int position);
/* A set of axis values, as a condition on parameters. */
isl_set *as_condition(Emitter *e, isl_set *values, int position);
isl_set *both(Emitter *e, isl_set *a, isl_set *b);
bool implies(isl_set *a, isl_set *b);
/* Opens a block for declarations, unless the caller's code is alone in one. Pass the result to scope_close.
 */
bool scope_open(Emitter *e, bool is_alone);
void scope_close(Emitter *e, bool is_open);
/* A name that no variable now in scope has. */
const char *variable_name(Emitter *e, const char *wish);
/* The user's name for the counter that the axis runs over, where that is safe, else one like it. */
const char *axis_name(Emitter *e, Axis axis, Bits statements);
const char *counter_name(const Emitter *e, int loop);
/* Has the guard test a condition before any other. */
void add_pin(Emitter *e, const char *pin);
void pin_type(Emitter *e, int statement, const Node *node);

/* expression.c */
Sum parameter_sum(Emitter *e, int parameter);
/* Both note how large the value can get. */
const char *sum_text(Emitter *e, Sum sum);
const char *sum_operand(Emitter *e, Sum sum);
Sum sum_extreme(Emitter *e, Helper which, const Sum *sums, int count);
Sum sum_floor(Emitter *e, Sum sum, int64_t divisor);
/* Borrow `expression`. The sum is multiplied by `sign`. */
Sum expression_sum(Emitter *e, isl_ast_expr *expression, int sign);
const char *expression_condition(Emitter *e, isl_ast_expr *expression);
/* NULL if the context implies the condition. */
const char *condition_text(Emitter *e, isl_set *condition, isl_set *context);
/* The least or greatest of one-dimensional `values`, where `context` holds and they are not empty. */
Sum values_extreme(Emitter *e, isl_set *values, isl_set *context, bool is_greatest, int sign);

/* scan.c */
typedef struct Scan Scan;
struct Scan {
  int position;
  const char *name;
  bool is_downward; /* the variable holds minus the axis */
  int unroll;
  bool unrolls_if_short;
  isl_set *const *cells; /* disjoint sets of the axis's values */
  int cell_count;
  bool is_shared_out; /* by `pragma`, which must then be met exactly once */
  bool may_collapse;
  /* The line to stand before a loop over that cell, or NULL. */
  const char *(*pragma)(Emitter *e, const Scan *scan, int cell);
  /* For an unrolled loop over that cell: its statements, if their accumulators can be parted; else none. */
  Bits (*accumulators)(Emitter *e, const Scan *scan, int cell, isl_set *context, Reductions *reductions);
  void (*body)(Emitter *e, const Scan *scan, isl_set *context, bool is_alone);
  void *data;
};
void scan_axis(Emitter *e, const Scan *scan, isl_set *context, bool is_alone);
/* Writes "for (name = first; name < end; name++) {" over a fixed count, and returns the variable. */
Sum counted_loop_open(Emitter *e, const char *name, int count, const char *pragma);
void counted_loop_close(Emitter *e);

/* instance.c */
typedef struct {
  const Node *node;
  const char *text;
} Replacement;
typedef LIST(Replacement) Replacements;
Sum affine_sum(Emitter *e, int statement, const Affine *a);
/* The text of one of the statement's accesses, on its own. */
const char *access_text(Emitter *e, int statement, const Access *access);
void emit_instance(Emitter *e, int statement, Replacements replacements, bool is_alone);

/* buffer.c */
/* Takes one-dimensional values that depend on the parameters alone. */
Extent extent_of(Emitter *e, isl_set *values, bool is_outside);
/* Chooses stack or heap. `outside` are the extents as the guard can compute them. */
void buffer_place(Emitter *e, Buffer *buffer, const Type *element, const Sum *outside, int home,
                  bool may_use_stack);
void buffer_declare(Emitter *e, const Buffer *buffer);
/* The subscripts are taken relative to each dimension's `low`. */
const char *buffer_element(Emitter *e, const Buffer *buffer, const Sum *subscripts);

/* temporaries.c */
void temporaries_prepare(Emitter *e);
/* Those that live in the loop's body, or at the root for -1; or the local ones of some statements. Both open
   a scope if they declare anything, in which what follows is alone. */
bool declare_housed(Emitter *e, int home, bool *is_alone);
bool declare_local(Emitter *e, Bits statements, bool *is_alone);
bool houses_any(const Emitter *e, int home);
const Temporary *temporary_of(const Emitter *e, int statement, int array);
/* The temporary's variable, or with an access, its element, in the present iteration. */
const char *temporary_text(Emitter *e, const Temporary *temporary, int statement, const Access *access);

/* blocks.c */
void blocks_prepare(Emitter *e);
/* Whether two references of the kernel are sure never to meet within one execution of its full blocks. */
bool references_are_apart(Emitter *e, const FullBlocks *blocks, const Reference *a, const Reference *b);
/* From the statement's axes before the points, within `space`, to the places that the access touches. */
isl_map *places_by_axes(Emitter *e, int statement, const Access *access, isl_set *space);

/* pack.c */
void packings_prepare(Emitter *e);
/* Declares and fills the loop's buffers, in a scope if there are any. */
bool emit_packings(Emitter *e, int loop, isl_set *context, bool *is_alone);
/* The buffer's element for the reference in the present iteration, or NULL if it is not packed. */
const char *packed_text(Emitter *e, const FullBlocks *blocks, const Reference *reference);

/* registers.c */
/* One execution of the full blocks; the inner loop, if there is one, runs from `first` to `last`, at least
 * once. */
void emit_full_blocks(Emitter *e, const FullBlocks *blocks, Sum first, Sum last, bool is_downward,
                      const char *name);

/* partials.c */
typedef struct {
  const Reductions *reductions;
  int count, first_table;
  const char *names[MAX_REDUCTIONS][MAX_PARTIALS]; /* the first is the variable itself */
} Partials;
/* Declares them, makes a copy of the body use its own, and adds them to the variables. */
Partials partials_open(Emitter *e, Bits statements, const Reductions *reductions, int count);
void partials_select(Emitter *e, const Partials *partials, int copy);
void partials_close(Emitter *e, const Partials *partials);

/* pragmas.c */
const char *update_sign(Update update);
/* What the statements call a scalar reduction's variable. */
const char *reduction_name(const Emitter *e, Bits statements, const Reduction *reduction);
/* The clauses, each after a space, for the scalars among the reductions. */
const char *reduction_clauses(Emitter *e, Bits statements, const Reductions *reductions);
/* `clauses` may be empty. */
const char *simd_pragma(Emitter *e, Bits statements, const char *clauses);
const char *simd_length_clause(const Emitter *e, Bits statements);
const char *sharing_pragma(Emitter *e, int loop, const Reductions *reductions, bool is_simd);
/* Starts a parallel region with each thread's partial tables, and ends it after adding them up. */
void team_open(Emitter *e, const Reductions *reductions);
void team_close(Emitter *e);

/* walk.c */
void emit_root(Emitter *e);

#endif
