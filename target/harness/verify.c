#include "target/harness/verify.h"

#include "target/harness/session.h"

#include <string.h>

static Command syntax_command(const Session *session, const char *name) {
  const char *path = compiler_path(session->arena, session->compiler, name);
  return compiler_command(session->arena, session->compiler,
                          (const char *[]){"-fopenmp", "-fsyntax-only", path, NULL});
}

/* The probes hold the rewrites out of their context; this is the file itself. */
static bool output_compiles(Session *session, const Text *output, VerifyJob *jobs, int count) {
  if (!session_write(session, "output.c", output)) return false;
  Command command = syntax_command(session, "output.c");
  const char *failure = session_build(session, &command, 1);
  if (!failure) return true;
  Text input = text_new(session->arena);
  text_add_bytes(&input, session->unit->source->bytes, session->unit->source->length);
  if (!session_write(session, "input.c", &input)) return false;
  Command check = syntax_command(session, "input.c");
  const char *input_failure = session_build(session, &check, 1);
  if (input_failure && !session->has_error)
    diagnose(session->diagnostics, SEVERITY_ERROR, session->unit->source->path, (Position){0},
             "compiler-failed", "even the original does not compile: %s; check --cc and the flags",
             input_failure);
  session->has_error |= input_failure != NULL;
  if (session->has_error) return false;
  jobs[0].result.reproducer =
      session_leave_reproducer(session, (const char *[]){"input.c", "output.c", NULL}, &command, 1);
  for (int j = 1; j < count; j++)
    session_conclude(session, &jobs[j], VERIFY_UNVERIFIED, "nothing could be built");
  session_conclude(session, jobs, VERIFY_FAILED, "the rewritten file does not compile: %s", failure);
  return false;
}

static bool has_main(const Unit *unit) {
  for (int f = 0; f < unit->function_count; f++)
    if (!strcmp(unit->functions[f]->name, "main")) return true;
  return false;
}

static void verify_all(Session *session, VerifyJob *jobs, int count) {
  VerifyJob **chosen = NEW_ARRAY(session->arena, VerifyJob *, count);
  for (int j = 0; j < count; j++) chosen[j] = &jobs[j];
  verify_on_invented_data(session, chosen, count);
  int left = 0;
  for (int j = 0; j < count; j++) {
    if (jobs[j].result.status == VERIFY_FAILED) return;
    if (jobs[j].result.status == VERIFY_UNVERIFIED) chosen[left++] = &jobs[j];
  }
  if (left && !session->has_error && has_main(session->unit)) verify_in_place(session, chosen, left);
}

bool verify_regions(Arena *arena, const CompilerOptions *options, const Text *output, VerifyJob *jobs,
                    int count, Diagnostics *diagnostics) {
  if (!count) return true;
  Session session = {arena_new(), arena, .unit = jobs[0].region->unit, .diagnostics = diagnostics};
  for (int j = 0; j < count; j++)
    jobs[j].result =
        (Verification){VERIFY_UNVERIFIED, "it was not reached", .is_tolerant = job_is_tolerant(&jobs[j])};
  session.compiler = compiler_new(session.arena, options, session.unit->source->path, diagnostics);
  if (session.compiler && output_compiles(&session, output, jobs, count)) verify_all(&session, jobs, count);
  arena_free(session.arena);
  return session.compiler && !session.has_error;
}
