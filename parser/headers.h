/* Headers that belong to the C library, the system or the compiler. */
#ifndef LOOPGP_PARSER_HEADERS_H
#define LOOPGP_PARSER_HEADERS_H

#include <stdbool.h>

/* `name` is as written between the brackets of an #include. */
bool header_is_standard(const char *name);
/* Whether code that compiles without the header may mean something else with it. */
bool header_changes_meaning(const char *name);

#endif
