/* The part of include/loopgp.h that runs loopgp and reads what it found. */
#include "driver/driver.h"
#include "report/report.h"

const char *loopgp_version(void) { return LOOPGP_VERSION; }

LoopgpResult *loopgp_optimize_file(const LoopgpOptions *options, const char *path) {
  return optimize_named_file(options, path, path);
}

LoopgpResult *loopgp_optimize_buffer(const LoopgpOptions *options, const char *path, const char *bytes,
                                     size_t length) {
  return optimize_buffer(options, path, bytes, length);
}

void loopgp_result_free(LoopgpResult *result) {
  if (result) arena_free(result->arena);
}

LoopgpStatus loopgp_result_status(const LoopgpResult *result) { return result->status; }

const char *loopgp_result_text(const LoopgpResult *result, size_t *length) {
  if (length) *length = result->length;
  return result->text;
}

#define ITEM_OR_NULL(list, index) ((index) < (size_t)(list).count ? &(list).items[index] : NULL)

const LoopgpEdit *loopgp_result_edit(const LoopgpResult *result, size_t index) {
  return ITEM_OR_NULL(result->public_edits, index);
}

const LoopgpLoop *loopgp_result_loop(const LoopgpResult *result, size_t index) {
  return ITEM_OR_NULL(result->public_loops, index);
}

const LoopgpMessage *loopgp_result_message(const LoopgpResult *result, size_t index) {
  return ITEM_OR_NULL(result->public_messages, index);
}

const char *loopgp_result_report(LoopgpResult *result, const char *format) {
  const ReportFormat *found = report_format_find(format);
  if (!found || result->status != LOOPGP_OK) return NULL;
  Text text = text_new(result->arena);
  report_write(&text, found, &(const Outcome *){result}, 1);
  return text.bytes;
}
