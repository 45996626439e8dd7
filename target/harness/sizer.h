/* The bytes that the downstream compiler makes of a function. */
#ifndef LOOPGP_TARGET_HARNESS_SIZER_H
#define LOOPGP_TARGET_HARNESS_SIZER_H

#include "emit/text/emit.h"
#include "target/harness/compiler.h"

typedef struct Sizer Sizer;

typedef struct {
  int64_t function;    /* with the compiler's clones of it; 0 if it was inlined everywhere */
  int64_t file;        /* all code and initialized data, without unwinding tables */
  const char *failure; /* NULL unless the text gave no object that can be read */
} Footprint;

/* Returns NULL after an error. */
Sizer *sizer_new(Arena *arena, CompilerOptions options, const char *source_path, Diagnostics *diagnostics);
/* The flags that make a parser see the types and macros of the compiler's target. */
Words sizer_target_flags(const Sizer *sizer);
/* Compiles the edited source, unless it has seen that text. Safe on any thread. */
Footprint sizer_measure(Sizer *sizer, const Source *source, Edits edits, const char *function);
/* The function's bytes after a change, or more if the rest of the file grew by it; INFINITY on a failure. For
   a function that had no code of its own, the file's bytes. */
double footprint_cost(Footprint before, Footprint after);

#endif
