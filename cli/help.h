/* --help and the man page, from the tables of commands, options, models and steps. */
#ifndef LOOPGP_CLI_HELP_H
#define LOOPGP_CLI_HELP_H

#include "base/text.h"
#include "cli/commands.h"

void write_help(Text *out, const Subcommand *command);

#endif
