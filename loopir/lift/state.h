/* The state of lifting.

   A region is lifted by running its text on symbols. Integers and addresses become polynomials that are
   linear in the symbols that vary. What cannot be followed exactly becomes a new symbol with whatever bounds
   are known. An attempt starts from hopeful guesses (a load is invariant, a variable follows from the
   counters); one that proves wrong leaves a Lesson, and the region is walked again. */
#ifndef LOOPGP_LOOPIR_LIFT_STATE_H
#define LOOPGP_LOOPIR_LIFT_STATE_H

#include "ast/names.h"
#include "ast/node.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/poly.h"

typedef struct Base Base;
typedef struct Need Need;
typedef struct Reference Reference;
typedef struct SourceTest SourceTest;
typedef struct Variable Variable;

/* The conditions under which the walk has reached a point, innermost first. */
typedef struct Path {
  const struct Path *parent;
  const Poly *constraint; /* at least zero; NULL for a condition that is not understood */
  bool is_implied;        /* by the others: it only helps proofs */
  bool is_exact;          /* up to here all are affine, and the point is reached whenever they hold */
  int depth;              /* how many counters they may mention */
  int length;
  Need *needs;            /* of all of them */
  const SourceTest *test; /* the condition that ends here, if it is not affine and a scan could repeat it */
  int counter;            /* of the counted loop that this very link enters, or 0 */
  bool is_downward;
} Path;

/* A statement that the walk is in, within those around it and those of its callers. */
typedef struct Moment {
  const struct Moment *parent;
  const Node *statement;
} Moment;

/* What a value takes for granted. It reaches the guard only if the value comes to matter. */
struct Need {
  enum { NEED_BOTH, NEED_FACT, NEED_PIN, NEED_LOAD, NEED_ENTRY } kind;
  bool is_committed;
  Need *first, *second;
  const Poly *poly; /* a fact: within [low, high] on `path` */
  int64_t low, high;
  const Path *path;
  const Node *pin;
  const Reference *load; /* nothing in the region writes there */
  Variable *variable;    /* keeps the value that it has when the region starts */
  bool is_check;         /* as in Fact */
};

enum { MAX_CLAUSE = 8, MAX_PIECES = 4, MAX_BOUNDS = 4 };

/* Constraints that all hold. */
typedef struct {
  const Poly *items[MAX_CLAUSE];
  int count;
} Clause;

/* divisor * symbol is at least, or at most, `poly`. */
typedef struct {
  const Poly *poly;
  int64_t divisor;
} Bound;

typedef enum { SIDE_LOW, SIDE_HIGH } Side;

/* A remainder by a small constant. */
typedef struct {
  const Poly *dividend; /* affine */
  int64_t modulus;
  bool may_be_negative;
  Need *needs;
} Residue;

/* How a loop's counter moves: by one from `first`, for as long as the limits hold. Nothing else ends it. */
typedef struct {
  const Poly *first;
  bool is_downward;
  Clause limits;
  const Path *outside, *inside;
  const Path *tested_on; /* of the loads in its condition, if it makes some that are not invariant */
} Course;

typedef struct {
  const Type *type; /* whose range holds the value; NULL if none does */
  const Node *node; /* of an invariant, or of the counter of one of the region's loops */
  int depth;        /* of the counter of a loop with affine bounds; else -1 */
  Bound bounds[2][MAX_BOUNDS];
  int bound_count[2];
  const Poly *operands[2]; /* if it is the lesser or the greater of two values */
  bool is_maximum;
  const Poly *interior; /* of a clamp or a wrap: its value wherever `interior_when` holds */
  Clause interior_when;
  const Residue *residue;
  const Poly *wrapped, *period; /* of a remainder: its exact dividend, and its divisor */
  const Course *course;         /* of a counter */
  const Poly *skew;             /* of a counter t that stands for skew + skew_step * t */
  int64_t skew_step;
  /* Of a counter that goes up by one from a loaded value to just below another. */
  struct {
    const Reference *begin, *end;
    const Path *outside, *inside;
  } row;
  /* Of a product or a quotient that follows from one counter: its value, with row_counter for that one. */
  const Node *formula;
  int formula_counter;
  const Poly *formula_operands[2];
  bool is_inspected;
  const Reference *source; /* the load that gave it */

  /* Of an invariant. */
  Need *needs;
  bool is_risky;            /* it loads, divides, or may raise a floating-point flag */
  const Path *evaluated_on; /* an exact path on which the original evaluates it */
  const Base *holder;       /* the struct that it is a field of */
  const Poly *made_from;    /* the invariants that a generated expression combines */
  int row_level;            /* from 1, outermost first, if it is the size of a row of an array */
  double estimate;          /* 0 if unknown */
  int parameter;            /* its index plus one, or 0 */
  bool is_flag;             /* it is 1 or 0 as a condition holds or not */
  Inspection inspection;    /* if it has an element: the guard finds it, over the range `inspected` */
  const Poly *inspected[2];
  bool is_being_numbered;
} Symbol;

typedef struct {
  const Poly *poly;  /* an integer, or a pointer's bytes from its base */
  Base *base;        /* of a pointer; NULL if it is unknown */
  const Poly *row;   /* with a base of ARRAY_ROWS */
  const Poly *plane; /* the row of its table, if that is one of several */
  const Node *shape; /* an invariant lvalue of the type pointed to, for sizeof */
  const Node *node;  /* the same value as an invariant expression, if there is one */
  int weight;        /* of `node` */
  Need *needs;
  bool is_wrapped; /* `poly` is right only modulo the range of the type */
  bool is_risky;   /* as in Symbol, of `node` */
  bool is_in_row;  /* the pointer came from an array that is part of its base */
  bool is_loose;   /* it may have left that array */
} Value;

/* An element of a table that the original uses on an exact path. */
typedef struct {
  const Poly *row, *plane;
  const Path *path;
  Need *needs;
} Entry;

/* An object, or what an invariant pointer points to. */
struct Base {
  ArrayKind kind;
  Variable *variable;
  int symbol;       /* of the pointer, or NO_SYMBOL */
  const Node *node; /* the pointer */
  const Type *element;
  bool is_private;  /* it lives and dies inside one statement */
  bool is_nameless; /* the guard has no way to spell it */
  /* Of rows: what holds their pointers or offsets, the array that those are added to, and where in an
     element of the table a pointer lies. The other two are as in RowStarts. */
  Base *table, *cut_from;
  int64_t entry_offset;
  int row_depth;
  const Node *row_start;
  /* Of a table: the rows behind each of its members. */
  Base *rows, *next_rows;
  LIST(Entry) entries;
  bool holds_offsets, is_tried_as_rows;
  const Path *touched_on; /* an exact path on which the original uses the first element */
  Need *range_needs;      /* what keeps the elements within the range of the variable's initializer */
  bool is_range_sought;
  Need *size_pin;
  bool has_size_pin, is_written;
  bool has_other_names;   /* a callee finds it by itself, or a statement by another spelling than `node` */
  const Node *allocation; /* the call that made it, if it is a private block */
  bool is_freed;
  int array; /* its index plus one, or 0 */
};

struct Reference {
  Value address;
  const Type *type;
  int64_t size;
  const Path *path;
  const Path *statement_path;
  const Moment *moment;
  int depth; /* of its statement */
  int sweep; /* the symbol that runs over all of a block copy, or NO_SYMBOL */
  bool reads, writes, is_certain;
  Need *invariance; /* if its value was taken as invariant */
  const Node *node, *cause, *in_callee;
  const Function *callee;
  Subscript subscripts[MAX_DIMENSIONS];
  const Subscript *shifted; /* as in Access */
  bool is_blurred;          /* the subscripts cover more than it touches */
  const Reference *filled;  /* a block that this store fills as it appends to a list; that has the next */
  const Path *filled_since; /* of such a block: the path outside the loop that appends */
};

/* A store to memory, or else an assignment to a followed variable. */
typedef struct {
  Reference *store;
  const Variable *variable;
  const Poly *count; /* what it held, if this adds one */
  const Path *path;
} Change;

/* An integer or pointer variable whose address is never taken is followed. If the region assigns it, it is
   either bound (statements get a copy that is computed from the counters) or stored. */
struct Variable {
  const Var *var, *original; /* these differ after renaming */
  bool is_inside;            /* declared in the region */
  bool is_local;             /* declared in a statement or a callee */
  bool is_temporary, has_name;
  bool is_counter; /* generated */
  int write_count, private_depth;
  int slot;                  /* its index plus one, or 0 */
  const struct Loop *counts; /* the open loop whose own counter it is */
  Base *base;
  const Value *copy_of; /* a struct parameter that only reads as this place in the caller does */
};

typedef struct {
  Variable *variable; /* NULL out of scope */
  Value value;
  bool is_stale;        /* the statement's copy does not hold this value */
  bool is_initial;      /* it is stale only for want of a new name */
  int stamp;            /* when it was set */
  const Node *spelling; /* its initializer, if that can serve as a binding */
  Need *spelling_needs;
} Slot;

typedef struct {
  Slot *slots;
  int slot_count;
  const Path *path;
  bool is_reachable;
} State;

/* A condition without effects in the region's own text, as the walk found it. */
struct SourceTest {
  const Node *node;
  bool holds;
  State state;
  Reference *const *loads;
  int load_count;
};

/* Where jumps of one kind land. */
typedef struct {
  bool exists;
  int count;
  const Node *first;
  State state;
} Landing;

typedef struct Frame {
  const struct Frame *caller;
  const Function *function;
  const Node *call;
  int loop_depth, call_depth;
  Landing returns;
  Value result;
} Frame;

/* Disjoint clauses that cover the cases in which something holds, and no others if exact. */
typedef struct {
  Clause items[MAX_PIECES];
  int count;
  bool is_exact;
} Cases;

typedef struct {
  Cases yes, no;
  const Poly *comparison; /* if the whole test is `comparison >= 0` */
  const Poly *difference; /* if the whole test is `difference != 0` */
  Value value;            /* its `node`, and what the cases need */
  const Node *source;     /* the condition, whose references start at `first_reference` */
  int first_reference, end_reference;
} Test;

/* A variable that a loop assigns. */
typedef struct {
  Variable *variable;
  Slot before;
  const Poly *step;        /* NULL unless every iteration adds this */
  const Poly *at_start;    /* of an iteration */
  const Poly *before_test; /* how much of it a `do` loop has added when it tests */
  bool is_wrapped;
  int start;                     /* the symbol for its value while the steps were sought */
  const Poly *growth, *expected; /* if the step varies: that, in such symbols, and the value after it */
  Need *proof;                   /* of the step; filled when the body has been walked */
} Induction;

/* Of a loop that starts at a remainder: its counter is its iteration less `offset`, about skew / modulus. */
typedef struct {
  const Poly *offset, *skew;
  int64_t modulus;
} Phase;

typedef struct Loop {
  const Node *node, *condition, *body, *step;
  LIST(Induction) moved;
  const Induction *own; /* the variable that serves as counter, if any */
  bool own_is_in_range;
  int counter, first_change;
  const Poly *iteration; /* how many came before the current one */
  Phase phase;
  const Path *outside, *inside;
  bool is_counted, is_affine, is_downward;
  const Node *exit;                        /* a break or return that leaves it */
  Clause limits;                           /* if it is counted */
  const Poly *limit;                       /* the one constraint that ends it, if there is just one */
  const Poly *varying_step, *varying_room; /* if a limit is the quotient of these invariants */
} Loop;

/* A statement before its polynomials become subscripts. */
typedef struct RawStatement {
  Statement statement;
  const Path *path;
  LIST(Reference *) references;
  struct RawStatement *interior;
} RawStatement;

typedef struct {
  SourceLoop *loop;
  const Path *path;
} RawLoop;

typedef struct {
  const Node *node;
  int symbol;
} Clamp;

typedef enum {
  LESSON_STORED,      /* of a variable: it does not follow from the counters */
  LESSON_WHOLE,       /* of a variable: its declaration must stay with its uses; of a loop: its body is one */
  LESSON_RENAMED,     /* of a variable */
  LESSON_IRREGULAR,   /* of a variable: it has no fixed step */
  LESSON_COUNTED,     /* of a loop: its own variable cannot be the counter */
  LESSON_RECURSIVE,   /* of a function */
  LESSON_VARIANT,     /* of an expression: the guard cannot evaluate it */
  LESSON_CHANGING,    /* of a base: loads from it are not invariant */
  LESSON_PINNED,      /* of a constant: it is needed by value */
  LESSON_ALL_COLOURS, /* of a loop: the iterations that its test skips still do something */
  LESSON_ROWS,        /* of a table: its entries at fixed places are rows like the others */
  LESSON_ANCHOR,      /* of a pointer: another one is placed relative to it */
  LESSON_ANCHORED,    /* of that other one, and of the pair */
  LESSON_LIVE,        /* from here on, facts about a variable that call for no new attempt */
  LESSON_DEAD,
  LESSON_INSIDE
} Lesson;

typedef struct {
  Lesson lesson;
  uint64_t subject;
} PendingLesson;

/* What holds for all regions of a function. */
typedef struct {
  const Unit *unit;
  const Function *function;
  const LiftOptions *options;
  Table local_names;
  LIST(const Trivia *) closed; /* the switched-off and generated parts that reach into it */
  Table assigned, escaping;    /* parameters, by address */
  Table initializers;          /* of locals, by address */
  const Region *replaced;      /* if the roots are a rewritten copy of this one's */
} Surroundings;

typedef struct {
  Arena *arena;   /* for the result */
  Arena *scratch; /* for one attempt */
  Arena *memory;  /* for the lessons */
  const Surroundings *around;
  const Unit *unit;
  Span span;
  const Region *place;
  Table *lessons;
  bool has_learned, has_failed;
  Refusal why;
  int64_t effort;

  Names names;
  LIST(const char *) generated_names;
  Table variables, renamings, originals, name_uses;
  LIST(const Node *) sizes; /* the symbolic constants in the text */
  LIST(Variable *) variable_list;
  int slot_count, clock, initial_clock;
  LIST(Symbol *) invariants;
  LIST(Symbol *) variants;
  Table interned, bases, domains, inspected;
  Base *anywhere;

  State state;
  Frame *frame; /* NULL in the region's own text */
  const Moment *moment;
  LIST(Change) changes;
  LIST(Base *) blocks; /* that the statement has allocated */
  Landing breaks, continues;
  int rehearsals; /* above zero while a walk only looks for steps, and records nothing */
  bool is_in_statement, is_in_header, stays_on_thread, asserts, lacks_asserts;
  LIST(Reference *) references;

  LIST(Clamp) clamps;
  LIST(PendingLesson) stale_reads; /* learned if the statement stays */

  const SourceLoop *loop;
  int depth;
  int copies; /* of each statement here, one for each case of the conditions around it */
  LIST(RawLoop) loops;
  LIST(RawStatement *) raw_statements;
  LIST(KeptLoop) kept;
  LIST(const Need *) facts;
  LIST(const Reference *) loads;
  LIST(const Node *) pins;
  LIST(const Poly *) evaluated; /* generated code evaluates their invariants */
  LIST(const Node *) epilogue;
  LIST(Parameter) parameters;
  LIST(Inspection) inspections;
  LIST(Base *) array_bases;
  LIST(Reference *) all_references; /* that the statements make, once the walk is over */
  const Var *row_counters[MAX_ROW_DEPTH];
} Lifter;

#endif
