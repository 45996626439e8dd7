/* Text for HTML and SVG. */
#ifndef LOOPGP_REPORT_MARKUP_H
#define LOOPGP_REPORT_MARKUP_H

#include "base/text.h"

/* Valid UTF-8 that is safe in an element and in a quoted attribute. */
const char *html_escape(Arena *arena, const char *text);
/* The same for a message, whose `quoted code` becomes an element. */
const char *html_prose(Arena *arena, const char *text);
/* Three digits, such as "1.25 G". */
const char *html_amount(Arena *arena, double value);

#endif
