/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MCLAG_EVENTS_H
#define MCLAG_EVENTS_H

int mclag_events_init(void);
void mclag_events_exit(void);

#endif
