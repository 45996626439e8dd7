/* The chains in another search's checkpoint. Every checkpoint of format 1 begins alike: the heading, three
   counters, the hall, and the population of the whole region. The checksum depends on that search's options,
   so each field is checked instead. */
#include "gp/start.h"

#include "base/text.h"

#include <string.h>

static const char HEADING[] = "loopgp checkpoint 1\n";

enum {
  COUNTER_BYTES = 16,
  SCORE_BYTES = 40, /* after an individual's genome */
  MOST_TAKEN = 32   /* of a population */
};

/* A link as format 1 has it. */
typedef struct {
  Step step;
  Arguments solved;
  struct {
    uint64_t statements, sources;
    uint8_t depth, height, tile_level, first;
  } site;
  uint8_t depth, child[14], opens;
  uint64_t before;
} StoredLink;

typedef struct {
  const char *at, *end;
} Reader;

/* Skips the bytes if `data` is NULL. */
static bool take(Reader *reader, void *data, size_t length) {
  if (length > (size_t)(reader->end - reader->at)) return false;
  if (data) memcpy(data, reader->at, length);
  reader->at += length;
  return true;
}

static bool take_count(Reader *reader, int *count, int most) {
  return take(reader, count, sizeof *count) && *count >= 0 && *count <= most;
}

static bool is_transformation(Step step) {
  if (step.op < 0 || step.op >= operator_count()) return false;
  const Operator *op = operator_at(step.op);
  if (op->is_move || step.arguments.count < 0 || step.arguments.count > op->max_arguments) return false;
  for (int i = 0; i < step.arguments.count; i++)
    if (step.arguments.values[i] < op->least || step.arguments.values[i] > op->greatest) return false;
  return true;
}

static bool take_link(Reader *reader, Link *link) {
  StoredLink stored;
  if (!take(reader, &stored, sizeof stored) || stored.depth > sizeof stored.child) return false;
  *link = (Link){.step = {stored.step.op, stored.solved},
                 .site = {stored.site.statements, stored.site.sources, stored.site.depth, stored.site.height,
                          stored.site.tile_level, stored.site.first},
                 .cursor.depth = stored.depth,
                 .before = stored.before};
  memcpy(link->cursor.child, stored.child, stored.depth);
  return is_transformation(link->step);
}

static bool take_population(Arena *arena, Reader *reader, Starts *starts) {
  int count = 0;
  if (!take_count(reader, &count, INT32_MAX)) return false;
  for (int i = 0; i < count; i++) {
    Link links[MAX_LINKS];
    int length = 0, genome_bytes = 0;
    if (!take_count(reader, &length, MAX_LINKS)) return false;
    for (int k = 0; k < length; k++)
      if (!take_link(reader, &links[k])) return false;
    if (!take_count(reader, &genome_bytes, INT32_MAX) ||
        !take(reader, NULL, (size_t)genome_bytes + SCORE_BYTES))
      return false;
    if (length && i < MOST_TAKEN)
      PUSH(arena, *starts, (Start){.chain = {COPY_ARRAY(arena, Link, links, length), length}});
  }
  return true;
}

bool looks_like_checkpoint(const char *bytes) { return starts_with(bytes, "loopgp checkpoint "); }

bool starts_from_checkpoint(Arena *arena, const char *bytes, size_t length, Starts *starts) {
  Reader reader = {bytes, bytes + length};
  if (!starts_with(bytes, HEADING) || !take(&reader, NULL, sizeof HEADING - 1 + COUNTER_BYTES)) return false;
  bool has_hall = take_population(arena, &reader, starts);
  return has_hall && take_population(arena, &reader, starts);
}
