/* Reading a plan. Whatever can be found wrong without running it is found here. */
#include "apps/library/option_table.h"
#include "apps/research/experiment/experiment.h"

#include "base/file.h"
#include "base/spelling.h"
#include "driver/options.h"
#include "report/sheet.h"

#include <string.h>

enum { LARGEST_PLAN_BYTES = 16 << 20, MOST_RUNS = 200000, MOST_VARIANTS = 2000 };

__attribute__((format(printf, 2, 3))) static bool fail(const Experiment *experiment, const char *format,
                                                       ...) {
  Text text = text_new(experiment->arena);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  diagnose(experiment->diagnostics, SEVERITY_ERROR, experiment->plan_path, (Position){0}, "bad-plan", "%s",
           text.bytes);
  return false;
}

static bool has_only_keys(const Experiment *experiment, json_t *object, const char *const *known) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (is_among(key, known)) continue;
    Spelling guess = spelling_of(key, strlen(key));
    for (; *known; known++) spelling_consider(&guess, *known);
    if (guess.nearest)
      return fail(experiment, "unknown key \"%s\"; did you mean \"%s\"?", key, guess.nearest);
    return fail(experiment, "unknown key \"%s\"%s", key,
                option_find(key) ? "; options go under \"options\" or \"vary\"" : "");
  }
  return true;
}

/* As the command line would have it; NULL for what is no string, number or truth value. */
static const char *spell_scalar(Arena *arena, const json_t *value) {
  if (json_is_integer(value)) return arena_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  if (json_is_real(value)) return arena_format(arena, "%.15g", json_real_value(value));
  if (json_is_boolean(value)) return json_is_true(value) ? "true" : "false";
  return json_string_value(value);
}

static const char *spell(Arena *arena, const json_t *value) {
  if (!json_is_array(value)) return spell_scalar(arena, value);
  Text list = text_new(arena);
  for (size_t k = 0; k < json_array_size(value); k++) {
    const char *item = spell_scalar(arena, json_array_get(value, k));
    if (!item) return NULL;
    text_format(&list, "%s%s", k ? "," : "", item);
  }
  return list.bytes;
}

static bool add_word(const Experiment *experiment, const Option *option, const char *value, Words *words) {
  if (!value) return fail(experiment, "\"%s\" takes a string, a number, true, false or a list", option->name);
  PUSH(experiment->arena, *words, arena_format(experiment->arena, "--%s=%s", option->name, value));
  /* A path means something only in the folder where the runs start. */
  if (option->value && (strstr(option->value, "FILE") || strstr(option->value, "DIR"))) return true;
  Options *trial = loopgp_options_new();
  const char *fault = option_set(trial, option, value);
  bool ok = !fault || fail(experiment, "%s", fault);
  loopgp_options_free(trial);
  return ok;
}

static bool add_option(const Experiment *experiment, const char *name, const json_t *value, Words *words) {
  const Option *option = option_find(name);
  if (!option) return fail(experiment, "%s", option_unknown_message(experiment->arena, name));
  if (strcmp(name, "seed") == 0) return fail(experiment, "give the seeds as \"seeds\", not as an option");
  if (is_among(name, (const char *[]){"report", "export", "checkpoint", "restore", "json", "plot", NULL}) ||
      (option->command ? strcmp(option->command, experiment->command) != 0 : option->is_for_command_line))
    return fail(experiment, "a plan cannot set --%s", name);
  if (json_is_null(value)) return true;
  if (!json_is_array(value) || (option->value && strchr(option->value, ',')))
    return add_word(experiment, option, spell(experiment->arena, value), words);
  if (option->choice || option->greatest > 0 || option->set == set_program || option->set == set_string)
    return fail(experiment, "\"%s\" takes one value; to try several, list them under \"vary\"", name);
  for (size_t k = 0; k < json_array_size(value); k++)
    if (!add_word(experiment, option, spell_scalar(experiment->arena, json_array_get(value, k)), words))
      return false;
  return true;
}

static bool add_options(const Experiment *experiment, json_t *options, Words *words) {
  if (options && !json_is_object(options))
    return fail(experiment, "options must be an object, as in {\"model\": \"steps\"}");
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(options, name, value) {
    if (!add_option(experiment, name, value, words)) return false;
  }
  return true;
}

static bool read_words(const Experiment *experiment, const char *key, Words *words) {
  const json_t *list = json_object_get(experiment->plan, key);
  bool ok = !list || json_is_array(list);
  for (size_t k = 0; ok && k < json_array_size(list); k++) {
    ok = json_is_string(json_array_get(list, k));
    PUSH(experiment->arena, *words, json_string_value(json_array_get(list, k)));
  }
  return ok || fail(experiment, "\"%s\" must be a list of strings", key);
}

/* Leaves `text` as it is if the key is absent. */
static bool read_text(const Experiment *experiment, json_t *object, const char *key, const char **text) {
  if (!json_object_get(object, key)) return true;
  *text = row_text(object, key);
  return **text || fail(experiment, "\"%s\" must be a string that is not empty", key);
}

static bool read_limit(const Experiment *experiment, const char *key, double *limit) {
  if (!json_object_get(experiment->plan, key)) return true;
  *limit = row_number(experiment->plan, key);
  return (*limit > 0 && *limit <= 1e9) || fail(experiment, "\"%s\" must be a number above 0, up to 1e9", key);
}

static const char *stem_of(Arena *arena, const char *path) {
  const char *name = file_name(path), *dot = strrchr(name, '.');
  return dot && dot != name ? arena_substring(arena, name, (size_t)(dot - name)) : name;
}

static bool read_file(Experiment *experiment, json_t *entry) {
  ExperimentFile file = {.path = json_string_value(entry)};
  if (!has_only_keys(experiment, entry, (const char *[]){"path", "name", "options", NULL}) ||
      !read_text(experiment, entry, "path", &file.path) ||
      !read_text(experiment, entry, "name", &file.name) ||
      !add_options(experiment, json_object_get(entry, "options"), &file.options))
    return false;
  if (!file.path || !*file.path)
    return fail(experiment, "each of \"files\" must be a path, or an object with a \"path\"");
  if (!file.name) file.name = stem_of(experiment->arena, file.path);
  for (int k = 0; k < experiment->files.count; k++)
    if (strcmp(experiment->files.items[k].name, file.name) == 0)
      return fail(experiment, "two files are called \"%s\"; give one a \"name\"", file.name);
  PUSH(experiment->arena, experiment->files, file);
  return true;
}

static bool read_files(Experiment *experiment) {
  const json_t *files = json_object_get(experiment->plan, "files");
  if (!json_array_size(files)) return fail(experiment, "\"files\" must be a list of at least one file");
  for (size_t k = 0; k < json_array_size(files); k++)
    if (!read_file(experiment, json_array_get(files, k))) return false;
  return true;
}

static bool read_seeds(Experiment *experiment) {
  const json_t *seeds = json_object_get(experiment->plan, "seeds");
  json_int_t count = !seeds                 ? 1
                     : json_is_array(seeds) ? (json_int_t)json_array_size(seeds)
                                            : json_integer_value(seeds);
  if (count < 1 || count > MOST_RUNS)
    return fail(experiment, "\"seeds\" must be a count from 1 to %d, or a list of seeds", MOST_RUNS);
  for (int k = 0; k < count; k++) {
    const json_t *listed = json_array_get(seeds, (size_t)k);
    int64_t seed = listed ? json_integer_value(listed) : k + 1;
    if (listed && (!json_is_integer(listed) || seed < 0))
      return fail(experiment, "a seed must be a whole number that is not negative");
    for (int earlier = 0; listed && earlier < k; earlier++)
      if (experiment->seeds.items[earlier] == seed)
        return fail(experiment, "seed %lld is listed twice", (long long)seed);
    PUSH(experiment->arena, experiment->seeds, seed);
  }
  return true;
}

/* One value of an axis. */
typedef struct {
  json_t *value;
  const char *label;
  Words options;
} Level;

typedef struct {
  const char *name;
  LIST(Level) levels;
} Axis;

typedef LIST(Axis) Axes;

static const char *label_of(Arena *arena, const json_t *value) {
  const char *label = spell(arena, value);
  return !label ? "default" : *label ? label : "none";
}

static bool add_level(const Experiment *experiment, Axis *axis, json_t *value, Words options) {
  Arena *arena = experiment->arena;
  Level level = {value, label_of(arena, value), options};
  if (!json_is_number(value) && !json_is_boolean(value))
    level.value = sheet_keep(arena, json_string(level.label));
  for (int k = 0; k < axis->levels.count; k++)
    if (strcmp(axis->levels.items[k].label, level.label) == 0)
      return fail(experiment, "\"%s\" has the value \"%s\" twice", axis->name, level.label);
  PUSH(arena, axis->levels, level);
  return true;
}

static bool read_axis(const Experiment *experiment, Axis *axis, json_t *values) {
  for (size_t k = 0; k < json_array_size(values); k++) {
    Words options = {0};
    json_t *value = json_array_get(values, k);
    if (!add_option(experiment, axis->name, value, &options) || !add_level(experiment, axis, value, options))
      return false;
  }
  const char *label = NULL;
  json_t *named = NULL;
  json_object_foreach(values, label, named) {
    Words options = {0};
    if (!add_options(experiment, named, &options) ||
        !add_level(experiment, axis, sheet_keep(experiment->arena, json_string(label)), options))
      return false;
  }
  return axis->levels.count ||
         fail(experiment, "vary \"%s\" over a list of values, or an object of named options", axis->name);
}

static bool read_axes(const Experiment *experiment, Axes *axes) {
  json_t *vary = json_object_get(experiment->plan, "vary"), *values = NULL;
  if (vary && !json_is_object(vary))
    return fail(experiment, "\"vary\" must be an object, as in {\"search\": [\"gp\", \"random\"]}");
  const char *name = NULL;
  json_object_foreach(vary, name, values) {
    Axis axis = {name};
    if (!read_axis(experiment, &axis, values)) return false;
    PUSH(experiment->arena, *axes, axis);
  }
  return true;
}

/* The first axis changes fastest, so that variants which are compared stand together. */
static Variant variant_at(Arena *arena, Axes axes, int index) {
  Variant variant = {.values = sheet_keep(arena, json_object())};
  Text name = text_new(arena);
  for (const Axis *axis = axes.items; axis && axis < axes.items + axes.count; axis++) {
    const Level *level = &axis->levels.items[index % axis->levels.count];
    index /= axis->levels.count;
    json_object_set(variant.values, axis->name, level->value);
    words_append(arena, &variant.options, level->options.items, level->options.count);
    if (name.length) text_add(&name, ", ");
    if (!json_is_string(level->value)) text_format(&name, "%s=", axis->name);
    text_add(&name, level->label);
  }
  variant.name = axes.count ? name.bytes : "default";
  return variant;
}

static bool matches(Arena *arena, const Variant *variant, json_t *pattern) {
  const char *axis = NULL;
  json_t *wanted = NULL;
  json_object_foreach(pattern, axis, wanted) {
    const json_t *value = json_object_get(variant->values, axis);
    if (!value || strcmp(label_of(arena, value), label_of(arena, wanted)) != 0) return false;
  }
  return json_is_object(pattern);
}

/* Notes in `is_used` each pattern that matches. */
static bool is_excluded(Arena *arena, const Variant *variant, json_t *patterns, bool *is_used) {
  bool any = false;
  for (size_t k = 0; k < json_array_size(patterns); k++)
    if (matches(arena, variant, json_array_get(patterns, k))) any = is_used[k] = true;
  return any;
}

static bool read_variants(Experiment *experiment) {
  Arena *arena = experiment->arena;
  Axes axes = {0};
  if (!read_axes(experiment, &axes)) return false;
  double count = 1;
  for (int k = 0; k < axes.count; k++) count *= axes.items[k].levels.count;
  if (count > MOST_VARIANTS || count * experiment->files.count * experiment->seeds.count > MOST_RUNS)
    return fail(experiment, "a plan may have at most %d variants and %d runs", MOST_VARIANTS, MOST_RUNS);
  json_t *patterns = json_object_get(experiment->plan, "exclude");
  if (patterns && !json_is_array(patterns)) return fail(experiment, "\"exclude\" must be a list of objects");
  bool *is_used = NEW_ARRAY(arena, bool, json_array_size(patterns));
  int group_size = axes.count ? axes.items[0].levels.count : 1;
  for (int k = 0, reference = 0; k < count; k++) {
    if (k % group_size == 0) reference = experiment->variants.count;
    Variant variant = variant_at(arena, axes, k);
    variant.reference = reference;
    if (!is_excluded(arena, &variant, patterns, is_used)) PUSH(arena, experiment->variants, variant);
  }
  for (size_t k = 0; k < json_array_size(patterns); k++)
    if (!is_used[k]) return fail(experiment, "item %zu of \"exclude\" matches no variant", k + 1);
  return experiment->variants.count || fail(experiment, "\"exclude\" leaves no variant");
}

static bool parse_plan(Experiment *experiment) {
  Text text = text_new(experiment->arena);
  if (!file_read(experiment->plan_path, LARGEST_PLAN_BYTES, &text, experiment->diagnostics)) return false;
  size_t mark = strncmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  json_error_t error;
  experiment->plan = sheet_keep(
      experiment->arena, json_loadb(text.bytes + mark, text.length - mark, JSON_REJECT_DUPLICATES, &error));
  if (!experiment->plan)
    diagnose(experiment->diagnostics, SEVERITY_ERROR, experiment->plan_path,
             (Position){error.line, error.column}, "bad-plan", "%s", error.text);
  return experiment->plan != NULL;
}

bool experiment_read_plan(Experiment *experiment) {
  static const char *const KEYS[] = {"format",  "about",     "files", "options", "flags",
                                     "vary",    "exclude",   "seeds", "figure",  "command",
                                     "seconds", "megabytes", "slurm", NULL};
  if (!parse_plan(experiment)) return false;
  json_t *plan = experiment->plan;
  if (row_number(plan, "format") != EXPERIMENT_FORMAT)
    return fail(experiment, "this loopgp reads plans that say \"format\": %d", EXPERIMENT_FORMAT);
  experiment->command = "analyze";
  experiment->figure = "cost_after";
  return has_only_keys(experiment, plan, KEYS) &&
         read_text(experiment, plan, "command", &experiment->command) &&
         read_text(experiment, plan, "figure", &experiment->figure) &&
         add_options(experiment, json_object_get(plan, "options"), &experiment->options) &&
         read_words(experiment, "flags", &experiment->flags) &&
         read_words(experiment, "slurm", &experiment->slurm_options) &&
         read_limit(experiment, "seconds", &experiment->seconds) &&
         read_limit(experiment, "megabytes", &experiment->megabytes) && read_files(experiment) &&
         read_seeds(experiment) && read_variants(experiment);
}
