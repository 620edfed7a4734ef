/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_PARSE_H
#define MCLAG_PARSE_H

#include "common/config.h"

/* Reads the file and its key. On failure: nullptr, and "FILE:LINE: cause" in @error. */
[[nodiscard]] struct config *config_load(const char *path, char *error, size_t size);
void config_free(struct config *config);

#endif
