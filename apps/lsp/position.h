/* Between byte offsets and the protocol's positions, which count lines and UTF-16 units from 0. */
#ifndef LOOPGP_APPS_LSP_POSITION_H
#define LOOPGP_APPS_LSP_POSITION_H

#include "base/source.h"
#include "base/text.h"

#include <jansson.h>

/* These return false for a malformed value. A place past the end of its line, or of the text, means that
   end. Unlike other spans, one from a range may be empty at offset 0. */
bool position_read(const Source *source, const json_t *position, uint32_t *offset);
bool range_read(const Source *source, const json_t *range, Span *span);
json_t *position_json(const Source *source, uint32_t offset);
json_t *range_json(const Source *source, Span span);

#endif
