/* One run of verify_regions, as its files share it. */
#ifndef LOOPGP_TARGET_HARNESS_SESSION_H
#define LOOPGP_TARGET_HARNESS_SESSION_H

#include "target/harness/verify.h"

typedef struct {
  Arena *arena;   /* lasts as long as the scratch folder */
  Arena *results; /* the caller's */
  const Compiler *compiler;
  const Unit *unit;
  Diagnostics *diagnostics;
  bool has_error;
} Session;

/* target/harness/invented.c and target/harness/in_place.c: the two ways to check. */
void verify_on_invented_data(Session *session, VerifyJob *const *jobs, int count);
void verify_in_place(Session *session, VerifyJob *const *jobs, int count);

/* target/harness/session.c. The first two return false after an error. */
bool session_write(Session *session, const char *name, const Text *text);
/* Runs the commands side by side. Returns NULL, or how the first of them failed. */
const char *session_build(Session *session, const Command *commands, int count);
/* Runs a program of the scratch folder, with waiting threads asleep. */
Command session_run_command(const Session *session, const char *program, double seconds);

/* Sets the job's status and text. */
void session_conclude(const Session *session, VerifyJob *job, VerifyStatus status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Copies `files` of the scratch folder, up to a NULL, to a new folder that stays, beside a script `run.sh`
   that repeats the commands there. Returns its path, or NULL. */
const char *session_leave_reproducer(const Session *session, const char *const *files,
                                     const Command *commands, int count);

/* The job's text again, with `on_fast_path`, and without its work threshold if `is_eager`. Returns false
   after concluding that the job stays unverified. */
bool job_rewrite(const Session *session, VerifyJob *job, const char *on_fast_path, bool is_eager,
                 Rewrite *rewrite);
/* Whether --reassociate has let the job reorder floating-point updates. */
bool job_is_tolerant(const VerifyJob *job);

#endif
