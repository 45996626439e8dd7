#include "apps/lsp/background.h"

#include "apps/lsp/survey.h"
#include "base/process.h"

#include <math.h>

static const double PAUSE_SECONDS = 0.4, RETRY_SECONDS = 5;

static void stop(Background *background) {
  if (background->document) child_end(&background->child);
  background->document = NULL;
}

void background_interrupt(Background *background, bool is_typing) {
  stop(background);
  if (is_typing) background->quiet_from = seconds_now() + PAUSE_SECONDS;
}

int background_start(Background *background, Work work, Document *documents) {
  Document *next = NULL;
  for (Document *document = documents; document; document = document->next)
    if (!document->is_surveyed && (!next || document->changed_at > next->changed_at)) next = document;
  if (background->document || !next) return -1;
  work.document = next;
  if (seconds_now() >= background->quiet_from) {
    if (child_start(&background->child, work, survey_document)) {
      background->document = next;
      return -1;
    }
    background->quiet_from = seconds_now() + RETRY_SECONDS;
  }
  return (int)ceil(1000 * fmax(0, background->quiet_from - seconds_now()));
}

Document *background_continue(Background *background) {
  Document *document = background->document;
  bool is_open = frame_fill(&background->child.reader, background->child.channel), has_news = false;
  Frame frame;
  json_error_t error;
  while (frame_next(&background->child.reader, &frame) == FRAME_READ) {
    json_t *message = message_parse(frame, &error);
    json_t *blocks = json_at(message, "blocks"), *nests = json_at(message, "nests");
    if (blocks) findings_set(&document->blocks, json_incref(blocks), document->source);
    if (nests) findings_set(&document->nests, json_incref(nests), document->source);
    json_decref(message);
    has_news = true;
    is_open &= blocks != NULL;
  }
  if (!is_open) {
    document->is_surveyed = true;
    stop(background);
  }
  return has_news || !is_open ? document : NULL;
}
