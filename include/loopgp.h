/* loopgp as a library: restructures and parallelizes the loop nests of a C file.

   Nothing here prints or keeps global state, and separate handles may be used on separate threads. Strings
   and structs that a handle returns stay valid until it is freed. Later versions only add fields to the end
   of a struct, so hold structs by pointer. */
#ifndef LOOPGP_H
#define LOOPGP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct LoopgpOptions LoopgpOptions;
typedef struct LoopgpResult LoopgpResult;

/* The first four are also the command's exit statuses. */
typedef enum {
  LOOPGP_OK, /* also when nothing was worth changing */
  LOOPGP_BAD_INPUT,
  LOOPGP_BAD_USAGE,
  LOOPGP_VERIFICATION_FAILED,
  LOOPGP_CANCELLED
} LoopgpStatus;

typedef struct {
  const char *path, *function;
  int line;        /* where the region being searched starts */
  int generation;  /* 0 before its search */
  double fraction; /* of the file's selected regions that are done */
} LoopgpProgress;

/* Called on the thread that started the run. Returning false cancels the run. */
typedef bool (*LoopgpProgressCallback)(void *context, const LoopgpProgress *progress);

/* Replaces the input's bytes from `begin` up to `end`. */
typedef struct {
  size_t begin, end;
  const char *text;
} LoopgpEdit;

/* Lines and byte columns count from 1. */
typedef struct {
  const char *function;
  int number; /* the k of Lk */
  int line, column;
  const char *verdict;     /* "parallel", "restructured" or "kept" */
  const char *reason;      /* in the source's own names */
  const char *reason_name; /* stable; NULL where nothing holds the loop back */
  const char *advice;      /* what would unblock it, or NULL */
} LoopgpLoop;

typedef struct {
  const char *kind; /* "error", "warning" or "note" */
  const char *path; /* NULL where the message is about no file */
  int line, column; /* 0 where it is about no line */
  const char *name; /* stable */
  const char *text;
} LoopgpMessage;

const char *loopgp_version(void);

LoopgpOptions *loopgp_options_new(void);
void loopgp_options_free(LoopgpOptions *options);
/* Sets an option by its long name on the command line, without dashes: ("model", "steps"). A switch takes
   NULL, "true" or "false". Returns NULL, or a message that says what is wrong. */
const char *loopgp_options_set(LoopgpOptions *options, const char *name, const char *value);
/* Adds one argument of the compiler's command line, such as "-Iinclude". */
void loopgp_options_add_flag(LoopgpOptions *options, const char *flag);
void loopgp_options_on_progress(LoopgpOptions *options, LoopgpProgressCallback callback, void *context);

/* Neither writes the file, and neither returns NULL. A buffer's `path` names it in messages and locates its
   includes; it need not exist. `options` must outlive the result. */
LoopgpResult *loopgp_optimize_file(const LoopgpOptions *options, const char *path);
LoopgpResult *loopgp_optimize_buffer(const LoopgpOptions *options, const char *path, const char *bytes,
                                     size_t length);
void loopgp_result_free(LoopgpResult *result);

LoopgpStatus loopgp_result_status(const LoopgpResult *result);
/* The whole new file, followed by a zero byte; NULL unless the status is LOOPGP_OK. `length` may be NULL. */
const char *loopgp_result_text(const LoopgpResult *result, size_t *length);
/* Each returns NULL past the last. Edits and loops are in source order, and edits do not overlap. */
const LoopgpEdit *loopgp_result_edit(const LoopgpResult *result, size_t index);
const LoopgpLoop *loopgp_result_loop(const LoopgpResult *result, size_t index);
const LoopgpMessage *loopgp_result_message(const LoopgpResult *result, size_t index);
/* `format` is "summary", "analysis", "explanation", "diff", "scored" (what --export writes), or the
   extension of a report file, such as "json". Returns NULL for an unknown format, and unless the status is
   LOOPGP_OK. */
const char *loopgp_result_report(LoopgpResult *result, const char *format);

/* Stepping: a region is read once, and steps then lead from state to state. */

typedef struct {
  const char *function;
  int first_loop, last_loop; /* the k of Lk */
  int line;
  const char *unit;       /* of its costs */
  double cost_as_written; /* before any step, and under most models without threads */
} LoopgpRegion;

/* A nest and a cursor. It never changes, and several threads may use it at once. */
typedef struct LoopgpState LoopgpState;

typedef struct {
  const char *text; /* as loopgp_state_apply takes it, such as "Tile(32,32)" */
  const char *name; /* "Tile" */
  bool is_move;
} LoopgpStep;

/* A loop or a statement. The fields after `is_loop` are zero for a statement. */
typedef struct {
  int depth;        /* loops around it */
  const char *text; /* a loop's label, such as "i/32", or the statement */
  bool is_loop;
  int source_loop; /* the k of the first Lk that it derives from, or 0 */
  int tile, jam, unroll;
  bool packs, has_threads, has_vectors, has_cursor;
} LoopgpNode;

typedef struct {
  const char *name;
  double value;
} LoopgpFeature;

typedef struct {
  const char *step;        /* NULL where a whole nest cannot be written */
  const char *reason;      /* in the source's own names */
  const char *reason_name; /* stable */
  int line, column;        /* of the obstacle, or 0 */
} LoopgpRefusal;

/* Like loopgp_optimize_*, but they search and change nothing, and the result lists the regions. These are the
   largest, or those that the option "apply" names, as in "L2..L3". */
LoopgpResult *loopgp_open_file(const LoopgpOptions *options, const char *path);
LoopgpResult *loopgp_open_buffer(const LoopgpOptions *options, const char *path, const char *bytes,
                                 size_t length);
/* Returns NULL past the last. */
const LoopgpRegion *loopgp_result_region(const LoopgpResult *result, size_t index);
/* `region` is one of loopgp_result_region. The cursor is on its first loop. Free states in any order, but
   before their result. */
LoopgpState *loopgp_region_start(const LoopgpRegion *region);
void loopgp_state_free(LoopgpState *state);

/* A new state after `steps`, such as "Down Tile(32)". It stops before the first step that is refused. */
LoopgpState *loopgp_state_apply(LoopgpState *state, const char *steps);
/* Why it stopped, or NULL if every step applied. */
const LoopgpRefusal *loopgp_state_refusal(const LoopgpState *state);

const LoopgpRegion *loopgp_state_region(const LoopgpState *state);
/* What led here, as --apply takes it. */
const char *loopgp_state_program(LoopgpState *state);
/* Equal for equal nests of one region, wherever their cursors are. */
uint64_t loopgp_state_key(const LoopgpState *state);
/* Each returns NULL past the last. The steps are the legal ones at the cursor, among the option "ops": each
   with the arguments that it solves for and with each usual value, repeated, and no two with the same result.
   The nodes are the loop tree in preorder. The features are the machine model's, and the same for any nest.
 */
const LoopgpStep *loopgp_state_step(LoopgpState *state, size_t index);
const LoopgpNode *loopgp_state_node(LoopgpState *state, size_t index);
const LoopgpFeature *loopgp_state_feature(LoopgpState *state, size_t index);
/* Under the options' model, with threads and vectors placed where they pay. INFINITY if it has none. */
double loopgp_state_cost(LoopgpState *state);
/* The whole file with this region rewritten, after the exact check. Returns NULL after setting `*why`.
   `length` and `why` may be NULL. */
const char *loopgp_state_text(LoopgpState *state, size_t *length, const LoopgpRefusal **why);

/* A fitness of your own, in place of the option "model". It returns a cost of zero or more, where lower is
   better; INFINITY rules the candidate out, and NAN says that it failed.

   It is called once for each nest, on up to "jobs" threads at once. The first candidate of a region is the
   region as written, whose program is "". A candidate is lent for the call. Its own cost is the machine
   model's, it has no steps, and loopgp_state_apply returns NULL for it.

   A call that outlasts "fitness-timeout" fails, and its thread is left behind, so `context` must outlive
   that too. What the call then asks of its candidate for the first time is NULL, or INFINITY. */
typedef double (*LoopgpFitnessCallback)(void *context, LoopgpState *candidate);
void loopgp_options_set_fitness(LoopgpOptions *options, LoopgpFitnessCallback callback, void *context);

#ifdef __cplusplus
}
#endif

#endif
