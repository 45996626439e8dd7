/* What the simulated machines execute: a region and its callees as flat three-address code. */
#ifndef LOOPGP_TARGET_SIMULATE_CODE_H
#define LOOPGP_TARGET_SIMULATE_CODE_H

#include "ast/refusal.h"
#include "target/simulate/memory.h"

enum { NO_REGISTER = -1 };

typedef enum {
  CODE_NOTHING,
  CODE_CONSTANT, /* `immediate` */
  CODE_MOVE,     /* a; in distance code, an RMOV */
  CODE_BINARY,   /* a `op` b, or without b, a `op` `immediate` */
  CODE_CONVERT,  /* a, of type `from` */
  CODE_LIBRARY,  /* the library function with index `immediate`, of a and perhaps b */
  /* The address of these three is the sum of `base`, a and `immediate`. */
  CODE_ADDRESS,
  CODE_LOAD,
  CODE_STORE,     /* b */
  CODE_ALLOCATE,  /* a bytes */
  CODE_FAIL,      /* an assertion */
  CODE_FALL_BACK, /* marks the original, which runs if a guard fails */
  CODE_THREAD_NUMBER,
  CODE_THREAD_LIMIT,
  /* These go to the instruction `next`. */
  CODE_JUMP,
  CODE_JUMP_IF,     /* a */
  CODE_JUMP_UNLESS, /* a */
  CODE_CALL,        /* the routine with index `immediate`, on `arguments` */
  CODE_RETURN,      /* a, if there is one */
  CODE_FORK,
  CODE_JOIN,
  CODE_BARRIER,
  CODE_SHARE, /* starts to deal a iterations, in chunks of `immediate` or else in equal blocks */
  CODE_CYCLE, /* the same, with one iteration for each thread, round and round */
  CODE_AWAIT, /* the end of all earlier iterations of such a loop */
  CODE_TAKE   /* this thread's next iteration, or -1 */
} Opcode;

typedef enum { BASE_NONE, BASE_FRAME, BASE_FRAME_OF_TEAM } Base;

typedef struct {
  Opcode code;
  Op op;
  Scalar type, from;
  Base base;
  int target, a, b; /* registers; in distance code, a and b are distances and there is no target */
  int next;
  uint64_t immediate;
  const int *arguments;
  int argument_count;
  int lane_bytes;    /* in a loop marked `simd`, the width of a lane; else 0 */
  bool is_subscript; /* part of the arithmetic of an address */
  bool ends_statement, is_atomic;
  bool is_in_turn; /* under `omp ordered` */
  Span where;
} Instruction;

/* Its parameters are its first registers. */
typedef struct {
  const char *name;
  int first, end; /* its instructions */
  int parameter_count, register_count;
  int64_t frame_bytes;
} Routine;

/* The first routine is the region. */
typedef struct {
  const Source *source;
  LIST(Instruction) instructions;
  LIST(Routine) routines;
} Executable;

/* Statements of one function, whose free variables are the world's objects of the same names. */
typedef struct {
  const Unit *unit;
  const Function *function;
  const Node *const *roots;
  int root_count;
  bool uses_openmp; /* else its directives are ignored */
} Excerpt;

/* Returns NULL after filling `why`, whose place is in the excerpt's own file. */
const Executable *lower_excerpt(Arena *arena, const Excerpt *excerpt, World *world, Refusal *why);

static inline bool instruction_jumps(const Instruction *instruction) {
  return instruction->code >= CODE_JUMP && instruction->code <= CODE_JUMP_UNLESS;
}

static inline bool instruction_falls_through(const Instruction *instruction) {
  return instruction->code != CODE_JUMP && instruction->code != CODE_RETURN;
}

#endif
