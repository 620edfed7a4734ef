// SPDX-License-Identifier: GPL-2.0
/* Any file either loads into a config that keeps its promises, or is refused with a line. */
#include <assert.h>

#include "config/tests/scratch.h"

#include "common/tests/fuzzer.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct config *config;
	char error[256];

	if (!*conf_path)
		scratch_make();
	/* A slash could point key-file at something outside the scratch directory. */
	if (memchr(data, '/', size))
		return -1;
	write_file(conf_path, data, size);
	config = config_load(conf_path, error, sizeof(error));
	if (!config) {
		assert(strtoul(error + strlen(conf_path) + 1, nullptr, 10) > 0);
		return 0;
	}
	assert(config->id && config->key_len && config->n_peers < MAX_PES);
	for (u32 i = 0; i < config->n_groups; i++) {
		const struct group_config *group = &config->groups[i];

		assert(*group->bond && group->n_paths && group->n_paths <= MAX_ICLS);
		assert(!i || group[-1].id < group->id);
	}
	config_free(config);
	return 0;
}
