/* What the files of this folder call in each other; state.h tells how they work together. */
#ifndef LOOPGP_LOOPIR_LIFT_LIFTER_H
#define LOOPGP_LOOPIR_LIFT_LIFTER_H

#include "loopir/lift/state.h"
#include "loopir/lift/trivia.h"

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
/* The subject of a message: the loop, or the callee that the walk is in. */
const char *walked_code(const Lifter *l);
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
Need *need_value(Lifter *l, const Node *node, int64_t value);
void commit_needs(Lifter *l, Need *need);

/* paths.c */
/* Linear in counters with constant coefficients, and free of other symbols that vary. */
bool is_affine(const Lifter *l, const Poly *poly);
const Path *path_with(Lifter *l, const Path *path, const Poly *constraint, Need *needs);
const Path *path_implying(Lifter *l, const Path *path, const Poly *constraint, Need *needs);
const Path *path_into_loop(Lifter *l, const Loop *loop);
const Path *path_common(const Path *a, const Path *b);
/* Whether `path` is exact, and holds wherever `known` does unless that is NULL. */
static inline bool path_is_weaker(const Path *path, const Path *known) {
  return path->is_exact && (!known || path_common(path, known) == path);
}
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
bool has_node(const Node *node, bool (*is_sought)(const Node *node));
static inline bool is_numbered_loop(const Node *node) { return node->loop_number != 0; }
static inline bool is_store(const Node *node) {
  return node->kind == NODE_ASSIGN || (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT);
}
/* The variable that a store to `place` changes a part of, or NULL. */
const Var *stored_var(const Node *place);
bool changes_part(const Node *node, const Var *var);
/* Under any casts, so a null pointer too. */
bool is_literal_zero(const Node *node);

/* join.c */
State state_copy(Lifter *l, const State *state);
/* `test`, which may be NULL, held for `a` and failed for `b`. */
Value value_join(Lifter *l, Value a, const Path *on_a, Value b, const Path *on_b, const Type *type,
                 const Test *test);
State state_join(Lifter *l, State a, State b, const Test *test);

/* arithmetic.c */
/* The value with a polynomial that equals it. */
Value settle_value(Lifter *l, Value value, const Type *type);
/* The same for an operand of a comparison or a division, where a product may be meant to wrap. */
Value settle_operand(Lifter *l, Value value, const Type *type);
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
/* Whether two pointers from one base are in the same row, or in none. */
bool values_share_row(const Value *a, const Value *b);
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
/* Whether this binary operator or cast can raise a floating-point exception. The guard then evaluates it only
   where the original does. */
bool may_raise_flags(const Node *node);
/* Whether a symbolic constant is a sizeof or its kin, rather than an enum constant. */
bool names_size(const Node *node);
/* The value as a variable of this type holds it. */
Value as_stored(Lifter *l, Value value, const Type *type);

/* conditions.c */
Test evaluate_test(Lifter *l, const Node *node);
void assume_cases(Lifter *l, const Cases *cases, const Test *test);

/* calls.c, library.c */
Value evaluate_call(Lifter *l, const Node *call);
Value evaluate_call_with(Lifter *l, const Node *call, const Value *arguments);
/* Whether a name that a callee uses means the same where the region starts. */
bool callee_name_carries_over(Lifter *l, const Node *node);
/* False if the function is not one of the standard library's that are understood. */
bool call_library(Lifter *l, const Node *call, const Value *arguments, Value *result);

/* flow.c */
void run_statement(Lifter *l, const Node *node);
/* A store to a variable, or a load of a pointer, that both branches make is certain on `path`. The references
   of one branch start at `first`, and those of the other at `middle`. */
void promote_common_accesses(Lifter *l, int first, int middle, const Path *on_then, const Path *on_else,
                             const Path *path);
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
/* Like node_mentions, but it also looks into the operands of sizeof. */
bool names_var(const Node *node, const Var *var);
bool can_redeclare(Lifter *l, const Var *var);

/* parameters.c */
bool to_affine(Lifter *l, const Poly *poly, Affine *affine);
bool to_polynomial(Lifter *l, const Poly *poly, Polynomial *polynomial);
Domain to_domain(Lifter *l, const Path *path);
Invariant to_invariant(Lifter *l, int id);
void write_facts(Lifter *l, Region *region);
/* Has the guard load or divide first whatever generated code does. */
void number_evaluated(Lifter *l);

/* subscripts.c */
/* Chooses the dimensions of `array`, and fills the subscripts of all references to it. */
void lay_out(Lifter *l, const Base *base, Reference *const *references, int count, Array *array);

/* inspect.c */
/* Bounds the loaded values in subscripts by inspections, where the guard needs bounds. */
void plan_inspections(Lifter *l, Reference *const *references, int count, const Array *arrays);

/* assemble.c, merge.c */
void assemble_region(Lifter *l, Region *region);
void merge_drafts(Lifter *l);

#endif
