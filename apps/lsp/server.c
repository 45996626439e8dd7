#include "apps/lsp/server.h"

#include "apps/lsp/background.h"
#include "apps/lsp/capabilities.h"
#include "apps/lsp/decorations.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

/* With this many running, further messages wait. */
enum { MOST_TASKS = 16 };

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
  long tasks_started, refreshes_asked;
  bool surveys; /* from when the client first shows that it has a use for them */
  Background background;
  json_t *held; /* the requests that wait for a survey */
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

static Document *document_in(const Server *server, const json_t *params) {
  return documents_find(server->documents, json_string_value(json_at(params, "textDocument.uri")));
}

static void drop_held(Server *server, size_t index, ErrorCode code, const char *text) {
  reply(server, message_error(json_at(json_array_get(server->held, index), "id"), code, text));
  json_array_remove(server->held, index);
}

static void cancel_all(Server *server) {
  static const char WHY[] = "the server is shutting down";
  while (server->task_count) abort_task(server, 0, ERROR_CANCELLED, WHY);
  while (json_array_size(server->held)) drop_held(server, 0, ERROR_CANCELLED, WHY);
  background_interrupt(&server->background, false);
}

static json_t *initialize(Server *server, const json_t *id, const json_t *params) {
  if (server->stage != STAGE_NEW)
    return message_error(id, ERROR_INVALID_REQUEST, "the server is initialized already");
  server->stage = STAGE_SERVING;
  server->client = client_of(params);
  server->surveys = server->client.shows_diagnostics;
  return message_result(id, json_pack("{so s{ss ss}}", "capabilities", server_capabilities(&server->client),
                                      "serverInfo", "name", "loopgp", "version", loopgp_version()));
}

typedef struct {
  const char *method;
  const char *uri_key; /* in the parameters or, for a command, in its argument */
  json_t *(*answer)(const Work *work);
  bool edits;    /* it parses for itself, and its answer holds for one text only */
  bool is_quick; /* it needs neither a parse nor a process */
} Request;

static const Request REQUESTS[] = {
    {"textDocument/hover", "textDocument.uri", answer_hover},
    {"textDocument/codeAction", "textDocument.uri", answer_code_action},
    {"codeAction/resolve", "data.uri", answer_resolve, .edits = true},
    {"workspace/executeCommand", "uri", answer_command, .edits = true},
    {"textDocument/codeLens", "textDocument.uri", answer_code_lens, .is_quick = true},
    {"textDocument/inlayHint", "textDocument.uri", answer_inlay_hint, .is_quick = true},
    {"textDocument/foldingRange", "textDocument.uri", answer_folding_range, .is_quick = true}};

static bool waits_for_survey(const Client *client, const Request *request) {
  return (request->answer == answer_hover && client->hover_waits) ||
         (request->answer == answer_code_lens && !client->refreshes_lenses) ||
         (request->answer == answer_inlay_hint && !client->refreshes_hints);
}

static json_t *answer_at_once(const Request *request, Work work) {
  work.arena = arena_new();
  json_t *answer = request->answer(&work);
  arena_free(work.arena);
  return answer;
}

/* Returns NULL where the reply comes later. */
static json_t *start_task(Server *server, const Request *request, const json_t *id, const json_t *params) {
  const json_t *argument = json_array_get(json_at(params, "arguments"), 0);
  const char *uri = json_string_value(json_at(argument ? argument : params, request->uri_key));
  Document *document = documents_find(server->documents, uri);
  if (!document)
    return message_error(id, ERROR_INVALID_PARAMS, uri ? "the document is not open" : "no document is named");
  server->surveys |= request->answer == answer_hover || request->answer == answer_code_lens ||
                     request->answer == answer_inlay_hint;
  if (!document->is_surveyed && waits_for_survey(&server->client, request)) {
    json_array_append_new(server->held,
                          json_pack("{ss sO sO}", "method", request->method, "id", id, "params", params));
    return NULL;
  }
  Work work = {NULL, server->options, &server->client, document, id, params};
  if (request->is_quick) return answer_at_once(request, work);
  if (!request->edits) document_parse(document, server->options);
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
  for (size_t k = json_array_size(server->held); !by_token && k-- > 0;)
    if (json_equal(json_at(json_array_get(server->held, k), "id"), json_at(params, "id")))
      drop_held(server, k, ERROR_CANCELLED, "cancelled");
}

static void update_document(Server *server, const json_t *params,
                            void (*update)(Document **, const json_t *)) {
  const Document *document = document_in(server, params);
  for (int k = server->task_count - 1; document && k >= 0; k--)
    if (server->tasks[k].bound_to == document)
      abort_task(server, k, ERROR_CONTENT_MODIFIED, "the buffer changed during the search");
  for (size_t k = json_array_size(server->held); document && k-- > 0;)
    if (document_in(server, json_at(json_array_get(server->held, k), "params")) == document)
      drop_held(server, k, ERROR_CONTENT_MODIFIED, "the buffer has changed");
  if (document && update == documents_close && server->client.shows_diagnostics)
    reply(server, diagnostics_notification(document, true));
  background_interrupt(&server->background, update == documents_change);
  update(&server->documents, params);
}

/* Any file may be a header of any document but itself. */
static void outdate_documents(Server *server, const Document *saved) {
  if (server->background.document != saved) background_interrupt(&server->background, false);
  for (Document *document = server->documents; document; document = document->next)
    if (document != saved) document_outdate(document);
}

static void handle_notification(Server *server, const json_t *method, const json_t *params) {
  server->is_over |= json_is_text(method, "exit");
  if (server->stage != STAGE_SERVING) return;
  if (json_is_text(method, "textDocument/didOpen")) update_document(server, params, documents_open);
  if (json_is_text(method, "textDocument/didChange")) update_document(server, params, documents_change);
  if (json_is_text(method, "textDocument/didClose")) update_document(server, params, documents_close);
  if (json_is_text(method, "$/cancelRequest")) cancel(server, params, false);
  if (json_is_text(method, "window/workDoneProgress/cancel")) cancel(server, params, true);
  if (json_is_text(method, "textDocument/didSave") || json_is_text(method, "workspace/didChangeWatchedFiles"))
    outdate_documents(server, document_in(server, params));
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

static void ask_to_refresh(Server *server, const char *method) {
  json_t *request = json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "id",
                              json_sprintf("loopgp-refresh-%ld", ++server->refreshes_asked));
  reply(server, request);
}

static void continue_survey(Server *server) {
  const Document *document = background_continue(&server->background);
  if (!document) return;
  if (server->client.shows_diagnostics) reply(server, diagnostics_notification(document, false));
  if (server->client.refreshes_lenses) ask_to_refresh(server, "workspace/codeLens/refresh");
  if (server->client.refreshes_hints && document->is_surveyed)
    ask_to_refresh(server, "workspace/inlayHint/refresh");
}

static void answer_held(Server *server) {
  for (size_t k = json_array_size(server->held); k-- > 0 && server->task_count < MOST_TASKS;) {
    const json_t *request = json_array_get(server->held, k), *params = json_at(request, "params");
    const Document *document = document_in(server, params);
    if (document && !document->is_surveyed) continue;
    json_t *answer = handle_request(server, json_at(request, "method"), json_at(request, "id"), params);
    if (answer) reply(server, answer);
    json_array_remove(server->held, k);
  }
}

static void wait_and_read(Server *server, FrameReader *reader, int input) {
  Background *background = &server->background;
  Work work = {NULL, server->options, &server->client};
  bool may_survey = server->surveys && server->stage == STAGE_SERVING;
  int timeout = may_survey ? background_start(background, work, server->documents) : -1;
  int count = server->task_count;
  struct pollfd files[MOST_TASKS + 2];
  for (int k = 0; k < count; k++) files[k] = (struct pollfd){server->tasks[k].child.channel, POLLIN};
  files[count] = (struct pollfd){count < MOST_TASKS ? input : -1, POLLIN};
  files[count + 1] = (struct pollfd){background->document ? background->child.channel : -1, POLLIN};
  if (poll(files, (nfds_t)count + 2, timeout) < 0) {
    server->is_over = errno != EINTR;
    return;
  }
  for (int k = count - 1; k >= 0; k--)
    if (files[k].revents && !task_continue(&server->tasks[k])) forget_task(server, k);
  if (files[count + 1].revents) continue_survey(server);
  if (files[count].revents) server->is_over |= !frame_fill(reader, input);
}

bool lsp_serve(const Options *options, int input, int output) {
  Server server = {options, output, .held = json_array()};
  FrameReader reader = {text_new(arena_new())};
  while (!server.is_over) {
    wait_and_read(&server, &reader, input);
    answer_held(&server);
    handle_frames(&server, &reader);
  }
  cancel_all(&server);
  json_decref(server.held);
  documents_free(&server.documents);
  arena_free(reader.pending.arena);
  return server.stage == STAGE_SHUT_DOWN;
}
