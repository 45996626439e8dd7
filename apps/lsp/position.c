#include "apps/lsp/position.h"

#include "base/utf16.h"

static json_int_t count_in(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_integer(value) ? json_integer_value(value) : -1;
}

bool position_read(const Source *source, const json_t *position, uint32_t *offset) {
  json_int_t line = count_in(position, "line"), units = count_in(position, "character");
  if (line < 0 || units < 0) return false;
  if (line >= source->line_count) {
    *offset = source->length;
    return true;
  }
  Span text = source_line(source, (int)line + 1);
  for (*offset = text.begin; *offset < text.end; ++*offset)
    if ((units -= utf16_length(source->bytes + *offset, 1)) < 0) break;
  return true;
}

bool range_read(const Source *source, const json_t *range, Span *span) {
  if (!position_read(source, json_object_get(range, "start"), &span->begin) ||
      !position_read(source, json_object_get(range, "end"), &span->end))
    return false;
  if (span->end < span->begin) *span = (Span){span->end, span->begin};
  return true;
}

json_t *position_json(const Source *source, uint32_t offset) {
  int line = source_position(source, offset).line - 1;
  uint32_t start = source->line_starts[line];
  int units = utf16_length(source->bytes + start, offset - start);
  return json_pack("{si si}", "line", line, "character", units);
}

json_t *range_json(const Source *source, Span span) {
  return json_pack("{so so}", "start", position_json(source, span.begin), "end",
                   position_json(source, span.end));
}
