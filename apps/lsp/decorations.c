#include "apps/lsp/decorations.h"

#include "apps/lsp/offers.h"
#include "apps/lsp/position.h"

static FindingList findings_of(Arena *arena, const Document *document, const char *name) {
  FindingList list = {0};
  findings_get(arena, &document->blocks, name, document->source, &list);
  findings_get(arena, &document->nests, name, document->source, &list);
  return list;
}

/* Without a command, a lens is plain text. */
static json_t *lens_json(const Work *work, const Finding *lens) {
  const Source *source = work->document->source;
  Offer offer = {finding_text(lens, "kind"), finding_text(lens, "title"), lines_of(source, lens->span)};
  json_t *command = offer.kind ? offer_command(work, &offer) : NULL;
  if (!command) command = json_pack("{ss ss}", "title", offer.title, "command", "");
  return json_pack("{so so}", "range", range_json(source, (Span){lens->span.begin, lens->span.begin}),
                   "command", command);
}

json_t *answer_code_lens(const Work *work) {
  FindingList found = findings_of(work->arena, work->document, "lenses");
  json_t *lenses = json_array();
  for (int k = 0; k < found.count; k++) json_array_append_new(lenses, lens_json(work, &found.items[k]));
  return message_result(work->id, lenses);
}

static json_t *hint_json(const Work *work, const Finding *loop) {
  const char *reason = finding_text(loop, "reason");
  json_t *label = json_sprintf("L%d %s%s%s", (int)json_integer_value(json_at(loop->item, "number")),
                               finding_text(loop, "verdict"), reason ? ": " : "", reason ? reason : "");
  return json_pack("{so so ss sb}", "position", position_json(work->document->source, loop->span.end),
                   "label", label, "tooltip", finding_text(loop, "text"), "paddingLeft", 1);
}

json_t *answer_inlay_hint(const Work *work) {
  Span range;
  if (!range_read(work->document->source, json_at(work->params, "range"), &range))
    return message_error(work->id, ERROR_INVALID_PARAMS, "the range needs a start and an end");
  FindingList loops = findings_of(work->arena, work->document, "loops");
  json_t *hints = json_array();
  for (const Finding *loop = loops.items; loop < loops.items + loops.count; loop++) {
    /* The markers say as much. */
    bool is_rewritten = json_is_text(json_at(loop->item, "reason"), reason_name(REASON_ALREADY_OPTIMIZED));
    if (!is_rewritten && range.begin <= loop->span.end && loop->span.end <= range.end)
      json_array_append_new(hints, hint_json(work, loop));
  }
  return message_result(work->id, hints);
}

static json_t *diagnostic_json(const Source *source, const Finding *finding) {
  return json_pack("{so sO sO ss sO}", "range", range_json(source, finding->span), "severity",
                   json_at(finding->item, "severity"), "code", json_at(finding->item, "code"), "source",
                   "loopgp", "message", json_at(finding->item, "message"));
}

json_t *diagnostics_notification(const Document *document, bool closes) {
  Arena *scratch = arena_new();
  FindingList found = closes ? (FindingList){0} : findings_of(scratch, document, "diagnostics");
  json_t *list = json_array();
  for (int k = 0; k < found.count; k++)
    json_array_append_new(list, diagnostic_json(document->source, &found.items[k]));
  arena_free(scratch);
  return message_notification(
      "textDocument/publishDiagnostics",
      json_pack("{ss sI so}", "uri", document->uri, "version", document->version, "diagnostics", list));
}

json_t *diagnostics_of_block(const Work *work, uint32_t offset) {
  FindingList found = findings_of(work->arena, work->document, "diagnostics");
  json_t *list = json_array();
  for (int k = 0; k < found.count; k++)
    if (found.items[k].span.begin == offset)
      json_array_append_new(list, diagnostic_json(work->document->source, &found.items[k]));
  return list;
}
