// SPDX-License-Identifier: GPL-2.0
/* A session's life, and what it tells its owner. */
#include <stdarg.h>
#include <stdio.h>

#include "common/log.h"
#include "ldp/session.h"

void session_init(struct session *s, const struct config *config, const struct peer_config *peer,
		  const struct session_ops *ops, void *ctx, u64 now)
{
	*s = (struct session){
		.config = config,
		.peer = *peer,
		.ops = ops,
		.ctx = ctx,
		.hmac = hmac_new(config->key, config->key_len),
		.now = now,
		.pdu = WRITER(s->pdu_data),
		.output = must(evbuffer_new()),
	};
}

void session_destroy(struct session *s)
{
	EVP_MAC_CTX_free(s->hmac);
	evbuffer_free(s->output);
}

void session_error(struct session *s, const char *fmt, ...)
{
	char text[sizeof(s->last_error)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (!strcmp(text, s->last_error))
		return;
	memcpy(s->last_error, text, sizeof(text));
	log_limited("peer %s: %s", s->peer.name, text);
}

void session_announce(struct session *s)
{
	bool up = s->app == APP_OPERATIONAL;

	if (up == s->announced)
		return;
	s->announced = up;
	if (up)
		*s->last_error = '\0';
	s->ops->changed(s->ctx, s->peer.id, up);
}

void session_describe(const struct session *s, struct session_status *status)
{
	static const char * const ldp[] = {
		"nonexistent", "initialized", "opensent", "openrec", "operational"
	};
	static const char * const iccp[] = {
		"nonexistent", "capsent", "caprec", "connecting", "operational"
	};
	static const char * const app[] = {
		"nonexistent", "reset", "connsent", "connecting", "operational"
	};

	*status = (struct session_status){
		.ldp = ldp[s->ldp],
		.iccp = iccp[s->iccp],
		.application = app[s->app],
		.last_error = s->last_error,
		.up = s->app == APP_OPERATIONAL,
		.counters = s->counters,
	};
}
