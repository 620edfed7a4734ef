/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_PROMISC_H
#define MCLAG_PROMISC_H

#include "main.h"
#include "netdev.h"

void mclag_promisc_keep(struct net_device *port);
void mclag_promisc_release(struct net_device *port);
void mclag_promisc_release_all(struct mclag_net *mn);

#endif
