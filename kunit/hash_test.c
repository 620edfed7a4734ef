// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "hash.h"

#define ADDRESSES	"\2\0\0\0\0\1\2\0\0\0\0\2"
#define SIXTEEN		"\x20\x01\x0d\xb8one host...."
#define PORTS		"\x27\x10\0\x09"

/* Offsets in the frame. */
#define IP4_FRAGMENT	21
#define IP4_PROTOCOL	23

static const u8 udp4[] = ADDRESSES "\x08\0\x45\0\0\x1c\0\0\0\0\x40\x11\0\0"
			 "\xc0\0\2\1\xc0\0\2\2" PORTS;
static const u8 tcp6[] = ADDRESSES "\x86\xdd\x60\0\0\0\0\x14\x06\x40" SIXTEEN SIXTEEN PORTS;

/* Of the first @len bytes, with the lowest bit of byte @flip changed. */
static u32 hash_of(struct kunit *test, const u8 *bytes, size_t len, size_t flip)
{
	struct sk_buff *skb = alloc_skb(len, GFP_KERNEL);
	u32 hash;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_put_data(skb, bytes, len);
	skb->data[flip] ^= 1;
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	hash = mclag_hash_ports(skb);
	kfree_skb(skb);
	return hash;
}

/* Addresses and ports are the last @counted bytes. */
static void check_flow(struct kunit *test, const u8 *bytes, size_t len, size_t counted)
{
	u32 hash = hash_of(test, bytes, len, 0);
	size_t i;

	KUNIT_EXPECT_NE(test, hash, 0);
	KUNIT_EXPECT_EQ(test, hash_of(test, bytes, len, ETH_HLEN + 3), hash);
	for (i = len - counted; i < len; i++)
		KUNIT_EXPECT_NE(test, hash_of(test, bytes, len, i), hash);
	for (i = ETH_HLEN; i < len; i++)
		KUNIT_EXPECT_EQ(test, hash_of(test, bytes, i, 0), 0);
}

static void tells_flows_apart(struct kunit *test)
{
	check_flow(test, udp4, sizeof(udp4) - 1, 12);
	check_flow(test, tcp6, sizeof(tcp6) - 1, 36);
}

static void leaves_the_rest_to_the_dissector(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, hash_of(test, udp4, sizeof(udp4), IP4_FRAGMENT), 0);
	KUNIT_EXPECT_EQ(test, hash_of(test, udp4, sizeof(udp4), IP4_PROTOCOL), 0);
	KUNIT_EXPECT_EQ(test, hash_of(test, udp4, sizeof(udp4), ETH_HLEN - 1), 0);
}

static struct kunit_case hash_cases[] = {
	KUNIT_CASE(tells_flows_apart),
	KUNIT_CASE(leaves_the_rest_to_the_dissector),
	{}
};

static struct kunit_suite hash_suite = { .name = "mclag_hash", .test_cases = hash_cases };

kunit_test_suite(hash_suite);
