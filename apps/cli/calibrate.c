/* `loopgp calibrate`: measures a machine and writes its description. */
#include "target/harness/calibrate.h"
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "base/file.h"
#include "driver/driver.h"

#include <stdio.h>
#include <string.h>

static bool write_description(const Options *options, Machine machine, Diagnostics *diagnostics) {
  const char *path = options->command.output ? options->command.output : "-";
  CompilerOptions given = {.cc = options->evidence.cc,
                           .runner = options->evidence.runner,
                           .flags = options->input.flags.items,
                           .flag_count = options->input.flags.count};
  if (!file_check_writable(path, diagnostics)) return false;
  const Compiler *compiler = compiler_new(options->arena, &given, "probe.c", diagnostics);
  if (!compiler || !calibrate(options->arena, compiler, &machine, diagnostics)) return false;
  machine.name = "calibrated";
  const char *json = machine_print(options->arena, &machine);
  if (!file_write(path, json, strlen(json), diagnostics)) return false;
  if (options->command.output && !options->command.quiet)
    fprintf(stderr, "%s: %d cores at %.1f GHz; use it with --target %s\n", path, machine.cores,
            machine.gigahertz, path);
  return true;
}

int run_calibrate(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (invocation->arguments.count)
    return usage_error("`loopgp calibrate` reads no file; to name the description, use -o %s",
                       invocation->arguments.items[0]);
  Diagnostics diagnostics = {.arena = options->arena};
  Machine machine;
  int status = LOOPGP_BAD_USAGE;
  if (driver_machine(options->arena, options, &machine, &diagnostics))
    status = write_description(options, machine, &diagnostics) ? LOOPGP_OK : LOOPGP_BAD_INPUT;
  print_diagnostics(&diagnostics, options->command.quiet);
  return status;
}
