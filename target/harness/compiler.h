/* The downstream compiler, and the programs that it builds in a scratch folder. */
#ifndef LOOPGP_TARGET_HARNESS_COMPILER_H
#define LOOPGP_TARGET_HARNESS_COMPILER_H

#include "base/diagnostic.h"
#include "base/process.h"
#include "base/text.h"

typedef struct {
  const char *cc;           /* a command; NULL for $CC, or else "cc" */
  const char *runner;       /* a command that runs a program for the target; NULL to run it here */
  const char *const *flags; /* the user's, for this file */
  int flag_count;
  const char *directory; /* that relative paths in the flags start from, or NULL */
  bool is_for_size;      /* -Os, rather than -O3, unless a level is given */
} CompilerOptions;

typedef struct {
  Words cc, runner;
  Words flags;         /* for a copy of the user's file that stands in another folder */
  Words machine_flags; /* those of them that our own sources need too */
  Words link_inputs;   /* the libraries, objects and other sources among them */
  const char *directory;
  const char *folder;
  double seconds; /* that one compilation may take */
} Compiler;

/* The scratch folder lasts as long as `arena`. Returns NULL after an error. */
const Compiler *compiler_new(Arena *arena, const CompilerOptions *options, const char *source_path,
                             Diagnostics *diagnostics);

const char *compiler_path(Arena *arena, const Compiler *compiler, const char *name);
/* Writes a file in the scratch folder. Returns false after an error. */
bool compiler_write(Arena *arena, const Compiler *compiler, const char *name, const Text *text,
                    Diagnostics *diagnostics);

/* The compiler with the user's flags and then `arguments`, which end in NULL. */
Command compiler_command(Arena *arena, const Compiler *compiler, const char *const *arguments);
/* The same for a source of our own, which the user's macros and language standard must not reach. */
Command compiler_own_command(Arena *arena, const Compiler *compiler, const char *const *arguments);
/* Links the objects among `arguments`, and after them the user's libraries and other files. */
Command compiler_link_command(Arena *arena, const Compiler *compiler, const char *const *arguments);
/* Runs `program` of the scratch folder, there, through the runner. */
Command compiler_run_command(Arena *arena, const Compiler *compiler, const char *program, double seconds);

/* Runs the commands side by side, and fills `results`. */
void compiler_run_all(Arena *arena, const Command *commands, int count, ProcessResult *results);
/* How a command failed, with the first error that it printed. */
const char *compiler_failure(Arena *arena, const Command *command, const ProcessResult *result);
/* The same as an error, where the tool itself is at fault. */
void compiler_complain(Arena *arena, const Command *command, const ProcessResult *result,
                       Diagnostics *diagnostics);

#endif
