/* The launcher's own runs of the compiler. */
#include "apps/launcher/launch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A wrapper's cache could not use these runs. ccache may also stand in the PATH under the compiler's name. */
Command compiler_alone(const Launch *launch) {
  Command command = {0};
  PUSH(launch->arena, command.words, command_line_compiler(&launch->line));
  PUSH(launch->arena, command.environment, "CCACHE_DISABLE=1");
  return command;
}

Command compiler_with_flags(const Launch *launch) {
  Command command = compiler_alone(launch);
  command_line_take_all_but(launch->arena, &launch->line, FLAGS_OF_FILES, &command.words);
  words_append(launch->arena, &command.words, launch->contraction.items, launch->contraction.count);
  return command;
}

void add_colour_flag(const Launch *launch, Words *words) {
  const char *terminal = getenv("TERM");
  if (isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0)
    PUSH(launch->arena, *words, "-fdiagnostics-color");
}
