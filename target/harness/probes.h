/* The user's file with probes added: functions that each run one version of a region on the harness's inputs.
   A probe follows the region's own function, so it sees the same macros, types and helpers. */
#ifndef LOOPGP_TARGET_HARNESS_PROBES_H
#define LOOPGP_TARGET_HARNESS_PROBES_H

#include "base/text.h"
#include "emit/text/emit.h"
#include "target/harness/compiler.h"
#include "target/harness/inputs.h"

/* The index in an array of these is the subject's number. */
typedef struct {
  const Inputs *inputs;
  const char *versions[VERSION_COUNT]; /* the text of each probe; NULL for none */
} Probed;

/* For EmitOptions.on_fast_path. */
#define PROBE_ON_FAST_PATH "loopgp_fast_path();"

/* Of all that runs in the region's place. */
uint64_t rewrite_hash(const Rewrite *rewrite);
/* The edits that add the helpers and the outlined functions of these rewrites, and nothing else. */
Edits probes_helper_edits(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count);
/* The file with both kinds of edits, which are each in order. */
Text probes_apply(Arena *arena, const Unit *unit, Edits helpers, Edits others);
/* `subjects` are in source order. */
Text probes_program(Arena *arena, const Unit *unit, const Probed *subjects, int count, Edits helpers);

/* Compiles such a program, with the options in `more` up to a NULL, and links it with the runtime. The names
   are of files in the scratch folder. What the probes do not use is dropped, so it may be undefined. */
Command probes_compile_command(Arena *arena, const Compiler *compiler, const char *source, const char *object,
                               const char *const *more);
Command probes_runtime_command(Arena *arena, const Compiler *compiler, const char *source,
                               const char *object);
Command probes_link_command(Arena *arena, const Compiler *compiler, const char *object, const char *runtime,
                            const char *program);

#endif
