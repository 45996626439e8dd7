/* A request that a child process is answering. The server so stays free to listen, can cancel at any moment,
   and outlives a fault in the optimizer. It has no threads, which makes forking safe. */
#ifndef LOOPGP_APPS_LSP_TASK_H
#define LOOPGP_APPS_LSP_TASK_H

#include "apps/lsp/work.h"

#include <sys/types.h>

typedef struct {
  pid_t process;
  int channel; /* from it */
  FrameReader reader;
} Child;

/* The child sends what `answer` returns. Returns false, with errno set, if no process can be started. */
bool child_start(Child *child, Work work, json_t *(*answer)(const Work *work));
/* Whether or not it is done. */
void child_end(Child *child);

typedef enum {
  PROGRESS_UNWANTED,
  PROGRESS_POSSIBLE,
  PROGRESS_ASKED,
  PROGRESS_GRANTED,
  PROGRESS_SHOWN
} Progress;

typedef struct {
  Child child;
  int output; /* to the client */
  json_t *id, *token;
  Progress progress;
  const Document *bound_to; /* a change to it makes the answer useless; may be NULL */
} Task;

/* `serial` differs for each task. Fails as child_start does. */
bool task_start(Task *task, Work work, json_t *(*answer)(const Work *work), int output, long serial);
/* Passes on what the child has sent. Returns false once the task has replied and ended. */
bool task_continue(Task *task);
/* Ends the task with this error as its reply. */
void task_abort(Task *task, ErrorCode code, const char *text);
/* The client's response to the request for the task's progress token, whose id is that token. */
void task_token_answered(Task *task, bool is_granted);

#endif
