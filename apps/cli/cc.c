/* `loopgp cc`: the compiler launcher. */
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "apps/launcher/launcher.h"
#include "driver/driver.h"
#include "driver/profile.h"

#include <errno.h>
#include <stdio.h>

/* As a shell has them. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

static int check_usage(const Options *options, Words command) {
  if (!command.count) return usage_error("no compiler; try `loopgp cc gcc -O3 -c in.c`");
  if (options->input.flags.count || options->command.output)
    return usage_error("the compiler comes before its flags, as in `loopgp cc gcc -Iinclude -o out in.c`");
  if (options->command.in_place || options->command.diff || options->output.restore ||
      options->command.reports.count || options->command.export)
    return usage_error("`loopgp cc` writes only what the compiler does, so it takes none of -i, --diff, "
                       "--restore, --report and --export");
  if (profile_conflict(options)) return usage_error("%s", profile_conflict(options));
  Machine machine;
  Diagnostics diagnostics = {.arena = options->arena};
  if (driver_machine(options->arena, options, &machine, &diagnostics)) return LOOPGP_OK;
  print_diagnostics(&diagnostics, false);
  return LOOPGP_BAD_USAGE;
}

/* Whole lines, since a build's log mixes them with those of other commands. */
static bool print_progress(void *context, const LoopgpProgress *progress) {
  Arena *arena = context;
  const char *text =
      progress->line
          ? arena_format(arena, "loopgp is still optimizing `%s`; %.0f%% of the file's loops are done",
                         progress->function, 100 * progress->fraction)
          : "loopgp is still reading and analysing the file";
  Diagnostics diagnostics = {.arena = arena};
  diagnose(&diagnostics, SEVERITY_NOTE, progress->path, (Position){progress->line, progress->line != 0},
           "progress", "%s", text);
  print_diagnostics(&diagnostics, false);
  return true;
}

int run_cc(const Invocation *invocation) {
  const Options *options = invocation->options;
  Words command = {invocation->arguments.items, invocation->arguments.count};
  int status = check_usage(options, command);
  if (status != LOOPGP_OK) return status;
  Text messages = text_new(options->arena);
  Options watched = *options;
  if (!options->command.quiet) loopgp_options_on_progress(&watched, print_progress, options->arena);
  ProcessResult result = launcher_run(options->arena, &watched, command, &messages);
  fwrite(result.output, 1, result.output_length, stdout);
  fputs(result.errors, stderr);
  fputs(messages.bytes, stderr);
  if (result.end == PROCESS_EXITED) return result.code;
  fprintf(stderr, "loopgp: error: %s [compiler]\n",
          process_describe(options->arena, &(Command){command}, &result));
  if (result.end == PROCESS_SIGNALLED) return STATUS_SIGNALLED + result.code;
  return result.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
