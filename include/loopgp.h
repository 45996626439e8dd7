/* loopgp as a library: restructures and parallelizes the loop nests of a C file.

   Nothing here prints or keeps global state, and separate handles may be used on separate threads. Strings
   and structs that a handle returns stay valid until it is freed. Later versions only add fields to the end
   of a struct, so hold structs by pointer. */
#ifndef LOOPGP_H
#define LOOPGP_H

#include <stdbool.h>
#include <stddef.h>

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
/* `format` is "summary", "analysis", "explanation", "diff", or the extension of a report file, such as
   "json". Returns NULL for an unknown format, and unless the status is LOOPGP_OK. */
const char *loopgp_result_report(LoopgpResult *result, const char *format);

#ifdef __cplusplus
}
#endif

#endif
