/* The folder of entries. They stand on 256 shelves, and one file keeps a tally of their bytes, so that only a
   full cache has to be listed. */
#include "apps/launcher/cache.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".loopgp"
#define TALLY_NAME "loopgp-cache-size"
#define TALLY_START TALLY_NAME " 1\n"

enum { SHELVES = 256, DEFAULT_MEGABYTES = 500, KEPT_SECONDS = 30 * 24 * 60 * 60, PERCENT_LEFT = 80 };

static const char *default_folder(Arena *arena) {
  static const char *const PLACES[][2] = {
      {"LOOPGP_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/loopgp"}, {"HOME", "/.cache/loopgp"}};
  for (int p = 0; p < COUNT_OF(PLACES); p++) {
    const char *value = getenv(PLACES[p][0]);
    if (value && *value) return arena_format(arena, "%s%s", value, PLACES[p][1]);
  }
  return NULL;
}

CacheFolder cache_open(Arena *arena, const char *folder, int64_t megabytes) {
  return (CacheFolder){folder && *folder ? folder : default_folder(arena),
                       (megabytes ? megabytes : DEFAULT_MEGABYTES) << 20};
}

static unsigned shelf_of(CacheKey key) { return (unsigned)(key.halves[0] % SHELVES); }

static const char *path_of(Arena *arena, CacheFolder cache, CacheKey key) {
  return arena_format(arena, "%s/%02x/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, cache.path, shelf_of(key),
                      key.halves[0], key.halves[1]);
}

bool cache_load(Arena *arena, CacheFolder cache, CacheKey key, CacheEntry *entry) {
  if (!cache.path) return false;
  const char *path = path_of(arena, cache, key);
  if (!cache_entry_read(arena, path, entry)) return false;
  utimensat(AT_FDCWD, path, NULL, 0);
  return true;
}

void make_parent_folders(Arena *arena, const char *path) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
    mkdir(arena_substring(arena, path, (size_t)(slash - path)), 0777);
}

typedef struct {
  const char *path;
  int64_t bytes;
  double last_use; /* in seconds */
} Stored;

typedef LIST(Stored) Listing;

/* Drops the entries that have long been unused, and lists the others. */
static void tidy_shelf(Arena *arena, CacheFolder cache, unsigned shelf, Listing *listing) {
  const char *folder = arena_format(arena, "%s/%02x", cache.path, shelf);
  DIR *entries = opendir(folder);
  if (!entries) return;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    const char *suffix = strrchr(entry->d_name, '.'),
               *path = arena_format(arena, "%s/%s", folder, entry->d_name);
    struct stat status;
    if (!suffix || strcmp(suffix, ENTRY_SUFFIX) != 0 || stat(path, &status) != 0) continue;
    if (time(NULL) - status.st_mtime > KEPT_SECONDS)
      unlink(path);
    else
      PUSH(arena, *listing,
           (Stored){path, status.st_size, (double)status.st_mtime + 1e-9 * (double)status.st_mtim.tv_nsec});
  }
  closedir(entries);
}

static int compare_uses(const void *a, const void *b) {
  double first = ((const Stored *)a)->last_use, second = ((const Stored *)b)->last_use;
  return (first > second) - (first < second);
}

/* Returns the bytes that stay. It goes well below the limit, so that the next entry does not cause it again.
 */
static int64_t shrink(Arena *arena, CacheFolder cache) {
  Listing listing = {0};
  for (unsigned shelf = 0; shelf < SHELVES; shelf++) tidy_shelf(arena, cache, shelf, &listing);
  int64_t total = 0;
  for (int k = 0; k < listing.count; k++) total += listing.items[k].bytes;
  if (total <= cache.most_bytes / 100 * PERCENT_LEFT) return total;
  qsort(listing.items, (size_t)listing.count, sizeof *listing.items, compare_uses);
  for (int k = 0; k < listing.count && total > cache.most_bytes / 100 * PERCENT_LEFT; k++)
    if (unlink(listing.items[k].path) == 0) total -= listing.items[k].bytes;
  return total;
}

/* The tally may be too high, since it misses what is replaced or deleted. */
static void account_for(Arena *arena, CacheFolder cache, size_t bytes) {
  int tally = open(arena_format(arena, "%s/" TALLY_NAME, cache.path), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  char text[64] = "";
  bool is_known =
      flock(tally, LOCK_EX) == 0 && read(tally, text, sizeof text - 1) > 0 && starts_with(text, TALLY_START);
  int64_t before = is_known ? strtoll(text + strlen(TALLY_START), NULL, 10) : -1;
  bool has_room = before >= 0 && before <= cache.most_bytes - (int64_t)bytes;
  int64_t total = has_room ? before + (int64_t)bytes : shrink(arena, cache);
  if (tally < 0) return;
  lseek(tally, 0, SEEK_SET);
  dprintf(tally, TALLY_START "%020" PRId64 "\n", total);
  close(tally);
}

bool cache_store(Arena *arena, CacheFolder cache, CacheKey key, const CacheEntry *entry,
                 Diagnostics *diagnostics) {
  Text file = cache_entry_print(arena, entry);
  if (!cache.path || (int64_t)file.length > cache.most_bytes / 2) return true;
  const char *path = path_of(arena, cache, key);
  make_parent_folders(arena, path);
  tidy_shelf(arena, cache, shelf_of(key), &(Listing){0});
  if (!file_write(path, file.bytes, file.length, diagnostics)) return false;
  account_for(arena, cache, file.length);
  return true;
}
