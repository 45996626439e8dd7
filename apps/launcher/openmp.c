/* Finds the OpenMP runtime by building a small program. A link gets the library and not -fopenmp, which would
   also reach the sources in the same command. */
#include "apps/launcher/launch.h"
#include "base/file.h"

#include <string.h>

static const char PROBE[] = "int omp_get_max_threads(void);\n"
                            "int main(void) { return omp_get_max_threads(); }\n";

static bool is_runtime(const char *word) {
  return !strcmp(word, "-lgomp") || !strcmp(word, "-lomp") || !strcmp(word, "-liomp5");
}

static Words libraries_in(Arena *arena, const char *linker_command) {
  Words all = {0}, kept = {0};
  const char *runtime = NULL;
  words_split(arena, linker_command, &all);
  for (int w = 0; w < all.count; w++) {
    if (strncmp(all.items[w], "-L", 2) == 0 && all.items[w][2]) PUSH(arena, kept, all.items[w]);
    if (is_runtime(all.items[w])) runtime = all.items[w];
  }
  if (!runtime) return (Words){0};
  /* A program without threads should not come to depend on the runtime. */
  words_add(arena, &kept, "-Wl,--push-state,--as-needed", runtime, "-lpthread", "-Wl,--pop-state", NULL);
  return kept;
}

static Words probe(const Launch *launch) {
  Arena *arena = launch->arena;
  const char *source = arena_format(arena, "%s/probe.c", launch->scratch);
  if (!file_write(source, PROBE, strlen(PROBE), &(Diagnostics){.arena = arena})) return (Words){0};
  Command command = {command_line_select(arena, &launch->line, ROLE_COMPILER | ROLE_MACHINE)};
  words_add(arena, &command.words, "-w", "-v", "-fopenmp", "-o",
            arena_format(arena, "%s/probe", launch->scratch), "-xc", source, NULL);
  ProcessResult result = process_run(arena, &command);
  Words libraries = {0};
  if (process_succeeded(&result))
    for (char *lines = arena_string(arena, result.errors); lines && !libraries.count;)
      libraries = libraries_in(arena, strsep(&lines, "\n"));
  return libraries;
}

Words openmp_libraries(Launch *launch) {
  if (!launch->has_probed && launch->scratch) launch->openmp_libraries = probe(launch);
  launch->has_probed = true;
  return launch->openmp_libraries;
}
