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

static const struct mclag_mark for_group = {
	.kind = MCLAG_KIND_GROUP, .hops = 3, .group = 0xabcd, .tci = 0xa014,
};

#define MARK	"\x88\xb6\2\0\3\0\xab\xcd\0\0\xa0\x14"

static void marks_behind_the_outer_tag(struct kunit *test)
{
	static const u8 wire[] = ADDRESSES MARK PAYLOAD;
	struct sk_buff *skb = frame(test, plain, sizeof(plain));
	struct mclag_mark back = {};

	__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), 0xa014);
	KUNIT_ASSERT_TRUE(test, mclag_skb_mark(skb, &for_group));
	expect_bytes(test, skb, wire, sizeof(wire));
	KUNIT_EXPECT_EQ(test, ntohs(skb->protocol), MCLAG_MARK_PROTO);
	KUNIT_EXPECT_EQ(test, skb_vlan_tag_get(skb), 0xa014);

	KUNIT_ASSERT_TRUE(test, mclag_skb_unmark(receive(skb), &back));
	KUNIT_ASSERT_TRUE(test, mclag_skb_turn_round(skb));
	expect_bytes(test, skb, plain, sizeof(plain));
	KUNIT_EXPECT_EQ(test, ntohs(skb->protocol), ETH_P_IP);
	KUNIT_EXPECT_EQ(test, back.hops, for_group.hops);
	KUNIT_EXPECT_EQ(test, back.group, for_group.group);
	KUNIT_EXPECT_EQ(test, back.tci, for_group.tci);
	kfree_skb(skb);
}

static void finishes_the_checksum_first(struct kunit *test)
{
	static const u8 unsummed[] = ADDRESSES "\x08\0\0\0\x12\x34";
	static const u8 wire[] = ADDRESSES MARK "\x08\0\xed\xcb\x12\x34";
	struct sk_buff *skb = frame(test, unsummed, sizeof(unsummed));

	KUNIT_ASSERT_TRUE(test, skb_partial_csum_set(skb, ETH_HLEN, 0));
	KUNIT_ASSERT_TRUE(test, mclag_skb_mark(skb, &for_group));
	expect_bytes(test, skb, wire, sizeof(wire));
	KUNIT_EXPECT_TRUE(test, skb->ip_summed == CHECKSUM_NONE);
	kfree_skb(skb);
}

static void leaves_clones_alone(struct kunit *test)
{
	struct sk_buff *clone, *skb = frame(test, plain, sizeof(plain));

	KUNIT_ASSERT_EQ(test, skb_cow_head(skb, 32), 0);
	clone = skb_clone(skb, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, mclag_skb_mark(clone, &for_group));
	expect_bytes(test, skb, plain, sizeof(plain));
	kfree_skb(clone);
	kfree_skb(skb);
}

static bool unmarks(struct kunit *test, const u8 *bytes, size_t len)
{
	struct sk_buff *skb = receive(frame(test, bytes, len));
	struct mclag_mark mark;
	bool valid = mclag_skb_unmark(skb, &mark);

	kfree_skb(skb);
	return valid;
}

static void refuses_what_is_no_mark(struct kunit *test)
{
	static const u8 good[] = ADDRESSES MARK "\x08";
	static const struct {
		u8 offset, value;
	} flaws[] = { { 0, 1 }, { 0, 3 }, { 1, MCLAG_KIND_ADVERT + 1 }, { 2, 16 }, { 7, 1 } };
	u8 bad[sizeof(good)];
	size_t i;

	KUNIT_EXPECT_TRUE(test, unmarks(test, good, sizeof(good)));
	for (i = ETH_HLEN; i < sizeof(good); i++)
		KUNIT_EXPECT_FALSE(test, unmarks(test, good, i));
	for (i = 0; i < ARRAY_SIZE(flaws); i++) {
		memcpy(bad, good, sizeof(bad));
		bad[ETH_HLEN + flaws[i].offset] = flaws[i].value;
		KUNIT_EXPECT_FALSE(test, unmarks(test, bad, sizeof(bad)));
	}
}

#define looks_marked(test, bytes) is_forgery(test, bytes, sizeof(bytes) - 1)

static bool is_forgery(struct kunit *test, const char *bytes, size_t len)
{
	struct sk_buff *skb = frame(test, bytes, len);
	bool marked = mclag_skb_looks_marked(skb);

	kfree_skb(skb);
	return marked;
}

static void spots_a_forgery(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, looks_marked(test, ADDRESSES PAYLOAD));
	KUNIT_EXPECT_FALSE(test, looks_marked(test, ADDRESSES "\x81\0\0\7" PAYLOAD));
	KUNIT_EXPECT_TRUE(test, looks_marked(test, ADDRESSES MARK));
	KUNIT_EXPECT_TRUE(test, looks_marked(test, ADDRESSES "\x88\xb6\2\4"));
	KUNIT_EXPECT_TRUE(test, looks_marked(test, ADDRESSES "\x81\0\0\7" MARK));
	KUNIT_EXPECT_TRUE(test, looks_marked(test, ADDRESSES "\x88\xa8\0\0" MARK));
	KUNIT_EXPECT_TRUE(test, looks_marked(test, "\3mclag\2\0\0\0\0\2" PAYLOAD));
}

static struct kunit_case mark_cases[] = {
	KUNIT_CASE(marks_behind_the_outer_tag),
	KUNIT_CASE(finishes_the_checksum_first),
	KUNIT_CASE(leaves_clones_alone),
	KUNIT_CASE(refuses_what_is_no_mark),
	KUNIT_CASE(spots_a_forgery),
	{}
};

static struct kunit_suite mark_suite = { .name = "mclag_mark", .test_cases = mark_cases };

kunit_test_suite(mark_suite);
