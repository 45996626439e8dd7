/* The state shared by the parts that write a nest's loops. Each axis of loopir/analysis/order.h is scanned on
   its own by isl's AST generator, with the axes around it as parameters "c0", "c1", ..., so that every loop
   of the nest stays one place in the code for its pragmas and declarations. */
#ifndef LOOPGP_EMIT_LOOPS_EMITTER_H
#define LOOPGP_EMIT_LOOPS_EMITTER_H

#include "emit/loops/comments.h"
#include "emit/loops/loops.h"
#include "emit/loops/sum.h"
#include "loopir/analysis/conditions.h"
#include "loopir/analysis/order.h"
#include "loopir/analysis/storage.h"
#include "loopir/analysis/turns.h"

#include <isl/ast.h>

typedef struct {
  Sum low, extent;
  bool may_be_empty;
} Extent;

/* Room for values, on the stack if it is small and of fixed size, and else in the heap. */
typedef struct {
  const char *name, *element_type;
  const Type *element;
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
  const Var *variable;
  const char *name;
} OwnName;

typedef struct {
  const Node *old, *replacement;
} Replacement;
typedef LIST(Replacement) Replacements;

typedef struct {
  Arena *arena;   /* of the tree */
  Arena *scratch; /* owns isl's objects */
  Code *code;
  isl_ctx *isl;
  const FlatNest *flat;
  const Region *region;
  const Plan *plan;
  LoopStyle style;
  Loops *result;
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
  LIST(OwnName) own_names;
  LIST(Scanned) scanned;
  Comments comments;
  isl_set *given;   /* the parameter values with which the loops start */
  isl_set *too_low; /* from guard_too_low, once it is needed */

  const Type *index_type;
  const Node *parameter_locals[MAX_PARAMETERS]; /* for those that are worth computing once */
  Bits used_parameters;
  bool is_outside; /* the expression goes before the block that declares those locals */
  double parameter_limit;
  int64_t own_limits[MAX_PARAMETERS]; /* lower ones, or 0 */

  /* Where the code being written stands. */
  Nodes statements; /* of the innermost open block */
  Sum values[MAX_AXES];
  const char *variables[MAX_AXES + 2];
  int variable_positions[MAX_AXES + 2];
  int variable_count;
  int last_loop_position; /* the axis of the `for` that a scan closed last */
  bool is_in_team;
  bool is_in_remainder; /* whose last axes have changed places */
  bool is_in_blocks;    /* the code for full ones */
  Bits tested;          /* statements whose tests the code around has made */
  Reductions tables;    /* whose updates go to `table_names` */
  const char *table_names[MAX_REDUCTIONS];
  const Node *nan_flags[MAX_REDUCTIONS]; /* for an extreme among them that lets a NaN in; else NULL */
  const Replacements *row_pointers;      /* by statement, in the innermost loop; or NULL */
} Emitter;

/* context.c */
void emitter_fail(Emitter *e, const char *text);
/* Takes the set, and frees it with the emitter. Every set passed between these parts is borrowed. */
isl_set *kept(Emitter *e, isl_set *set);
/* The values of the axis at `position`, with the axes before it as parameters. */
isl_set *axis_values(Emitter *e, isl_set *space, int position);
/* A set of axis values, as a condition on parameters. */
isl_set *as_condition(Emitter *e, isl_set *values, int position);
isl_set *both(Emitter *e, isl_set *a, isl_set *b);
bool implies(isl_set *a, isl_set *b);
/* Has the guard test a condition before any other. */
void add_pin(Emitter *e, const Node *pin);

/* statements.c. Blocks may be opened freely, since emit/loops/tidy.c drops those that are needless. */
typedef struct {
  const char *words; /* NULL for no directive */
  Nodes clauses;
  const char *macro; /* or a macro that stands for one */
} Directive;

/* A loop's variable runs from `first` by `step`, while it compares with `bound` by `comparison`. */
typedef struct {
  const char *name;
  const Node *first; /* NULL where the variable is declared and set already */
  Op comparison;
  const Node *bound;
  int64_t step;
} LoopControl;

void put(Emitter *e, const Node *statement);
/* Returns the block that was open, for scope_close, which returns the new one without putting it. */
Nodes scope_open(Emitter *e);
const Node *scope_close(Emitter *e, Nodes outer);
/* Keeps the compiler from restructuring the loop around it. */
void put_keep_loop(Emitter *e);
void put_assignment(Emitter *e, const Node *target, const Node *value);
/* `declarator` holds the name, as "*const p" does. */
void put_declaration(Emitter *e, const char *specifiers, const char *declarator, const Node *name,
                     const Node *initializer);
/* Declares a constant of the index type. */
const Node *put_constant(Emitter *e, const char *name, const Node *value);
/* `condition` may be NULL, and `otherwise` too. */
void put_if(Emitter *e, const Node *condition, const Node *then, const Node *otherwise);
void put_loop(Emitter *e, Directive directive, LoopControl control, const Node *body);
/* Its variable runs from zero. */
void put_counted_loop(Emitter *e, Directive directive, const char *name, int count, const Node *body);
const Node *index_name(Emitter *e, const char *name);
Sum counted_variable(Emitter *e, const char *name, int count);

/* naming.c */
/* A name that no variable now in scope has. */
const char *variable_name(Emitter *e, const char *wish);
/* The user's name for the counter that the axis runs over, where that is safe, else one like it. */
const char *axis_name(Emitter *e, Axis axis);
const char *counter_name(const Emitter *e, int loop);
/* The name under which the loops declare their own copy of one of the user's variables. */
const char *own_name(Emitter *e, const Var *variable);
/* Whether a new variable of that name would hide the user's. */
bool is_in_sight(const Emitter *e, const Var *variable);
/* The word that the array's name starts with, or `otherwise`. */
const char *array_stem(const Emitter *e, int array, const char *otherwise);

/* expression.c */
Sum parameter_sum(Emitter *e, int parameter);
/* Lowers the limit on the parameters so that the value fits the index type. */
void sum_must_fit(Emitter *e, Sum sum);
/* Does that too. */
const Node *sum_node(Emitter *e, Sum sum);
/* The sum as one term, which is known to lie between zero and `extent`. */
Sum sum_within(Emitter *e, Sum sum, Sum extent);
/* Borrow `expression`. The sum is multiplied by `sign`. */
Sum expression_sum(Emitter *e, isl_ast_expr *expression, int sign);
const Node *expression_condition(Emitter *e, isl_ast_expr *expression);
/* NULL if the context implies the condition. */
const Node *condition_node(Emitter *e, isl_set *condition, isl_set *context);
/* The least or greatest of one-dimensional `values`, where `context` holds and they are not empty. */
Sum values_extreme(Emitter *e, isl_set *values, isl_set *context, bool is_greatest, int sign);

/* An innermost upward loop, ready to be written. */
typedef struct {
  int position;
  const char *name;
  Sum first, last;
  Directive directive;
  const Node *body;
} VectorLoop;

/* scan.c */
typedef struct Scan Scan;
struct Scan {
  int position;
  const char *name;
  bool is_downward; /* the variable holds minus the axis */
  int stride;       /* or this many times the axis, unless it is 0 */
  int unroll;
  bool unrolls_if_short;
  isl_set *const *cells; /* disjoint sets of the axis's values */
  int cell_count;
  bool is_shared_out; /* by `directive`, which must then be met exactly once */
  bool is_relayed;    /* or rather, each thread runs its share in its turn */
  bool may_collapse;
  /* To stand before a loop over that cell. */
  Directive (*directive)(Emitter *e, const Scan *scan, int cell);
  /* For an unrolled loop over that cell: its statements, if their accumulators can be parted; else none. */
  Bits (*accumulators)(Emitter *e, const Scan *scan, int cell, isl_set *context, Reductions *reductions);
  /* Puts calls in the place of an upward loop over that cell, or returns false. */
  bool (*as_calls)(Emitter *e, const Scan *scan, int cell, isl_set *context, Sum first, Sum last);
  /* To call before a loop over that cell; see load_row_pointers. */
  const Replacements *(*row_pointers)(Emitter *e, const Scan *scan, int cell, isl_set *context);
  /* A test that holds for all of a loop over that cell or for none, and is now among `tested`; or NULL. */
  const Node *(*invariant_test)(Emitter *e, const Scan *scan, int cell, isl_set *context);
  /* Puts the loop over that cell so that its stores are aligned, or returns false. */
  bool (*put_aligned)(Emitter *e, const Scan *scan, int cell, isl_set *context, const VectorLoop *loop);
  void (*body)(Emitter *e, const Scan *scan, isl_set *context);
  void *data;
};
void scan_axis(Emitter *e, const Scan *scan, isl_set *context);
/* The variable takes `stride` times each value from `first` to `last`, `step` apart. */
LoopControl loop_control(Emitter *e, const char *name, Sum first, Sum last, int64_t step, int64_t stride);
/* What a Scan's `stride` should be for the axis. */
int axis_stride(const Emitter *e, Axis axis);

/* instance.c */
Sum affine_sum(Emitter *e, int statement, const Affine *a);
/* One of the statement's accesses, on its own. */
const Node *access_node(Emitter *e, int statement, const Access *access);
/* The test of a statement that has one in its Conditions. */
const Node *test_node(Emitter *e, int statement);
/* One instance of each, in order, in the present block. `replacements` is by statement, or NULL. One of
   several copies in a block declares no bindings if it can do without. */
void emit_instances(Emitter *e, Bits statements, const Replacements *replacements, bool is_copy);

/* selects.c. The statement's body, without a test that has been made, and with selects if it is to have any.
 */
const Node *statement_code(Emitter *e, int statement);

/* buffer.c */
/* Takes one-dimensional values that depend on the parameters alone. */
Extent extent_of(Emitter *e, isl_set *values, bool is_outside);
/* Chooses stack or heap. `outside` are the extents as they can be computed before the loops. */
void buffer_place(Emitter *e, Buffer *buffer, const Extent *outside, int home, bool may_use_stack);
/* One slice of the heap for each thread. */
void buffer_place_per_thread(Emitter *e, Buffer *buffer, const Extent *outside);
void buffer_declare(Emitter *e, const Buffer *buffer);
/* The subscripts are taken relative to each dimension's `low`. */
const Node *buffer_element(Emitter *e, const Buffer *buffer, const Sum *subscripts);

/* temporaries.c */
void temporaries_prepare(Emitter *e);
/* Those that live in the loop's body, or at the root for -1; or the local ones of some statements. */
void declare_housed(Emitter *e, int home);
void declare_local(Emitter *e, Bits statements);
bool houses_any(const Emitter *e, int home);
const Temporary *temporary_of(const Emitter *e, int statement, int array);
/* The temporary's variable, or with an access, its element, in the present iteration. */
const Node *temporary_node(Emitter *e, const Temporary *temporary, int statement, const Access *access);

/* blocks.c */
void blocks_prepare(Emitter *e);
/* Whether two references of the kernel are sure never to meet within one execution of its full blocks. */
bool references_are_apart(Emitter *e, const FullBlocks *blocks, const Reference *a, const Reference *b);
/* From the statement's axes before the points, within `space`, to the places that the access touches. */
isl_map *places_by_axes(Emitter *e, int statement, const Access *access, isl_set *space);

/* pack.c */
void packings_prepare(Emitter *e);
/* Declares and fills the loop's buffers. */
void emit_packings(Emitter *e, int loop, isl_set *context);
/* The buffer's element for the reference in the present iteration, or NULL if it is not packed. */
const Node *packed_node(Emitter *e, const FullBlocks *blocks, const Reference *reference);

/* register_tile.c */
/* One execution of the full blocks; the inner loop, if there is one, runs from `first` to `last`, at least
 * once. */
void emit_full_blocks(Emitter *e, const FullBlocks *blocks, Sum first, Sum last, bool is_downward,
                      const char *name);

/* partials.c */
typedef struct {
  const Reductions *reductions;
  int count, first_table;
  const Node *parts[MAX_REDUCTIONS][MAX_PARTIALS]; /* the first is the variable itself */
} Partials;
/* Declares them, makes a copy of the body use its own, and adds them to the variables. */
Partials partials_open(Emitter *e, Bits statements, const Reductions *reductions, int count);
void partials_select(Emitter *e, const Partials *partials, int copy);
void partials_close(Emitter *e, const Partials *partials);

/* pragmas.c */
/* The operator of a compound assignment; OP_NONE for a minimum or a maximum. */
Op update_op(Update update);
/* What the statements call a scalar reduction's variable. */
const Node *reduction_variable(Emitter *e, Bits statements, const Reduction *reduction);
/* `reductions` may be NULL. With `sets_length`, it asks for the target's full vectors. */
/* For the loop over the `count` lanes of a register tile. */
Directive lanes_directive(Emitter *e, Bits statements, int count);
Directive simd_directive(Emitter *e, Bits statements, const Reductions *reductions, bool sets_length);
Directive sharing_directive(Emitter *e, int loop, const Reductions *reductions, bool is_simd);
/* For a loop with one iteration for each thread, whose body is `in_turn`. */
Directive turns_directive(Emitter *e);
const Node *in_turn(Emitter *e, const Node *block);
const Node *atomically(Emitter *e, const Node *update);
const Node *team_size(Emitter *e);
/* Starts a parallel region with each thread's partial tables, and ends it after adding them up. */
Nodes team_open(Emitter *e, const Reductions *reductions);
void team_close(Emitter *e, Nodes outer);

/* row_pointers.c. Declares locals for those of an innermost loop whose axis, at `position`, takes `values`,
   and returns them by statement; or NULL. They may be loaded only if the loop runs. */
const Replacements *load_row_pointers(Emitter *e, Bits statements, int loop, int position, isl_set *values);

/* tables.c. In a team: declares this thread's partial table, clears it, and adds it to the user's. */
void table_open(Emitter *e, const Reduction *table);
void table_clear(Emitter *e, const Reduction *table, const char *name);
void table_merge(Emitter *e, const Reduction *table, const char *name);

/* turns.c. In a team: gives each thread its own extremes, and afterwards compares them. `first_table` is the
   count of `tables` before. */
void extremes_open(Emitter *e, Bits statements, const Extremes *extremes);
void extremes_close(Emitter *e, Bits statements, const Extremes *extremes, int first_table);

/* add_up.c. Puts calls in the place of the innermost loop, if all it does is add up buffers; else returns
   false. Its axis, at `position`, runs from `first` to `last`. */
bool put_additions(Emitter *e, int loop, int position, Sum first, Sum last);

/* teams.c */
/* Whether one team should run all of a serial loop. */
bool team_surrounds(const Emitter *e, int loop);
/* Takes the code for such a loop, if that is all that its team runs. */
const Node *without_barriers(const Emitter *e, int loop, const Node *loops);

/* remainder.c */
typedef struct {
  Bits run; /* none if nothing has changed */
  Axes axes;
  isl_set **spaces;
} Remainder;
/* Until the close, the axis of the run's lanes comes last, if it stood at `position` or later. */
Remainder remainder_open(Emitter *e, Bits run, int position);
void remainder_close(Emitter *e, const Remainder *remainder);

/* loops.c */
/* The statement's instances, by the values of its present axes. */
isl_set *axes_space(Emitter *e, int statement);

/* walk.c */
void emit_root(Emitter *e);

#endif
