#include "apps/lsp/document.h"

#include "apps/lsp/position.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/uri.h"

#include <string.h>

static const char *uri_in(const json_t *params) {
  return json_string_value(json_at(params, "textDocument.uri"));
}

/* By path where there is one, since a URI has several spellings. */
Document *documents_find(Document *list, const char *uri) {
  if (!uri) return NULL;
  Arena *scratch = arena_new();
  const char *path = uri_path(scratch, uri);
  while (list && (path && list->path ? strcmp(list->path, path) : strcmp(list->uri, uri)) != 0)
    list = list->next;
  arena_free(scratch);
  return list;
}

static void document_forget_parse(Document *document) {
  arena_reset(document->parse_arena);
  document->parsed = (Parsed){0};
}

void document_outdate(Document *document) {
  document_forget_parse(document);
  document->is_surveyed = document->blocks.is_current = document->nests.is_current = false;
}

void document_parse(Document *document, const Options *options) {
  /* A failure is not kept: its cause may lie in a header that has been mended since. */
  if (document->parsed.unit) return;
  document_forget_parse(document);
  document->parsed = project_parse(document->parse_arena, options, document->source);
}

static void set_text(Document *document, const char *bytes, size_t length) {
  Arena *arena = arena_new();
  document->source = source_new(arena, document->path ? document->path : "untitled.c", bytes, length);
  document->changed_at = seconds_now();
  document_outdate(document);
  if (document->text_arena) arena_free(document->text_arena);
  document->text_arena = arena;
}

static void remove_document(Document **list, Document *document) {
  while (*list != document) list = &(*list)->next;
  *list = document->next;
  findings_free(&document->blocks);
  findings_free(&document->nests);
  arena_free(document->parse_arena);
  arena_free(document->text_arena);
  arena_free(document->arena);
}

void documents_close(Document **list, const json_t *params) {
  Document *document = documents_find(*list, uri_in(params));
  if (document) remove_document(list, document);
}

void documents_free(Document **list) {
  while (*list) remove_document(list, *list);
}

void documents_open(Document **list, const json_t *params) {
  documents_close(list, params);
  const char *uri = uri_in(params);
  const json_t *text = json_at(params, "textDocument.text");
  if (!uri || !json_is_string(text)) return;
  Arena *arena = arena_new();
  Document document = {*list,
                       arena,
                       .parse_arena = arena_new(),
                       .uri = arena_string(arena, uri),
                       .path = uri_path(arena, uri),
                       .version = json_integer_value(json_at(params, "textDocument.version"))};
  set_text(&document, json_string_value(text), json_string_length(text));
  *list = COPY(arena, Document, &document);
}

static bool apply_change(Document *document, const json_t *change) {
  const Source *source = document->source;
  const json_t *text = json_at(change, "text"), *range = json_at(change, "range");
  Span span = {0, source->length};
  if (!json_is_string(text) || (range && !json_is_null(range) && !range_read(source, range, &span)) ||
      source->length - (span.end - span.begin) + json_string_length(text) > LIMIT_MESSAGE_BYTES)
    return false;
  Text changed = text_new(arena_new());
  text_add_bytes(&changed, source->bytes, span.begin);
  text_add_bytes(&changed, json_string_value(text), json_string_length(text));
  text_add_bytes(&changed, source->bytes + span.end, source->length - span.end);
  set_text(document, changed.bytes, changed.length);
  arena_free(changed.arena);
  return true;
}

void documents_change(Document **list, const json_t *params) {
  Document *document = documents_find(*list, uri_in(params));
  if (!document) return;
  const json_t *changes = json_at(params, "contentChanges");
  bool is_followed = json_is_array(changes);
  for (size_t k = 0; is_followed && k < json_array_size(changes); k++)
    is_followed = apply_change(document, json_array_get(changes, k));
  document->version = json_integer_value(json_at(params, "textDocument.version"));
  if (!is_followed) remove_document(list, document);
}
