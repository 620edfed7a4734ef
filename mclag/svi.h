/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_SVI_H
#define MCLAG_SVI_H

#include "main.h"

void mclag_svis_sync(struct mclag_net *mn);

#endif
