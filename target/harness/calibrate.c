#include "target/harness/calibrate.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUN_SECONDS = 50 };

static const char probe[] = {
#include "embedded/target/harness/runtime/calibration.c.inc"
};

static Command compile_command(Arena *arena, const Compiler *compiler, const Machine *machine) {
  const char *arguments[] = {arena_format(arena, "-DVECTOR_BYTES=%d", machine->vector_bytes),
                             arena_format(arena, "-DLINE_BYTES=%d", machine->line_bytes),
                             arena_format(arena, "-DCORES=%d", machine->cores),
                             arena_format(arena, "-DL1=%lld", (long long)machine->caches[0].bytes),
                             arena_format(arena, "-DL2=%lld", (long long)machine->caches[1].bytes),
                             arena_format(arena, "-DL3=%lld", (long long)machine->caches[2].bytes),
                             "-fopenmp",
                             compiler_path(arena, compiler, "probe.c"),
                             "-o",
                             compiler_path(arena, compiler, "probe"),
                             "-lm",
                             NULL};
  return compiler_command(arena, compiler, arguments);
}

/* Returns the command's output, or NULL after an error. */
static const char *run(Arena *arena, Command command, const char *advice, Diagnostics *diagnostics) {
  ProcessResult result = process_run(arena, &command);
  if (process_succeeded(&result)) return result.output;
  diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "calibration-failed", "%s; %s",
           compiler_failure(arena, &command, &result), advice);
  return NULL;
}

/* The probe prints the price of a barrier last, so with that line the report is whole. */
static bool read_figures(Arena *arena, const char *report, Machine *machine) {
  const char *name = "";
  for (char *rest = arena_string(arena, report), *line; (line = strsep(&rest, "\n")) && *line;) {
    name = strsep(&line, " ");
    if (!line || !machine_set_figure(machine, name, strtod(line, NULL))) return false;
  }
  machine->all_cores_memory_bytes_per_cycle =
      fmax(machine->all_cores_memory_bytes_per_cycle, machine->memory_bytes_per_cycle);
  return strcmp(name, "barrier_cycles") == 0;
}

bool calibrate(Arena *arena, const Compiler *compiler, Machine *machine, Diagnostics *diagnostics) {
  if (!file_write(compiler_path(arena, compiler, "probe.c"), probe, strlen(probe), diagnostics) ||
      !run(arena, compile_command(arena, compiler, machine), "name a gcc or clang that has OpenMP with --cc",
           diagnostics))
    return false;
  const char *report =
      run(arena, compiler_run_command(arena, compiler, "probe", RUN_SECONDS),
          "calibrate an idle machine, with no more --threads than it has cores", diagnostics);
  if (!report) return false;
  Machine measured = *machine;
  if (!read_figures(arena, report, &measured)) {
    diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "calibration-failed",
             "the probe did not print its figures; check --cc and --runner");
    return false;
  }
  *machine = measured;
  return true;
}
