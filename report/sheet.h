/* Tables as JSON: an array of rows, each an object. The columns are the keys that have a value in some row.
 */
#ifndef LOOPGP_REPORT_SHEET_H
#define LOOPGP_REPORT_SHEET_H

#include "base/text.h"

#include <jansson.h>

/* Each sets a cell to null for what JSON cannot hold: NULL, NAN or an infinity. */
void row_set_number(json_t *row, const char *column, double value);
void row_set_text(json_t *row, const char *column, const char *text);
/* NAN and "" where there is none. */
double row_number(const json_t *row, const char *column);
const char *row_text(const json_t *row, const char *column);
/* Appends an empty row, and lends it. */
json_t *sheet_add_row(json_t *sheet);

/* Text that a spreadsheet might take for a formula, a number or a date gets an apostrophe before it. */
void sheet_write_tsv(Text *out, json_t *sheet);
/* Aligned, with rounded numbers. `columns` ends in NULL; those without a value are left out. */
void sheet_write_markdown(Text *out, json_t *sheet, const char *const *columns);
void sheet_write_json(Text *out, json_t *document);

/* Returns `value`, which is released with the arena. */
json_t *sheet_keep(Arena *arena, json_t *value);

#endif
