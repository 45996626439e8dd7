/* `loopgp lsp`: the language server, on standard input and output. */
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "apps/lsp/server.h"
#include "driver/driver.h"

#include <unistd.h>

int run_lsp(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (invocation->arguments.count || options->input.functions.count || options->input.first_line ||
      options->search.apply || options->output.restore || options->command.output ||
      options->command.in_place || options->command.diff || options->command.reports.count ||
      options->command.export)
    return usage_error("the editor tells `loopgp lsp` what to change, so it takes no file and none of "
                       "--function, --lines, --apply, --restore, -o, -i, --diff, --report and --export");
  Diagnostics diagnostics = {.arena = options->arena};
  Machine machine;
  if (!driver_machine(options->arena, options, &machine, &diagnostics)) {
    print_diagnostics(&diagnostics, options->command.quiet);
    return LOOPGP_BAD_USAGE;
  }
  /* The protocol fixes these two statuses. */
  return lsp_serve(options, STDIN_FILENO, STDOUT_FILENO) ? 0 : 1;
}
