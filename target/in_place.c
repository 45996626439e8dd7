/* Verification on the data of the file's own main, for regions that invented data does not satisfy. */
#include "target/probes.h"
#include "target/session.h"
#include "target/watches.h"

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

/* Counts the calls that agreed, and returns the message about one that did not, or NULL. */
static const char *read_findings(Arena *arena, const char *errors, int subject, int *agreed) {
  const char *prefix = arena_format(arena, "\nloopgp-in-place %d ", subject);
  static const char differs[] = "differs ";
  for (const char *at = errors; (at = strstr(at, prefix));) {
    at += strlen(prefix);
    if (!strncmp(at, differs, strlen(differs)))
      return arena_substring(arena, at + strlen(differs), strcspn(at + strlen(differs), "\r\n"));
    ++*agreed;
  }
  return NULL;
}

static void conclude(const Session *session, VerifyJob *job, int subject, const Command commands[4],
                     const ProcessResult *run) {
  int agreed = 0;
  const char *difference = read_findings(session->arena, run->errors, subject, &agreed);
  Verification *result = &job->result;
  if (!difference && !agreed) {
    excuse(session, job,
           process_succeeded(run)
               ? "main does not reach its fast path"
               : arena_format(session->arena, "main %s",
                              run->end == PROCESS_TIMED_OUT ? "does not finish in time"
                                                            : "fails before it is checked"));
    return;
  }
  *result = (Verification){
      .is_in_place = true, .cases = agreed, .fast_cases = agreed, .is_tolerant = result->is_tolerant};
  if (!difference) {
    session_conclude(session, job, VERIFY_PASSED, "in place, on main's data; the fast path ran in %d call%s",
                     agreed, agreed == 1 ? "" : "s");
    return;
  }
  result->reproducer = session_leave_reproducer(
      session, (const char *[]){"program.c", "runtime.c", "output.c", NULL}, commands, 4);
  session_conclude(session, job, VERIFY_FAILED, "on main's data: %s", difference);
}

void verify_in_place(Session *session, VerifyJob *const *jobs, int count) {
  Arena *arena = session->arena;
  const Compiler *compiler = session->compiler;
  VerifyJob **subjects = COPY_ARRAY(arena, VerifyJob *, jobs, count);
  count = write_sources(session, subjects, count);
  if (!count) return;
  /* Every variable needs an address. */
  static const char *const keep_main[] = {"-Umain", "-Dregister=", NULL};
  Command commands[] = {probes_compile_command(arena, compiler, "program.c", "program.o", keep_main),
                        probes_runtime_command(arena, compiler, "runtime.c", "runtime.o"),
                        probes_link_command(arena, compiler, "program.o", "runtime.o", "program"),
                        session_run_command(session, "program", MAIN_SECONDS)};
  const char *failure = session_build(session, commands, 2);
  if (!failure) failure = session_build(session, &commands[2], 1);
  ProcessResult run = failure ? (ProcessResult){0} : process_run(arena, &commands[3]);
  for (int s = 0; s < count; s++)
    if (failure)
      excuse(session, subjects[s], arena_format(arena, "the program cannot be built: %s", failure));
    else
      conclude(session, subjects[s], s, commands, &run);
}
