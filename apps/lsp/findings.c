#include "apps/lsp/findings.h"

void findings_set(Findings *findings, json_t *lists, const Source *source) {
  findings_free(findings);
  Arena *arena = arena_new();
  *findings = (Findings){lists, arena, source_new(arena, "", source->bytes, source->length), true};
}

void findings_free(Findings *findings) {
  json_decref(findings->lists);
  if (findings->arena) arena_free(findings->arena);
  *findings = (Findings){0};
}

/* The part of `old` that lies between the start and the end that it shares with `now`. */
static Span changed_part(const Source *old, const Source *now) {
  uint32_t shorter = old->length < now->length ? old->length : now->length, head = 0, tail = 0;
  while (head < shorter && old->bytes[head] == now->bytes[head]) head++;
  while (head + tail < shorter && old->bytes[old->length - tail - 1] == now->bytes[now->length - tail - 1])
    tail++;
  return (Span){head, old->length - tail};
}

static uint32_t offset_in(const json_t *item, const char *key) {
  return (uint32_t)json_integer_value(json_object_get(item, key));
}

void findings_get(Arena *arena, const Findings *findings, const char *name, const Source *now,
                  FindingList *list) {
  const json_t *items = json_object_get(findings->lists, name);
  if (!items) return;
  Span changed = changed_part(findings->source, now);
  uint32_t growth = now->length - findings->source->length; /* modulo 2^32 */
  for (size_t k = 0; k < json_array_size(items); k++) {
    const json_t *item = json_array_get(items, k);
    Span span = {offset_in(item, "begin"), offset_in(item, "end")};
    if (span_holds(changed, span.begin) || span_holds(changed, span.end - 1)) continue;
    if (span.begin >= changed.end) span.begin += growth;
    if (span.end > changed.end) span.end += growth;
    PUSH(arena, *list, (Finding){item, span});
  }
}

json_t *finding_at(Span span, json_t *item) {
  json_object_set_new(item, "begin", json_integer(span.begin));
  json_object_set_new(item, "end", json_integer(span.end));
  return item;
}

const char *finding_text(const Finding *finding, const char *key) {
  return json_string_value(json_object_get(finding->item, key));
}
