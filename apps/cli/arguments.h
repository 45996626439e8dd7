/* Reading a command line by the table of options. */
#ifndef LOOPGP_APPS_CLI_ARGUMENTS_H
#define LOOPGP_APPS_CLI_ARGUMENTS_H

#include "apps/cli/commands.h"

/* Reads the words after the command's name, which end in NULL. Returns NULL, or what is wrong with them. */
const char *read_arguments(const Subcommand *command, char *const *words, Invocation *invocation);
bool command_takes(const Subcommand *command, const Option *option);

#endif
