/* --help and the man page, from the tables of commands, options, models and steps. */
#ifndef LOOPGP_APPS_CLI_HELP_H
#define LOOPGP_APPS_CLI_HELP_H

#include "apps/cli/commands.h"
#include "base/text.h"

void write_help(Text *out, const Subcommand *command);

#endif
