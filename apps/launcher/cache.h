/* What loopgp made of a file, stored under a hash of all that it depends on. An entry appears by a rename and
   carries a checksum, so any number of processes may share a cache. */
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
/* Adds a file's size and date, or that it is missing. */
void cache_key_add_stamp(CacheKey *key, const char *path);
bool cache_keys_equal(CacheKey a, CacheKey b);

/* Followed by a zero byte, unless `bytes` is NULL. */
typedef struct {
  const char *bytes;
  size_t length;
} Blob;

typedef struct {
  int rewritten; /* regions */
  bool uses_openmp, uses_threads;
  Blob warnings, analysis; /* lines to print */
  Blob text;               /* the new file; empty where the original is to be compiled */

  /* The latest compilation, if `build_key` is not zero. */
  CacheKey build_key; /* of what else it depends on */
  Blob object, dependencies, compiler_messages;
} CacheEntry;

Text cache_entry_print(Arena *arena, const CacheEntry *entry);
/* False for a file that is missing, damaged, or of another format. */
bool cache_entry_read(Arena *arena, const char *path, CacheEntry *entry);

typedef struct {
  const char *path; /* NULL if there is none; nothing is then found or stored */
  int64_t most_bytes;
} CacheFolder;

/* NULL and 0 stand for the folder that the environment names, and for the default size. */
CacheFolder cache_open(Arena *arena, const char *folder, int64_t megabytes);
bool cache_load(Arena *arena, CacheFolder cache, CacheKey key, CacheEntry *entry);
/* Also drops the entries that have been unused longest, to keep the size. Returns false after an error. */
bool cache_store(Arena *arena, CacheFolder cache, CacheKey key, const CacheEntry *entry,
                 Diagnostics *diagnostics);

/* Makes the folders that lead to `path`, as far as it can. */
void make_parent_folders(Arena *arena, const char *path);

#endif
