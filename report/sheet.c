#include "report/sheet.h"

#include "report/report.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

void row_set_number(json_t *row, const char *column, double value) {
  bool is_whole = value == floor(value) && fabs(value) < 9e15;
  json_object_set_new(row, column,
                      !isfinite(value) ? json_null()
                      : is_whole       ? json_integer((json_int_t)value)
                                       : json_real(value));
}

void row_set_text(json_t *row, const char *column, const char *text) {
  Arena *arena = arena_new();
  json_object_set_new(row, column, text ? json_string(text_valid_utf8(arena, text)) : json_null());
  arena_free(arena);
}

double row_number(const json_t *row, const char *column) {
  const json_t *cell = json_object_get(row, column);
  return json_is_number(cell) ? json_number_value(cell) : NAN;
}

const char *row_text(const json_t *row, const char *column) {
  const char *text = json_string_value(json_object_get(row, column));
  return text ? text : "";
}

json_t *sheet_add_row(json_t *sheet) {
  json_t *row = json_object();
  json_array_append_new(sheet, row);
  return row;
}

static void release(void *value) { json_decref(value); }

json_t *sheet_keep(Arena *arena, json_t *value) {
  arena_defer(arena, release, value);
  return value;
}

static bool has_values(json_t *sheet, const char *column) {
  for (size_t k = 0; k < json_array_size(sheet); k++) {
    const json_t *cell = json_object_get(json_array_get(sheet, k), column);
    if (cell && !json_is_null(cell)) return true;
  }
  return false;
}

/* A column that only a later row has goes after its neighbour there. */
static Strings columns_of(Arena *arena, json_t *sheet) {
  Strings all = {0}, used = {0};
  for (size_t k = 0; k < json_array_size(sheet); k++) {
    const char *key = NULL;
    json_t *cell = NULL;
    int next = 0;
    json_object_foreach(json_array_get(sheet, k), key, cell) {
      int at = 0;
      while (at < all.count && strcmp(all.items[at], key) != 0) at++;
      if (at == all.count) {
        PUSH(arena, all, key);
        for (; at > next; at--) all.items[at] = all.items[at - 1];
        all.items[at] = key;
      }
      next = at + 1;
    }
  }
  for (int k = 0; k < all.count; k++)
    if (has_values(sheet, all.items[k])) PUSH(arena, used, all.items[k]);
  return used;
}

/* As in "MAR1" and "Sept-2". */
static bool looks_like_date(const char *text) {
  static const char *const MONTHS[] = {"january", "february", "march",     "april",   "may",      "june",
                                       "july",    "august",   "september", "october", "november", "december"};
  size_t letters = strcspn(text, "0123456789 -/.");
  for (int k = 0; k < COUNT_OF(MONTHS); k++)
    if (letters >= 3 && text[letters] && strncasecmp(text, MONTHS[k], letters) == 0) return true;
  return false;
}

static bool stays_text(const char *text) {
  return !*text || (isalpha((unsigned char)*text) && !looks_like_date(text) &&
                    strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0);
}

static void add_on_one_line(Text *out, const char *text, const char *escaped) {
  for (; *text; text++) {
    if (*text == '\t' || *text == '\n')
      text_add(out, *text == '\t' ? "\\t" : "\\n");
    else if (iscntrl((unsigned char)*text))
      text_format(out, "\\x%02x", (unsigned)*text);
    else
      text_format(out, "%s%c", strchr(escaped, *text) ? "\\" : "", *text);
  }
}

static void add_tsv_text(Text *out, const char *text) {
  if (!stays_text(text)) text_add_char(out, '\'');
  add_on_one_line(out, text, "\\");
}

static void add_exact_value(Text *out, const json_t *cell) {
  if (json_is_integer(cell)) text_format(out, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
  if (json_is_real(cell)) text_format(out, "%.12g", json_real_value(cell));
  if (json_is_boolean(cell)) text_add(out, json_is_true(cell) ? "true" : "false");
}

void sheet_write_tsv(Text *out, json_t *sheet) {
  Strings columns = columns_of(out->arena, sheet);
  for (int c = 0; c < columns.count; c++) {
    add_tsv_text(out, columns.items[c]);
    text_add_char(out, c + 1 < columns.count ? '\t' : '\n');
  }
  for (size_t k = 0; k < json_array_size(sheet); k++)
    for (int c = 0; c < columns.count; c++) {
      const json_t *cell = json_object_get(json_array_get(sheet, k), columns.items[c]);
      if (json_is_string(cell)) add_tsv_text(out, json_string_value(cell));
      add_exact_value(out, cell);
      text_add_char(out, c + 1 < columns.count ? '\t' : '\n');
    }
}

static const char *markdown_cell(Arena *arena, const json_t *cell) {
  Text text = text_new(arena);
  double size = fabs(json_number_value(cell));
  if (json_is_string(cell))
    add_on_one_line(&text, json_string_value(cell), "\\|<");
  else if (json_is_real(cell) || size >= 1e9)
    text_format(&text, size >= 1e4 && size < 1e9 ? "%.0f" : "%.4g", json_number_value(cell));
  else
    add_exact_value(&text, cell);
  return text.bytes;
}

/* The heading, the rule and the cells, all of one width. */
static const char **markdown_column(Arena *arena, json_t *sheet, const char *name) {
  size_t count = json_array_size(sheet) + 2, width = strlen(name);
  const char **cells = NEW_ARRAY(arena, const char *, count);
  cells[0] = name;
  for (size_t k = 2; k < count; k++) {
    cells[k] = markdown_cell(arena, json_object_get(json_array_get(sheet, k - 2), name));
    if (strlen(cells[k]) > width) width = strlen(cells[k]);
  }
  cells[1] = memset(arena_alloc(arena, width + 1), '-', width);
  for (size_t k = 0; k < count; k++) cells[k] = arena_format(arena, "%-*s", (int)width, cells[k]);
  return cells;
}

void sheet_write_markdown(Text *out, json_t *sheet, const char *const *columns) {
  LIST(const char **) shown = {0};
  for (; *columns; columns++)
    if (has_values(sheet, *columns)) PUSH(out->arena, shown, markdown_column(out->arena, sheet, *columns));
  for (size_t k = 0; shown.count && k < json_array_size(sheet) + 2; k++) {
    for (int c = 0; c < shown.count; c++) text_format(out, "| %s ", shown.items[c][k]);
    text_add(out, "|\n");
  }
}

void sheet_write_json(Text *out, json_t *document) { report_add_json(out, json_incref(document)); }
