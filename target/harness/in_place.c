/* Verification on the data of the file's own main, for regions that invented data does not satisfy. */
#include "target/harness/probes.h"
#include "target/harness/session.h"
#include "target/harness/watches.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MAIN_SECONDS = 300 };

/* Adds to why the job is unverified. */
static void excuse(const Session *session, VerifyJob *job, const char *why) {
  session_conclude(session, job, VERIFY_UNVERIFIED, "%s; and in place, %s", job->result.text, why);
}

static const char *checking_text(const Session *session, const VerifyJob *job, int subject,
                                 const char *rewrite) {
  const char *original = source_text(session->arena, session->unit->source, job->region->span);
  return arena_format(
      session->arena,
      "{\n%sextern int loopgp_enter(int), loopgp_again(void), loopgp_was_fast(void);\n"
      "extern void loopgp_compare(void), loopgp_leave(void);\n"
      "if (loopgp_enter(%d)) {\ndo {\n%s\n} while (loopgp_again());\n"
      "if (loopgp_was_fast()) {\n%s\nloopgp_compare();\n}\nloopgp_leave();\n} else {\n%s\n}\n}\n",
      watches_declarations(), subject, rewrite, original, original);
}

/* Leaves in `jobs` those that can be checked, and returns how many. */
static int write_sources(Session *session, VerifyJob **jobs, int count) {
  Arena *arena = session->arena;
  TableWriter tables = tables_new(arena, session->unit);
  Rewrite *rewrites = NEW_ARRAY(arena, Rewrite, count);
  Edits edits = {0};
  for (int j = 0; j < count; j++) {
    VerifyJob *job = jobs[j];
    const char *watches = watches_statement(&tables, inputs_find(arena, job->region, nest_region(job->nest)));
    int subject = edits.count;
    if (!watches) excuse(session, job, "nothing bounds what it writes");
    /* The program's sizes may well be too small for the threshold. */
    if (!watches || !job_rewrite(session, job, watches, true, &rewrites[subject])) continue;
    tables_add_subject(&tables, NULL, 0, job->result.is_tolerant);
    PUSH(arena, edits,
         (Edit){job->region->span, checking_text(session, job, subject, rewrites[subject].text)});
    jobs[subject] = job;
  }
  if (!edits.count) return 0;
  Text runtime = tables_finish(&tables, RUNTIME_IN_PLACE);
  Text program = probes_apply(arena, session->unit,
                              probes_helper_edits(arena, session->unit, rewrites, edits.count), edits);
  return session_write(session, "runtime.c", &runtime) && session_write(session, "program.c", &program)
             ? edits.count
             : 0;
}

/* What the events of one subject come to; see target/harness/runtime/in_place.c. */
typedef struct {
  int agreed;
  const char *difference;
  bool is_cut_short; /* a check began and never ended */
  bool is_suspect;   /* its new text was the last to run */
} Events;

static bool is_event(const char *text, const char *event) { return !strncmp(text, event, strlen(event)); }

static Events read_events(Arena *arena, const char *errors, int subject) {
  static const char prefix[] = "\nloopgp-in-place ", differs[] = " differs ";
  Events events = {0};
  for (char *at = NULL; (at = strstr(errors, prefix)); errors = at) {
    bool is_own = strtol(at + strlen(prefix), &at, 10) == subject;
    events.is_suspect = is_own && !is_event(at, " saving ");
    if (!is_own) continue;
    events.agreed += is_event(at, " done ");
    events.is_cut_short = is_event(at, " saving ") || is_event(at, " running ");
    if (is_event(at, differs))
      events.difference = arena_substring(arena, at + strlen(differs), strcspn(at + strlen(differs), "\r\n"));
  }
  return events;
}

enum { COMMAND_COUNT = 4 };

/* Builds a program, and unless that fails, runs it. Returns NULL, or how the build failed. */
static const char *build_and_run(Session *session, const char *name, Command commands[COMMAND_COUNT],
                                 ProcessResult *run) {
  Arena *arena = session->arena;
  const Compiler *compiler = session->compiler;
  const char *source = arena_format(arena, "%s.c", name), *object = arena_format(arena, "%s.o", name);
  /* Every variable needs an address. */
  static const char *const keep_main[] = {"-Umain", "-Dregister=", NULL};
  commands[0] = probes_compile_command(arena, compiler, source, object, keep_main);
  commands[1] = probes_runtime_command(arena, compiler, "runtime.c", "runtime.o");
  commands[2] = probes_link_command(arena, compiler, object, "runtime.o", name);
  commands[3] = session_run_command(session, name, MAIN_SECONDS);
  const char *failure = session_build(session, commands, 2);
  if (!failure) failure = session_build(session, &commands[2], 1);
  if (!failure) *run = process_run(arena, &commands[3]);
  return failure;
}

/* Whether the program crashed although the file as it was does not. SIGKILL comes from outside. */
static bool is_new_crash(Session *session, const ProcessResult *run) {
  if (run->end != PROCESS_SIGNALLED || run->code == SIGKILL) return false;
  Text untouched = probes_apply(session->arena, session->unit, (Edits){0}, (Edits){0});
  Command commands[COMMAND_COUNT];
  ProcessResult plain = {0};
  return session_write(session, "untouched.c", &untouched) &&
         !build_and_run(session, "untouched", commands, &plain) && plain.end == PROCESS_EXITED;
}

static const char *why_unchecked(const Events *events, const ProcessResult *run) {
  if (run->end == PROCESS_TIMED_OUT) return "main does not finish in time";
  if (events->is_cut_short) return "main ends in the middle of a check";
  return process_succeeded(run) ? "main does not reach its fast path" : "main fails before it is checked";
}

static void conclude(Session *session, VerifyJob *job, int subject, const Command commands[COMMAND_COUNT],
                     const ProcessResult *run) {
  Events events = read_events(session->arena, run->errors, subject);
  if (!events.difference && events.is_suspect && is_new_crash(session, run))
    events.difference = arena_format(
        session->arena, "the program crashes with signal %d, and the original does not", run->code);
  if (!events.difference && (!events.agreed || events.is_cut_short)) {
    excuse(session, job, why_unchecked(&events, run));
    return;
  }
  Verification *result = &job->result;
  *result = (Verification){.is_in_place = true,
                           .cases = events.agreed,
                           .fast_cases = events.agreed,
                           .is_tolerant = result->is_tolerant};
  if (!events.difference) {
    session_conclude(session, job, VERIFY_PASSED, "in place, on main's data; the fast path ran in %d call%s",
                     events.agreed, events.agreed == 1 ? "" : "s");
    return;
  }
  result->reproducer = session_leave_reproducer(
      session, (const char *[]){"program.c", "runtime.c", "output.c", NULL}, commands, COMMAND_COUNT);
  session_conclude(session, job, VERIFY_FAILED, "on main's data: %s", events.difference);
}

void verify_in_place(Session *session, VerifyJob *const *jobs, int count) {
  Arena *arena = session->arena;
  VerifyJob **subjects = COPY_ARRAY(arena, VerifyJob *, jobs, count);
  count = write_sources(session, subjects, count);
  if (!count) return;
  Command commands[COMMAND_COUNT];
  ProcessResult run = {0};
  const char *failure = build_and_run(session, "program", commands, &run);
  for (int s = 0; s < count; s++)
    if (failure)
      excuse(session, subjects[s], arena_format(arena, "the program cannot be built: %s", failure));
    else
      conclude(session, subjects[s], s, commands, &run);
}
