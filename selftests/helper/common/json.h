/* SPDX-License-Identifier: GPL-2.0 */
/* Short names for json-c. Reading something absent gives 0, "" or nothing. */
#ifndef MCLAG_JSON_H
#define MCLAG_JSON_H

#include <json-c/json.h>

#include "common/util.h"

/* @key must outlive @object. Returns @value. */
struct json_object *json_set(struct json_object *object, const char *key,
			     struct json_object *value);

#define json_set_uint(o, key, v)	json_set(o, key, json_object_new_uint64(v))
#define json_set_bool(o, key, v)	json_set(o, key, json_object_new_boolean(!!(v)))
#define json_set_object(o, key)		json_set(o, key, json_object_new_object())
#define json_set_array(o, key)		json_set(o, key, json_object_new_array())

/* Leaves out nullptr and "". Device names may hold any bytes, so it sanitizes. */
void json_set_str(struct json_object *object, const char *key, const char *text);
void json_set_mac(struct json_object *object, const char *key, const u8 *mac);

/* Appends a new object to @array. */
struct json_object *json_append(struct json_object *array);

struct json_object *json_get(const struct json_object *object, const char *key);
const char *json_str(const struct json_object *object, const char *key);
size_t json_length(const struct json_object *array);

#define json_uint(o, key)	json_object_get_uint64(json_get(o, key))
#define json_bool(o, key)	json_object_get_boolean(json_get(o, key))

/* Returns @array's element @index, or nullptr past its end. */
struct json_object *json_at(const struct json_object *array, size_t index);

/* Steps @index through @array; returns nullptr past its end. */
struct json_object *json_next(const struct json_object *array, size_t *index);

/* Declares @item. The compound literal is its index, and lives as long as it. */
#define json_for_each(item, array)							\
	for (struct json_object *(item), *item##_index = (void *)&(size_t){ 0 };	\
	     ((item) = json_next(array, (size_t *)item##_index));)

/* One line, valid while @object is. */
const char *json_text(struct json_object *object);

#endif
