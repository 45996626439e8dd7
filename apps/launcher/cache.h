/* What loopgp made of a file, stored under a hash of all that it depends on. An entry appears by a rename and
   carries a checksum, so any number of processes may share a cache without locks. */
#ifndef LOOPGP_APPS_LAUNCHER_CACHE_H
#define LOOPGP_APPS_LAUNCHER_CACHE_H

#include "base/diagnostic.h"
#include "base/text.h"

typedef struct {
  uint64_t halves[2];
} CacheKey;

/* Covers the format of the entries, and this build of loopgp. */
CacheKey cache_key_new(void);
void cache_key_add(CacheKey *key, const char *bytes, size_t length);
void cache_key_add_string(CacheKey *key, const char *string);

typedef struct {
  int rewritten; /* regions */
  bool uses_openmp, uses_threads;
  const char *warnings, *analysis; /* lines to print */
  const char *text;                /* the new file; empty where nothing was rewritten */
  size_t length;
} CacheEntry;

Text cache_entry_print(Arena *arena, const CacheEntry *entry);
/* False for a file that is missing, damaged, or of another format. */
bool cache_entry_read(Arena *arena, const char *path, CacheEntry *entry);

/* `given`, or else the folder that the environment names; NULL if there is none. */
const char *cache_folder(Arena *arena, const char *given);
bool cache_load(Arena *arena, const char *folder, CacheKey key, CacheEntry *entry);
/* Also drops neighbouring entries that have long been unused. Returns false after an error. */
bool cache_store(Arena *arena, const char *folder, CacheKey key, const CacheEntry *entry,
                 Diagnostics *diagnostics);

/* Makes the folders that lead to `path`, as far as it can. */
void make_parent_folders(Arena *arena, const char *path);

#endif
