// SPDX-License-Identifier: GPL-2.0
/* No guest has a switch chip, so the selftests cannot show this. */
#include <kunit/test.h>
#include <linux/rtnetlink.h>

#include "netdev.h"

static int report_switch_id(struct net_device *dev, struct netdev_phys_item_id *id)
{
	id->id_len = 1;
	return 0;
}

static struct net_device *offloaded;

/* As the drivers of lan966x, ocelot and the like do. */
static int offload_flags(struct notifier_block *nb, unsigned long event, void *ptr)
{
	struct switchdev_notifier_port_attr_info *info = ptr;

	if (event == SWITCHDEV_PORT_ATTR_SET && info->info.dev == offloaded)
		info->handled = true;
	return NOTIFY_DONE;
}

static void tells_a_switch_from_a_nic(struct kunit *test)
{
	static const struct net_device_ops with_id = { .ndo_get_port_parent_id = report_switch_id };
	static const struct device_type dsa = { .name = "dsa" };
	static const struct net_device_ops without_id;
	struct notifier_block driver = { .notifier_call = offload_flags };
	struct net_device *dev = alloc_etherdev(0);

	KUNIT_ASSERT_NOT_NULL(test, dev);
	KUNIT_ASSERT_EQ(test, register_switchdev_blocking_notifier(&driver), 0);
	rtnl_lock();
	dev->netdev_ops = &with_id;
	KUNIT_EXPECT_FALSE(test, mclag_is_switch_port(dev));
	offloaded = dev;
	KUNIT_EXPECT_TRUE(test, mclag_is_switch_port(dev));
	offloaded = NULL;
	SET_NETDEV_DEVTYPE(dev, &dsa);
	KUNIT_EXPECT_TRUE(test, mclag_is_switch_port(dev));
	SET_NETDEV_DEVTYPE(dev, NULL);
	netdev_set_netns_immutable(dev);
	KUNIT_EXPECT_TRUE(test, mclag_is_switch_port(dev));
	dev->netdev_ops = &without_id;
	KUNIT_EXPECT_FALSE(test, mclag_is_switch_port(dev));
	rtnl_unlock();
	unregister_switchdev_blocking_notifier(&driver);
	free_netdev(dev);
}

static struct kunit_case port_cases[] = {
	KUNIT_CASE(tells_a_switch_from_a_nic),
	{}
};

static struct kunit_suite port_suite = { .name = "mclag_port", .test_cases = port_cases };

kunit_test_suite(port_suite);
