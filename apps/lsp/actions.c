/* Code actions: listing them, and resolving one. */
#include "apps/lsp/decorations.h"
#include "apps/lsp/offers.h"
#include "apps/lsp/position.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_WARNING = 2, MESSAGE_INFO = 3 };

/* Tells an action for this text from one for another. */
static const char *text_fingerprint(Arena *arena, const Source *source) {
  return arena_format(arena, "%016" PRIx64, hash_bytes(0, source->bytes, source->length));
}

static json_t *offer_data(const Work *work, const Offer *offer) {
  return json_pack("{ss ss ss s[ii] ss* ss* sb sb}", "uri", work->document->uri, "text",
                   text_fingerprint(work->arena, work->document->source), "kind", offer->kind, "lines",
                   offer->lines.first, offer->lines.last, "function", offer->function, "program",
                   offer->program, "threads", offer->uses_threads, "replaces", offer->replaces_block);
}

static bool offer_from_data(const Work *work, json_t *data, Offer *offer) {
  int uses_threads = 0, replaces_block = 0;
  if (json_unpack(data, "{ss s[ii] s?s s?s sb sb}", "kind", &offer->kind, "lines", &offer->lines.first,
                  &offer->lines.last, "function", &offer->function, "program", &offer->program, "threads",
                  &uses_threads, "replaces", &replaces_block))
    return false;
  offer->uses_threads = uses_threads;
  offer->replaces_block = replaces_block;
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
  if (offer.mends)
    json_object_set_new(action, "diagnostics", diagnostics_of_block(work, offer.mends->span.begin));
  if (offer.is_preferred) json_object_set_new(action, "isPreferred", json_true());
  if (offer.obstacle)
    json_object_set_new(action, "disabled", json_pack("{so}", "reason", json_from_text(offer.obstacle)));
  else if (taken.edit)
    json_object_set_new(action, "edit", taken.edit);
  else
    json_object_set_new(action, "data", offer_data(work, &offer));
  return action;
}

json_t *offer_command(const Work *work, const Offer *offer) {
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
                                                  : offer_command(work, &offers.items[k]);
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
