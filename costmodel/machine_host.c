/* Describes this host without measuring it or reading its clock rate, so that results repeat. */
#include "costmodel/machine_host.h"

#include "base/table.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, MOST_CACHES = 8 };

/* The first line of a file, or "". */
static const char *read_line(Arena *arena, const char *folder, const char *name) {
  char line[256] = "";
  FILE *file = fopen(arena_format(arena, "%s/%s", folder, name), "re");
  if (!file) return "";
  if (!fgets(line, sizeof line, file)) line[0] = '\0';
  fclose(file);
  return arena_substring(arena, line, strcspn(line, "\n"));
}

/* A number such as 64 or 512K, or `otherwise` unless it lies in the range. */
static int64_t read_number(Arena *arena, const char *folder, const char *name, int64_t least,
                           int64_t greatest, int64_t otherwise) {
  const char *line = read_line(arena, folder, name);
  char *unit = NULL;
  double value = (double)strtoll(line, &unit, 10);
  value *= *unit == 'K' ? 0x1p10 : *unit == 'M' ? 0x1p20 : 1;
  return unit != line && value >= (double)least && value <= (double)greatest ? (int64_t)value : otherwise;
}

static const char *siblings_of(Arena *arena, const char *folder, int cpu) {
  return read_line(arena, folder, arena_format(arena, "cpu%d/topology/thread_siblings_list", cpu));
}

static int count_cores(Arena *arena, const char *folder, const int *cpus, int cpu_count) {
  Table cores = {0};
  for (int i = 0; i < cpu_count; i++) {
    const char *siblings = siblings_of(arena, folder, cpus[i]);
    table_put(arena, &cores, (uint64_t)(*siblings ? strtol(siblings, NULL, 10) : cpus[i]), "core");
  }
  return (int)cores.count;
}

/* Returns the level of the cache that `folder` describes, or 0 if it is no data cache of a known size. */
static int read_cache(Arena *arena, const char *folder, const char *siblings, Machine *machine) {
  int level = (int)read_number(arena, folder, "level", 1, CACHE_LEVELS, 0);
  int64_t bytes = read_number(arena, folder, "size", 1024, INT64_C(1) << 36, 0);
  if (!level || !bytes || strcmp(read_line(arena, folder, "type"), "Instruction") == 0) return 0;
  Cache *cache = &machine->caches[level - 1];
  cache->bytes = bytes;
  cache->ways = (int)read_number(arena, folder, "ways_of_associativity", 1, 1024, cache->ways);
  const char *users = read_line(arena, folder, "shared_cpu_list");
  if (*users && *siblings) cache->is_shared = strcmp(users, siblings) != 0;
  int line = (int)read_number(arena, folder, "coherency_line_size", 16, 1024, 0);
  if (level == 1 && __builtin_popcount((unsigned)line) == 1) machine->line_bytes = line;
  return level;
}

static void read_caches(Arena *arena, const char *folder, int cpu, Machine *machine) {
  int deepest = 0;
  for (int index = 0; index < MOST_CACHES; index++) {
    const char *cache = arena_format(arena, "%s/cpu%d/cache/index%d", folder, cpu, index);
    int level = read_cache(arena, cache, siblings_of(arena, folder, cpu), machine);
    if (level > deepest) deepest = level;
  }
  if (deepest == 2) machine->caches[2] = machine->caches[1];
  for (int level = 1; level < CACHE_LEVELS; level++)
    if (machine->caches[level].bytes < machine->caches[level - 1].bytes)
      machine->caches[level].bytes = machine->caches[level - 1].bytes;
}

void machine_read_topology(Machine *machine, const char *folder, const int *cpus, int cpu_count) {
  Arena *arena = arena_new();
  machine->cores = count_cores(arena, folder, cpus, cpu_count);
  read_caches(arena, folder, cpus[0], machine);
  arena_free(arena);
}

/* Fills `cpus` with those that this process may use, and returns how many: at least one. */
static int allowed_cpus(int *cpus) {
  cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
  int count = 0;
  cpus[0] = 0;
  if (sched_getaffinity(0, sizeof sets, sets) != 0) return 1;
  for (int cpu = 0; cpu < MOST_CPUS; cpu++)
    if (CPU_ISSET_S((size_t)cpu, sizeof sets, sets)) cpus[count++] = cpu;
  return count;
}

/* The shipped description nearest to this processor, with its vectors. */
static Machine typical_machine(Arena *arena) {
  Diagnostics diagnostics = {arena};
  Machine machine = {0};
#if defined(__x86_64__) || defined(__i386__)
  const char *widest =
      __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect") ? "zen5" : "avx512";
  machine_load(arena, __builtin_cpu_supports("avx512f") ? widest : "avx2", &machine, &diagnostics);
  if (!__builtin_cpu_supports("avx")) machine.vector_bytes = 16;
#else
  machine_load(arena, "arm", &machine, &diagnostics);
#endif
  return machine;
}

/* Memory serves two cores almost twice as fast as one, and saturates soon after, at the latest where it
   does for the typical machine. Teams meet in a tree. */
static void scale_to_cores(Machine *machine, int typical_cores) {
  double cores = machine->cores,
         most = machine->all_cores_memory_bytes_per_cycle * fmax(1, cores / typical_cores);
  machine->all_cores_memory_bytes_per_cycle =
      fmin(most, machine->memory_bytes_per_cycle * fmin(1 + 0.85 * (cores - 1), 1.35 * sqrt(cores)));
  int levels = 1;
  while (1 << levels < machine->cores) levels++;
  machine->fork_cycles = 3000 + 1500 * levels;
  machine->barrier_cycles = 1200 + 700 * levels;
}

Machine machine_host(void) {
  Arena *arena = arena_new();
  Machine machine = typical_machine(arena);
  machine.name = "host";
  int *cpus = NEW_ARRAY(arena, int, MOST_CPUS);
  int cpu_count = allowed_cpus(cpus), typical_cores = machine.cores;
  machine_read_topology(&machine, "/sys/devices/system/cpu", cpus, cpu_count);
  long page_bytes = sysconf(_SC_PAGESIZE);
  if (page_bytes > 0) machine.page_bytes = (int)page_bytes;
  scale_to_cores(&machine, typical_cores);
  arena_free(arena);
  return machine;
}
