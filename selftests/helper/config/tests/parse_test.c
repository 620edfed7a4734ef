// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <setjmp.h>
#include <sys/stat.h>

#include "config/tests/scratch.h"

#include <cmocka.h>

/* Five lines, and four. */
#define NODE	"[node]\nid=2\naddress=192.0.2.2\nsystem-mac=02:5e:00:00:00:01\nkey-file=key\n"
#define PEER	"[peer pe1]\nid=1\naddress=192.0.2.1\nicl=to1\n"
#define FAR	"[peer far]\nid=9\nbackup-address=198.51.100.9\n"

static char error[512];

static struct config *load(const char *text)
{
	write_file(conf_path, text, strlen(text));
	return config_load(conf_path, error, sizeof(error));
}

static struct config *accepted(const char *text)
{
	struct config *config = load(text);

	if (!config)
		fail_msg("%s", error);
	return config;
}

static void assert_error(unsigned int line, const char *cause)
{
	char place[128];

	snprintf(place, sizeof(place), "%s:%u: ", conf_path, line);
	if (strstr(error, place) != error || !strstr(error, cause))
		fail_msg("'%s' is not '%s' on line %u", error, cause, line);
}

static void refused(const char *text, unsigned int line, const char *cause)
{
	if (load(text))
		fail_msg("accepted, despite '%s'", cause);
	assert_error(line, cause);
}

static void indented_example_loads_with_defaults(void **state)
{
	struct config *c = accepted("    [node]\n"
		"    id = 2                          ; Originator-PE-ID; the lowest id wins\n"
		"    address = 192.0.2.2             ; LDP transport address\n"
		"    system-mac = 02:5e:00:00:00:01\n"
		"    key-file = key       ; a line of text, mode 0600\n\n"
		"    [peer pe1]\n    id = 1\n    address = 192.0.2.1\n    icl = to1\n"
		"    backup-address = 198.51.100.1   ; second liveness path\n\n"
		"    [peer pe3]\n    id = 3\n    address = 192.0.2.3\n    icl = to3\n"
		"    encap = mark                    ; or none\n\n"
		"    [group 7]\n    bond = g7\n    path = pe3, pe1   ; primary ICL first\n"
		"    [group 1]\n    bond = g1\n");
	const struct group_config first = {
		.id = 1, .bond = "g1", .path = { 1, 3 }, .n_paths = 2, .min_links = 1,
		.hold_time = 1000, .damp_penalty = 5000, .damp_flaps = 3, .damp_max = 10000,
	};
	const u32 got[] = {
		c->id, c->priority, c->heartbeat, c->backup_port, c->boot_timeout, c->hop_limit,
		c->liveness_interval, c->liveness_misses, c->revert_hold, c->relay_damp_penalty,
		c->relay_damp_max, c->rate_limit, c->tlv_connect, c->tlv_type[MSG_MAC],
		c->n_peers, c->n_groups, c->groups[1].path[0], c->groups[1].path[1],
	};
	const u32 want[] = {
		2, 32768, 25, 6460, 10000, 8, 1000, 3, 3000, 2000, 10000, 20000, 0x3DF0, 0x3DF5,
		2, 2, 3, 1,
	};

	assert_memory_equal(got, want, sizeof(want));
	assert_memory_equal(c->groups, &first, offsetof(struct group_config, lacp_fallback));
	assert_memory_equal(c->system_mac, "\x02\x5e\0\0\0\x01", ETH_ALEN);
	assert_string_equal(inet_ntoa(c->peers[0].backup_address), "198.51.100.1");
	assert_true(*c->name);
	config_free(c);
}

static void reads_as_people_save_it(void **state)
{
	struct config *c = accepted("\xEF\xBB\xBF# pe2\r\n[ Group\t010 ]# first\r\n"
		"\tBOND = Bond0 # uplink\r\nPath = PE1\r\nHold-Time = 2 S\r\ndamp-max=70MS\r\n"
		"standby\xC2\xA0= Yes\r\n" NODE "[PEER Pe1]\r\nid=1\naddress=192.0.2.1\nicl=To1\n"
		"encap = NONE");

	assert_int_equal(c->groups->id, 10);
	assert_string_equal(c->groups->bond, "Bond0");
	assert_int_equal(c->groups->path[0], 1);
	assert_int_equal(c->groups->hold_time, 2000);
	assert_int_equal(c->groups->damp_max, 70);
	assert_true(c->groups->standby);
	assert_string_equal(c->peers->icl, "To1");
	assert_int_equal(c->peers->encap, MCLAG_ENCAP_NONE);
	config_free(c);
}

static void mistakes_are_named_with_their_line(void **state)
{
	static const struct {
		const char *text;
		unsigned int line;
		const char *cause;
	} cases[] = {
		{ "", 1, "no [node]" },
		{ "id = 1\n", 1, "before the first section" },
		{ "[node]\rid=1\r", 1, "CR alone" },
		{ "[node\n", 1, "must end with ']'" },
		{ "[node a]\n", 1, "takes no name" },
		{ "[node]\nid=1\n", 1, "lacks system-mac" },
		{ "[node]\nid=0\n", 2, "from 1 to 4294967295" },
		{ "[node]\nid=4294967296\n", 2, "from 1 to" },
		{ "[node]\nid=-1\n", 2, "whole number" },
		{ "[node]\nid=\n", 2, "id: no value" },
		{ "[node]\naddress=2001:db8::1\n", 2, "only IPv4" },
		{ "[node]\naddress=192.0.2.1/24\n", 2, "bare IPv4" },
		{ "[node]\naddress=224.0.0.2\n", 2, "unicast" },
		{ "[node]\nsystem-mac=01:00:00:00:00:01\n", 2, "unicast" },
		{ "[node]\nsystem-mac=0:0:0:0:0:0\n", 2, "not zero" },
		{ "[node]\nsystem-mac=02:00:00:00:00:01:02\n", 2, "not a MAC" },
		{ NODE "oops\nbad=1\n", 6, "expected 'key = value'" },
		{ NODE "colour=red\n", 6, "unknown key 'colour'" },
		{ NODE "ID=3\n", 6, "id is given twice" },
		{ NODE "[nodes]\n", 6, "unknown section" },
		{ NODE "[NODE]\n", 6, "already used on line 1" },
		{ NODE "heartbeat=9\n", 6, "from 10 to 10000 ms" },
		{ NODE "heartbeat=1.5s\n", 6, "not a time" },
		{ NODE "revert-hold=18446744073709552s\n", 6, "not from 0" },
		{ NODE "hop-limit=16\n", 6, "from 1 to 15" },
		{ NODE "tlv-mac=0x3df0\n", 1, "0x3DF0 is already used on line 6" },
		{ NODE "[peer]\n", 6, "needs a name" },
		{ NODE "[peer a]\n", 6, "lacks id" },
		{ NODE "[peer a]\nid=1\n", 6, "or a backup-address" },
		{ NODE "[peer a]\nid=1\nicl=x\n", 6, "in both [node] and [peer a]" },
		{ NODE "[peer a]\nid=1\naddress=192.0.2.1\n", 6, "needs an icl" },
		{ "[node]\nid=2\nsystem-mac=2:0:0:0:0:1\n" PEER, 4, "and [peer pe1]" },
		{ "[node]\nuplinks = a, b a\n", 2, "device a" },
		{ "[node]\nuplinks = ,\n", 2, "no device" },
		{ "[node]\nuplinks = a b c d e f g h i j k l m n o p q\n", 2, "at most 16" },
		{ NODE "[peer a]\nid=2\n", 7, "PE id 2 is already used on line 2" },
		{ NODE "[peer a]\nid=2050\n", 7, "modulo 2048" },
		{ NODE "[peer a]\naddress=192.0.2.2\n", 7, "already used on line 3" },
		{ NODE PEER "[peer PE1]\n", 10, "already used on line 6" },
		{ NODE PEER "backup-address=192.0.2.1\n", 10, "already used on line 8" },
		{ NODE PEER "encap=gre\n", 10, "neither mark nor none" },
		{ NODE PEER "encap=none\n" FAR, 10, "pair of PEs" },
		{ NODE PEER "[group 1]\n", 10, "lacks bond" },
		{ NODE PEER "[group 65536]\n", 10, "group id" },
		{ NODE PEER "[group 1]\nbond=to1\n", 11, "device to1 is already used on line 9" },
		{ NODE PEER "[group 1]\nbond=\"g1\"\n", 11, "one ASCII word" },
		{ NODE PEER "[group 1]\nbond=sixteen-letters-\n", 11, "longer than 15" },
		{ NODE PEER "[group 1]\nstandby=maybe\n", 11, "neither yes nor no" },
		{ NODE PEER "[group 1]\nbond=a\n[group 01]\n", 12, "already used on line 10" },
		{ NODE PEER "[group 1]\nbond=a\npath=pe9\n", 12, "no [peer pe9]" },
		{ NODE PEER "[group 1]\nbond=a\npath=pe1,pe1\n", 12, "named twice" },
		{ NODE PEER "[group 1]\nbond=a\npath=far\n" FAR, 12, "far has no icl" },
		{ NODE "[group 1]\nbond=a\n", 6, "needs a peer with an icl" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		refused(cases[i].text, cases[i].line, cases[i].cause);
}

static void odd_files_are_named(void **state)
{
	char text[8192];

	write_file(conf_path, "\xFF\xFE[\0n\0", 6);
	assert_null(config_load(conf_path, error, sizeof(error)));
	assert_error(1, "UTF-16");

	snprintf(text, sizeof(text), NODE "# %01000d\nname = %0300d\n", 0, 0);
	refused(text, 7, "is longer than 31 characters");
	snprintf(text, sizeof(text), NODE "# %05000d\n", 0);
	refused(text, 6, "line is longer");

	assert_null(config_load(scratch, error, sizeof(error)));
	assert_non_null(strstr(error, "Is a directory"));
}

static void limits_are_named(void **state)
{
	static char text[MCLAG_MAX_GROUPS * 32];
	char *end = stpcpy(text, NODE PEER);
	struct config *config;

	for (int i = MCLAG_MAX_GROUPS; i; i--)
		end += sprintf(end, "[group %d]\nbond=g%d\n", i, i);
	config = accepted(text);
	assert_int_equal(config->groups[MCLAG_MAX_GROUPS - 1].id, MCLAG_MAX_GROUPS);
	config_free(config);
	sprintf(end, "[group 9999]\n");
	refused(text, 10 + 2 * MCLAG_MAX_GROUPS, "at most 4096 groups");

	end = stpcpy(text, NODE);
	for (int i = 10; i < 10 + MAX_PES; i++)
		end += sprintf(end, "[peer p%d]\nid=%d\nbackup-address=192.0.2.%d\n", i, i, i);
	refused(text, 6 + 3 * (MAX_PES - 1), "at most 16 PEs");

	end = stpcpy(text, NODE);
	for (int i = 10; i <= 10 + MAX_ICLS; i++)
		end += sprintf(end, "[peer %d]\nid=%d\naddress=192.0.2.%d\nicl=t%d\n", i, i, i, i);
	refused(text, 6 + 4 * MAX_ICLS, "at most 4 peers");
}

static void key_reads_the_same_however_saved(void **state)
{
	static const char * const forms[] = {
		KEY, KEY "\n", KEY "\r\n", "\xEF\xBB\xBF" KEY "\t\n\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct config *config;

		write_file(key_path, forms[i], strlen(forms[i]));
		config = accepted(NODE);
		assert_int_equal(config->key_len, strlen(KEY));
		assert_memory_equal(config->key, KEY, strlen(KEY));
		config_free(config);
	}
}

static void key_refused(const char *key, size_t len, mode_t mode, const char *cause)
{
	write_file(key_path, key, len);
	assert_int_equal(chmod(key_path, mode), 0);
	refused(NODE, 5, cause);
	assert_null(strstr(error, "6f1d0c9b"));
}

static void bad_keys_are_refused_unprinted(void **state)
{
	static const char twice[] = KEY "\n" KEY;
	char huge[KEY_MAX + 2];

	snprintf(huge, sizeof(huge), "%s%0225d", KEY, 0);
	key_refused(KEY, 32, 0640, "chmod 600");
	key_refused(KEY, 32, 0604, "chmod 600");
	key_refused(KEY, 15, 0600, "weak");
	key_refused("abababababababababababab", 24, 0600, "weak");
	key_refused(KEY, 33, 0600, "NUL");
	key_refused(twice, strlen(twice), 0600, "single line");
	key_refused(huge, strlen(huge), 0600, "longer than 256");
	unlink(key_path);
	refused(NODE, 5, "mclagctl keygen");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(indented_example_loads_with_defaults),
		cmocka_unit_test(reads_as_people_save_it),
		cmocka_unit_test(mistakes_are_named_with_their_line),
		cmocka_unit_test(odd_files_are_named),
		cmocka_unit_test(limits_are_named),
		cmocka_unit_test(key_reads_the_same_however_saved),
		cmocka_unit_test(bad_keys_are_refused_unprinted),
	};

	scratch_make();
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
