/* Setters for the model, and for the options that name files for it. */
#include "apps/library/option_table.h"

#include "base/file.h"
#include "costmodel/learned/weights.h"
#include "costmodel/profile.h"

#include <string.h>

enum { LARGEST_FILE = 1 << 26 };

static const char *set_command(Options *options, const Option *option, const char *command) {
  Words words = {0};
  if (!words_split(options->arena, command, &words)) return "the command has an unfinished quotation";
  if (!words.count) return "name the program too, as in command:./fitness.py";
  options->fitness.command = words;
  options->fitness.command_hash = 0;
  for (int k = 0; k < words.count; k++)
    options->fitness.command_hash = hash_mix(
        hash_mix(options->fitness.command_hash, hash_string(words.items[k])), file_hash(words.items[k]));
  return set_choice(options, option, "command");
}

const char *set_model(Options *options, const Option *option, const char *value) {
  size_t length = strcspn(value, ":");
  if (length == strlen("command") && !strncasecmp(value, "command", length))
    return set_command(options, option, value + length + (value[length] == ':'));
  return set_choice(options, option, value);
}

const char *set_weights(Options *options, const Option *option, const char *value) {
  (void)option;
  Diagnostics faults = {options->arena};
  Text text = text_new(options->arena);
  if (file_read(value, LARGEST_FILE, &text, &faults))
    options->fitness.weights = weights_parse(options->arena, value, text.bytes, text.length, &faults);
  return option_file_fault(value, &faults);
}

const char *add_profile(Options *options, const Option *option, const char *value) {
  (void)option;
  Diagnostics faults = {options->arena};
  Text text = text_new(options->arena);
  if (!file_read(value, LARGEST_FILE, &text, &faults)) return option_file_fault(value, &faults);
  if (looks_like_profile(text.bytes)) {
    const Profile *merged =
        profile_parse(options->arena, options->fitness.recorded, value, text.bytes, text.length, &faults);
    if (merged) options->fitness.recorded = merged;
  } else {
    const LineCounts *counts = line_counts_parse(options->arena, value, text.bytes, &faults);
    if (counts) PUSH(options->arena, options->fitness.profiles, counts);
  }
  return option_file_fault(value, &faults);
}
