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

static void add_verdict(const Work *work, Text *text, int number, const char *verdict, const char *why,
                        const char *reason) {
  const char *bold = work->client->reads_markdown ? "**" : "";
  text_format(text, "%sloopgp: L%d%s%s%s: ", bold, number, *verdict ? " " : "", verdict, bold);
  add_prose(work, text, why);
  if (reason) text_format(text, " (%s)", reason);
}

static bool add_surveyed(const Work *work, Text *text, const Node *node) {
  const Document *document = work->document;
  FindingList loops = {0};
  if (document->nests.is_current)
    findings_get(work->arena, &document->nests, "loops", document->source, &loops);
  for (const Finding *loop = loops.items; loop < loops.items + loops.count; loop++) {
    if (loop->span.begin != node->where.begin ||
        json_integer_value(json_at(loop->item, "number")) != node->loop_number)
      continue;
    add_verdict(work, text, node->loop_number, finding_text(loop, "verdict"), finding_text(loop, "text"),
                finding_text(loop, "reason"));
    const char *advice = finding_text(loop, "advice"), *rewrite = finding_text(loop, "rewrite");
    if (advice) add_prose(work, text, arena_format(work->arena, "\n\nTo unblock it: %s.", advice));
    if (rewrite) add_prose(work, text, arena_format(work->arena, "\n\n%s", rewrite));
    return true;
  }
  return false;
}

static bool is_in_region(const Outcome *outcome, const Node *loop) {
  for (int f = 0; f < outcome->functions.count; f++)
    for (int r = 0; r < outcome->functions.items[f].regions.count; r++)
      if (span_holds(outcome->functions.items[f].regions.items[r].span, loop->where.begin)) return true;
  return false;
}

/* Until the survey is done, only what no search can change is said. */
static bool add_provisional(const Work *work, Text *text, const Place *place) {
  const Outcome *outcome = preview(work, place, NULL);
  const LoopOutcome *loop = preview_loop(outcome, place);
  if (!loop) return false;
  /* Only the survey looks into the project's other files. */
  bool may_find_callee = work->document->parsed.build_directory && loop->why.reason == REASON_UNKNOWN_CALL;
  if (!is_in_region(outcome, place->loop) && !may_find_callee) {
    add_verdict(work, text, loop->number, verdict_name(loop->verdict), loop->why.text,
                reason_name(loop->why.reason));
    return true;
  }
  add_verdict(work, text, loop->number, "",
              work->document->is_surveyed ? "the search of this file has failed."
                                          : "the search is still running.",
              NULL);
  const RegionOutcome *region = preview_region(outcome, place);
  Refusal why = {.text = "its iterations are independent"};
  if (!region || !nest_find_loop(region->details->original, loop->number, &(Cursor){0})) return true;
  loop_is_independent(work->arena, region->details->original, loop->number, &why);
  add_prose(work, text, arena_format(work->arena, " As written, %s.", why.text));
  return true;
}

static json_t *explain_loop(const Work *work, const Place *place) {
  Text text = text_new(work->arena);
  if (!add_surveyed(work, &text, place->loop) && !add_provisional(work, &text, place)) return NULL;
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
