/* Setters for the options that name files for the models. */
#include "apps/library/option_table.h"

#include "base/file.h"
#include "costmodel/learned/weights.h"
#include "costmodel/profile.h"

enum { LARGEST_FILE = 1 << 26 };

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
