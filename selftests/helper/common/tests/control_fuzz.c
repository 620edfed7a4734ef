// SPDX-License-Identifier: GPL-2.0
/* A request on the control socket, and the same bytes as text in an answer. */
#include <assert.h>

#include "common/control.h"
#include "common/json.h"
#include "common/tests/fuzzer.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct request_args args;
	enum request request = request_parse((const char *)data, size, &args);
	struct json_object *answer = json_object_new_object(), *parsed;
	char *text = strndup((const char *)data, size);

	assert(request == REQUEST_UNKNOWN ||
	       !strncmp(text, request_names[request], strlen(request_names[request])));

	json_set_str(answer, "text", text);
	for (const char *c = json_text(answer); *c; c++)
		assert(*c >= ' ' && *c <= '~');
	parsed = json_tokener_parse(json_text(answer));
	assert(json_object_equal(answer, parsed));

	json_object_put(parsed);
	json_object_put(answer);
	free(text);
	return 0;
}
