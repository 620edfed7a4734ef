// SPDX-License-Identifier: GPL-2.0
/* JSON as text, in the manner of iproute2, and tables. */
#include "ctl/ctl.h"

constexpr int LINE_WIDTH = 72;

void print_json(struct json_object *value)
{
	puts(options.pretty ? json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY |
							     JSON_C_TO_STRING_SPACED |
							     JSON_C_TO_STRING_NOSLASHESCAPE) :
			      json_text(value));
}

static int print_keyword(const char *key, size_t len)
{
	for (size_t i = 0; i < len; i++)
		putchar(key[i] == '_' ? '-' : key[i]);
	return (int)len;
}

static int print_scalar(struct json_object *value)
{
	const char *text = json_object_get_string(value);
	int width = 0;

	if (json_object_is_type(value, json_type_boolean))
		return printf(" %s", json_object_get_boolean(value) ? "on" : "off");
	if (!json_object_is_type(value, json_type_array))
		return printf(strchr(text, ' ') ? " \"%s\"" : " %s", text);
	json_for_each(item, value)
		width += printf("%c%s", width ? ',' : ' ', json_object_get_string(item));
	return width;
}

static bool is_nested(struct json_object *value)
{
	return json_object_is_type(json_at(value, 0) ?: value, json_type_object);
}

static bool is_empty(struct json_object *value)
{
	return json_object_is_type(value, json_type_array) && !json_length(value);
}

/* If @named, the first value names the object and needs no keyword. */
static void print_line(struct json_object *object, bool named, const char *indent)
{
	int width = 0;

	json_object_object_foreach(object, key, value) {
		if (is_nested(value) || is_empty(value))
			continue;
		if (width > LINE_WIDTH)
			width = printf("\n%s", indent);
		if (!named)
			width += printf(" ") + print_keyword(key, strlen(key));
		width += print_scalar(value);
		named = false;
	}
	putchar('\n');
}

void print_object(struct json_object *object, const char *title)
{
	fputs(title, stdout);
	print_line(object, true, "   ");
	json_object_object_foreach(object, key, value) {
		if (json_object_is_type(value, json_type_object)) {
			printf("    %s", key);
			print_line(value, false, "       ");
		} else if (is_nested(value)) {
			/* A list's key is a plural. */
			json_for_each(item, value) {
				printf("    ");
				print_keyword(key, strlen(key) - 1);
				print_line(item, true, "       ");
			}
		}
	}
}

int print_list(struct json_object *array, const char *title)
{
	if (options.json)
		print_json(array);
	else
		json_for_each(object, array)
			print_object(object, title);
	return EXIT_SUCCESS;
}

void table_row(struct table *table, enum health health, const char *fmt, ...)
{
	char row[1024] = { (char)('0' + health) };
	const char *cell = row + 1;
	va_list args;

	va_start(args, fmt);
	vsnprintf(row + 1, sizeof(row) - 1, fmt, args);
	va_end(args);

	for (int i = 0; i < TABLE_COLUMNS && strchr(cell, '\t'); i++) {
		table->widths[i] = MAX(table->widths[i], (int)strcspn(cell, "\t"));
		cell = strchr(cell, '\t') + 1;
	}
	if (!table->rows)
		table->rows = json_object_new_array();
	json_object_array_add(table->rows, json_object_new_string(row));
}

void table_print(struct table *table)
{
	static const char *const colors[] = { "\033[32m", "\033[33m", "\033[31m", "" };

	json_for_each(row, table->rows) {
		const char *cell = json_object_get_string(row);
		enum health health = *cell++ - '0';

		fputs(options.color ? colors[health] : "", stdout);
		for (int i = 0; i < TABLE_COLUMNS && strchr(cell, '\t'); i++) {
			int len = (int)strcspn(cell, "\t");

			printf("%-*.*s", cell[len + 1] ? table->widths[i] + 2 : 0, len, cell);
			cell += len + 1;
		}
		printf("%s%s\n", cell, options.color ? "\033[0m" : "");
	}
	json_object_put(table->rows);
	*table = (struct table){};
}
