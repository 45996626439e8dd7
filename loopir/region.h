/* A run of loops and statements, as iteration domains and accesses. Immutable.

   Running `prologue`, every instance of every statement in source order, and `epilogue` has the effect of the
   region's text, provided that the guard holds: every Fact is true, every Inspection passes, the dimensions
   of each written array fit inside each other, and no written array overlaps another array. */
#ifndef LOOPGP_LOOPIR_REGION_H
#define LOOPGP_LOOPIR_REGION_H

#include "ast/ast.h"
#include "ast/refusal.h"
#include "loopir/affine.h"

enum { MAX_STATEMENTS = 64, MAX_DIMENSIONS = 8, MAX_ROW_DEPTH = 2 };

/* A convex set of counter values: every constraint is at least zero. */
typedef struct {
  int depth;
  const Affine *constraints;
  int constraint_count;
} Domain;

/* A value that the region does not change, and whether the guard may compute it. */
typedef struct {
  const Node *expression; /* without effects, and printable where the region starts */
  /* NULL if it is always safe to evaluate. Else it loads or divides, and the original is certain to evaluate
     it when this domain has a point. The domain mentions only parameters that come before this one. */
  const Domain *evaluated_in;
} Invariant;

/* An integer invariant: a variable, a macro, an enum constant, a load, or an expression such as `n / 2`. */
typedef struct {
  Invariant value;
  double estimate; /* for the cost model only */
  bool is_guess;   /* nothing in the file or the options told its size */
} Parameter;

/* A counted loop of the source. Its counter moves by one: it is the loop's own variable where that does, and
   else a generated count of iterations from zero, with a Binding for the variable. */
typedef struct SourceLoop {
  const struct SourceLoop *parent;
  const Node *node;
  int number; /* the k of Lk; a loop from an inlined callee has that of the loop around the call */
  int depth;  /* its counter's index in an Affine */
  const Var *counter;
  bool is_downward;
  Domain domain; /* the iterations of its body */
  int strip;     /* if Overlap made it: how far the next counter moves with each of its iterations */
} SourceLoop;

typedef enum {
  ARRAY_MEMORY,   /* what `base` points to */
  ARRAY_VARIABLE, /* `variable` itself: a scalar, a struct or an array */
  ARRAY_ROWS,     /* rows that lie anywhere, found from `base` as `rows` tells */
  ARRAY_ANYWHERE  /* read through an address that nothing bounds */
} ArrayKind;

/* An entry of a table that the original is certain to use at every point of `domain`. */
typedef struct {
  Domain domain;
  Affine index[MAX_ROW_DEPTH];
} TableUse;

/* Where the rows of an array start. Its first `depth` subscripts pick a row. */
typedef struct {
  int depth;
  const Var *counters[MAX_ROW_DEPTH]; /* stand for those subscripts in `start` */
  /* Such as `a[row]`, `a[plane][row]`, `boxes[row].scores`, `a + first[row]` or `a + row * (row + 1) / 2`. */
  const Node *start;
  bool has_table; /* it loads an entry, which is safe only from one use of the same table to another */
  const TableUse *uses;
  int use_count;
  /* If only the data lead to the rows: the first and the last that they do lead to, in inspected parameters.
   */
  bool is_scanned;
  Affine first, last;
} RowStarts;

/* Storage that accesses share. Two arrays are analysed as disjoint; the guard sees to it. */
typedef struct {
  ArrayKind kind;
  const char *name; /* for messages */
  Invariant base;   /* a pointer to the element whose subscripts are all zero; for every kind but the last */
  const Var *variable;
  const RowStarts *rows;
  bool is_unaliased; /* no other array can overlap it: a local that does not escape, or a private copy */
  bool is_restrict;  /* reached through a restrict pointer from which no other array here can derive */
  const Node *in_place_of; /* the base of a written array that it may equal; see loopir/in_place.h */
  int dimension_count;
  /* Bytes between neighbours in each dimension, outermost first. A stride that -D can change is a parameter,
     such as `sizeof a[0]`. In an array of structs the last dimension is the byte within one, with stride 1.
   */
  Polynomial strides[MAX_DIMENSIONS];
  /* Dimensions, from 1, that come from C's types. In a written array they are proved to stay within one step
     of the dimension before, or a Fact says so. The others were recovered from a flat subscript, and in a
     written array the guard must show that they fit. */
  Bits typed_dimensions;

  /* A temporary is written before it is read in each iteration of the `private_depth` source loops around all
     of its accesses, and nothing after them reads it. It is analysed as one copy for each such iteration, and
     emit/ declares its storage: under the name of `variable`, which no other variable in the region's
     statements has, or else as a buffer, in which case all of its accesses are exact and have a `node`. */
  bool is_temporary;
  int private_depth;
  /* A temporary that is one buffer of the scratch's length, whose address `variable` stands for. */
  bool is_stand_in;
  bool is_intermediate; /* a temporary whose buffer holds only its live part; see loopir/analysis/folding.h */
  const struct Scratch *scratch; /* see loopir/scratch.h; or NULL */
} Array;

/* The values that one subscript may take; `low` and `high` are equal if it is exact. */
typedef struct {
  Affine low, high;
  bool has_low, has_high;
} Subscript;

/* Updates of one kind to one element may run in any order, as they are written. */
typedef enum {
  UPDATE_NONE,
  UPDATE_ADD,
  UPDATE_MULTIPLY,
  UPDATE_MIN,
  UPDATE_MAX,
  UPDATE_AND,
  UPDATE_OR,
  UPDATE_XOR
} Update;

typedef struct {
  int array;
  bool reads, writes;
  bool is_certain; /* every instance of the statement makes it, at every element within its subscripts */
  /* Set on every access to the updated element in a commuting update, its reads too, if the update's value is
     not used otherwise. Floating-point ones only under --reassociate; signed sums only if no order overflows.
   */
  Update update;
  bool is_float_update; /* it would have an `update` under --reassociate */
  Subscript subscripts[MAX_DIMENSIONS];
  /* If set, `subscripts` only tell which instances meet, and these where they go: the array's one access, a
     plain store, is shifted by entries of a table that its other subscripts pick. */
  const Subscript *shifted;
  const Type *type; /* of the value moved */
  /* The lvalue within the statement's body, by address, if it has no effects and could be replaced by a
     variable of its type. NULL in a callee, under `&`, in memcpy, or for a bit-field. */
  const Node *node;
  const Node *cause; /* what a message points at and quotes; never NULL */
  /* If `cause` is a call: the lvalue that makes the access, and the function in which it stands. */
  const Node *in_callee;
  const Function *callee;
} Access;

/* A variable whose value at the start of a statement follows from the counters: a stepped counter, a walking
   pointer, a row pointer or an offset in a local. The statement may change its copy. */
typedef struct {
  const Var *variable;
  const Node
      *value; /* without effects; mentions counters, invariants and earlier bindings, but no other array */
} Binding;

typedef struct Statement {
  const SourceLoop *loop; /* the innermost around it, or NULL */
  Domain domain;          /* over the counters of those loops, with the affine `if`s around it */
  /* One C statement that no jump leaves or enters and that declares nothing for later ones. Besides counters
     and bindings, it mentions only temporaries, and names that mean the same at the end of `prologue`. */
  const Node *body;
  const Binding *bindings;
  int binding_count;
  const Access *accesses; /* all but those to counters, bindings, its own locals, and unaliased variables that
                             the region never writes */
  int access_count;
  Span where;
  bool stays_on_thread; /* it uses thread-local state, errno or the floating-point environment */
  int64_t stack_bytes;  /* that its own locals and its callees may take */
  bool asserts;         /* it or a callee has an enabled `assert`, which loads should not overtake */
  /* Where the body clamps or wraps a subscript: this statement on the part of its domain where none of that
     takes effect, without it and with exact subscripts. Its constraints are this one's and then some more. */
  const struct Statement *interior;
} Statement;

/* One term of a polynomial in counters and parameters. */
typedef struct {
  Monomial scale;
  Affine factor;
} FactTerm;

/* At every point of `domain`, the sum of the terms lies within [low, high]: unsigned arithmetic does not
   wrap, a conversion keeps its value, a `!=` loop reaches its bound, a stride is positive. */
typedef struct {
  Domain domain;
  const FactTerm *terms;
  int term_count;
  int64_t low, high; /* INT64_MIN and INT64_MAX mean no limit */
  bool is_check;     /* else the original may end early, and is not certain to evaluate anything after it */
} Fact;

/* A parameter that the guard computes by reading an index array: the least or the greatest value of
   `element` as `counter` runs from `first` to `last`. It serves only in subscripts, never in a domain. */
typedef struct {
  int parameter; /* whose expression is a NODE_VAR that the guard declares */
  bool is_greatest;
  const Var *counter;
  const Node *element;
  Affine first, last; /* in earlier parameters; the original is certain to read all of these elements */
  /* If set, a block that leaves the result in `element`, one of its own variables. It may run once the
     parameters in `first` are known, and no store can reach what they let it read of the `steering` arrays.
   */
  const Node *scan;
  const Node *loaded; /* one of its loads, for messages */
  Bits steering;
} Inspection;

typedef struct LiftOptions LiftOptions;

typedef struct Region {
  const Unit *unit;
  const Function *function;
  const LiftOptions *options;
  Span span; /* whole statements, with the hint pragmas before the first; it declares nothing used later */
  const Node *const *roots; /* those statements */
  int root_count;
  /* The user's `parallel for` on the only root, which `span` then includes; else NULL. */
  const struct OmpDirective *directive;
  bool is_in_team; /* it stands inside a construct of the user's, and so starts no threads */

  const Parameter *parameters;
  int parameter_count;
  const SourceLoop *const *loops; /* in preorder */
  int loop_count;
  const Array *arrays;
  int array_count;
  const Statement *statements; /* in source order */
  int statement_count;

  const Fact *facts;
  int fact_count;
  const Inspection *inspections;
  int inspection_count;
  const struct Premise *premise; /* the guard's last test; see loopir/analysis/premise.h. Or NULL */
  /* Conditions that are safe to evaluate first: a macro, a size or a value is what the proof took it for. */
  const Node *const *pins;
  int pin_count;
  int number_pin_count; /* the first ones, which only fix a floating type or the type of a literal */
  bool pins_code;       /* of a macro in the nest, which in another build may name any variable in scope */
  /* Expressions for `#if`, valid where the region starts: the proof holds only in builds where all are true.
   */
  const char *const *conditions;
  int condition_count;
  bool lacks_asserts; /* NDEBUG hid some, so the guard must see that `assert` still does nothing */

  /* Declarations that run before the rewritten loops, once the guard has held, and statements that run after
     them and leave the last values of counters and other variables that are read later. */
  const Node *const *prologue;
  int prologue_count;
  const Node *const *epilogue;
  int epilogue_count;
  const char *const *generated_names; /* of every variable that lifting made up */
  int generated_name_count;
} Region;

/* The outermost dimension that moves within one block of memory. */
static inline int array_row_depth(const Array *array) { return array->rows ? array->rows->depth : 0; }
static inline bool subscript_is_exact(const Subscript *subscript) {
  return subscript->has_low && subscript->has_high && affine_equal(&subscript->low, &subscript->high);
}
/* The access with the subscripts that its addresses have. */
Access access_in_memory(const Access *access);
bool access_is_exact(const Region *region, const Access *access);
/* For a message, with its quotation marks. */
const char *access_describe(Arena *arena, const Region *region, const Access *access);
/* The statements with an access to `array`. */
Bits array_users(const Region *region, int array);
bool array_is_written(const Region *region, int array);
/* Whether the variable is in scope where the region starts. */
bool is_declared_before(const Region *region, const Var *variable);
/* The source loop whose counter has index `depth`. */
const SourceLoop *statement_loop(const Statement *statement, int depth);
int statements_common_depth(const Statement *a, const Statement *b);
/* `node`, a part of the statement's body, with the bindings replaced by their values. */
const Node *statement_resolve(Arena *arena, const Statement *statement, const Node *node);

#endif
