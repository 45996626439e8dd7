/* A client's bytes give the same frames however they are cut, and the documents that they open and change
   have positions that lead back to their offsets and minimal edits that lead to the wanted text.
   Instruments: apps/lsp/framing.c apps/lsp/message.c base/uri.c apps/lsp/position.c apps/lsp/document.c
   apps/lsp/edits.c base/text.c */
#include "apps/lsp/document.h"
#include "apps/lsp/edits.h"
#include "apps/lsp/position.h"

#include <assert.h>
#include <string.h>

static void check_edits(Arena *arena, const Source *source, const char *wanted) {
  Edit whole = {{0, source->length}, wanted};
  Edits edits = edits_minimize(arena, source, (Edits){&whole, 1});
  Text text = text_new(arena);
  uint32_t done = 0;
  for (int k = 0; k < edits.count; k++) {
    json_t *range = range_json(source, edits.items[k].span);
    Span span;
    assert(range_read(source, range, &span) && span.begin >= done);
    json_decref(range);
    text_add_bytes(&text, source->bytes + done, span.begin - done);
    text_add(&text, edits.items[k].text);
    done = span.end;
  }
  text_add_bytes(&text, source->bytes + done, source->length - done);
  assert(text.length == strlen(wanted) && strcmp(text.bytes, wanted) == 0);
}

static void follow(Arena *arena, Document **documents, Frame frame) {
  json_error_t error;
  json_t *message = message_parse(frame, &error);
  const json_t *params = json_at(message, "params");
  const char *before = *documents ? arena_string(arena, (*documents)->source->bytes) : "";
  if (json_at(params, "contentChanges"))
    documents_change(documents, params);
  else
    documents_open(documents, params);
  if (*documents) check_edits(arena, (*documents)->source, before);
  json_decref(message);
}

/* Returns a hash of the frames. */
static uint64_t read_in_pieces(const char *data, size_t size, size_t piece, bool follows) {
  Arena *arena = arena_new();
  FrameReader reader = {text_new(arena)};
  Document *documents = NULL;
  uint64_t hash = 0;
  for (size_t at = 0; at < size; at += piece) {
    text_add_bytes(&reader.pending, data + at, piece < size - at ? piece : size - at);
    Frame frame;
    for (FrameStatus status; (status = frame_next(&reader, &frame)) != FRAME_INCOMPLETE;) {
      hash = status == FRAME_READ ? hash_bytes(hash, frame.bytes, frame.length) : hash_mix(hash, status);
      if (follows && status == FRAME_READ) follow(arena, &documents, frame);
    }
  }
  documents_free(&documents);
  arena_free(arena);
  return hash;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  assert(read_in_pieces(data, size, size, true) == read_in_pieces(data, size, 7, false));
  return 0;
}
