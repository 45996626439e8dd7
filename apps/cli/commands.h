/* The one table of subcommands. A new one is a file here and a row in apps/cli/commands.c. */
#ifndef LOOPGP_APPS_CLI_COMMANDS_H
#define LOOPGP_APPS_CLI_COMMANDS_H

#include "driver/options.h"

typedef struct {
  Options *options;
  Strings arguments; /* those that are no options, or with `takes_raw_arguments`, also all after the first */
} Invocation;

typedef struct {
  const char *name;  /* empty for the main job */
  const char *usage; /* what follows the name */
  const char *summary;
  int (*run)(const Invocation *invocation); /* returns the exit status */
  bool takes_raw_arguments;                 /* options end at its first argument */
} Subcommand;

/* The first is the main job. Returns NULL past the last. */
const Subcommand *command_at(int index);
const Subcommand *command_find(const char *name);

int run_optimize(const Invocation *invocation);
int run_analyze(const Invocation *invocation);
int run_grammar(const Invocation *invocation);
int run_simulate(const Invocation *invocation);
int run_calibrate(const Invocation *invocation);
int run_cc(const Invocation *invocation);
int run_headroom(const Invocation *invocation);
int run_experiment(const Invocation *invocation);
int run_train(const Invocation *invocation);
int run_lsp(const Invocation *invocation);
int run_manual(const Invocation *invocation);
int run_completions(const Invocation *invocation);

#endif
