#include "apps/launcher/cache.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/table.h"
#include "loopgp.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FORMAT_LINE "loopgp-cache 1\n"
#define ENTRY_SUFFIX ".loopgp"

enum { KEPT_SECONDS = 30 * 24 * 60 * 60, MOST_ENTRY_BYTES = 16 * LIMIT_SOURCE_BYTES };

void cache_key_add(CacheKey *key, const char *bytes, size_t length) {
  for (int h = 0; h < COUNT_OF(key->halves); h++) key->halves[h] = hash_bytes(key->halves[h], bytes, length);
}

void cache_key_add_string(CacheKey *key, const char *string) { cache_key_add(key, string, strlen(string)); }

CacheKey cache_key_new(void) {
  CacheKey key = {{1, 2}};
  cache_key_add_string(&key, FORMAT_LINE);
  cache_key_add_string(&key, loopgp_version());
  /* Builds between two releases share a version. */
  struct stat program = {0};
  if (stat("/proc/self/exe", &program) == 0) {
    int64_t stamp[] = {program.st_size, program.st_mtime};
    cache_key_add(&key, (const char *)stamp, sizeof stamp);
  }
  return key;
}

static const char *header_of(Arena *arena, const char *body, size_t length) {
  return arena_format(arena, FORMAT_LINE "%016" PRIx64 "\n", hash_bytes(0, body, length));
}

/* The body is the counts, the warnings and the analysis, each followed by a zero byte, and then the text. */
Text cache_entry_print(Arena *arena, const CacheEntry *entry) {
  Text body = text_new(arena), file = text_new(arena);
  const char *strings[] = {
      arena_format(arena, "%d %d %d", entry->rewritten, entry->uses_openmp, entry->uses_threads),
      entry->warnings, entry->analysis};
  for (int s = 0; s < COUNT_OF(strings); s++) text_add_bytes(&body, strings[s], strlen(strings[s]) + 1);
  text_add_bytes(&body, entry->text, entry->length);
  text_add(&file, header_of(arena, body.bytes, body.length));
  text_add_bytes(&file, body.bytes, body.length);
  return file;
}

bool cache_entry_read(Arena *arena, const char *path, CacheEntry *entry) {
  Text file = text_new(arena);
  size_t header = strlen(header_of(arena, "", 0));
  if (!file_read(path, MOST_ENTRY_BYTES, &file, &(Diagnostics){.arena = arena}) || file.length < header ||
      memcmp(file.bytes, header_of(arena, file.bytes + header, file.length - header), header) != 0)
    return false;
  const char *strings[3], *at = file.bytes + header, *end = file.bytes + file.length;
  for (int s = 0; s < COUNT_OF(strings); s++) {
    strings[s] = at;
    at += strlen(at) + 1;
    if (at > end) return false;
  }
  int rewritten = 0, openmp = 0, threads = 0;
  if (sscanf(strings[0], "%9d %1d %1d", &rewritten, &openmp, &threads) != 3) return false;
  *entry = (CacheEntry){rewritten, openmp, threads, strings[1], strings[2], at, (size_t)(end - at)};
  return true;
}

const char *cache_folder(Arena *arena, const char *given) {
  static const char *const PLACES[][2] = {
      {"LOOPGP_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/loopgp"}, {"HOME", "/.cache/loopgp"}};
  if (given && *given) return given;
  for (int p = 0; p < COUNT_OF(PLACES); p++) {
    const char *value = getenv(PLACES[p][0]);
    if (value && *value) return arena_format(arena, "%s%s", value, PLACES[p][1]);
  }
  return NULL;
}

static const char *shelf_of(Arena *arena, const char *folder, CacheKey key) {
  return arena_format(arena, "%s/%02x", folder, (unsigned)(key.halves[0] >> 56));
}

static const char *path_of(Arena *arena, const char *folder, CacheKey key) {
  return arena_format(arena, "%s/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, shelf_of(arena, folder, key),
                      key.halves[0], key.halves[1]);
}

bool cache_load(Arena *arena, const char *folder, CacheKey key, CacheEntry *entry) {
  const char *path = path_of(arena, folder, key);
  if (!cache_entry_read(arena, path, entry)) return false;
  utimensat(AT_FDCWD, path, NULL, 0);
  return true;
}

void make_parent_folders(Arena *arena, const char *path) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(arena_substring(arena, path, (size_t)(slash - path)), 0777);
}

static void drop_unused_entries(const char *shelf) {
  DIR *folder = opendir(shelf);
  if (!folder) return;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *suffix = strrchr(entry->d_name, '.');
    struct stat status;
    if (suffix && strcmp(suffix, ENTRY_SUFFIX) == 0 &&
        fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && time(NULL) - status.st_mtime > KEPT_SECONDS)
      unlinkat(dirfd(folder), entry->d_name, 0);
  }
  closedir(folder);
}

bool cache_store(Arena *arena, const char *folder, CacheKey key, const CacheEntry *entry,
                 Diagnostics *diagnostics) {
  const char *path = path_of(arena, folder, key);
  make_parent_folders(arena, path);
  drop_unused_entries(shelf_of(arena, folder, key));
  Text file = cache_entry_print(arena, entry);
  return file_write(path, file.bytes, file.length, diagnostics);
}
