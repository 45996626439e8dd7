#include "costmodel/profile.h"

#include "base/table.h"
#include "base/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { PROFILE_VERSION = 1 };
static const double COLD_SHARE = 0.01;
static const char *const KINDS[] = {[PROBE_NEST] = "nest", [PROBE_RUN] = "run", [PROBE_LOOP] = "loop"};

const char *profile_line_head(Arena *arena, const ProbeSite *site) {
  json_t *names = json_array();
  for (int k = 0; k < site->size_count; k++)
    json_array_append_new(names, json_string(text_valid_utf8(arena, site->size_names[k])));
  json_t *head =
      json_pack("{s:i, s:s, s:s, s:s, s:[i, i], s:I, s:o}", "loopgp_profile", PROFILE_VERSION, "file",
                text_valid_utf8(arena, site->file), "function", text_valid_utf8(arena, site->function),
                "kind", KINDS[site->kind], "loops", site->first, site->last, "fingerprint",
                (json_int_t)site->fingerprint, "names", names);
  char *text = json_dumps(head, JSON_COMPACT | JSON_ENSURE_ASCII);
  const char *open = arena_substring(arena, text, strlen(text) - 1);
  free(text);
  json_decref(head);
  return open;
}

bool looks_like_profile(const char *text) { return *text == '{' || strstr(text, "\n{\"loopgp_profile\""); }

/* The site's strings belong to `line`. */
static bool read_line(json_t *line, ProbeSite *site, Shape *shape) {
  const char *kind = NULL;
  json_int_t fingerprint = 0, calls = 0, nanoseconds = 0;
  json_t *names = NULL, *sizes = NULL;
  if (json_unpack(line, "{s:s, s:s, s:s, s:[i, i], s:I, s:o, s:I, s:I, s:o}", "file", &site->file, "function",
                  &site->function, "kind", &kind, "loops", &site->first, &site->last, "fingerprint",
                  &fingerprint, "names", &names, "calls", &calls, "nanoseconds", &nanoseconds, "sizes",
                  &sizes))
    return false;
  int kind_index = 0;
  while (kind_index < COUNT_OF(KINDS) && strcmp(KINDS[kind_index], kind) != 0) kind_index++;
  size_t count = json_array_size(names);
  *shape = (Shape){(double)calls, (double)nanoseconds / 1e9, json_array_size(sizes) > 0};
  if (kind_index == COUNT_OF(KINDS) || site->first < 1 || site->last < site->first || calls < 0 ||
      nanoseconds < 0 || !json_is_array(names) || !json_is_array(sizes) || count > MAX_PARAMETERS ||
      (shape->has_sizes && json_array_size(sizes) != count))
    return false;
  site->kind = (ProbeKind)kind_index;
  site->fingerprint = (uint32_t)fingerprint;
  site->size_count = (int)count;
  for (size_t k = 0; k < count; k++) {
    site->size_names[k] = json_string_value(json_array_get(names, k));
    shape->sizes[k] = json_integer_value(json_array_get(sizes, k));
    if (!site->size_names[k] || (shape->has_sizes && !json_is_integer(json_array_get(sizes, k))))
      return false;
  }
  return true;
}

typedef struct {
  Arena *arena;
  Profile *profile;
  Table indices; /* of the records, by site_key */
} Merger;

static uint64_t site_key(const ProbeSite *site) {
  uint64_t key = hash_mix(hash_string(site->file), hash_string(site->function));
  key = hash_mix(hash_mix(key, site->fingerprint), (uint64_t)site->first * COUNT_OF(KINDS) + site->kind);
  for (int k = 0; k < site->size_count; k++) key = hash_mix(key, hash_string(site->size_names[k]));
  return key;
}

static NestRecord *record_of(Merger *merger, const ProbeSite *site) {
  Arena *arena = merger->arena;
  Profile *profile = merger->profile;
  const int *index = table_get(&merger->indices, site_key(site));
  if (index) return &profile->records.items[*index];
  table_put(arena, &merger->indices, site_key(site), COPY(arena, int, &profile->records.count));
  NestRecord record = {*site};
  record.site.file = arena_string(arena, site->file);
  record.site.function = arena_string(arena, site->function);
  for (int k = 0; k < site->size_count; k++)
    record.site.size_names[k] = arena_string(arena, site->size_names[k]);
  PUSH(arena, profile->records, record);
  return &profile->records.items[profile->records.count - 1];
}

static int magnitude(int64_t size) { return size > 0 ? bits_last((Bits)size) : -1; }

static bool are_alike(const Shape *a, const Shape *b) {
  for (int k = 0; k < MAX_PARAMETERS; k++)
    if (magnitude(a->sizes[k]) != magnitude(b->sizes[k])) return false;
  return a->has_sizes == b->has_sizes;
}

/* Shapes stay apart, since the mean of a wide and a tall one is a square that never occurs. */
static void add_shape(Merger *merger, const ProbeSite *site, Shape shape) {
  NestRecord *record = record_of(merger, site);
  record->calls += shape.calls;
  record->seconds += shape.seconds;
  for (Shape *known = record->shapes.items; known < record->shapes.items + record->shapes.count; known++) {
    if (!are_alike(known, &shape)) continue;
    if (shape.seconds > known->seconds) memcpy(known->sizes, shape.sizes, sizeof shape.sizes);
    known->calls += shape.calls;
    known->seconds += shape.seconds;
    return;
  }
  PUSH(merger->arena, record->shapes, shape);
}

static bool add_line(Merger *merger, const char *text, size_t length, const char *path, int number,
                     Diagnostics *diagnostics) {
  json_t *line = json_loadb(text, length, 0, NULL);
  json_int_t version = json_integer_value(json_object_get(line, "loopgp_profile"));
  ProbeSite site = {0};
  Shape shape;
  bool is_sound = version == PROFILE_VERSION && read_line(line, &site, &shape);
  if (is_sound) add_shape(merger, &site, shape);
  json_decref(line);
  if (version > PROFILE_VERSION)
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){number, 1}, "bad-profile",
             "the profile is of version %" PRId64 ", and this loopgp reads version %d; record it again",
             (int64_t)version, PROFILE_VERSION);
  else if (!is_sound)
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){number, 1}, "bad-profile",
             "the profile is damaged: this line is not as --profile-generate writes it; delete the line, or "
             "record a new profile");
  return is_sound;
}

static const int64_t *hottest_sizes(const NestRecord *record) {
  const Shape *hottest = NULL;
  for (const Shape *shape = record->shapes.items; shape < record->shapes.items + record->shapes.count;
       shape++)
    if (shape->has_sizes && (!hottest || shape->seconds > hottest->seconds)) hottest = shape;
  return hottest ? hottest->sizes : NULL;
}

static int by_seconds(const void *a, const void *b) {
  double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

static void weigh_records(Arena *arena, Profile *profile) {
  NestRecord *records = profile->records.items;
  double *times = NEW_ARRAY(arena, double, profile->records.count), total = 0, least_hot = 0, spent = 0;
  for (int r = 0; r < profile->records.count; r++)
    if (records[r].site.kind == PROBE_NEST) total += times[r] = records[r].seconds;
  qsort(times, (size_t)profile->records.count, sizeof *times, by_seconds);
  for (int r = 0; r < profile->records.count && spent <= COLD_SHARE * total; r++)
    spent += least_hot = times[r];
  for (NestRecord *record = records; record < records + profile->records.count; record++) {
    record->sizes = hottest_sizes(record);
    record->share = total > 0 ? record->seconds / total : 0;
    record->is_cold = !record->calls || record->seconds < least_hot;
  }
}

const Profile *profile_parse(Arena *arena, const Profile *earlier, const char *path, const char *text,
                             size_t length, Diagnostics *diagnostics) {
  Merger merger = {arena, NEW(arena, Profile)};
  merger.profile->hash = hash_bytes(earlier ? earlier->hash : 0, text, length);
  for (int r = 0; earlier && r < earlier->records.count; r++) {
    const NestRecord *record = &earlier->records.items[r];
    for (int s = 0; s < record->shapes.count; s++) add_shape(&merger, &record->site, record->shapes.items[s]);
  }
  int number = 1;
  for (const char *at = text, *end = text + length; at < end; number++) {
    const char *line_end = memchr(at, '\n', (size_t)(end - at));
    size_t line_length = (size_t)((line_end ? line_end : end) - at);
    bool is_blank = strspn(at, " \t\r") >= line_length;
    if (!is_blank && !add_line(&merger, at, line_length, path, number, diagnostics)) return NULL;
    at += line_length + 1;
  }
  weigh_records(arena, merger.profile);
  return merger.profile;
}
