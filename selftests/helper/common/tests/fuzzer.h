/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_FUZZER_H
#define MCLAG_FUZZER_H

#include "common/util.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif
