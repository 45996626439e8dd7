#include "target/harness/session.h"

#include "base/file.h"
#include "loopir/lift/lift.h"

#include <stdlib.h>
#include <string.h>

bool session_write(Session *session, const char *name, const Text *text) {
  if (!session->has_error &&
      !compiler_write(session->arena, session->compiler, name, text, session->diagnostics))
    session->has_error = true;
  return !session->has_error;
}

/* Whether a command came to its end by itself, whatever its status; anything else is the tool's fault. */
static bool session_ran(Session *session, const Command *command, const ProcessResult *result) {
  if (result->end == PROCESS_EXITED) return true;
  if (!session->has_error) compiler_complain(session->arena, command, result, session->diagnostics);
  session->has_error = true;
  return false;
}

const char *session_build(Session *session, const Command *commands, int count) {
  ProcessResult *results = NEW_ARRAY(session->arena, ProcessResult, count);
  compiler_run_all(session->arena, commands, count, results);
  const char *failure = NULL;
  for (int c = 0; c < count; c++) {
    session_ran(session, &commands[c], &results[c]);
    if (!failure && !process_succeeded(&results[c]))
      failure = compiler_failure(session->arena, &commands[c], &results[c]);
  }
  return failure;
}

Command session_run_command(const Session *session, const char *program, double seconds) {
  Command command = compiler_run_command(session->arena, session->compiler, program, seconds);
  /* There will be more threads than cores, and as many as asked for, whatever the user or a quota has set. */
  static const char *const settings[] = {"OMP_WAIT_POLICY=passive", "OMP_DYNAMIC=false",
                                         "OMP_THREAD_LIMIT=1024", "OMP_MAX_ACTIVE_LEVELS=1",
                                         "OMP_NUM_THREADS=2"};
  words_append(session->arena, &command.environment, settings, COUNT_OF(settings));
  return command;
}

void session_conclude(const Session *session, VerifyJob *job, VerifyStatus status, const char *format, ...) {
  Text text = text_new(session->results);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  job->result.status = status;
  job->result.text = text.bytes;
}

static void add_script_line(const Session *session, const Command *command, const char *folder,
                            Text *script) {
  Arena *arena = session->arena;
  const char *scratch = session->compiler->folder;
  Words words = {0};
  for (int w = 0; w < command->words.count; w++) {
    const char *word = command->words.items[w];
    bool is_in_scratch = !strncmp(word, scratch, strlen(scratch));
    PUSH(arena, words, is_in_scratch ? arena_format(arena, "%s%s", folder, word + strlen(scratch)) : word);
  }
  text_format(script, "%s\n", words_quote(arena, words));
}

const char *session_leave_reproducer(const Session *session, const char *const *files,
                                     const Command *commands, int count) {
  Arena *arena = session->arena;
  const char *scratch = session->compiler->folder;
  char *folder = arena_format(session->results, "%.*s/loopgp-mismatch-XXXXXX",
                              (int)(strrchr(scratch, '/') - scratch), scratch);
  if (!mkdtemp(folder)) return NULL;
  Diagnostics ignored = {arena};
  for (; *files; files++) {
    Text text = text_new(arena);
    if (file_read(compiler_path(arena, session->compiler, *files), (size_t)1 << 30, &text, &ignored))
      file_write(arena_format(arena, "%s/%s", folder, *files), text.bytes, text.length, &ignored);
  }
  char *start = realpath(session->compiler->directory ? session->compiler->directory : ".", NULL);
  Words change = {0};
  words_append(arena, &change, (const char *[]){"cd", start ? start : "."}, 2);
  Text script = text_new(arena);
  text_format(&script, "# Repeats the failed verification: sh run.sh\nset -e\n%s\n",
              words_quote(arena, change));
  free(start);
  for (int c = 0; c < count; c++) add_script_line(session, &commands[c], folder, &script);
  file_write(arena_format(arena, "%s/run.sh", folder), script.bytes, script.length, &ignored);
  return folder;
}

bool job_rewrite(const Session *session, VerifyJob *job, const char *on_fast_path, bool is_eager,
                 Rewrite *rewrite) {
  /* Text without a guard is written in a form of its own, which has no place for a statement of ours. */
  if (job->emit.plain_if_unguarded &&
      emit_rewrite(session->arena, job->nest, job->plan, "", &job->emit, rewrite, &(Refusal){0}) &&
      !rewrite->is_guarded) {
    rewrite->text = arena_format(session->arena, "{ %s {\n%s\n} }", on_fast_path, rewrite->text);
    return true;
  }
  EmitOptions options = {.min_work = is_eager ? 0 : job->emit.min_work, .on_fast_path = on_fast_path};
  Refusal why = {.text = "no reason given"};
  if (emit_rewrite(session->arena, job->nest, job->plan, "", &options, rewrite, &why)) return true;
  session_conclude(session, job, VERIFY_UNVERIFIED, "its text cannot be written again: %s", why.text);
  return false;
}

bool job_is_tolerant(const VerifyJob *job) {
  const Region *region = nest_region(job->nest);
  if (!job->region->options->reassociate) return false;
  for (const Statement *at = region->statements; at < region->statements + region->statement_count; at++)
    for (const Access *access = at->accesses; access < at->accesses + at->access_count; access++)
      if (access->update && access->type &&
          (access->type->kind == TYPE_FLOAT || access->type->kind == TYPE_COMPLEX))
        return true;
  return false;
}
