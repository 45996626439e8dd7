/* The sizes beyond which input is refused or left alone. All lie well above real code. */
#ifndef LOOPGP_BASE_LIMITS_H
#define LOOPGP_BASE_LIMITS_H

/* Parsing. */
enum {
  LIMIT_SOURCE_BYTES = 16 << 20,
  LIMIT_TREE_DEPTH = 1000, /* what lies deeper makes its statement or block NODE_UNKNOWN */
  LIMIT_PARSE_MEGABYTES = 1200,
  LIMIT_PARSE_SECONDS = 5, /* of processor time, and more for a large file */
  LIMIT_RESPONSE_FILES = 64
};

/* The language server. JSON may spell a byte of the source with six. */
enum { LIMIT_MESSAGE_BYTES = 8 * LIMIT_SOURCE_BYTES };

#endif
