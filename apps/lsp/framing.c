#include "apps/lsp/framing.h"

#include "base/file.h"
#include "base/limits.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Whatever lies further back from the empty line is stray, and is neither read nor kept. */
enum { HEADER_BYTES = 1024 };

static const char LENGTH_FIELD[] = "Content-Length:";

/* The byte after the first empty line, or NULL. A bare line feed is accepted too. */
static const char *header_end(const char *at, const char *end) {
  while ((at = memchr(at, '\n', (size_t)(end - at)))) {
    at++;
    if (at < end && at[0] == '\n') return at + 1;
    if (end - at >= 2 && at[0] == '\r' && at[1] == '\n') return at + 2;
  }
  return NULL;
}

/* `at` is inside a header, so a line feed follows. Returns -1 unless the line holds just a fit number. */
static long length_value(const char *at) {
  at += strspn(at, " \t");
  if (!isdigit((unsigned char)*at)) return -1;
  long length = 0;
  for (; isdigit((unsigned char)*at); at++)
    if ((length = 10 * length + (*at - '0')) > LIMIT_MESSAGE_BYTES) return -1;
  at += strspn(at, " \t\r");
  return *at == '\n' ? length : -1;
}

/* The field need not start its line, since the rest of a broken message may stand before it. */
static long content_length(const char *begin, const char *end) {
  if (end - begin > HEADER_BYTES) begin = end - HEADER_BYTES;
  long length = -1;
  for (const char *at = begin; at < end; at++)
    if (strncasecmp(at, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
      length = length_value(at + strlen(LENGTH_FIELD));
  return length;
}

static FrameStatus wait_for_more(FrameReader *reader) {
  Text *pending = &reader->pending;
  if (reader->taken) {
    memmove(pending->bytes, pending->bytes + reader->taken, pending->length - reader->taken);
    text_truncate(pending, pending->length - reader->taken);
    reader->taken = 0;
  }
  return FRAME_INCOMPLETE;
}

FrameStatus frame_next(FrameReader *reader, Frame *frame) {
  const char *bytes = reader->pending.bytes, *end = bytes + reader->pending.length;
  const char *begin = bytes + reader->taken, *body = header_end(begin, end);
  if (!body) {
    if (end - begin > HEADER_BYTES) reader->taken = reader->pending.length - HEADER_BYTES;
    return wait_for_more(reader);
  }
  long length = content_length(begin, body);
  if (length > end - body) return wait_for_more(reader);
  reader->taken = (size_t)(body - bytes);
  if (length < 0) return FRAME_BAD_HEADER;
  *frame = (Frame){body, (size_t)length};
  reader->taken += frame->length;
  return FRAME_READ;
}

bool frame_fill(FrameReader *reader, int file) {
  char block[1 << 16];
  ssize_t count = read(file, block, sizeof block);
  if (count > 0) text_add_bytes(&reader->pending, block, (size_t)count);
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

bool frame_write(int file, Frame frame) {
  char header[64];
  int length = snprintf(header, sizeof header, "%s %zu\r\n\r\n", LENGTH_FIELD, frame.length);
  return !file_write_fully(file, header, (size_t)length) &&
         !file_write_fully(file, frame.bytes, frame.length);
}
