#include "apps/cli/arguments.h"
#include "apps/cli/help.h"
#include "apps/cli/terminal.h"

#include <signal.h>

static void ignore_signal(int number) { (void)number; }

/* A closed pipe or a limit on file size then fails a write, which is reported. Unlike SIG_IGN, a handler is
   not passed on to the programs that loopgp starts. */
static void turn_write_signals_into_errors(void) {
  struct sigaction action = {.sa_handler = ignore_signal, .sa_flags = SA_RESTART};
  sigaction(SIGPIPE, &action, NULL);
  sigaction(SIGXFSZ, &action, NULL);
}

static int run(char *const *words, Options *options) {
  const Subcommand *command = *words ? command_find(*words) : NULL;
  if (command)
    words++;
  else
    command = command_at(0);
  Invocation invocation = {options};
  const char *fault = read_arguments(command, words, &invocation);
  if (fault) return usage_error("%s", fault);
  if (!options->command.help && !options->command.version) return command->run(&invocation);
  Text text = text_new(options->arena);
  if (options->command.help)
    write_help(&text, command);
  else
    text_format(&text, "loopgp %s\n", loopgp_version());
  return print_output(&text);
}

int main(int count, char **words) {
  turn_write_signals_into_errors();
  Options *options = loopgp_options_new();
  int status = run(count ? words + 1 : words, options);
  loopgp_options_free(options);
  return status;
}
