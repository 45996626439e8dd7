/* From an offer to its edit: the full search, a program of steps, or restoring. */
#include "apps/lsp/edits.h"
#include "apps/lsp/offers.h"
#include "apps/lsp/position.h"
#include "report/report.h"

#include <string.h>

static bool report_progress(void *context, const LoopgpProgress *progress) {
  const Work *work = context;
  const char *text =
      arena_format(work->arena, "line %d, generation %d", progress->line, progress->generation);
  return message_send(work->channel, message_notification("$/progress", json_pack("{ss}", "message", text)));
}

static Taken taken_edits(const Work *work, Edits edits, const char *note) {
  const Document *document = work->document;
  edits = edits_minimize(work->arena, document->source, edits);
  for (int k = 0; k < edits.count; k++)
    if (strstr(edits.items[k].text, REPLACEMENT_CHARACTER))
      return (Taken){NULL, "the nest holds bytes that are not UTF-8, which an edit would lose"};
  json_t *list = json_array();
  for (int k = 0; k < edits.count; k++)
    json_array_append_new(list,
                          json_pack("{so so}", "range", range_json(document->source, edits.items[k].span),
                                    "newText", json_from_text(edits.items[k].text)));
  if (!work->client->takes_versions)
    return (Taken){json_pack("{s{so}}", "changes", document->uri, list), note};
  return (Taken){json_pack("{s[{s{ss sI} so}]}", "documentChanges", "textDocument", "uri", document->uri,
                           "version", document->version, "edits", list),
                 note};
}

static const char *last_problem(const Outcome *outcome) {
  for (int k = outcome->diagnostics.list.count - 1; k >= 0; k--)
    if (outcome->diagnostics.list.items[k].severity != SEVERITY_NOTE)
      return outcome->diagnostics.list.items[k].text;
  return NULL;
}

static Taken restore(const Work *work, Lines lines) {
  const Source *source = work->document->source;
  Options options = *work->options;
  options.input = (InputOptions){.first_line = lines.first, .last_line = lines.last};
  options.output.restore = true;
  Outcome *outcome = optimize_buffer(&options, source->path, source->bytes, source->length);
  const char *problem = last_problem(outcome);
  Taken taken = {NULL, problem ? arena_string(work->arena, problem) : "found nothing to restore"};
  if (outcome->edits.count) taken = taken_edits(work, outcome->edits, NULL);
  loopgp_result_free(outcome);
  return taken;
}

/* The command's summary on one line, without the places and names that its messages have. */
static const char *summary_of(Arena *arena, const Outcome *outcome) {
  static const char KIND[] = ": note: ";
  Text lines = text_new(arena), summary = text_new(arena);
  report_summary(&lines, outcome);
  for (char *rest = lines.bytes; rest;) {
    const char *line = strsep(&rest, "\n"), *text = strstr(line, KIND), *name = strrchr(line, '[');
    if (!text || !name || name <= (text += strlen(KIND))) continue;
    text_format(&summary, "%s%.*s", summary.length ? "; " : "", (int)(name - 1 - text), text);
  }
  return summary.bytes;
}

static bool is_guarded(const Outcome *outcome) {
  const FunctionOutcome *function = &outcome->functions.items[0];
  for (int k = 0; k < function->regions.count; k++)
    if (function->regions.items[k].rewrite.is_guarded) return true;
  return false;
}

static const char *idle_step(const Outcome *outcome) {
  for (int k = 0; k < outcome->diagnostics.list.count; k++)
    if (strstr(outcome->diagnostics.list.items[k].text, "did nothing"))
      return outcome->diagnostics.list.items[k].text;
  return NULL;
}

static Taken taken_step(const Work *work, const Offer *offer, const Outcome *outcome) {
  if (idle_step(outcome)) return (Taken){NULL, idle_step(outcome)};
  if (!outcome->edits.count) return (Taken){NULL, "the step changes nothing here"};
  if (offer->uses_threads) return taken_edits(work, outcome->edits, summary_of(work->arena, outcome));
  bool opens_block = !offer->replaces_block && is_guarded(outcome);
  return taken_edits(
      work, outcome->edits,
      opens_block
          ? "this step needs a run-time guard, so the nest is now a marked block, which further steps extend"
          : NULL);
}

static Options *options_for(const Work *work, const Offer *offer, const Parsed *parsed) {
  Options *options = COPY(work->arena, Options, work->options);
  options->input.known_flags = &parsed->flags;
  options->output.renews_fresh_blocks = offer->replaces_block;
  options->output.advice = ADVICE_FOR_SUMMARY;
  options->input.first_line = offer->lines.first;
  options->input.last_line = offer->lines.last;
  if (offer->program) {
    options->search.apply = offer->program;
    options->input.functions = (Strings){COPY(work->arena, const char *, &offer->function), 1, 1};
    options->output.omits_openmp = !offer->uses_threads;
    if (offer->uses_threads && options->freedom.min_work == MIN_WORK_UNSET)
      options->freedom.min_work = MIN_WORK_AUTO;
  } else {
    options->progress = report_progress;
    options->progress_context = COPY(work->arena, Work, work);
  }
  return options;
}

/* Returns NULL if the step cannot be written without a marked block. */
static Outcome *try_plain_step(const Work *work, const Offer *offer, const Parsed *parsed) {
  if (!offer->program || offer->uses_threads || offer->replaces_block) return NULL;
  Options *options = options_for(work, offer, parsed);
  options->output.plain_if_unguarded = true;
  Outcome *outcome = optimize_unit(options, parsed->unit);
  if (outcome->edits.count && !idle_step(outcome) && !is_guarded(outcome)) return outcome;
  loopgp_result_free(outcome);
  return NULL;
}

/* The block is read only now, since a lens may be older than its text. */
static Taken take_back(const Work *work, Lines lines, const Parsed *parsed) {
  Chain chain = chain_at(work->arena, work->document->source, parsed->unit, lines);
  const char *program = chain.block ? chain_without_last_step(work->arena, chain) : NULL;
  Place place = program ? place_find_within(parsed->unit, chain.block->original) : (Place){0};
  if (!place.loop || chain.is_stale) return (Taken){NULL, "there is no step to take back here"};
  Offer shorter = {*program ? KIND_STEP : KIND_RESTORE, .lines = chain.lines,
                   .function = place.function->name,    .program = program,
                   .uses_threads = chain.uses_threads,  .replaces_block = true};
  return offer_take(work, &shorter, parsed);
}

Taken offer_take(const Work *work, const Offer *offer, const Parsed *parsed) {
  if (strcmp(offer->kind, KIND_RESTORE) == 0) return restore(work, offer->lines);
  if (!parsed->unit)
    return (Taken){NULL, arena_format(work->arena, "cannot read this file: %s", parsed->error)};
  if (strcmp(offer->kind, KIND_UNDO) == 0) return take_back(work, offer->lines, parsed);
  Outcome *outcome = try_plain_step(work, offer, parsed);
  if (!outcome) outcome = optimize_unit(options_for(work, offer, parsed), parsed->unit);
  Taken taken = {0};
  if (outcome->status != LOOPGP_OK)
    taken.note = last_problem(outcome) ? last_problem(outcome) : "the search was stopped";
  else if (offer->program)
    taken = taken_step(work, offer, outcome);
  else if (outcome->edits.count)
    taken = taken_edits(work, outcome->edits, summary_of(work->arena, outcome));
  else
    taken.note = summary_of(work->arena, outcome);
  if (taken.note) taken.note = arena_string(work->arena, taken.note);
  loopgp_result_free(outcome);
  return taken;
}
