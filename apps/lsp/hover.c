/* A loop's verdict and reason, on its header. Its body is left to clangd. */
#include "apps/lsp/position.h"
#include "apps/lsp/preview.h"

#include <string.h>

static json_t *hover_json(const Work *work, const char *text, Span span) {
  return json_pack("{s{ss so} so}", "contents", "kind",
                   work->client->reads_markdown ? "markdown" : "plaintext", "value", json_from_text(text),
                   "range", range_json(work->document->source, span));
}

/* What stands between backticks is code already. */
static void add_prose(const Work *work, Text *text, const char *prose) {
  for (bool is_code = false; *prose; prose++) {
    is_code ^= *prose == '`';
    if (work->client->reads_markdown && !is_code && strchr("\\*_<[&~", *prose)) text_add_char(text, '\\');
    text_add_char(text, *prose);
  }
}

static Span rest_of_line(const Source *source, uint32_t offset) {
  return (Span){offset, source_line(source, source_position(source, offset).line).end};
}

static bool starts_with_word(const char *text, const char *word) {
  size_t length = strlen(word);
  return strncmp(text, word, length) == 0 && !is_identifier_byte(text[length]);
}

/* Without a tree, a loop is known only by its keyword. */
static json_t *explain_error(const Work *work, uint32_t offset) {
  const Source *source = work->document->source;
  uint32_t begin = source_line(source, source_position(source, offset).line).begin;
  begin += (uint32_t)strspn(source->bytes + begin, " \t");
  const char *line = source->bytes + begin;
  if (!starts_with_word(line, "for") && !starts_with_word(line, "while") && !starts_with_word(line, "do"))
    return NULL;
  Text text = text_new(work->arena);
  text_add(&text, "loopgp cannot read this file: ");
  add_prose(work, &text, work->document->parsed.error);
  return hover_json(work, text.bytes, rest_of_line(source, begin));
}

static void add_prospect(Text *text, const Outcome *outcome, const RegionOutcome *region) {
  if (region && region->is_rewritten)
    text_format(text, "\n\nA short search found `%s` (%s), predicted to run %.1f times as fast.",
                region->program, region->description, predicted_gain(outcome));
  else if (region && region->evaluations)
    text_add(text, "\n\nThis comes from a short search; the full one may find a gain.");
}

static json_t *explain_loop(const Work *work, const Place *place) {
  const Outcome *outcome = preview(work, place, NULL);
  const LoopOutcome *loop = preview_loop(outcome, place);
  if (!loop) return NULL;
  const char *bold = work->client->reads_markdown ? "**" : "", *advice = loop->advice;
  Text text = text_new(work->arena);
  text_format(&text, "%sloopgp: L%d %s%s: ", bold, loop->number, verdict_name(loop->verdict), bold);
  add_prose(work, &text, loop->why.text);
  if (loop->why.reason) text_format(&text, " (%s)", reason_name(loop->why.reason));
  if (advice) add_prose(work, &text, arena_format(work->arena, "\n\nTo unblock it: %s.", advice));
  add_prospect(&text, outcome, preview_region(outcome, place));
  return hover_json(work, text.bytes, rest_of_line(work->document->source, place->loop->where.begin));
}

json_t *answer_hover(const Work *work) {
  const Document *document = work->document;
  uint32_t offset = 0;
  if (!position_read(document->source, json_at(work->params, "position"), &offset))
    return message_error(work->id, ERROR_INVALID_PARAMS, "the position needs a line and a character");
  if (!document->parsed.unit) return message_result(work->id, explain_error(work, offset));
  Place place = place_find(document->parsed.unit, (Span){offset, offset});
  return message_result(work->id, place.is_in_header ? explain_loop(work, &place) : NULL);
}
