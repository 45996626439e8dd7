#include "apps/lsp/edits.h"

#include "apps/lsp/position.h"

#include <string.h>

/* Beyond this many pairs of lines, an edit only loses its equal ends. */
enum { MOST_COMPARISONS = 4 << 20 };

/* One edit's two texts. */
typedef struct {
  Arena *arena;
  const Source *before, *after;
  uint32_t offset; /* of `before` in the file */
  Edits *edits;
} Comparison;

/* Lines count from 0 here, and include their line ends. */
static uint32_t line_start(const Source *text, int line) {
  return line < text->line_count ? text->line_starts[line] : text->length;
}

static bool lines_equal(const Comparison *texts, int old_line, int new_line) {
  uint32_t old = line_start(texts->before, old_line), fresh = line_start(texts->after, new_line);
  uint32_t length = line_start(texts->before, old_line + 1) - old;
  return length == line_start(texts->after, new_line + 1) - fresh &&
         memcmp(texts->before->bytes + old, texts->after->bytes + fresh, length) == 0;
}

static bool may_cut(const Source *text, uint32_t at) {
  return !is_continuation_byte(text->bytes[at]) &&
         !(at && text->bytes[at - 1] == '\r' && text->bytes[at] == '\n');
}

static void add_difference(const Comparison *texts, Span old, Span fresh) {
  const char *before = texts->before->bytes, *after = texts->after->bytes;
  uint32_t old_length = old.end - old.begin, new_length = fresh.end - fresh.begin, head = 0, tail = 0;
  uint32_t shorter = old_length < new_length ? old_length : new_length;
  while (head < shorter && before[old.begin + head] == after[fresh.begin + head]) head++;
  while (head && !(may_cut(texts->before, old.begin + head) && may_cut(texts->after, fresh.begin + head)))
    head--;
  while (head + tail < shorter && before[old.end - tail - 1] == after[fresh.end - tail - 1]) tail++;
  while (tail && !(may_cut(texts->before, old.end - tail) && may_cut(texts->after, fresh.end - tail))) tail--;
  if (head + tail == old_length && head + tail == new_length) return;
  PUSH(texts->arena, *texts->edits,
       (Edit){{texts->offset + old.begin + head, texts->offset + old.end - tail},
              source_text(texts->arena, texts->after, (Span){fresh.begin + head, fresh.end - tail})});
}

/* Entry [old * width + fresh] is the length of the longest common subsequence from those lines on. */
static const int *common_lengths(const Comparison *texts, int width) {
  int *common = NEW_ARRAY(texts->arena, int, (texts->before->line_count + 1) * width);
  for (int old = texts->before->line_count - 1; old >= 0; old--)
    for (int fresh = texts->after->line_count - 1; fresh >= 0; fresh--) {
      int *entry = &common[old * width + fresh];
      int skipping = entry[width] > entry[1] ? entry[width] : entry[1];
      *entry = lines_equal(texts, old, fresh) ? entry[width + 1] + 1 : skipping;
    }
  return common;
}

static void compare(const Comparison *texts) {
  int old_count = texts->before->line_count, new_count = texts->after->line_count, width = new_count + 1;
  uint32_t old_done = 0, new_done = 0;
  const int *common =
      (int64_t)old_count * new_count <= MOST_COMPARISONS ? common_lengths(texts, width) : NULL;
  for (int old_line = 0, new_line = 0; common && old_line < old_count && new_line < new_count;) {
    const int *entry = &common[old_line * width + new_line];
    if (lines_equal(texts, old_line, new_line)) {
      add_difference(texts, (Span){old_done, line_start(texts->before, old_line)},
                     (Span){new_done, line_start(texts->after, new_line)});
      old_done = line_start(texts->before, ++old_line);
      new_done = line_start(texts->after, ++new_line);
    } else if (entry[width] >= entry[1]) {
      old_line++;
    } else {
      new_line++;
    }
  }
  add_difference(texts, (Span){old_done, texts->before->length}, (Span){new_done, texts->after->length});
}

Edits edits_minimize(Arena *arena, const Source *source, Edits edits) {
  Edits minimal = {0};
  for (int k = 0; k < edits.count; k++) {
    const Edit *edit = &edits.items[k];
    uint32_t begin = edit->span.begin, length = edit->span.end > begin ? edit->span.end - begin : 0;
    compare(&(Comparison){arena, source_new(arena, "", source->bytes + begin, length),
                          source_new(arena, "", edit->text, strlen(edit->text)), begin, &minimal});
  }
  return minimal;
}
