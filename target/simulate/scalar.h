/* C's arithmetic on values held in 64 bits: an integer extended by its own sign rule, or a float's bits. */
#ifndef LOOPGP_TARGET_SIMULATE_SCALAR_H
#define LOOPGP_TARGET_SIMULATE_SCALAR_H

#include "ast/ast.h"

typedef enum {
  SCALAR_U64,
  SCALAR_I64,
  SCALAR_U32,
  SCALAR_I32,
  SCALAR_U16,
  SCALAR_I16,
  SCALAR_U8,
  SCALAR_I8,
  SCALAR_DOUBLE,
  SCALAR_FLOAT
} Scalar;

static inline bool scalar_is_real(Scalar type) { return type >= SCALAR_DOUBLE; }
static inline bool scalar_is_signed(Scalar type) { return !scalar_is_real(type) && type % 2; }
static inline int scalar_bytes(Scalar type) { return 8 >> (scalar_is_real(type) ? type % 2 : type / 2); }
static inline bool op_compares(Op op) { return op >= OP_LT && op <= OP_NE; }

/* False for aggregates, complex numbers, and floating types other than float and double. */
bool scalar_of_type(const Type *type, Scalar *scalar);
/* The value that the low bytes of `bits` stand for. */
uint64_t scalar_wrap(Scalar type, uint64_t bits);
double scalar_to_real(Scalar type, uint64_t bits);
uint64_t scalar_from_real(Scalar type, double value);
uint64_t scalar_convert(Scalar to, Scalar from, uint64_t bits);
/* Signed overflow wraps. Returns false for an integer division by zero. */
bool scalar_apply(Op op, Scalar type, uint64_t a, uint64_t b, uint64_t *result);

/* The functions of libm, which the host's own compute. Returns -1 for an unknown name. */
int library_find(const char *name);
uint64_t library_apply(int function, uint64_t a, uint64_t b);
/* Whether processors have an instruction for it, and then whether that is as slow as a division. */
bool library_is_instruction(int function);
bool library_is_root(int function);

#endif
