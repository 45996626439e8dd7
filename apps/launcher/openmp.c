/* The flags and libraries that threads need. The runtime is found by building a small program. A link gets
   the library and not -fopenmp, which would also reach the sources in the same command. */
#include "apps/launcher/launch.h"
#include "base/file.h"

#include <string.h>

static const char PROBE[] = "int omp_get_max_threads(void);\n"
                            "int main(void) { return omp_get_max_threads(); }\n";

/* A program without threads should not come to depend on any of them. */
static void add_as_needed(Arena *arena, Words *words, Words libraries) {
  PUSH(arena, *words, "-Wl,--push-state,--as-needed");
  words_append(arena, words, libraries.items, libraries.count);
  PUSH(arena, *words, "-Wl,--pop-state");
}

static Words runtime_in(Arena *arena, const char *linker_command) {
  Words all = {0}, kept = {0};
  const char *runtime = NULL;
  words_split(arena, linker_command, &all);
  for (int w = 0; w < all.count; w++) {
    if (word_matches(all.items[w], "-L?*")) PUSH(arena, kept, all.items[w]);
    if (word_matches(all.items[w], "-lgomp -lomp -liomp5")) runtime = all.items[w];
  }
  if (!runtime) return (Words){0};
  PUSH(arena, kept, runtime);
  return kept;
}

static bool probe(const Launch *launch, const char *support, ThreadLibraries *libraries) {
  Arena *arena = launch->arena;
  const char *source = arena_format(arena, "%s/probe.c", launch->scratch);
  if (!file_write(source, PROBE, strlen(PROBE), &(Diagnostics){.arena = arena})) return false;
  Command command = compiler_alone(launch);
  command_line_take(arena, &launch->line, FLAG_MACHINE, &command.words);
  words_add(arena, &command.words, "-w", "-v", "-fopenmp", "-o",
            arena_format(arena, "%s/probe", launch->scratch), "-xc", source, NULL);
  words_split(arena, support, &command.words);
  ProcessResult result = process_run(arena, &command);
  if (!process_succeeded(&result)) return false;
  for (char *lines = arena_string(arena, result.errors); lines && !libraries->runtime.count;)
    libraries->runtime = runtime_in(arena, strsep(&lines, "\n"));
  if (libraries->runtime.count) words_split(arena, support, &libraries->support);
  return true;
}

const ThreadLibraries *thread_libraries(Launch *launch) {
  /* clang's reductions on wide types call libatomic, which not every toolchain has. */
  static const char *const SUPPORT[] = {"-latomic -lpthread", "-lpthread"};
  if (launch->libraries) return launch->libraries;
  ThreadLibraries *libraries = NEW(launch->arena, ThreadLibraries);
  for (int s = 0; launch->scratch && s < COUNT_OF(SUPPORT); s++)
    if (probe(launch, SUPPORT[s], libraries)) break;
  return launch->libraries = libraries;
}

void add_thread_libraries(Launch *launch, Words *words) {
  if (!launch->line.links || launch->line.is_partial_link) return;
  const ThreadLibraries *libraries = thread_libraries(launch);
  if (!libraries->runtime.count) return;
  if (!launch->line.has_openmp) add_as_needed(launch->arena, words, libraries->runtime);
  add_as_needed(launch->arena, words, libraries->support);
}

/* The user's code must see the macros that it sees in every other file. gcc's -fopenmp implies -pthread. */
void add_openmp_macros(const Launch *launch, const LaunchedFile *file, Words *words) {
  if (launch->line.has_openmp || !file->result.uses_threads) return;
  words_add(launch->arena, words, "-U_OPENMP", "-DLOOPGP_OPENMP", NULL);
  if (!predefined_macro(file, "_REENTRANT")) PUSH(launch->arena, *words, "-U_REENTRANT");
}
