/* What in a file, outside its loops, would notice threads. */
#ifndef LOOPGP_AST_FLOW_THREAD_OBSTACLE_H
#define LOOPGP_AST_FLOW_THREAD_OBSTACLE_H

#include "ast/ast.h"

/* Why no loop of this file may run on threads, or NULL. */
const char *unit_thread_obstacle(const Unit *unit);

#endif
