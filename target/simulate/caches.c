#include "target/simulate/caches.h"

#include "target/simulate/sparse.h"

#include <string.h>

enum { BLOCK_LINES = 256 };

/* No line is numbered 0. Times count the writes of all cores. */
typedef struct {
  uint64_t line, fetched_at;
} Way;

typedef struct {
  uint64_t time;
  int core;
} LastWrite;

typedef struct {
  uint64_t sets;
  int ways;
  bool is_shared;
  Way **instances; /* each made on first use; the ways of a set are in order of their last use */
} Level;

struct Caches {
  Arena *arena;
  Level levels[CACHE_LEVELS];
  int level_count, line_shift;
  bool has_several_cores;
  uint64_t time;
  Sparse last_writes;
};

Caches *caches_new(Arena *arena, const Machine *machine, int levels) {
  Caches *caches = NEW(arena, Caches);
  *caches = (Caches){arena, .level_count = levels, __builtin_ctz((unsigned)machine->line_bytes),
                     machine->cores > 1, .last_writes = {arena, BLOCK_LINES * sizeof(LastWrite)}};
  for (int k = 0; k < levels; k++) {
    const Cache *cache = &machine->caches[k];
    uint64_t sets = (uint64_t)cache->bytes / (uint64_t)machine->line_bytes / (uint64_t)cache->ways;
    caches->levels[k] =
        (Level){sets ? sets : 1, cache->ways, cache->is_shared, NEW_ARRAY(arena, Way *, machine->cores)};
  }
  return caches;
}

static Way *set_of(Caches *caches, const Level *level, int core, uint64_t line) {
  Way **instance = &level->instances[level->is_shared ? 0 : core];
  if (!*instance) *instance = NEW_ARRAY(caches->arena, Way, level->sets * (uint64_t)level->ways);
  uint64_t set = level->sets & (level->sets - 1) ? line % level->sets : line & (level->sets - 1);
  return *instance + set * (uint64_t)level->ways;
}

/* Leaves the line in the cache, and returns whether it was there and no older than `fresh_from`. */
static bool touch(Caches *caches, const Level *level, int core, uint64_t line, uint64_t fresh_from) {
  Way *set = set_of(caches, level, core, line);
  int way = 0;
  while (way < level->ways - 1 && set[way].line != line) way++;
  bool hits = set[way].line == line && (level->is_shared || set[way].fetched_at >= fresh_from);
  if (way) memmove(set + 1, set, (size_t)way * sizeof *set);
  set[0] = (Way){line, caches->time};
  return hits;
}

static bool first_level_holds(Caches *caches, int core, uint64_t line) {
  const Way *set = set_of(caches, &caches->levels[0], core, line);
  for (int way = 0; way < caches->levels[0].ways; way++)
    if (set[way].line == line) return true;
  return false;
}

Arrival caches_access(Caches *caches, int core, uint64_t address, bool writes) {
  uint64_t line = address >> caches->line_shift, fresh_from = 0;
  if (caches->has_several_cores) {
    LastWrite *last =
        (LastWrite *)sparse_block(&caches->last_writes, line / BLOCK_LINES) + line % BLOCK_LINES;
    if (last->core != core) fresh_from = last->time;
    if (writes) *last = (LastWrite){++caches->time, core};
  }
  Arrival arrival = {0};
  while (arrival.level < caches->level_count &&
         !touch(caches, &caches->levels[arrival.level], core, line, fresh_from))
    arrival.level++;
  arrival.is_prefetched = arrival.level && (first_level_holds(caches, core, line - 1) ||
                                            first_level_holds(caches, core, line + 1));
  return arrival;
}
