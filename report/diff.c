/* The edits as a unified diff. As for patch(1), only a line feed ends a line here. */
#include "report/report.h"

#include "base/file.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

typedef struct {
  const char *bytes;
  size_t length;
} File;

/* Whole lines, as byte offsets. */
typedef struct {
  size_t old_begin, old_end, new_begin, new_end;
} Change;

typedef LIST(Change) Changes;

static size_t line_start(File file, size_t at) {
  while (at > 0 && file.bytes[at - 1] != '\n') at--;
  return at;
}

static size_t next_line(File file, size_t at) {
  const char *end = memchr(file.bytes + at, '\n', file.length - at);
  return end ? (size_t)(end - file.bytes) + 1 : file.length;
}

static int count_lines(File file, size_t begin, size_t end) {
  int count = 0;
  for (; begin < end; begin = next_line(file, begin)) count++;
  return count;
}

static size_t lines_before(File file, size_t at) {
  for (int k = 0; k < CONTEXT_LINES && at > 0; k++) at = line_start(file, at - 1);
  return at;
}

static size_t lines_after(File file, size_t at) {
  for (int k = 0; k < CONTEXT_LINES; k++) at = next_line(file, at);
  return at;
}

/* Widens each edit to whole lines, and merges those that share one. */
static Changes find_changes(Arena *arena, const Outcome *outcome, File old) {
  Changes changes = {0};
  size_t added = 0, removed = 0;
  for (int k = 0; k < outcome->public_edits.count; k++) {
    const LoopgpEdit *edit = &outcome->public_edits.items[k];
    size_t begin = line_start(old, edit->begin);
    if (!changes.count || begin >= changes.items[changes.count - 1].old_end)
      PUSH(arena, changes, (Change){.old_begin = begin, .new_begin = begin + added - removed});
    added += strlen(edit->text);
    removed += edit->end - edit->begin;
    Change *change = &changes.items[changes.count - 1];
    change->old_end = next_line(old, edit->end);
    change->new_end = change->old_end + added - removed;
  }
  return changes;
}

static bool lines_equal(File old, size_t old_at, File new, size_t new_at) {
  size_t length = next_line(old, old_at) - old_at;
  return next_line(new, new_at) - new_at == length &&
         memcmp(old.bytes + old_at, new.bytes + new_at, length) == 0;
}

static void drop_equal_lines(Change *change, File old, File new) {
  while (change->old_begin < change->old_end && change->new_begin < change->new_end) {
    size_t old_last = line_start(old, change->old_end - 1), new_last = line_start(new, change->new_end - 1);
    if (lines_equal(old, old_last, new, new_last)) {
      change->old_end = old_last;
      change->new_end = new_last;
    } else if (lines_equal(old, change->old_begin, new, change->new_begin)) {
      change->old_begin = next_line(old, change->old_begin);
      change->new_begin = next_line(new, change->new_begin);
    } else {
      return;
    }
  }
}

static void add_lines(Text *out, char sign, File file, size_t begin, size_t end) {
  for (size_t next = 0; begin < end; begin = next) {
    next = next_line(file, begin);
    text_add_char(out, sign);
    text_add_bytes(out, file.bytes + begin, next - begin);
    if (file.bytes[next - 1] != '\n') text_add(out, "\n\\ No newline at end of file\n");
  }
}

/* How far the lines of a file have been counted. */
typedef struct {
  size_t offset;
  int lines;
} LineCounter;

static void add_range(Text *out, char sign, File file, LineCounter *counter, size_t begin, size_t end) {
  *counter = (LineCounter){begin, counter->lines + count_lines(file, counter->offset, begin)};
  text_format(out, " %c%d,%d", sign, counter->lines + (end > begin), count_lines(file, begin, end));
}

static void add_hunk(Text *out, File old, File new, const Change *first, const Change *last,
                     LineCounter counters[2]) {
  size_t begin = lines_before(old, first->old_begin), end = lines_after(old, last->old_end);
  text_add(out, "@@");
  add_range(out, '-', old, &counters[0], begin, end);
  add_range(out, '+', new, &counters[1], first->new_begin - (first->old_begin - begin),
            last->new_end + (end - last->old_end));
  text_add(out, " @@\n");
  for (const Change *change = first; change <= last; begin = change->old_end, change++) {
    add_lines(out, ' ', old, begin, change->old_begin);
    add_lines(out, '-', old, change->old_begin, change->old_end);
    add_lines(out, '+', new, change->new_begin, change->new_end);
  }
  add_lines(out, ' ', old, begin, end);
}

/* The tab tells patch where a name with spaces ends; control characters need C's quoting. */
static void add_header(Text *out, const char *signs, const char *path) {
  bool is_quoted = strpbrk(path, "\t\n\r\"\\") != NULL;
  text_format(out, "%s %s", signs, is_quoted ? "\"" : "");
  for (; *path; path++)
    if (strchr("\t\n\r\"\\", *path))
      text_format(out, "\\%03o", (unsigned)*path);
    else
      text_add_char(out, *path);
  text_add(out, is_quoted ? "\"\t\n" : "\t\n");
}

void report_diff(Text *out, const Outcome *file) {
  File old = {file->source->bytes, file->source->length}, new = {file->text, file->length};
  Changes changes = find_changes(out->arena, file, old);
  if (!changes.count) return;
  for (int k = 0; k < changes.count; k++) drop_equal_lines(&changes.items[k], old, new);
  /* patch refuses absolute names, `..` and links, and git apply also `./`. */
  const char *path = file_path_from_here(out->arena, file->source->path);
  add_header(out, "---", path);
  add_header(out, "+++", path);
  LineCounter counters[2] = {{0}};
  for (int first = 0, last = 0; first < changes.count; first = ++last) {
    while (last + 1 < changes.count && lines_before(old, changes.items[last + 1].old_begin) <=
                                           lines_after(old, changes.items[last].old_end))
      last++;
    add_hunk(out, old, new, &changes.items[first], &changes.items[last], counters);
  }
}
