/* Child processes and scratch folders that never outlive us, however we end. No shell is involved, no signal
   handler is installed, and every call is safe from any thread. */
#ifndef LOOPGP_BASE_PROCESS_H
#define LOOPGP_BASE_PROCESS_H

#include "base/shell_words.h"

/* The path under which a child finds its `lent_folder`, whatever that is really called. */
#define LENT_DESCRIPTOR 99
#define LENT_FOLDER "/proc/self/fd/99"

typedef struct {
  Words words;             /* the program, looked up in PATH, and its arguments */
  Words environment;       /* "NAME=value", over our own */
  const char *directory;   /* NULL for ours */
  double seconds;          /* of wall time; 0 for no limit */
  size_t memory_bytes;     /* of writable memory in each process; 0 for no limit */
  bool shares_streams;     /* it uses our three streams; else it reads nothing and its output is captured */
  const char *lent_folder; /* or NULL */
  const char *input;       /* a file to read in place of nothing, or NULL */
} Command;

typedef enum { PROCESS_NOT_STARTED, PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT } ProcessEnd;

enum { MAX_CAPTURED_BYTES = 16 << 20 };

typedef struct {
  ProcessEnd end;
  int code;                    /* the errno, the exit status or the signal */
  const char *output, *errors; /* never NULL; what comes after MAX_CAPTURED_BYTES is dropped */
  size_t output_length;
} ProcessResult;

/* Runs the command to its end, and then kills whatever it left running. */
ProcessResult process_run(Arena *arena, const Command *command);
static inline bool process_succeeded(const ProcessResult *result) {
  return result->end == PROCESS_EXITED && result->code == 0;
}
/* Whether it was ended from outside, or never began, which says nothing about its work. */
bool process_was_interrupted(const ProcessResult *result);
/* Such as "'cc' did not finish within 60 s". */
const char *process_describe(Arena *arena, const Command *command, const ProcessResult *result);

/* Makes a private folder under $TMPDIR and returns its absolute path, or NULL with errno set. It is removed
   with all that it holds when `arena` is reset or freed, or when we die. */
const char *scratch_folder_new(Arena *arena);

/* On a clock that never goes back. */
double seconds_now(void);

#endif
