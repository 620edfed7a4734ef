// SPDX-License-Identifier: GPL-2.0
#include "domain/tests/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	return fuzz(MSG_RELAY, READER(data, size));
}
