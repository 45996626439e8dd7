/* The protocol's frames: a header with a Content-Length, an empty line, and that many bytes. */
#ifndef LOOPGP_APPS_LSP_FRAMING_H
#define LOOPGP_APPS_LSP_FRAMING_H

#include "base/text.h"

#include <stdbool.h>

/* Bytes go into `pending` as they arrive. How they are cut up does not change the frames. */
typedef struct {
  Text pending;
  size_t taken;
} FrameReader;

typedef enum { FRAME_INCOMPLETE, FRAME_READ, FRAME_BAD_HEADER } FrameStatus;

/* Valid until the reader is used again. */
typedef struct {
  const char *bytes;
  size_t length;
} Frame;

/* Takes the next frame. After a bad header or stray bytes, reading goes on at the next Content-Length. */
FrameStatus frame_next(FrameReader *reader, Frame *frame);
/* Adds what one read of `file` gives. Returns false at its end. */
bool frame_fill(FrameReader *reader, int file);
/* Returns false if nobody reads `file` any more. */
bool frame_write(int file, Frame frame);

#endif
