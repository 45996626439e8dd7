#include "apps/lsp/server.h"

#include "apps/lsp/task.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

/* With this many running, further messages wait. */
enum { MOST_TASKS = 16 };

/* The whole text comes with each change, so a message that is lost does no lasting harm. */
enum { SYNC_FULL_TEXT = 1 };

typedef enum { STAGE_NEW, STAGE_SERVING, STAGE_SHUT_DOWN } Stage;

typedef struct {
  const Options *options;
  int output;
  Stage stage;
  bool is_over;
  Client client;
  Document *documents;
  Task tasks[MOST_TASKS];
  int task_count;
  long tasks_started;
} Server;

static void reply(Server *server, json_t *message) {
  server->is_over |= !message_send(server->output, message);
}

static void forget_task(Server *server, int index) {
  server->tasks[index] = server->tasks[--server->task_count];
}

static void abort_task(Server *server, int index, ErrorCode code, const char *text) {
  task_abort(&server->tasks[index], code, text);
  forget_task(server, index);
}

static void cancel_all(Server *server) {
  while (server->task_count) abort_task(server, 0, ERROR_CANCELLED, "the server is shutting down");
}

static Client client_of(const json_t *capabilities) {
  const json_t *action = json_at(capabilities, "textDocument.codeAction");
  const json_t *edit = json_at(capabilities, "workspace.workspaceEdit");
  return (Client){.takes_literals = json_is_object(json_at(action, "codeActionLiteralSupport")),
                  .applies_edits = json_is_true(json_at(capabilities, "workspace.applyEdit")),
                  .resolves_edits = json_lists(json_at(action, "resolveSupport.properties"), "edit") &&
                                    !json_is_false(json_at(action, "dataSupport")),
                  /* Operations on files exist only within documentChanges. */
                  .takes_versions = json_is_true(json_at(edit, "documentChanges")) ||
                                    json_array_size(json_at(edit, "resourceOperations")),
                  .shows_progress = json_is_true(json_at(capabilities, "window.workDoneProgress")),
                  .shows_disabled_actions = json_is_true(json_at(action, "disabledSupport")),
                  .reads_markdown =
                      json_lists(json_at(capabilities, "textDocument.hover.contentFormat"), "markdown")};
}

static json_t *initialize(Server *server, const json_t *id, const json_t *params) {
  if (server->stage != STAGE_NEW)
    return message_error(id, ERROR_INVALID_REQUEST, "the server is initialized already");
  server->stage = STAGE_SERVING;
  server->client = client_of(json_at(params, "capabilities"));
  json_t *sync = json_pack("{sb si sb}", "openClose", 1, "change", SYNC_FULL_TEXT, "save", 1);
  json_t *offered = json_pack("{ss so sb sb}", "positionEncoding", "utf-16", "textDocumentSync", sync,
                              "hoverProvider", 1, "codeActionProvider", 1);
  if (server->client.takes_literals)
    json_object_set_new(offered, "codeActionProvider",
                        json_pack("{s[sss] sb sb}", "codeActionKinds", KIND_OPTIMIZE, KIND_STEP, KIND_RESTORE,
                                  "resolveProvider", 1, "workDoneProgress", 1));
  else
    json_object_set_new(offered, "executeCommandProvider",
                        json_pack("{s[s] sb}", "commands", COMMAND_TAKE, "workDoneProgress", 1));
  return message_result(id, json_pack("{so s{ss ss}}", "capabilities", offered, "serverInfo", "name",
                                      "loopgp", "version", loopgp_version()));
}

typedef struct {
  const char *method;
  const char *uri_key; /* in the parameters or, for a command, in its argument */
  json_t *(*answer)(const Work *work);
  bool edits; /* it parses for itself, and its answer holds for one text only */
} Request;

static const Request REQUESTS[] = {{"textDocument/hover", "textDocument.uri", answer_hover},
                                   {"textDocument/codeAction", "textDocument.uri", answer_code_action},
                                   {"codeAction/resolve", "data.uri", answer_resolve, .edits = true},
                                   {"workspace/executeCommand", "uri", answer_command, .edits = true}};

/* Returns NULL where a task will reply. */
static json_t *start_task(Server *server, const Request *request, const json_t *id, const json_t *params) {
  const json_t *argument = json_array_get(json_at(params, "arguments"), 0);
  const char *uri = json_string_value(json_at(argument ? argument : params, request->uri_key));
  Document *document = documents_find(server->documents, uri);
  if (!document)
    return message_error(id, ERROR_INVALID_PARAMS, uri ? "the document is not open" : "no document is named");
  if (!request->edits) document_parse(document, server->options);
  Work work = {NULL, server->options, &server->client, document, id, params};
  Task *task = &server->tasks[server->task_count];
  if (!task_start(task, work, request->answer, server->output, ++server->tasks_started))
    return message_error(id, ERROR_INTERNAL, strerror(errno));
  task->bound_to = request->edits ? document : NULL;
  server->task_count++;
  return NULL;
}

static json_t *handle_request(Server *server, const json_t *method, const json_t *id, const json_t *params) {
  if (server->stage == STAGE_SHUT_DOWN)
    return message_error(id, ERROR_INVALID_REQUEST, "the server has shut down");
  if (json_is_text(method, "initialize")) return initialize(server, id, params);
  if (server->stage == STAGE_NEW) return message_error(id, ERROR_NOT_INITIALIZED, "send `initialize` first");
  if (json_is_text(method, "shutdown")) {
    cancel_all(server);
    server->stage = STAGE_SHUT_DOWN;
    return message_result(id, NULL);
  }
  /* Some clients resolve every action, also one that is complete. */
  if (json_is_text(method, "codeAction/resolve") && (json_at(params, "edit") || json_at(params, "disabled")))
    return message_result(id, json_deep_copy(params));
  for (int k = 0; k < COUNT_OF(REQUESTS); k++)
    if (json_is_text(method, REQUESTS[k].method)) return start_task(server, &REQUESTS[k], id, params);
  return message_error(id, ERROR_METHOD_NOT_FOUND, "loopgp does not have this method");
}

static void cancel(Server *server, const json_t *params, bool by_token) {
  for (int k = server->task_count - 1; k >= 0; k--) {
    const Task *task = &server->tasks[k];
    if (by_token ? json_equal(task->token, json_at(params, "token"))
                 : json_equal(task->id, json_at(params, "id")))
      abort_task(server, k, ERROR_CANCELLED, "cancelled");
  }
}

static void update_document(Server *server, const json_t *params,
                            void (*update)(Document **, const json_t *)) {
  const Document *document =
      documents_find(server->documents, json_string_value(json_at(params, "textDocument.uri")));
  for (int k = server->task_count - 1; document && k >= 0; k--)
    if (server->tasks[k].bound_to == document)
      abort_task(server, k, ERROR_CONTENT_MODIFIED, "the buffer changed during the search");
  update(&server->documents, params);
}

static void handle_notification(Server *server, const json_t *method, const json_t *params) {
  server->is_over |= json_is_text(method, "exit");
  if (server->stage != STAGE_SERVING) return;
  if (json_is_text(method, "textDocument/didOpen")) update_document(server, params, documents_open);
  if (json_is_text(method, "textDocument/didChange")) update_document(server, params, documents_change);
  if (json_is_text(method, "textDocument/didClose")) update_document(server, params, documents_close);
  if (json_is_text(method, "$/cancelRequest")) cancel(server, params, false);
  if (json_is_text(method, "window/workDoneProgress/cancel")) cancel(server, params, true);
  /* Any file may be a header of any document. */
  if (json_is_text(method, "textDocument/didSave") || json_is_text(method, "workspace/didChangeWatchedFiles"))
    for (Document *document = server->documents; document; document = document->next)
      document_forget_parse(document);
}

static void handle_response(Server *server, const json_t *id, bool is_success) {
  for (int k = 0; k < server->task_count; k++)
    if (json_equal(server->tasks[k].token, id)) task_token_answered(&server->tasks[k], is_success);
}

/* Returns the reply, or NULL. */
static json_t *handle_message(Server *server, const json_t *message) {
  const json_t *id = json_at(message, "id"), *method = json_at(message, "method");
  bool has_fit_id = json_is_string(id) || json_is_number(id);
  if (!method && (json_at(message, "result") || json_at(message, "error"))) {
    handle_response(server, id, !json_at(message, "error"));
    return NULL;
  }
  if (!json_is_text(json_at(message, "jsonrpc"), "2.0") || !json_is_string(method) || (id && !has_fit_id))
    return message_error(has_fit_id ? id : NULL, ERROR_INVALID_REQUEST, "this is not a JSON-RPC 2.0 message");
  if (id) return handle_request(server, method, id, json_at(message, "params"));
  handle_notification(server, method, json_at(message, "params"));
  return NULL;
}

static void handle_frames(Server *server, FrameReader *reader) {
  while (!server->is_over && server->task_count < MOST_TASKS) {
    Frame frame;
    FrameStatus status = frame_next(reader, &frame);
    if (status == FRAME_INCOMPLETE) return;
    json_error_t error = {.text = "the header has no usable Content-Length"};
    json_t *message = status == FRAME_READ ? message_parse(frame, &error) : NULL;
    json_t *answer = message ? handle_message(server, message) : message_error(NULL, ERROR_PARSE, error.text);
    if (answer) reply(server, answer);
    json_decref(message);
  }
}

static void wait_and_read(Server *server, FrameReader *reader, int input) {
  int count = server->task_count;
  struct pollfd files[MOST_TASKS + 1];
  for (int k = 0; k < count; k++) files[k] = (struct pollfd){server->tasks[k].channel, POLLIN};
  files[count] = (struct pollfd){count < MOST_TASKS ? input : -1, POLLIN};
  if (poll(files, (nfds_t)count + 1, -1) < 0) {
    server->is_over = errno != EINTR;
    return;
  }
  for (int k = count - 1; k >= 0; k--)
    if (files[k].revents && !task_continue(&server->tasks[k])) forget_task(server, k);
  if (files[count].revents) server->is_over = !frame_fill(reader, input);
}

bool lsp_serve(const Options *options, int input, int output) {
  Server server = {options, output};
  FrameReader reader = {text_new(arena_new())};
  while (!server.is_over) {
    wait_and_read(&server, &reader, input);
    handle_frames(&server, &reader);
  }
  cancel_all(&server);
  documents_free(&server.documents);
  arena_free(reader.pending.arena);
  return server.stage == STAGE_SHUT_DOWN;
}
