// SPDX-License-Identifier: GPL-2.0
/* No guest has a switch chip, so the selftests cannot show this. */
#include <kunit/test.h>

#include "private.h"

static int report_switch_id(struct net_device *dev, struct netdev_phys_item_id *id)
{
	id->id_len = 1;
	return 0;
}

static void tells_a_switch_from_a_nic(struct kunit *test)
{
	static const struct net_device_ops with_id = { .ndo_get_port_parent_id = report_switch_id };
	static const struct device_type dsa = { .name = "dsa" };
	static const struct net_device_ops without_id;
	struct net_device *dev = alloc_etherdev(0);

	KUNIT_ASSERT_NOT_NULL(test, dev);
	dev->netdev_ops = &with_id;
	KUNIT_EXPECT_FALSE(test, mclag_is_switch_port(dev));
	SET_NETDEV_DEVTYPE(dev, &dsa);
	KUNIT_EXPECT_TRUE(test, mclag_is_switch_port(dev));
	SET_NETDEV_DEVTYPE(dev, NULL);
	netdev_set_netns_immutable(dev);
	KUNIT_EXPECT_TRUE(test, mclag_is_switch_port(dev));
	dev->netdev_ops = &without_id;
	KUNIT_EXPECT_FALSE(test, mclag_is_switch_port(dev));
	free_netdev(dev);
}

static struct kunit_case port_cases[] = {
	KUNIT_CASE(tells_a_switch_from_a_nic),
	{}
};

static struct kunit_suite port_suite = { .name = "mclag_port", .test_cases = port_cases };

kunit_test_suite(port_suite);
