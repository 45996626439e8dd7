/* What the models know of the compiler that builds the output, and the original too. */
#ifndef LOOPGP_COSTMODEL_DOWNSTREAM_H
#define LOOPGP_COSTMODEL_DOWNSTREAM_H

#include "base/shell_words.h"

typedef enum { COMPILER_GCC, COMPILER_CLANG, COMPILER_FAMILY_COUNT } CompilerFamily;

typedef struct {
  CompilerFamily family;
  int level;           /* of -O, from 0 to 3; -Os and -Og count as 1 */
  int vector_bytes;    /* the most that -march and its like allow; 0 for all that the machine has */
  int preferred_bytes; /* from -mprefer-vector-width, or 0 */
  bool vectorizes;     /* loops that have no `omp simd` */
  bool reorders_sums;  /* -ffast-math and its like */
  bool ignores_errno;  /* so a square root is one instruction */
} Downstream;

/* gcc -O3 -march=native, which loopgp recommends. */
Downstream downstream_usual(void);
/* By the name of a command, such as "ccache clang-19". gcc for NULL, or any other name. */
CompilerFamily compiler_family_of(const char *command);
/* Flags without any -O are those of the parser alone, and the recommended ones are taken to follow, unless
   `is_whole_command`. */
Downstream downstream_read(CompilerFamily family, Words flags, bool is_whole_command);
/* As in "gcc -O2 with vectors of 16 bytes", given the width that is used. */
const char *downstream_describe(Arena *arena, const Downstream *compiler, int vector_bytes);

#endif
