// SPDX-License-Identifier: GPL-2.0
#include "common/json.h"
#include "common/log.h"

struct json_object *json_set(struct json_object *object, const char *key,
			     struct json_object *value)
{
	json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
	return value;
}

void json_set_str(struct json_object *object, const char *key, const char *text)
{
	char clean[256];

	if (!text || !*text)
		return;
	copy_text(clean, sizeof(clean), text);
	sanitize(clean);
	json_set(object, key, json_object_new_string(clean));
}

void json_set_mac(struct json_object *object, const char *key, const u8 *mac)
{
	char text[MAC_TEXT_SIZE];

	json_set(object, key, json_object_new_string(mac_text(text, mac)));
}

struct json_object *json_append(struct json_object *array)
{
	struct json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

struct json_object *json_get(const struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

const char *json_str(const struct json_object *object, const char *key)
{
	return json_object_get_string(json_get(object, key)) ?: "";
}

size_t json_length(const struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

struct json_object *json_at(const struct json_object *array, size_t index)
{
	return index < json_length(array) ? json_object_array_get_idx(array, index) : nullptr;
}

struct json_object *json_next(const struct json_object *array, size_t *index)
{
	return json_at(array, (*index)++);
}

const char *json_text(struct json_object *object)
{
	return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}
