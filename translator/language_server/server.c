#include "translator/language_server/server.h"

#include "translator/language_server/positions.h"
#include "translator/language_server/requests.h"
#include "translator/syntax/bounds.h"
#include "translator/syntax/source.h"

#include <poll.h>
#include <strings.h>
#include <unistd.h>

enum {
	LONGEST_HEADER = 1024,
	LONGEST_BODY = 8 * MOST_SOURCE_BYTES,
	SYNCHRONIZE_WHOLE_TEXTS = 1,
	ERROR_NOT_JSON = -32700,
	ERROR_NO_SUCH_METHOD = -32601,
};

struct server {
	struct session session;
	const struct settings *settings;
	json_t *texts;   /* of the open documents, by URI */
	json_t *changed; /* the versions of those whose diagnostics are out of date, likewise */
	bool is_shut_down, has_exited;
};

/* Takes over MESSAGE. */
static void send_message(json_t *message)
{
	struct buffer body = { 0 };
	json_object_set_new(message, "jsonrpc", json_string("2.0"));
	append_json(&body, message, 0);
	printf("Content-Length: %zu\r\n\r\n%s", body.length, body.bytes);
	fflush(stdout);
	buffer_release(&body);
}

static void send_error(json_t *id, int code, const char *text)
{
	send_message(json_pack("{sO? s{si ss}}", "id", id, "error", "code", code, "message", text));
}

/* False once the input has ended, or has lost its framing. */
static bool read_body(struct buffer *body)
{
	static const char field[] = "Content-Length:";
	char line[LONGEST_HEADER];
	long length = -1;
	while (fgets(line, sizeof(line), stdin) && (line[strspn(line, "\r\n")] || length < 0))
		if (strncasecmp(line, field, strlen(field)) == 0)
			length = strtol(line + strlen(field), NULL, 10);
	buffer_truncate(body, 0);
	return length >= 0 && length <= LONGEST_BODY && !feof(stdin) &&
	       fread(buffer_extend(body, (size_t)length), 1, (size_t)length, stdin) ==
		       (size_t)length;
}

static const char *uri_in(const json_t *parameters)
{
	const char *uri = json_string_value(
		json_object_get(json_object_get(parameters, "textDocument"), "uri"));
	return uri ? uri : "";
}

/* Its source is NULL, with *WHY set, for what is not open or cannot be a script. */
static struct analysis start_analysis(struct server *server, const char *uri, const char **why)
{
	struct arena *arena = arena_create();
	const json_t *text = json_object_get(server->texts, uri);
	*why = "the document is not open";
	return (struct analysis){ arena, &server->session, server->settings, uri,
				  text ? source_from_text(arena, basename(uri),
							  json_string_value(text),
							  json_string_length(text), why)
				       : NULL };
}

static void publish(const char *uri, json_t *version, json_t *diagnostics)
{
	send_message(json_pack("{ss s{ss sO* so}}", "method", "textDocument/publishDiagnostics",
			       "params", "uri", uri, "version",
			       json_is_integer(version) ? version : NULL, "diagnostics",
			       diagnostics));
}

static void publish_changes(struct server *server)
{
	const char *uri, *why;
	json_t *version;
	json_object_foreach(server->changed, uri, version)
	{
		struct analysis analysis = start_analysis(server, uri, &why);
		const char *suffix = strrchr(uri, '.'), *nothing = "";
		if (suffix && strcmp(suffix, ".stpm") == 0)
			publish(uri, version, json_array());
		else if (analysis.source)
			publish(uri, version, diagnose_document(&analysis));
		else
			publish(uri, version,
				json_pack("[{so so}]", "range", range_of(nothing, nothing, nothing),
					  "message", json_of_text(why)));
		arena_destroy(analysis.arena);
	}
	json_object_clear(server->changed);
}

static void take_text(struct server *server, const json_t *parameters, json_t *text)
{
	json_t *version = json_object_get(json_object_get(parameters, "textDocument"), "version");
	if (!json_is_string(text))
		return;
	json_object_set(server->texts, uri_in(parameters), text);
	json_object_set(server->changed, uri_in(parameters), version ? version : json_null());
}

static void take_notification(struct server *server, const char *method, const json_t *parameters)
{
	const json_t *changes = json_object_get(parameters, "contentChanges");
	if (strcmp(method, "textDocument/didOpen") == 0) {
		take_text(server, parameters,
			  json_object_get(json_object_get(parameters, "textDocument"), "text"));
	} else if (strcmp(method, "textDocument/didChange") == 0) {
		take_text(server, parameters,
			  json_object_get(json_array_get(changes, json_array_size(changes) - 1),
					  "text"));
	} else if (strcmp(method, "textDocument/didClose") == 0) {
		json_object_del(server->texts, uri_in(parameters));
		json_object_del(server->changed, uri_in(parameters));
		publish(uri_in(parameters), NULL, json_array());
	}
	server->has_exited = strcmp(method, "exit") == 0;
}

static json_t *answer_at_place(struct server *server, request_handler *answer,
			       const json_t *parameters)
{
	const char *why;
	struct analysis analysis = start_analysis(server, uri_in(parameters), &why);
	json_t *result = json_null();
	if (analysis.source) {
		const char *text = analysis.source->text;
		struct cursor cursor =
			cursor_at(analysis.arena, text,
				  text_at_position(text, json_object_get(parameters, "position")));
		result = answer(&analysis, &cursor);
	}
	arena_destroy(analysis.arena);
	return result;
}

/* Returns NULL for an unknown method. */
static json_t *take_request(struct server *server, const char *method, const json_t *parameters)
{
	if (strcmp(method, "initialize") == 0)
		return json_pack("{s{si sb sb s{s[sssss]}} s{ss}}", "capabilities",
				 "textDocumentSync", SYNCHRONIZE_WHOLE_TEXTS, "hoverProvider", true,
				 "definitionProvider", true, "completionProvider",
				 "triggerCharacters", ".", "$", "@", ">", "\"", "serverInfo",
				 "name", "bpftap");
	if (strcmp(method, "textDocument/completion") == 0)
		return answer_at_place(server, complete, parameters);
	if (strcmp(method, "textDocument/hover") == 0)
		return answer_at_place(server, hover, parameters);
	if (strcmp(method, "textDocument/definition") == 0)
		return answer_at_place(server, find_definition, parameters);
	if (strcmp(method, "shutdown") != 0)
		return NULL;
	publish_changes(server);
	server->is_shut_down = true;
	return json_null();
}

static void take_message(struct server *server, const struct buffer *body)
{
	json_error_t error;
	json_t *message = json_loadb(buffer_text(body), body->length, JSON_ALLOW_NUL, &error);
	json_t *id = json_object_get(message, "id"), *result;
	const json_t *parameters = json_object_get(message, "params");
	const char *method = json_string_value(json_object_get(message, "method"));
	if (!message)
		send_error(NULL, ERROR_NOT_JSON, "the message is not JSON");
	else if (method && !id)
		take_notification(server, method, parameters);
	else if (method && (result = take_request(server, method, parameters)))
		send_message(json_pack("{sO so}", "id", id, "result", result));
	else if (method)
		send_error(id, ERROR_NO_SUCH_METHOD, "there is no such method");
	json_decref(message);
}

bool serve_language(struct arena *arena, const struct settings *settings)
{
	struct server server = { { arena, .is_passive = true },
				 settings,
				 .texts = json_object(),
				 .changed = json_object() };
	struct buffer body = { 0 };
	unsetenv("DEBUGINFOD_URLS");
	/* Unbuffered, so that poll() knows whether more has been typed; the analysis then waits. */
	setvbuf(stdin, NULL, _IONBF, 0);
	while (!server.has_exited && read_body(&body)) {
		take_message(&server, &body);
		if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) == 0)
			publish_changes(&server);
	}
	publish_changes(&server);
	buffer_release(&body);
	json_decref(server.texts);
	json_decref(server.changed);
	return server.is_shut_down;
}
