/* The JSON form of a machine description. One table drives reading, checking and writing. */
#include "base/text.h"
#include "costmodel/machine.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1, LONGEST_NAME = 64 };

typedef enum { FIELD_FIGURE, FIELD_COUNT, FIELD_POWER_OF_TWO, FIELD_SIZE, FIELD_FLAG } FieldKind;

typedef struct {
  const char *group; /* the object that holds it; "" for the outermost */
  const char *key;
  FieldKind kind;
  size_t offset;
  double least, greatest;
  double otherwise; /* for a field that may be missing; else 0 */
} Field;

#define TOP(member, kind, least, greatest) {"", #member, kind, offsetof(Machine, member), least, greatest}
#define CACHE(group, k)                                                                                      \
  {group, "bytes", FIELD_SIZE, offsetof(Machine, caches[k].bytes), 1024, 0x1p36},                            \
      {group, "ways", FIELD_COUNT, offsetof(Machine, caches[k].ways), 1, 1024},                              \
      {group, "shared", FIELD_FLAG, offsetof(Machine, caches[k].is_shared)},                                 \
      {group, "latency_cycles", FIELD_FIGURE, offsetof(Machine, caches[k].latency_cycles), 1, 1e4},          \
      {group, "bytes_per_cycle", FIELD_FIGURE, offsetof(Machine, caches[k].bytes_per_cycle), 0.01, 1024}

static const Field fields[] = {
    TOP(cores, FIELD_COUNT, 1, 65536),
    TOP(gigahertz, FIELD_FIGURE, 0.001, 100),
    TOP(vector_bytes, FIELD_POWER_OF_TWO, 8, 256),
    {"", "preferred_vector_bytes", FIELD_POWER_OF_TWO, offsetof(Machine, preferred_vector_bytes), 8, 256, 32},
    TOP(vector_registers, FIELD_COUNT, 4, 256),
    TOP(issue_width, FIELD_FIGURE, 0.1, 64),
    TOP(loads_per_cycle, FIELD_FIGURE, 0.01, 64),
    TOP(stores_per_cycle, FIELD_FIGURE, 0.01, 64),
    TOP(float_operations_per_cycle, FIELD_FIGURE, 0.001, 64),
    TOP(add_latency, FIELD_FIGURE, 1, 1e4),
    TOP(multiply_latency, FIELD_FIGURE, 1, 1e4),
    TOP(divide_latency, FIELD_FIGURE, 1, 1e4),
    TOP(divide_cycles, FIELD_FIGURE, 0.1, 1e4),
    TOP(window, FIELD_COUNT, 1, 65536),
    TOP(line_bytes, FIELD_POWER_OF_TWO, 16, 1024),
    TOP(page_bytes, FIELD_POWER_OF_TWO, 1024, 0x1p30),
    TOP(tlb_entries, FIELD_COUNT, 1, 0x1p20),
    TOP(fork_cycles, FIELD_FIGURE, 1, 1e9),
    TOP(barrier_cycles, FIELD_FIGURE, 1, 1e9),
    CACHE("l1", 0),
    CACHE("l2", 1),
    CACHE("l3", 2),
    {"memory", "latency_cycles", FIELD_FIGURE, offsetof(Machine, memory_latency_cycles), 1, 1e5},
    {"memory", "bytes_per_cycle", FIELD_FIGURE, offsetof(Machine, memory_bytes_per_cycle), 0.01, 1024},
    {"memory", "all_cores_bytes_per_cycle", FIELD_FIGURE, offsetof(Machine, all_cores_memory_bytes_per_cycle),
     0.01, 1e6},
};

static double field_get(const Machine *machine, const Field *field) {
  const void *place = (const char *)machine + field->offset;
  switch (field->kind) {
  case FIELD_FIGURE: return *(const double *)place;
  case FIELD_SIZE: return (double)*(const int64_t *)place;
  case FIELD_FLAG: return *(const bool *)place;
  default: return *(const int *)place;
  }
}

static void field_set(Machine *machine, const Field *field, double value) {
  void *place = (char *)machine + field->offset;
  switch (field->kind) {
  case FIELD_FIGURE: *(double *)place = value; break;
  case FIELD_SIZE: *(int64_t *)place = (int64_t)value; break;
  case FIELD_FLAG: *(bool *)place = value != 0; break;
  default: *(int *)place = (int)value;
  }
}

/* A NULL `key` matches any field of the group. */
static const Field *find_field(const char *group, size_t group_length, const char *key) {
  for (const Field *field = fields; field < fields + COUNT_OF(fields); field++)
    if (strlen(field->group) == group_length && strncmp(field->group, group, group_length) == 0 &&
        (!key || strcmp(field->key, key) == 0))
      return field;
  return NULL;
}

bool machine_set_figure(Machine *machine, const char *name, double value) {
  const char *dot = strchr(name, '.');
  const Field *field = dot ? find_field(name, (size_t)(dot - name), dot + 1) : find_field("", 0, name);
  if (!field || field->kind != FIELD_FIGURE || !isfinite(value) || value <= 0) return false;
  field_set(machine, field, fmin(fmax(value, field->least), field->greatest));
  return true;
}

typedef struct {
  Arena *arena;
  const char *path;
  Diagnostics *diagnostics;
  bool has_failed;
} Reader;

static void complain(Reader *reader, const char *group, const char *key, const char *problem) {
  Text name = text_new(reader->arena);
  text_format(&name, "%s%s%.64s", group, *group ? "." : "", key);
  for (char *c = name.bytes; *c; c++)
    if ((unsigned char)*c < ' ') *c = '?';
  diagnose(reader->diagnostics, SEVERITY_ERROR, reader->path, (Position){0}, "bad-machine", "\"%s\" %s",
           name.bytes, problem);
  reader->has_failed = true;
}

static bool is_valid(const Field *field, const json_t *json) {
  if (field->kind == FIELD_FLAG) return json_is_boolean(json);
  double value = json_number_value(json);
  if (!json_is_number(json) || value < field->least || value > field->greatest) return false;
  if (field->kind == FIELD_FIGURE) return true;
  int64_t whole = (int64_t)value;
  return (double)whole == value && (field->kind != FIELD_POWER_OF_TWO || (whole & (whole - 1)) == 0);
}

static const char *requirement(Arena *arena, const Field *field) {
  if (field->kind == FIELD_FLAG) return "must be true or false";
  const char *kind = field->kind == FIELD_FIGURE         ? "number"
                     : field->kind == FIELD_POWER_OF_TWO ? "power of two"
                                                         : "whole number";
  return arena_format(arena, "must be a %s from %.12g to %.12g", kind, field->least, field->greatest);
}

static void read_fields(Reader *reader, const json_t *root, Machine *machine) {
  for (const Field *field = fields; field < fields + COUNT_OF(fields); field++) {
    const json_t *group = *field->group ? json_object_get(root, field->group) : root;
    const json_t *json = json_object_get(group, field->key);
    if (!json && field->otherwise > 0)
      field_set(machine, field, field->otherwise);
    else if (!json)
      complain(reader, field->group, field->key, "is missing; 'loopgp calibrate' writes a full description");
    else if (!is_valid(field, json))
      complain(reader, field->group, field->key, requirement(reader->arena, field));
    else
      field_set(machine, field, json_is_true(json) ? 1 : json_number_value(json));
  }
}

/* A misspelt field would else be ignored in silence. */
static void refuse_unknown_fields(Reader *reader, json_t *object, const char *group) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (find_field(group, strlen(group), key)) continue;
    if (!*group && (strcmp(key, "format") == 0 || strcmp(key, "name") == 0)) continue;
    if (!*group && *key && find_field(key, strlen(key), NULL))
      refuse_unknown_fields(reader, value, key);
    else
      complain(reader, group, key, "is not a field of a machine description");
  }
}

static void read_name(Reader *reader, const json_t *root, Machine *machine) {
  const char *name = json_string_value(json_object_get(root, "name"));
  size_t length =
      name ? strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ._-") : 0;
  if (length == 0 || length > LONGEST_NAME || name[length])
    complain(reader, "", "name", "must be 1 to 64 letters, digits, spaces, '.', '_' or '-'");
  else
    machine->name = arena_string(reader->arena, name);
}

static void check_consistency(Reader *reader, const Machine *machine) {
  if (machine->caches[1].bytes < machine->caches[0].bytes)
    complain(reader, "l2", "bytes", "must be at least \"l1.bytes\"");
  if (machine->caches[2].bytes < machine->caches[1].bytes)
    complain(reader, "l3", "bytes",
             "must be at least \"l2.bytes\"; repeat \"l2\" if there is no third level");
  if (machine->all_cores_memory_bytes_per_cycle < machine->memory_bytes_per_cycle)
    complain(reader, "memory", "all_cores_bytes_per_cycle", "must be at least \"memory.bytes_per_cycle\"");
}

static void read_machine(Reader *reader, json_t *root, Machine *machine) {
  if (json_integer_value(json_object_get(root, "format")) != FORMAT) {
    complain(reader, "", "format",
             "must be 1; 'loopgp calibrate' writes a description that this version reads");
    return;
  }
  read_name(reader, root, machine);
  refuse_unknown_fields(reader, root, "");
  read_fields(reader, root, machine);
  if (!reader->has_failed) check_consistency(reader, machine);
}

bool machine_parse(Arena *arena, const char *path, const char *json, size_t length, Machine *machine,
                   Diagnostics *diagnostics) {
  json_error_t error;
  json_t *root = json_loadb(json, length, JSON_REJECT_DUPLICATES, &error);
  if (!root) {
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){error.line, error.column > 0 ? error.column : 1},
             "bad-machine", "a machine description must be JSON: %s", error.text);
    return false;
  }
  Reader reader = {arena, path, diagnostics};
  Machine result = {.compiler = downstream_usual(), .weights = cost_weights(COMPILER_GCC)};
  read_machine(&reader, root, &result);
  json_decref(root);
  if (!reader.has_failed) *machine = result;
  return !reader.has_failed;
}

static json_t *field_json(const Machine *machine, const Field *field) {
  double value = field_get(machine, field);
  if (field->kind == FIELD_FLAG) return json_boolean(value != 0);
  return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

const char *machine_print(Arena *arena, const Machine *machine) {
  json_t *root = json_pack("{siss}", "format", FORMAT, "name", machine->name);
  for (const Field *field = fields; field < fields + COUNT_OF(fields); field++) {
    if (*field->group && !json_object_get(root, field->group))
      json_object_set_new(root, field->group, json_object());
    json_t *group = *field->group ? json_object_get(root, field->group) : root;
    json_object_set_new(group, field->key, field_json(machine, field));
  }
  char *json = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  if (!json) abort(); /* out of memory, as in an arena */
  const char *text = arena_format(arena, "%s\n", json);
  free(json);
  json_decref(root);
  return text;
}
