/* --model command: the candidate's C file is the last argument, its description comes as JSON on standard
   input, and the cost starts the last line of the output. */
#include "driver/own_fitness.h"

#include "base/file.h"
#include "base/process.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CANDIDATE_FORMAT = 1, LONGEST_QUOTATION = 200 };

static json_t *text_json(Arena *scratch, const char *text) {
  return json_string(text_valid_utf8(scratch, text));
}

static json_t *tree_json(Arena *scratch, const ShownNodes *nodes) {
  json_t *tree = json_array();
  for (const LoopgpNode *node = nodes->items; node < nodes->items + nodes->count; node++)
    json_array_append_new(tree,
                          json_pack("{s:i, s:o, s:b, s:i, s:i, s:i, s:i, s:b, s:b, s:b}", "depth",
                                    node->depth, "text", text_json(scratch, node->text), "is_loop",
                                    node->is_loop, "source_loop", node->source_loop, "tile", node->tile,
                                    "jam", node->jam, "unroll", node->unroll, "packs", node->packs,
                                    "has_threads", node->has_threads, "has_vectors", node->has_vectors));
  return tree;
}

static const char *describe(Arena *scratch, Words flags, const char *source, LoopgpState *candidate) {
  const Subject *subject = &candidate->subject;
  state_find_nodes(candidate);
  state_find_features(candidate);
  json_t *features = json_object(), *words = json_array();
  for (int k = 0; k < candidate->features.count; k++) {
    const LoopgpFeature *feature = &candidate->features.items[k];
    json_object_set_new(features, feature->name,
                        isfinite(feature->value) ? json_real(feature->value) : json_null());
  }
  for (int k = 0; k < flags.count; k++) json_array_append_new(words, text_json(scratch, flags.items[k]));
  json_t *document =
      json_pack("{s:i, s:o, s:o, s:o, s:i, s:s, s:o, s:o, s:o}", "format", CANDIDATE_FORMAT, "file",
                text_json(scratch, subject->outcome->source->path), "flags", words, "function",
                text_json(scratch, subject->shown.function), "line", subject->shown.line, "program",
                candidate->program, "source", text_json(scratch, source), "tree",
                tree_json(scratch, &candidate->nodes), "features", features);
  char *text = json_dumps(document, 0);
  const char *line = arena_format(scratch, "%s\n", text ? text : "");
  free(text);
  json_decref(document);
  return line;
}

/* Of those that are not blank. */
static const char *last_line(Arena *scratch, const char *text, size_t length) {
  const char *end = text + length;
  while (end > text && isspace((unsigned char)end[-1])) end--;
  const char *begin = end;
  while (begin > text && begin[-1] != '\n' && begin[-1] != '\r') begin--;
  char *line = arena_substring(scratch, begin,
                               end - begin < LONGEST_QUOTATION ? (size_t)(end - begin) : LONGEST_QUOTATION);
  for (char *at = line; *at; at++)
    if (iscntrl((unsigned char)*at)) *at = ' ';
  return line;
}

static Judgement read_judgement(Arena *scratch, const Command *command, const ProcessResult *result) {
  if (!process_succeeded(result)) {
    const char *complaint = last_line(scratch, result->errors, strlen(result->errors));
    return (Judgement){.failure = arena_format(scratch, "%s%s%s", process_describe(scratch, command, result),
                                               *complaint ? ": " : "", complaint),
                       .cannot_start = result->end == PROCESS_NOT_STARTED};
  }
  if (result->output_length >= MAX_CAPTURED_BYTES)
    return (Judgement){.failure =
                           arena_format(scratch, "it printed %d MiB or more", MAX_CAPTURED_BYTES >> 20)};
  const char *line = last_line(scratch, result->output, result->output_length);
  char *end = NULL;
  double cost = strtod(line, &end);
  if (end != line && (!*end || *end == ' ')) return (Judgement){cost};
  return (Judgement){.failure = *line ? arena_format(scratch, "its last line starts with no number: %s", line)
                                      : "it printed nothing"};
}

Judgement judge_by_command(Arena *scratch, const FitnessOptions *options, const char *folder, Words flags,
                           LoopgpState *candidate) {
  state_find_text(candidate);
  if (!candidate->text) return (Judgement){INFINITY};
  /* No two that are being scored have one address, though threads of a script may share a nest. */
  const char *stem = arena_format(scratch, "%s/%016" PRIx64, folder, (uint64_t)(uintptr_t)candidate);
  const char *source = arena_format(scratch, "%s.c", stem),
             *json = describe(scratch, flags, source, candidate);
  Command command = {.seconds = options->seconds, .input = arena_format(scratch, "%s.json", stem)};
  words_append(scratch, &command.words, options->command.items, options->command.count);
  PUSH(scratch, command.words, source);
  Diagnostics faults = {scratch};
  FileContents files[] = {{source, candidate->text, candidate->length}, {command.input, json, strlen(json)}};
  if (!file_write_all(files, COUNT_OF(files), &faults))
    return (Judgement){.failure = faults.list.items[0].text, .cannot_start = true};
  ProcessResult result = process_run(scratch, &command);
  /* What ends it from outside says nothing about the candidate, and must not reach a checkpoint. */
  if (process_was_interrupted(&result)) result = process_run(scratch, &command);
  for (int k = 0; k < COUNT_OF(files); k++) (void)remove(files[k].path);
  return read_judgement(scratch, &command, &result);
}
