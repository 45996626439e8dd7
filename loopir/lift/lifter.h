/* What the files of this folder share.

   A region is lifted by running its text on symbols. Integers and addresses become polynomials that are
   linear in the symbols that vary. What cannot be followed exactly becomes a new symbol with whatever bounds
   are known. An attempt starts from hopeful guesses (a load is invariant, a variable follows from the
   counters); one that proves wrong leaves a Lesson, and the region is walked again. */
#ifndef LOOPGP_LOOPIR_LIFT_LIFTER_H
#define LOOPGP_LOOPIR_LIFT_LIFTER_H

#include "loopir/ast/names.h"
#include "loopir/ast/node.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/poly.h"

typedef struct Base Base;
typedef struct Need Need;
typedef struct Reference Reference;
typedef struct Variable Variable;

/* The conditions under which the walk has reached a point, innermost first. */
typedef struct Path {
  const struct Path *parent;
  const Poly *constraint; /* at least zero; NULL for a condition that is not understood */
  bool is_implied;        /* by the others: it only helps proofs */
  bool is_exact;          /* up to here all are affine, and the point is reached whenever they hold */
  int depth;              /* how many counters they may mention */
  int length;
  Need *needs; /* of all of them */
} Path;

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
  /* Of a counter that goes up by one from a loaded value to just below another. */
  struct {
    const Reference *begin, *end;
    const Path *outside, *inside;
  } row;
  bool is_inspected;
  const Reference *source; /* the load that gave it */

  /* Of an invariant. */
  Need *needs;
  bool is_risky;            /* it loads or divides */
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
  const Node *shape; /* an invariant lvalue of the type pointed to, for sizeof */
  const Node *node;  /* the same value as an invariant expression, if there is one */
  int weight;        /* of `node` */
  Need *needs;
  bool is_wrapped; /* `poly` is right only modulo the range of the type */
  bool is_risky;   /* `node` loads or divides */
  bool is_in_row;  /* the pointer came from an array that is part of its base */
  bool is_loose;   /* it may have left that array */
} Value;

/* An object, or what an invariant pointer points to. */
struct Base {
  ArrayKind kind;
  Variable *variable;
  int symbol;       /* of the pointer, or NO_SYMBOL */
  const Node *node; /* the pointer */
  const Type *element;
  bool is_private;  /* it lives and dies inside one statement */
  bool is_nameless; /* the guard has no way to spell it */
  Base *table, *rows;
  const Path *touched_on; /* an exact path on which the original uses the first element */
  Need *size_pin;
  bool has_size_pin, is_written;
  int array; /* its index plus one, or 0 */
};

struct Reference {
  Value address;
  const Type *type;
  int64_t size;
  const Path *path;
  int depth; /* of its statement */
  int sweep; /* the symbol that runs over all of a block copy, or NO_SYMBOL */
  bool reads, writes, is_certain;
  Need *invariance; /* if its value was taken as invariant */
  const Node *node, *cause;
  Subscript subscripts[MAX_DIMENSIONS];
  bool is_blurred; /* the subscripts cover more than it touches */
};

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
} Test;

/* A variable that a loop assigns. */
typedef struct {
  Variable *variable;
  Slot before;
  const Poly *step;        /* NULL unless every iteration adds this */
  const Poly *before_test; /* how much of it a `do` loop has added when it tests */
  bool is_wrapped;
  Need *proof; /* of the step; filled when the body has been walked */
} Induction;

typedef struct Loop {
  const Node *node, *condition, *body, *step;
  LIST(Induction) moved;
  const Induction *own; /* the variable that serves as counter, if any */
  bool own_is_in_range;
  int counter;
  const Poly *iteration; /* how many came before the current one */
  const Path *outside, *inside;
  bool is_counted, is_affine, is_downward;
  const Node *exit;                        /* a break or return that leaves it */
  const Poly *limit;                       /* the one constraint that ends it, if there is just one */
  const Poly *varying_step, *varying_room; /* if a limit is the quotient of these invariants */
} Loop;

/* A statement before its polynomials become subscripts. */
typedef struct Draft {
  Statement statement;
  const Path *path;
  LIST(Reference *) references;
  struct Draft *interior;
} Draft;

typedef struct {
  SourceLoop *loop;
  const Path *path;
} DraftLoop;

typedef struct {
  const Node *node;
  int symbol;
} Clamp;

typedef enum {
  LESSON_STORED,    /* of a variable: it does not follow from the counters */
  LESSON_WHOLE,     /* of a variable: its declaration must stay with its uses */
  LESSON_RENAMED,   /* of a variable */
  LESSON_IRREGULAR, /* of a variable: it has no fixed step */
  LESSON_COUNTED,   /* of a loop: its own variable cannot be the counter */
  LESSON_RECURSIVE, /* of a function */
  LESSON_VARIANT,   /* of an expression: the guard cannot evaluate it */
  LESSON_CHANGING,  /* of a base: loads from it are not invariant */
  LESSON_PINNED,    /* of a constant: it is needed by value */
  LESSON_LIVE,      /* from here on, facts about a variable that call for no new attempt */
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
  Landing breaks, continues;
  int rehearsals; /* above zero while a walk only looks for steps, and records nothing */
  bool is_in_statement, is_in_header, stays_on_thread, asserts;
  LIST(Reference *) references;

  LIST(Clamp) clamps;
  LIST(PendingLesson) stale_reads; /* learned if the statement stays */

  const SourceLoop *loop;
  int depth;
  int copies; /* of each statement here, one for each case of the conditions around it */
  LIST(DraftLoop) loops;
  LIST(Draft *) drafts;
  LIST(KeptLoop) kept;
  LIST(const Need *) facts;
  LIST(const Reference *) loads;
  LIST(const Node *) pins;
  LIST(const Poly *) evaluated; /* generated code evaluates their invariants */
  LIST(const Node *) epilogue;
  LIST(Parameter) parameters;
  LIST(Inspection) inspections;
  LIST(Base *) array_bases;
} Lifter;

/* attempt.c */
typedef struct {
  Region *region; /* NULL if refused */
  Refusal why;
  const KeptLoop *kept; /* the loops inside its statements */
  int kept_count;
} Attempt;
/* `place` is a region with nothing but its roots and whereabouts. */
Attempt lift_roots(Arena *arena, const Surroundings *around, const Region *place);
void give_up(Lifter *l, Reason reason, const Node *where, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Counts work; false once the attempt has failed or done too much. */
bool spend_effort(Lifter *l, int effort);
void learn_lesson(Lifter *l, Lesson lesson, uint64_t subject);
bool knows_lesson(const Lifter *l, Lesson lesson, uint64_t subject);
const char *quote_node(const Lifter *l, const Node *node);
const Var *generate_var(Lifter *l, const char *wish, const Type *type);
static inline const Node *parsed_node(const Node *node) { return node->original ? node->original : node; }

/* symbols.c */
static inline Symbol *symbol_at(const Lifter *l, int id) {
  return id >= FIRST_VARIANT ? l->variants.items[id - FIRST_VARIANT] : l->invariants.items[id];
}
static inline bool is_integer(const Type *type) { return type->kind == TYPE_INTEGER && type->size <= 8; }
int symbol_new(Lifter *l, const Type *type);
void symbol_bound(Lifter *l, int id, Side side, const Poly *poly, int64_t divisor);
/* The symbol for `value.node`, or NO_SYMBOL if the guard cannot have it. */
int symbol_for(Lifter *l, const Value *value);
/* An invariant that `node` computes from those in `from`. */
int symbol_derived(Lifter *l, const Node *node, const Poly *from);
bool constant_value(const Node *node, int64_t *value);
Value value_unknown(Lifter *l, const Type *type);
/* Gives an integer or a pointer that has no polynomial yet the best there is. */
Value value_complete(Lifter *l, Value value, const Type *type);
Need *need_new(Lifter *l, Need need);
Need *need_both(Lifter *l, Need *a, Need *b);
Need *need_pin(Lifter *l, const char *condition);
void commit_needs(Lifter *l, Need *need);

/* paths.c */
/* Linear in counters with constant coefficients, and free of other symbols that vary. */
bool is_affine(const Lifter *l, const Poly *poly);
const Path *path_with(Lifter *l, const Path *path, const Poly *constraint, Need *needs);
const Path *path_implying(Lifter *l, const Path *path, const Poly *constraint, Need *needs);
const Path *path_deeper(Lifter *l, const Path *path);
const Path *path_common(const Path *a, const Path *b);
/* Adds `constraint`, as several where it compares with a minimum or a maximum; false if there is no room. */
bool clause_add_convex(Lifter *l, Clause *clause, const Poly *constraint);
const Path *path_with_clause(Lifter *l, const Path *path, const Clause *clause, Need *needs);

/* prove.c */
bool proves(Lifter *l, const Poly *nonnegative, const Path *path);
/* A bound on `poly` in invariants and the first `depth` counters, or NULL. */
const Poly *bound_of(Lifter *l, const Poly *poly, Side side, const Path *path, int depth);
/* Adds to `needs` what makes `poly` at least `low`, or a value of `type`, here; false if no guard can. */
bool demand_at_least(Lifter *l, const Poly *poly, int64_t low, Need **needs);
bool require_within(Lifter *l, const Poly *poly, const Type *type, Need **needs);
int64_t type_limit(const Type *type, Side side);

/* variables.c */
Variable *variable_of(Lifter *l, const Var *var);
bool variable_is_followed(const Variable *variable);
bool variable_has_slot(const Variable *variable);
bool variable_is_bound(const Lifter *l, const Variable *variable);
static inline uint64_t variable_key(const Variable *variable) { return (uintptr_t)variable->original; }
/* NULL out of scope. */
Slot *slot_of(const State *state, const Variable *variable);
Slot *slot_set(Lifter *l, Variable *variable, Value value);
void slot_clear(Lifter *l, const Variable *variable);
/* Ends the scope of what these statements declare. */
void slots_leave(Lifter *l, const Node *const *statements, int count);
Value variable_entry_value(Lifter *l, Variable *variable, const Node *node);
Value variable_read(Lifter *l, Variable *variable, const Node *node);
/* The variable that `node` assigns or increments as a whole, or NULL. */
const Var *assigned_var(const Node *node);
bool assigns_var(const Node *node, const Var *var);
bool has_node(const Node *node, bool (*is_sought)(const Node *node));
static inline bool is_numbered_loop(const Node *node) { return node->loop_number != 0; }
static inline bool is_store(const Node *node) {
  return node->kind == NODE_ASSIGN || (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT);
}
/* The variable that a store to `place` changes a part of, or NULL. */
const Var *stored_var(const Node *place);

/* join.c */
State state_copy(Lifter *l, const State *state);
/* `test`, which may be NULL, held for `a` and failed for `b`. */
Value value_join(Lifter *l, Value a, const Path *on_a, Value b, const Path *on_b, const Type *type,
                 const Test *test);
State state_join(Lifter *l, State a, State b, const Test *test);

/* arithmetic.c */
/* The value with a polynomial that equals it. */
Value settle_value(Lifter *l, Value value, const Type *type);
/* These leave `node` to the caller, and `poly` NULL where there is none. */
Value convert_value(Lifter *l, Value value, const Type *from, const Type *to);
Value calculate_value(Lifter *l, Op op, Value left, const Type *left_type, Value right,
                      const Type *right_type, const Type *type);

/* memory.c */
Base *base_of_pointer(Lifter *l, int symbol);
/* The address of an lvalue; its `node` is the lvalue itself, if the address is invariant. */
Value locate_place(Lifter *l, const Node *node);
Value decay_array(Lifter *l, Value place, const Node *array);
Value pointer_add(Lifter *l, Value pointer, const Type *type, int sign, Value index, const Type *index_type);
/* In bytes. */
Value pointer_difference(Lifter *l, Value a, Value b, const Type *type);
/* Records an access, and returns it unless nothing outside the statement can see it. */
Reference *record_access(Lifter *l, Value address, const Node *node, const Type *type, bool reads,
                         bool writes);
Value load_value(Lifter *l, const Node *node);
bool base_is_unaliased(const Base *base);

/* evaluate.c */
Value evaluate_value(Lifter *l, const Node *node);
/* Sets the `node` of `result` to `node` over the invariant expressions of its kids' values. */
Value with_node(Lifter *l, Value result, const Node *node, const Value *kids, int kid_count);
/* The value as a variable of this type holds it. */
Value as_stored(Lifter *l, Value value, const Type *type);

/* conditions.c */
Test evaluate_test(Lifter *l, const Node *node);
void assume_cases(Lifter *l, const Cases *cases, const Test *test);

/* calls.c, library.c */
Value evaluate_call(Lifter *l, const Node *call);
/* Whether a name that a callee uses means the same where the region starts. */
bool callee_name_carries_over(Lifter *l, const Node *node);
/* False if the function is not one of the standard library's that are understood. */
bool call_library(Lifter *l, const Node *call, const Value *arguments, Value *result);

/* flow.c */
void run_statement(Lifter *l, const Node *statement);
/* Runs the body with its own landings for break and continue, and returns that of break. */
Landing run_loop_body(Lifter *l, const Node *body);

/* induction.c */
/* Moves the state into an arbitrary iteration, just before the body. The initial statement has run. */
void loop_open(Lifter *l, Loop *loop, const Node *node);
/* Moves the state, from after the body and the step, past the loop. */
void loop_close(Lifter *l, Loop *loop);

/* structure.c, statements.c */
void lift_sequence(Lifter *l, const Node *const *nodes, int count);
void lift_statement(Lifter *l, const Node *body, Span where);
/* Returns false, having done nothing, if the declarations must stay with their uses. */
bool lift_declarations(Lifter *l, const Node *declarations);
void keep_loops_inside(Lifter *l, const Node *node, const Refusal *why);
Refusal explain_uncounted(Lifter *l, const Loop *loop);

/* express.c */
/* `value` as C in invariants and the region's counters, or NULL. `needs` is NULL outside the loops. */
const Node *express_value(Lifter *l, const Value *value, const Type *type, Need **needs);
const Node *express_wide(Lifter *l, const Poly *poly);
void write_epilogue(Lifter *l);

/* naming.c */
/* The roots with the variables renamed that have to be, after taking stock of what they declare and assign.
 */
const Node *const *survey_roots(Lifter *l, const Node *const *roots, int count);
void claim_name(Lifter *l, Variable *variable);
bool text_has_word(const char *text, size_t length, const char *word);
/* Like node_mentions, but it also looks into the operands of sizeof. */
bool names_var(const Node *node, const Var *var);
Need *need_type(Lifter *l, const Variable *variable);
bool can_redeclare(Lifter *l, const Var *var);

/* parameters.c */
int parameter_of(Lifter *l, int symbol);
bool to_affine(Lifter *l, const Poly *poly, Affine *affine);
bool to_polynomial(Lifter *l, const Poly *poly, Polynomial *polynomial);
Domain to_domain(Lifter *l, const Path *path);
Invariant to_invariant(Lifter *l, int symbol);
void write_facts(Lifter *l, Region *region);
/* Has the guard load or divide first whatever generated code does. */
void number_evaluated(Lifter *l);

/* layout.c */
/* Chooses the dimensions of `array`, and fills the subscripts of all references to it. */
void lay_out(Lifter *l, const Base *base, Reference *const *references, int count, Array *array);

/* inspect.c */
/* Bounds the loaded values in subscripts by inspections, where the guard needs bounds. */
void plan_inspections(Lifter *l, Reference *const *references, int count, const Array *arrays);

/* assemble.c, merge.c */
void assemble_region(Lifter *l, Region *region);
void merge_drafts(Lifter *l);

/* trivia.c */
/* The index of the first trivia that begins at or after `offset`. */
int trivia_after(const Unit *unit, uint32_t offset);
/* Fills `why` if something other than code, comments and hints lies in `span`. */
bool span_is_plain(Arena *arena, const Unit *unit, Span span, Refusal *why);
/* Fills `why` if `span` begins in one of the `closed` parts of the file, which are in order. */
bool span_is_open(Arena *arena, const Unit *unit, const Trivia *const *closed, int count, Span span,
                  Refusal *why);
/* Moves `span->begin` before the loop's hint pragmas; false if another pragma may apply to it. */
bool span_take_pragmas(Arena *arena, const Unit *unit, Span *span, Refusal *why);

#endif
