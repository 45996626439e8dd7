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

/* Simulation. */
enum {
  LIMIT_SIMULATED_BYTES = 256 << 20,
  LIMIT_SIMULATED_OBJECTS = 1 << 20,
  LIMIT_SIMULATED_CORES = 1024,
  LIMIT_SIMULATED_CALL_DEPTH = 10000,
  LIMIT_SIMULATED_INSTANCES = 50000000, /* of statements */
  LIMIT_SIMULATED_INSTRUCTIONS = 2000000000
};

/* The language server. JSON may spell a byte of the source with six. */
enum { LIMIT_MESSAGE_BYTES = 8 * LIMIT_SOURCE_BYTES };

#endif
