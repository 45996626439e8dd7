#include "costmodel/learned/weights.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1 };
static const char KIND[] = "loopgp model";
/* Files hold whole multiples of the unit, which print alike in every locale. */
static const double UNIT = 1e-4, GREATEST_WEIGHT = 1e3;

static const char SHIPPED[] = {
#include "embedded/costmodel/learned/data/learned.json.inc"
};

int weights_find(const Weights *weights, int op) {
  for (int k = 0; k < weights->operator_count; k++)
    if (weights->operators[k] == op) return k;
  return -1;
}

static bool read_network(Arena *arena, const json_t *json, int inputs, int outputs, Network *network) {
  json_int_t hidden = json_integer_value(json_object_get(json, "hidden"));
  const json_t *values = json_object_get(json, "weights");
  if (hidden < 1 || hidden > MAX_NETWORK_WIDTH) return false;
  *network = network_new(arena, inputs, (int)hidden, outputs);
  if (json_array_size(values) != (size_t)network_size(network)) return false;
  for (int k = 0; k < network_size(network); k++) {
    const json_t *value = json_array_get(values, (size_t)k);
    network->weights[k] = (double)json_integer_value(value) * UNIT;
    if (!json_is_integer(value) || fabs(network->weights[k]) > GREATEST_WEIGHT) return false;
  }
  return true;
}

static bool read_pair(Arena *arena, const json_t *json, const Weights *weights, StepNetworks *pair) {
  int traits = weights_trait_count(weights);
  return read_network(arena, json_object_get(json, "traits"), weights_step_input_count(weights),
                      traits - OUTLINE_COUNT, &pair->traits) &&
         read_network(arena, json_object_get(json, "time"), traits, 1, &pair->time);
}

/* Returns NULL, or what is wrong. */
static const char *read_weights(Arena *arena, const json_t *root, Weights *weights) {
  const char *kind = json_string_value(json_object_get(root, "kind"));
  json_int_t format = json_integer_value(json_object_get(root, "format"));
  if (!kind || strcmp(kind, KIND) != 0 || format < 1) return "this is no model that `loopgp train` wrote";
  if (format > FORMAT) return "this model is of a newer format; upgrade loopgp, or train it again";
  const char *origin = json_string_value(json_object_get(root, "origin"));
  weights->origin = arena_string(arena, origin ? origin : "");
  const json_t *operators = json_object_get(root, "operators");
  if (!json_is_array(operators) || json_array_size(operators) > MAX_ROOMS) return "\"operators\" is damaged";
  weights->operator_count = (int)json_array_size(operators);
  for (int k = 0; k < weights->operator_count; k++) {
    const json_t *entry = json_array_get(operators, (size_t)k);
    const char *name = json_string_value(json_object_get(entry, "name"));
    weights->operators[k] = name ? operator_find(name, strlen(name)) : -1;
    if (weights->operators[k] < 0)
      return "the model has a step that this loopgp lacks; upgrade, or train it again";
    if (!read_pair(arena, entry, weights, &weights->own[k]))
      return arena_format(arena, "the networks of %s are damaged", name);
  }
  if (!read_pair(arena, json_object_get(root, "common"), weights, &weights->common))
    return "\"common\" is damaged";
  if (!read_network(arena, json_object_get(root, "correction"), CORRECTION_INPUTS, 1, &weights->correction))
    return "\"correction\" is damaged";
  return NULL;
}

const Weights *weights_parse(Arena *arena, const char *path, const char *json, size_t length,
                             Diagnostics *diagnostics) {
  json_error_t error;
  json_t *root = json_loadb(json, length, JSON_REJECT_DUPLICATES, &error);
  if (!root) {
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){error.line, error.column > 0 ? error.column : 1},
             "bad-model", "a model must be JSON: %s", error.text);
    return NULL;
  }
  Weights *weights = NEW(arena, Weights);
  const char *fault = read_weights(arena, root, weights);
  json_decref(root);
  if (fault) diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "bad-model", "%s", fault);
  return fault ? NULL : weights;
}

const Weights *weights_shipped(Arena *arena, Diagnostics *diagnostics) {
  return weights_parse(arena, "learned.json", SHIPPED, sizeof SHIPPED - 1, diagnostics);
}

static void print_network(Text *out, const char *key, const Network *network) {
  text_format(out, "\"%s\": {\"hidden\": %d, \"weights\": [", key, network->hidden);
  for (int k = 0; k < network_size(network); k++)
    text_format(out, "%s%ld", k ? "," : "",
                lround(fmax(-GREATEST_WEIGHT, fmin(GREATEST_WEIGHT, network->weights[k])) / UNIT));
  text_add(out, "]}");
}

static void print_pair(Text *out, const StepNetworks *pair) {
  print_network(out, "traits", &pair->traits);
  text_add(out, ",\n   ");
  print_network(out, "time", &pair->time);
}

const char *weights_print(Arena *arena, const Weights *weights) {
  Text out = text_new(arena);
  text_format(&out, "{\"kind\": \"%s\", \"format\": %d,\n \"origin\": \"", KIND, FORMAT);
  for (const char *c = weights->origin; *c; c++)
    text_add_char(&out, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? '?' : *c);
  text_add(&out, "\",\n \"operators\": [");
  for (int k = 0; k < weights->operator_count; k++) {
    text_format(&out, "%s\n  {\"name\": \"%s\",\n   ", k ? "," : "",
                operator_at(weights->operators[k])->name);
    print_pair(&out, &weights->own[k]);
    text_add(&out, "}");
  }
  text_add(&out, "],\n \"common\": {\n   ");
  print_pair(&out, &weights->common);
  text_add(&out, "},\n ");
  print_network(&out, "correction", &weights->correction);
  text_add(&out, "}\n");
  return out.bytes;
}
