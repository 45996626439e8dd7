/* Code actions: listing them, and resolving one. */
#include "apps/lsp/offers.h"
#include "apps/lsp/position.h"
#include "apps/lsp/preview.h"
#include "driver/replay.h"
#include "emit/text/blocks.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define OPTIMIZE_TITLE "Optimize this loop nest"

enum { MESSAGE_WARNING = 2, MESSAGE_INFO = 3 };

/* Tells an action for this text from one for another. */
static const char *text_fingerprint(Arena *arena, const Source *source) {
  return arena_format(arena, "%016" PRIx64, hash_bytes(0, source->bytes, source->length));
}

/* Asking for a kind also asks for those under it. */
static bool is_wanted(const Work *work, const char *kind) {
  const json_t *only = json_at(work->params, "context.only");
  for (size_t k = 0; k < json_array_size(only); k++) {
    const char *prefix = json_string_value(json_array_get(only, k));
    size_t length = prefix ? strlen(prefix) : 0;
    if (prefix && strncmp(kind, prefix, length) == 0 && (!length || !kind[length] || kind[length] == '.'))
      return true;
  }
  return !json_array_size(only);
}

static bool can_restore(const Work *work, Lines lines) {
  const Source *source = work->document->source;
  MarkedBlocks blocks = blocks_find(work->arena, source);
  for (const MarkedBlock *block = blocks.items; block < blocks.items + blocks.count; block++)
    if (block_is_nest(block) && block_touches(source, block, lines.first, lines.last)) return true;
  return false;
}

static bool was_searched(const Outcome *outcome) {
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++)
      if (outcome->functions.items[f].regions.items[r].evaluations) return true;
  return false;
}

static Offer offer_search(const Work *work, const Place *place, const Outcome *outcome) {
  Offer offer = {KIND_OPTIMIZE, OPTIMIZE_TITLE, place->lines};
  const LoopOutcome *loop = preview_loop(outcome, place);
  double gain = predicted_gain(outcome);
  if (gain > 0)
    offer.title = arena_format(work->arena, OPTIMIZE_TITLE " (predicted %.1f times as fast, or more)", gain);
  else if (was_searched(outcome))
    offer.title = OPTIMIZE_TITLE " (no gain predicted before the full search)";
  else
    offer.obstacle = loop ? loop->why.text : "the loop cannot be analysed";
  return offer;
}

static Offers offers_at(const Work *work, Span selection) {
  const Parsed *parsed = &work->document->parsed;
  Lines lines = lines_of(work->document->source, selection);
  Offers offers = {0};
  Place place = parsed->unit ? place_find(parsed->unit, selection) : (Place){0};
  const Outcome *searched = place.loop && is_wanted(work, KIND_OPTIMIZE) ? preview(work, &place, NULL) : NULL;
  if (searched) PUSH(work->arena, offers, offer_search(work, &place, searched));
  if (place.loop && is_wanted(work, KIND_STEP)) offer_steps(work, &place, searched, &offers);
  if (!parsed->unit && is_wanted(work, KIND_OPTIMIZE))
    PUSH(work->arena, offers, (Offer){KIND_OPTIMIZE, OPTIMIZE_TITLE, .obstacle = parsed->error});
  if (is_wanted(work, KIND_RESTORE) && can_restore(work, lines))
    PUSH(work->arena, offers, (Offer){KIND_RESTORE, "Restore the original loop nest", lines});
  return offers;
}

static json_t *offer_data(const Work *work, const Offer *offer) {
  return json_pack("{ss ss ss s[ii] ss* ss* sb}", "uri", work->document->uri, "text",
                   text_fingerprint(work->arena, work->document->source), "kind", offer->kind, "lines",
                   offer->lines.first, offer->lines.last, "function", offer->function, "program",
                   offer->program, "threads", offer->uses_threads);
}

static bool offer_from_data(const Work *work, json_t *data, Offer *offer) {
  int uses_threads = 0;
  if (json_unpack(data, "{ss s[ii] s?s s?s sb}", "kind", &offer->kind, "lines", &offer->lines.first,
                  &offer->lines.last, "function", &offer->function, "program", &offer->program, "threads",
                  &uses_threads))
    return false;
  offer->uses_threads = uses_threads;
  Script script;
  return offer->lines.first >= 1 && offer->lines.first <= offer->lines.last &&
         (!offer->program || (offer->function && !script_parse(work->arena, offer->program, &script)));
}

/* Headers may have changed since the document was parsed, and an edit must hold for them as they are now. */
static Taken take_afresh(const Work *work, const Offer *offer, Parsed *parsed) {
  if (!parsed->unit && !parsed->error && strcmp(offer->kind, KIND_RESTORE) != 0)
    *parsed = project_parse(work->arena, work->options, work->document->source);
  return offer_take(work, offer, parsed);
}

/* Returns NULL for an action that this client should not show. */
static json_t *action_json(const Work *work, Offer offer, Parsed *fresh) {
  Taken taken = {0};
  if (!offer.obstacle && !work->client->resolves_edits) {
    taken = take_afresh(work, &offer, fresh);
    if (!taken.edit) offer.obstacle = taken.note;
  }
  if (offer.obstacle && !work->client->shows_disabled_actions) return NULL;
  json_t *action = json_pack("{so ss}", "title", json_from_text(offer.title), "kind", offer.kind);
  if (offer.obstacle)
    json_object_set_new(action, "disabled", json_pack("{so}", "reason", json_from_text(offer.obstacle)));
  else if (taken.edit)
    json_object_set_new(action, "edit", taken.edit);
  else
    json_object_set_new(action, "data", offer_data(work, &offer));
  return action;
}

static json_t *command_json(const Work *work, const Offer *offer) {
  if (offer->obstacle || !work->client->applies_edits) return NULL;
  return json_pack("{so ss s[o]}", "title", json_from_text(offer->title), "command", COMMAND_TAKE,
                   "arguments", offer_data(work, offer));
}

json_t *answer_code_action(const Work *work) {
  Span selection;
  if (!range_read(work->document->source, json_at(work->params, "range"), &selection))
    return message_error(work->id, ERROR_INVALID_PARAMS, "the range needs a start and an end");
  Offers offers = offers_at(work, selection);
  Parsed fresh = {0};
  json_t *actions = json_array();
  for (int k = 0; k < offers.count; k++) {
    json_t *action = work->client->takes_literals ? action_json(work, offers.items[k], &fresh)
                                                  : command_json(work, &offers.items[k]);
    if (action) json_array_append_new(actions, action);
  }
  return message_result(work->id, actions);
}

static void show_note(const Work *work, Taken taken) {
  json_t *text = json_from_text(arena_format(work->arena, "loopgp: %s", taken.note));
  json_t *params = json_pack("{si so}", "type", taken.edit ? MESSAGE_INFO : MESSAGE_WARNING, "message", text);
  message_send(work->channel, message_notification("window/showMessage", params));
}

/* Takes the action that has this data. Returns an error to reply with, or NULL; there may still be no edit.
 */
static json_t *take_chosen(const Work *work, json_t *data, json_t **edit) {
  Offer offer = {0};
  const char *fingerprint = json_string_value(json_at(data, "text"));
  if (!fingerprint || !offer_from_data(work, data, &offer))
    return message_error(work->id, ERROR_INVALID_PARAMS, "this is not one of loopgp's actions");
  if (strcmp(fingerprint, text_fingerprint(work->arena, work->document->source)) != 0)
    return message_error(work->id, ERROR_CONTENT_MODIFIED,
                         "the buffer has changed; ask for the actions again");
  Taken taken = take_afresh(work, &offer, &(Parsed){0});
  if (taken.note) show_note(work, taken);
  *edit = taken.edit;
  return NULL;
}

json_t *answer_resolve(const Work *work) {
  json_t *edit = NULL, *error = take_chosen(work, json_at(work->params, "data"), &edit);
  if (error) return error;
  json_t *action = json_deep_copy(work->params);
  if (edit) json_object_set_new(action, "edit", edit);
  return message_result(work->id, action);
}

json_t *answer_command(const Work *work) {
  if (!json_is_text(json_at(work->params, "command"), COMMAND_TAKE) || !work->client->applies_edits)
    return message_error(work->id, ERROR_INVALID_PARAMS, "loopgp has not offered this command");
  json_t *edit = NULL,
         *error = take_chosen(work, json_array_get(json_at(work->params, "arguments"), 0), &edit);
  if (error) return error;
  if (edit) {
    json_t *request =
        message_notification("workspace/applyEdit", json_pack("{ss so}", "label", "loopgp", "edit", edit));
    json_object_set_new(request, "id", json_sprintf("loopgp-edit-%ld", (long)getpid()));
    message_send(work->channel, request);
  }
  return message_result(work->id, NULL);
}
