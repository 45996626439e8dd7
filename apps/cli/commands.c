#include "apps/cli/commands.h"

#include <string.h>

/* clang-format off */
static const Subcommand COMMANDS[] = {
  {"", "[options] FILE... [-- compiler flags]", "restructure and parallelize the loop nests of C files", run_optimize},
  {"analyze", "[options] [FILE...] [-- compiler flags]", "print each loop's verdict and reason, or with -p and no file, rank a project's nests", run_analyze},
  {"grammar", "[--ops A,B,...]", "print the grammar of --search ge, as a start for your own", run_grammar},
  {"simulate", "[options] FILE [-- compiler flags]", "run each nest before and after on a simulated machine, and compare", run_simulate},
  {"calibrate", "[-o FILE] [--cc COMMAND]", "measure this machine and write a description for --target", run_calibrate},
  {"cc", "[options] COMPILER [its arguments]", "compile and link as COMPILER would, with the C sources optimized", run_cc, true},
  {"headroom", "[options] FILE [-- compiler flags]", "compare evolution with random search, and with the optimum, on each nest", run_headroom},
  {"experiment", "PLAN.json [-o DIR] [--inputs DIR] [-j N] [-q] [--retry] [--slurm | --shard K/N]", "run files x options x seeds, and write tables, statistics and plots", run_experiment},
  {"train", "[options] [FILE...] -o MODEL [-- compiler flags]", "time programs on generated nests and on FILEs, and fit the learned models", run_train},
  {"lsp", "[options] [-- compiler flags]", "serve an editor over the Language Server Protocol", run_lsp},
  {"completions", "bash|zsh|fish", "print a completion script for a shell", run_completions},
  {"manual", "", "print the man page", run_manual},
};
/* clang-format on */

const Subcommand *command_at(int index) { return index < COUNT_OF(COMMANDS) ? &COMMANDS[index] : NULL; }

const Subcommand *command_find(const char *name) {
  for (int k = 1; k < COUNT_OF(COMMANDS); k++)
    if (strcmp(COMMANDS[k].name, name) == 0) return &COMMANDS[k];
  return NULL;
}
