#include "apps/research/learn/samples.h"

#include "base/file.h"
#include "report/report.h"
#include "report/sheet.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1, LARGEST_FILE = 1 << 28 };
static const char KIND[] = "loopgp samples";
static const double LEAST_SECONDS = 1e-10, MOST_SECONDS = 1e7;

static bool read_string(Arena *arena, const json_t *json, const char **string) {
  *string = json_is_string(json) ? arena_string(arena, json_string_value(json)) : NULL;
  return *string != NULL;
}

static bool read_strings(Arena *arena, const json_t *json, Strings *strings) {
  for (size_t k = 0; k < json_array_size(json); k++) {
    PUSH(arena, *strings, NULL);
    if (!read_string(arena, json_array_get(json, k), &strings->items[k])) return false;
  }
  return json_is_array(json);
}

static bool read_seconds(const json_t *json, double *seconds) {
  *seconds = json_number_value(json);
  return *seconds >= LEAST_SECONDS && *seconds <= MOST_SECONDS;
}

static bool read_subject(Arena *arena, const json_t *json, Subject *subject) {
  const char *program = NULL;
  json_t *versions = json_object_get(json, "versions"), *seconds = NULL;
  json_object_foreach(versions, program, seconds) {
    Version version = {arena_string(arena, program)};
    if (!read_seconds(seconds, &version.seconds)) return false;
    read_string(arena, json_object_get(json_object_get(json, "plans"), program), &version.plan);
    PUSH(arena, subject->versions, version);
  }
  read_string(arena, json_object_get(json, "cc"), &subject->cc);
  return json_is_object(versions) && read_string(arena, json_object_get(json, "path"), &subject->path) &&
         read_string(arena, json_object_get(json, "text"), &subject->text) &&
         read_string(arena, json_object_get(json, "function"), &subject->function) &&
         read_strings(arena, json_object_get(json, "flags"), &subject->flags) &&
         read_strings(arena, json_object_get(json, "sizes"), &subject->sizes) &&
         read_seconds(json_object_get(json, "seconds"), &subject->seconds);
}

static bool complain(const char *path, Diagnostics *diagnostics, const char *fault) {
  diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "bad-samples", "%s", fault);
  return false;
}

static bool read_machine(Samples *samples, const char *path, const json_t *json, Diagnostics *diagnostics) {
  char *text = json_dumps(json, 0);
  bool is_read = text
                     ? machine_parse(samples->arena, path, text, strlen(text), &samples->machine, diagnostics)
                     : complain(path, diagnostics, "\"machine\" is missing");
  free(text);
  return is_read;
}

bool samples_parse(Samples *samples, const char *path, const char *json, size_t length,
                   Diagnostics *diagnostics) {
  Arena *arena = samples->arena;
  json_t *root = sheet_keep(arena, json_loadb(json, length, JSON_REJECT_DUPLICATES, NULL));
  const json_t *subjects = json_object_get(root, "subjects");
  json_int_t format = json_integer_value(json_object_get(root, "format"));
  if (strcmp(row_text(root, "kind"), KIND) != 0 || format < 1)
    return complain(path, diagnostics, "this is no file of samples that `loopgp train` wrote");
  if (format > FORMAT)
    return complain(path, diagnostics, "these samples are of a newer format; upgrade loopgp");
  if (!json_is_array(subjects)) return complain(path, diagnostics, "\"subjects\" is missing");
  for (size_t k = 0; k < json_array_size(subjects); k++) {
    Subject subject = {0};
    if (!read_subject(arena, json_array_get(subjects, k), &subject))
      return complain(path, diagnostics, arena_format(arena, "subject %zu is damaged", k + 1));
    PUSH(arena, samples->subjects, subject);
  }
  return read_machine(samples, path, json_object_get(root, "machine"), diagnostics);
}

bool samples_load(Samples *samples, const char *path, Diagnostics *diagnostics) {
  Text text = text_new(samples->arena);
  return access(path, F_OK) != 0 || (file_read(path, LARGEST_FILE, &text, diagnostics) &&
                                     samples_parse(samples, path, text.bytes, text.length, diagnostics));
}

static json_t *strings_json(Arena *arena, Strings strings) {
  json_t *array = json_array();
  for (int k = 0; k < strings.count; k++)
    json_array_append_new(array, report_json_text(arena, strings.items[k]));
  return array;
}

static json_t *subject_json(Arena *arena, const Subject *subject) {
  json_t *versions = json_object(), *plans = NULL;
  for (int k = 0; k < subject->versions.count; k++) {
    const Version *version = &subject->versions.items[k];
    row_set_number(versions, version->program, version->seconds);
    if (version->plan && !plans) plans = json_object();
    if (version->plan) json_object_set_new(plans, version->program, json_string(version->plan));
  }
  return json_pack("{s:o, s:o, s:o, s:o, s:o, s:f, s:o, s:o*, s:s*}", "path",
                   report_json_text(arena, subject->path), "function",
                   report_json_text(arena, subject->function), "text", report_json_text(arena, subject->text),
                   "flags", strings_json(arena, subject->flags), "sizes", strings_json(arena, subject->sizes),
                   "seconds", subject->seconds, "versions", versions, "plans", plans, "cc", subject->cc);
}

bool samples_save(const Samples *samples, const char *path, Diagnostics *diagnostics) {
  Arena *arena = arena_new();
  json_t *subjects = json_array();
  for (int k = 0; k < samples->subjects.count; k++)
    json_array_append_new(subjects, subject_json(arena, &samples->subjects.items[k]));
  Text text = text_new(arena);
  report_add_json(&text, json_pack("{s:s, s:i, s:o, s:o}", "kind", KIND, "format", FORMAT, "machine",
                                   json_loads(machine_print(arena, &samples->machine), 0, NULL), "subjects",
                                   subjects));
  bool is_written = file_write(path, text.bytes, text.length, diagnostics);
  arena_free(arena);
  return is_written;
}

static bool strings_equal(Strings a, Strings b) {
  for (int k = 0; k < a.count && k < b.count; k++)
    if (strcmp(a.items[k], b.items[k]) != 0) return false;
  return a.count == b.count;
}

const Subject *samples_find(const Samples *samples, const Subject *subject) {
  /* The file holds the text as UTF-8. */
  const json_t *text = sheet_keep(samples->arena, report_json_text(samples->arena, subject->text));
  for (int k = 0; k < samples->subjects.count; k++) {
    const Subject *known = &samples->subjects.items[k];
    if (strcmp(known->text, json_string_value(text)) == 0 &&
        strcmp(known->function, subject->function) == 0 && strings_equal(known->flags, subject->flags) &&
        strings_equal(known->sizes, subject->sizes) &&
        strcmp(known->cc ? known->cc : "", subject->cc ? subject->cc : "") == 0)
      return known;
  }
  return NULL;
}
