/* Keys, and the format of an entry: its name, a checksum, a line of numbers, and each blob after its length.
 */
#include "apps/launcher/cache.h"
#include "base/file.h"
#include "base/limits.h"
#include "loopgp.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define FORMAT_LINE "loopgp-cache 2\n"
#define BLOBS_OF(entry)                                                                                      \
  {&(entry)->warnings, &(entry)->analysis,     &(entry)->text,                                               \
   &(entry)->object,   &(entry)->dependencies, &(entry)->compiler_messages}

enum { MOST_ENTRY_BYTES = 16 * LIMIT_SOURCE_BYTES };

void cache_key_add(CacheKey *key, const char *bytes, size_t length) {
  XXH128_hash_t part = XXH3_128bits(bytes, length);
  uint64_t both[] = {key->halves[0], key->halves[1], part.low64, part.high64};
  XXH128_hash_t sum = XXH3_128bits(both, sizeof both);
  *key = (CacheKey){{sum.low64, sum.high64}};
}

void cache_key_add_string(CacheKey *key, const char *string) { cache_key_add(key, string, strlen(string)); }

void cache_key_add_stamp(CacheKey *key, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) status = (struct stat){0};
  int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  cache_key_add(key, (const char *)stamp, sizeof stamp);
}

bool cache_keys_equal(CacheKey a, CacheKey b) { return memcmp(&a, &b, sizeof a) == 0; }

CacheKey cache_key_new(void) {
  CacheKey key = {0};
  cache_key_add_string(&key, FORMAT_LINE);
  cache_key_add_string(&key, loopgp_version());
  cache_key_add_stamp(&key, "/proc/self/exe"); /* builds between two releases share a version */
  return key;
}

static const char *header_of(Arena *arena, const char *body, size_t length) {
  return arena_format(arena, FORMAT_LINE "%016" PRIx64 "\n", XXH3_64bits(body, length));
}

Text cache_entry_print(Arena *arena, const CacheEntry *entry) {
  Text body = text_new(arena), file = text_new(arena);
  text_format(&body, "%d %d %d %" PRIx64 " %" PRIx64 "\n", entry->rewritten, entry->uses_openmp,
              entry->uses_threads, entry->build_key.halves[0], entry->build_key.halves[1]);
  const Blob *blobs[] = BLOBS_OF(entry);
  for (int b = 0; b < COUNT_OF(blobs); b++) {
    text_format(&body, "%zu\n", blobs[b]->length);
    text_add_bytes(&body, blobs[b]->bytes, blobs[b]->length);
    text_add_char(&body, '\0');
  }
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
  char *at = file.bytes + header, *end = file.bytes + file.length;
  CacheEntry read = {0};
  read.rewritten = (int)strtol(at, &at, 10);
  read.uses_openmp = strtol(at, &at, 10);
  read.uses_threads = strtol(at, &at, 10);
  for (int h = 0; h < COUNT_OF(read.build_key.halves); h++) read.build_key.halves[h] = strtoull(at, &at, 16);
  Blob *blobs[] = BLOBS_OF(&read);
  for (int b = 0; b < COUNT_OF(blobs); b++) {
    size_t length = strtoull(at, &at, 10);
    if (*at++ != '\n' || length >= (size_t)(end - at) || at[length]) return false;
    *blobs[b] = (Blob){at, length};
    at += length + 1;
  }
  *entry = read;
  return true;
}
