/* SARIF 2.1.0: a result with a fix for each rewritten region, and one without for each kept loop. */
#include "report/hotspots.h"

#include "base/file.h"
#include "base/uri.h"
#include "base/utf16.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const char SCHEMA[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

typedef struct {
  Arena *arena;
  json_t *rules, *results;
  Table shares; /* of each hotspot, by hotspot_key */
  const Outcome *file;
  bool is_unicode; /* else JSON cannot hold its text, and fixes are given in bytes */
} Log;

/* Braces would be read as placeholders, and `a[i](x)` as a link. */
static json_t *message(const Log *log, const char *text) {
  Text escaped = text_new(log->arena);
  bool resembles_link = strstr(text, "](") != NULL;
  for (const char *c = text_valid_utf8(log->arena, text); *c; c++) {
    if (*c == '{' || *c == '}') text_add_char(&escaped, *c);
    if (resembles_link && (*c == '[' || *c == ']')) text_add_char(&escaped, '\\');
    text_add_char(&escaped, *c);
  }
  return json_pack("{s:s}", "text", escaped.bytes);
}

static json_t *artifact_location(const Log *log) {
  const char *path = log->file->source->path;
  if (*path != '/') path = file_path_from_here(log->arena, path);
  return json_pack("{s:s}", "uri", uri_of_path(log->arena, path));
}

/* With the column in UTF-16 code units. */
static Position position_of(const Log *log, uint32_t offset) {
  const Source *source = log->file->source;
  Position position = source_position(source, offset);
  if (!log->is_unicode) return position;
  uint32_t at = offset - (uint32_t)(position.column - 1);
  if (at == 0 && strncmp(source->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    at = strlen(BYTE_ORDER_MARK);
  position.column = 1 + (at < offset ? utf16_length(source->bytes + at, offset - at) : 0);
  return position;
}

static json_t *text_region(const Log *log, Span span) {
  Position start = position_of(log, span.begin);
  Position end = span.end > span.begin ? position_of(log, span.end) : start;
  return json_pack("{s:i, s:i, s:i, s:i}", "startLine", start.line, "startColumn", start.column, "endLine",
                   end.line, "endColumn", end.column);
}

static json_t *location(const Log *log, Span span) {
  return json_pack("{s:{s:o, s:o}}", "physicalLocation", "artifactLocation", artifact_location(log), "region",
                   text_region(log, span));
}

static const char *base64(Arena *arena, const char *text) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  Text out = text_new(arena);
  for (size_t at = 0, length = strlen(text); at < length; at += 3) {
    uint32_t group = 0;
    for (size_t k = 0; k < 3; k++) group = group << 8 | (at + k < length ? (unsigned char)text[at + k] : 0);
    for (size_t k = 0; k < 4; k++)
      text_add_char(&out, at + k <= length ? DIGITS[group >> (18 - 6 * k) & 63] : '=');
  }
  return out.bytes;
}

static bool is_insertion(const Edit *edit) { return edit->span.end <= edit->span.begin; }

static json_t *replacement(const Log *log, const Edit *edit) {
  if (log->is_unicode)
    return json_pack("{s:o, s:{s:s}}", "deletedRegion", text_region(log, edit->span), "insertedContent",
                     "text", text_valid_utf8(log->arena, edit->text));
  int length = is_insertion(edit) ? 0 : (int)(edit->span.end - edit->span.begin);
  return json_pack("{s:{s:i, s:i}, s:{s:s}}", "deletedRegion", "byteOffset", (int)edit->span.begin,
                   "byteLength", length, "insertedContent", "binary", base64(log->arena, edit->text));
}

static bool touches(const Edit *edit, Span span) {
  uint32_t end = is_insertion(edit) ? edit->span.begin : edit->span.end;
  return edit->span.begin < span.end && span.begin < end;
}

/* Helpers are all that ever changes between functions. */
static bool changes_helpers(const Log *log, const Edit *edit) {
  for (int f = 0; f < log->file->frames.count; f++)
    if (touches(edit, log->file->frames.items[f].function->span)) return false;
  for (int f = 0; f < log->file->functions.count; f++)
    if (touches(edit, log->file->functions.items[f].function->span)) return false;
  return true;
}

/* The edits that touch `span`. So that it can be taken alone, a fix also has the blocks of helpers before it.
 */
static json_t *fixes(const Log *log, Span span, bool needs_helpers, const char *description) {
  json_t *replacements = json_array();
  for (int e = 0; e < log->file->edits.count; e++) {
    const Edit *edit = &log->file->edits.items[e];
    if (changes_helpers(log, edit) ? needs_helpers && edit->span.begin <= span.begin : touches(edit, span))
      json_array_append_new(replacements, replacement(log, edit));
  }
  return json_pack("[{s:o, s:[{s:o, s:o}]}]", "description", message(log, description), "artifactChanges",
                   "artifactLocation", artifact_location(log), "replacements", replacements);
}

/* GitHub's code scanning requires all of these, and none may be empty. */
typedef struct {
  const char *id, *summary, *description, *help;
} Descriptor;

static const Descriptor REWRITTEN = {
    "rewritten", "A loop nest can be restructured or parallelized.",
    "loopgp found a form of this loop nest that should be faster, and that gives the same results.",
    "Apply the fix, or run loopgp -i on the file."};
static const Descriptor REORDERED = {
    "reordered", "Another order of a function's locals makes it smaller.",
    "The compiler made less code of this function when its local variables were declared in another order.",
    "Apply the fix, or run loopgp -i --model size on the file."};

static Descriptor rule_of_reason(Arena *arena, const char *name) {
  return (Descriptor){name, arena_format(arena, "A loop stays as it is (%s).", name),
                      arena_format(arena, "loopgp leaves this loop as it is, for the reason '%s'.", name),
                      arena_format(arena, "See '%s' in docs/reasons.md of loopgp's manual.", name)};
}

/* Adds the rule on its first use. */
static int rule_index(const Log *log, Descriptor wanted) {
  size_t index = 0;
  json_t *rule = NULL;
  json_array_foreach(log->rules, index, rule) {
    if (strcmp(json_string_value(json_object_get(rule, "id")), wanted.id) == 0) return (int)index;
  }
  json_array_append_new(log->rules,
                        json_pack("{s:s, s:o, s:o, s:o}", "id", wanted.id, "shortDescription",
                                  message(log, wanted.summary), "fullDescription",
                                  message(log, wanted.description), "help", message(log, wanted.help)));
  return (int)index;
}

static uint64_t hotspot_key(const char *path, const char *function, int loop) {
  return hash_mix(hash_mix(hash_string(path), hash_string(function)), (uint64_t)loop);
}

/* `loop` is the k of Lk, or 0. With the function's name it identifies the result while lines move. */
static json_t *add_result(const Log *log, int rule, const Function *function, int loop, Span where,
                          const char *text) {
  const char *name = text_valid_utf8(log->arena, function->name);
  json_t *place = location(log, where);
  json_object_set_new(place, "logicalLocations", json_pack("[{s:s, s:s}]", "name", name, "kind", "function"));
  json_t *result = json_pack("{s:O, s:i, s:s, s:o, s:[o]}", "ruleId",
                             json_object_get(json_array_get(log->rules, (size_t)rule), "id"), "ruleIndex",
                             rule, "level", "note", "message", message(log, text), "locations", place);
  json_object_set_new(result, "partialFingerprints",
                      json_pack("{s:o}", "functionAndLoop/v1", json_sprintf("%s:%d", name, loop)));
  const double *share = table_get(&log->shares, hotspot_key(log->file->source->path, function->name, loop));
  if (share) json_object_set_new(result, "rank", json_real(round(1e4 * *share) / 100));
  json_array_append_new(log->results, result);
  return result;
}

static void add_rewritten(const Log *log, const FunctionOutcome *function, const RegionOutcome *region) {
  Text text = text_new(log->arena);
  text_format(&text, "In '%s', these loops can be rewritten by %s", function->function->name,
              region->program);
  Gain gain = report_gain(region);
  if (gain.factor) text_format(&text, ", and are then %s to run %.1f times as fast", gain.basis, gain.factor);
  text_add_char(&text, '.');
  int rule = rule_index(log, REWRITTEN);
  json_t *result = add_result(log, rule, function->function, region->loops.first, region->span, text.bytes);
  const Rewrite *rewrite = &region->rewrite;
  const char *advice = arena_format(log->arena, "Apply %s, and compile with%s -ffp-contract=off.",
                                    region->program, rewrite->uses_openmp ? " -fopenmp" : "");
  json_object_set_new(result, "fixes", fixes(log, rewrite->span, rewrite->helpers, advice));
}

/* Where the function's loops change too, both changes are one edit, which may need helpers. */
static void add_frame(const Log *log, const FrameOutcome *frame) {
  Span span = frame->function->span;
  int rule = rule_index(log, REORDERED);
  json_t *result =
      add_result(log, rule, frame->function, 0, span,
                 arena_format(log->arena, "'%s' shrinks from %.0f to %.0f bytes with its locals reordered.",
                              frame->function->name, frame->bytes_before, frame->bytes_after));
  json_object_set_new(result, "fixes", fixes(log, span, true, "Reorder the locals."));
}

static void add_kept(const Log *log, const FunctionOutcome *function, const LoopOutcome *loop) {
  const char *name = reason_name(loop->why.reason), *advice = loop->advice;
  if (advice) advice = arena_format(log->arena, "To change that, %s.", advice);
  int rule = rule_index(log, rule_of_reason(log->arena, name));
  const char *text = arena_format(log->arena, "In '%s', L%d is kept: %s.%s%s", function->function->name,
                                  loop->number, loop->why.text, advice ? " " : "", advice ? advice : "");
  json_t *result = add_result(log, rule, function->function, loop->number, loop->node->where, text);
  json_t *related = json_array();
  const Span obstacles[] = {loop->why.where, loop->why.other};
  for (int o = 0; o < COUNT_OF(obstacles); o++) {
    if (!span_exists(obstacles[o]) || obstacles[o].begin == loop->node->where.begin) continue;
    json_t *place = location(log, obstacles[o]);
    json_object_set_new(place, "id", json_integer(o));
    json_object_set_new(place, "message", message(log, o ? "It conflicts with this." : "The obstacle."));
    json_array_append_new(related, place);
  }
  json_object_set_new(result, "relatedLocations", related);
}

static void add_function(const Log *log, const FunctionOutcome *function) {
  int next_region = 0, last_rewritten = 0;
  for (int number = 1; number <= function->loops.count; number++) {
    for (; next_region < function->regions.count; next_region++) {
      const RegionOutcome *region = &function->regions.items[next_region];
      if (region->loops.first > number) break;
      if (!region->is_rewritten) continue;
      add_rewritten(log, function, region);
      last_rewritten = region->loops.last;
    }
    const LoopOutcome *loop = &function->loops.items[number - 1];
    if (number > last_rewritten && loop->why.reason && loop->why.reason != REASON_NOT_SELECTED)
      add_kept(log, function, loop);
  }
}

void report_sarif(Text *out, const Outcome *const *files, int count) {
  Log log = {arena_new(), json_array(), json_array()};
  Hotspots hotspots = hotspots_of(log.arena, files, count);
  for (const Hotspot *nest = hotspots.nests.items; nest < hotspots.nests.items + hotspots.nests.count; nest++)
    table_put(log.arena, &log.shares, hotspot_key(nest->path, nest->function, nest->loop.number),
              &nest->share);
  for (int f = 0; f < count; f++) {
    const Source *source = files[f]->source;
    log.file = files[f];
    log.is_unicode = strlen(source->bytes) == source->length &&
                     strcmp(text_valid_utf8(log.arena, source->bytes), source->bytes) == 0;
    for (int k = 0; k < files[f]->functions.count; k++) add_function(&log, &files[f]->functions.items[k]);
    for (int k = 0; k < files[f]->frames.count; k++)
      if (files[f]->frames.items[k].order.count) add_frame(&log, &files[f]->frames.items[k]);
  }
  json_t *run =
      json_pack("{s:{s:{s:s, s:s, s:o}}, s:s, s:s, s:[s, s, s], s:o}", "tool", "driver", "name", "loopgp",
                "semanticVersion", loopgp_version(), "rules", log.rules, "columnKind", "utf16CodeUnits",
                "defaultEncoding", "utf-8", "newlineSequences", "\r\n", "\n", "\r", "results", log.results);
  report_add_json(out, json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run));
  arena_free(log.arena);
}
