// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../mclag/mark.c"

#define ADDRESSES	"\2\0\0\0\0\1\2\0\0\0\0\2"
#define PAYLOAD		"\x08\x00payload"

static const u8 plain[] = ADDRESSES PAYLOAD;

/* With no headroom, so that marking has to make some. */
static struct sk_buff *frame(struct kunit *test, const u8 *bytes, size_t len)
{
	struct sk_buff *skb = alloc_skb(len, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_put_data(skb, bytes, len);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	return skb;
}

/* As it reaches the ingress hook. */
static struct sk_buff *receive(struct sk_buff *skb)
{
	skb->protocol = eth_hdr(skb)->h_proto;
	__skb_pull(skb, ETH_HLEN);
	return skb;
}

static void expect_bytes(struct kunit *test, const struct sk_buff *skb, const u8 *bytes, size_t len)
{
	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_ASSERT_EQ(test, skb->len, len);
	KUNIT_EXPECT_MEMEQ(test, skb->data, bytes, len);
}

static void marks_a_frame_in_a_vlan(struct kunit *test)
{
	static const u8 wire[] = ADDRESSES "\x81\x00\xab\xcd\x81\x00\x30\x14" PAYLOAD;
	struct mclag_mark back, mark = { .group = 0xabcd, .vid = 20, .hops = 3, .priority = 10 };
	struct sk_buff *skb = frame(test, plain, sizeof(plain));

	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 0xa014);
	skb = mclag_skb_mark(skb, &mark);
	expect_bytes(test, skb, wire, sizeof(wire));
	KUNIT_EXPECT_EQ(test, ntohs(skb->vlan_proto), 0x88a8);
	KUNIT_EXPECT_EQ(test, skb_vlan_tag_get(skb), 0xafff);
	KUNIT_EXPECT_EQ(test, *skb_network_header(skb), 'p');

	skb = mclag_skb_unmark(receive(skb), &back);
	expect_bytes(test, skb, plain, sizeof(plain));
	KUNIT_EXPECT_MEMEQ(test, &back, &mark, sizeof(mark));
	KUNIT_EXPECT_FALSE(test, skb_vlan_tag_present(skb));
	kfree_skb(skb);
}

static void keeps_a_plain_bridges_tag(struct kunit *test)
{
	static const u8 wire[] = ADDRESSES "\x81\0\0\1\x81\0\x10\0\x88\xa8\0\7" PAYLOAD;
	struct sk_buff *skb = frame(test, plain, sizeof(plain));
	struct mclag_mark mark = { .group = 1, .hops = 1 };

	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021AD), 7);
	skb = mclag_skb_mark(skb, &mark);
	expect_bytes(test, skb, wire, sizeof(wire));

	skb = mclag_skb_unmark(receive(skb), &mark);
	expect_bytes(test, skb, plain, sizeof(plain));
	KUNIT_EXPECT_EQ(test, ntohs(skb->vlan_proto), 0x88a8);
	KUNIT_EXPECT_EQ(test, skb_vlan_tag_get(skb), 7);
	kfree_skb(skb);
}

static void leaves_clones_alone(struct kunit *test)
{
	struct sk_buff *skb = frame(test, plain, sizeof(plain));
	struct mclag_mark mark = { .group = 1, .hops = 1 };

	KUNIT_ASSERT_EQ(test, skb_cow_head(skb, 32), 0);
	kfree_skb(mclag_skb_mark(skb_clone(skb, GFP_KERNEL), &mark));
	expect_bytes(test, skb, plain, sizeof(plain));
	kfree_skb(skb);
}

static void refuses_what_is_no_mark(struct kunit *test)
{
	static const u8 good[22] = ADDRESSES "\x81\0\0\1\x81\0\x10\x01\x08";
	static const u8 bad[][22] = {
		ADDRESSES "\x08\0\0\1\x81\0\x10\x01\x08",
		ADDRESSES "\x81\0\0\1\x08\0\x10\x01\x08",
		ADDRESSES "\x81\0\0\1\x81\0\x1f\xff\x08",
	};
	struct mclag_mark mark;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_NULL(test, mclag_skb_unmark(receive(frame(test, bad[i], 22)), &mark));
	for (i = ETH_HLEN; i < sizeof(good); i++)
		KUNIT_EXPECT_NULL(test, mclag_skb_unmark(receive(frame(test, good, i)), &mark));
}

static void spots_a_forgery_by_its_first_tag(struct kunit *test)
{
	static const u8 forged[] = ADDRESSES "\x88\xa8\xef\xff" PAYLOAD;
	struct sk_buff *skb = frame(test, forged, sizeof(forged));

	KUNIT_EXPECT_TRUE(test, mclag_skb_looks_marked(skb));
	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 10);
	KUNIT_EXPECT_FALSE(test, mclag_skb_looks_marked(skb));
	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021AD), 0xfff);
	KUNIT_EXPECT_TRUE(test, mclag_skb_looks_marked(skb));
	kfree_skb(skb);
}

static struct kunit_case mark_cases[] = {
	KUNIT_CASE(marks_a_frame_in_a_vlan),
	KUNIT_CASE(keeps_a_plain_bridges_tag),
	KUNIT_CASE(leaves_clones_alone),
	KUNIT_CASE(refuses_what_is_no_mark),
	KUNIT_CASE(spots_a_forgery_by_its_first_tag),
	{}
};

static struct kunit_suite mark_suite = { .name = "mclag_mark", .test_cases = mark_cases };

kunit_test_suite(mark_suite);
