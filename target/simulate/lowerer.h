/* What the files that lower trees to three-address code share. */
#ifndef LOOPGP_TARGET_SIMULATE_LOWERER_H
#define LOOPGP_TARGET_SIMULATE_LOWERER_H

#include "ast/node.h"
#include "target/simulate/code.h"

enum { NO_LABEL = -1 };

/* A register, or with NO_REGISTER a constant. */
typedef struct {
  int reg;
  uint64_t bits;
} Operand;

/* Where an lvalue is: in the register `reg`, or in memory at the sum of `base`, `reg` and `offset`. */
typedef struct {
  bool is_in_memory;
  int reg;
  Base base;
  uint64_t offset;
} Home;

typedef LIST(Instruction) Instructions;

typedef struct {
  Arena *arena;
  const Excerpt *excerpt;
  World *world;
  Refusal *why;
  bool has_failed;
  LIST(const Function *) callees; /* routine k + 1 is callee k */
  Table directives;               /* by the offset of the statement that follows */

  /* Of the present routine. */
  const Function *function;
  Routine routine;
  Instructions entry, body, exit; /* the first and the last move the region's free variables */
  LIST(int) labels;               /* the place of each in `body` */
  Table homes, named_labels, shared;
  int break_label, continue_label;
  Instruction context; /* the place and the marks that new instructions take */
  bool is_in_team;
  int64_t team_frame_bytes; /* what the frame held when the team began */
} Lowerer;

static inline Operand constant(uint64_t bits) { return (Operand){NO_REGISTER, bits}; }
static inline bool is_constant(Operand operand) { return operand.reg == NO_REGISTER; }

/* lower.c: instructions. Those that compute fold constants. */
/* Notes the first failure. Lowering goes on, and its result is dropped. */
Operand cannot_lower(Lowerer *l, const char *what);
int new_register(Lowerer *l);
int new_label(Lowerer *l);
void place_label(Lowerer *l, int label);
/* The instruction may be completed until the next is added. */
Instruction *add_instruction(Lowerer *l, Opcode code, int a, int b);
Operand result_of(Lowerer *l, Instruction *instruction);
int in_register(Lowerer *l, Operand operand);
void add_move(Lowerer *l, int target, Operand value);
void add_jump(Lowerer *l, int label);
void add_branch(Lowerer *l, Operand condition, bool when, int label);
Operand add_binary(Lowerer *l, Op op, Scalar type, Operand a, Operand b);
Operand add_conversion(Lowerer *l, Scalar to, Scalar from, Operand value);
Scalar scalar_of(Lowerer *l, const Type *type);

/* lower_places.c */
Home allot_variable(Lowerer *l, const Var *variable);
Home home_of_variable(Lowerer *l, const Var *variable);
void set_home(Lowerer *l, const Var *variable, Home home);
/* The constant that a free or a const scalar holds when the region starts, or NULL. */
const Node *known_initializer(const Lowerer *l, const Var *variable);
Home lower_place(Lowerer *l, const Node *node);
Operand address_of(Lowerer *l, Home home);
Operand read_home(Lowerer *l, Home home, Scalar type);
void write_home(Lowerer *l, Home home, Scalar type, Operand value);
Operand size_of(Lowerer *l, const Type *type);
Operand scaled_by_size(Lowerer *l, Operand index, const Type *element);
/* Copies from the address `from`, or without one, fills with `byte`. */
void add_block_move(Lowerer *l, Operand to, const Operand *from, Operand byte, Operand bytes);

/* lower_expressions.c */
Operand lower_value(Lowerer *l, const Node *node);
Operand lower_converted(Lowerer *l, const Node *node, const Type *type);
void lower_effects(Lowerer *l, const Node *node);
void lower_branch(Lowerer *l, const Node *condition, bool when, int label);

/* lower_calls.c */
Operand lower_call(Lowerer *l, const Node *call);

/* lower_statements.c */
void lower_statement(Lowerer *l, const Node *node);
/* The same, but for the directive before it. */
void lower_bare_statement(Lowerer *l, const Node *node);
void lower_loop_body(Lowerer *l, const Node *body, int break_label);

/* lower_openmp.c */
void find_directives(Lowerer *l);
/* Notes the variables that threads assign but do not own, which must be in memory for a race to show. */
void find_shared_variables(Lowerer *l, const Node *statement);
/* Returns false if no directive that matters stands before the statement. */
bool lower_directive(Lowerer *l, const Node *statement);

#endif
