/* `loopgp lsp`: the language server, on standard input and output. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "driver/driver.h"
#include "lsp/server.h"

#include <unistd.h>

int run_lsp(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (invocation->arguments.count || options->functions.count || options->first_line || options->apply ||
      options->restore || options->output || options->in_place || options->diff || options->reports.count)
    return usage_error("the editor tells `loopgp lsp` what to change, so it takes no file and none of "
                       "--function, --lines, --apply, --restore, -o, -i, --diff and --report");
  Diagnostics diagnostics = {.arena = options->arena};
  Machine machine;
  if (!driver_machine(options->arena, options, &machine, &diagnostics)) {
    print_diagnostics(&diagnostics, options->quiet);
    return LOOPGP_BAD_USAGE;
  }
  /* The protocol fixes these two statuses. */
  return lsp_serve(options, STDIN_FILENO, STDOUT_FILENO) ? 0 : 1;
}
