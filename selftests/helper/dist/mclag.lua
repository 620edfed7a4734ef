-- SPDX-License-Identifier: GPL-2.0
--
-- Shows mclag's marks and beacons, and its TLVs in ICCP. Copy it to the personal
-- Lua plugins folder, or give it to "tshark -X lua_script:". Filter on "mclag".

local mclag = Proto("mclag", "MC-LAG")
mclag.prefs.first_tlv = Pref.uint("Type of the Connect TLV", 0x3df0,
	"The Disconnect, relay, notice, state and MAC TLVs must follow it")

local DIGEST = 32
local HEARTBEAT, ADVERT = 4, 7
local kinds = { [0] = "Group", "Flood", "Returned", "Gateway", "Heartbeat", "Dead end", "Way on",
	"Advert" }
local relay_types = { "Failover-Request", "Failover-Response", "Liveness", "Revert-Request",
	"Revert-Response" }
local statuses = { [0] = "Success", "No-Resource", "Loop-Detected", "Hop-Limit-Exceeded" }
local sync_types = { "Claims", "Begin", "End", "Request", "Ping" }

local fields = {}
for _, field in ipairs({
	{ "mark.version", "Version", "uint8" },
	{ "mark.kind", "Kind", "uint8", base.DEC, kinds },
	{ "mark.hops", "Hops", "uint8" },
	{ "mark.flags", "Flags", "uint8", base.HEX },
	{ "mark.group", "Group", "uint16" },
	{ "mark.last_group", "Last group", "uint16" },
	{ "mark.vid", "VLAN", "uint16", base.DEC, nil, 0x0fff },
	{ "beacon.flags", "Flags", "uint8", base.HEX },
	{ "beacon.link", "Link", "uint8" },
	{ "beacon.serial", "Serial", "uint16" },
	{ "beacon.heartbeat", "Heartbeat (ms)", "uint16" },
	{ "beacon.heard", "Links heard", "uint32", base.HEX },
	{ "beacon.nonce", "Nonce", "uint32", base.HEX },
	{ "advert.serial", "Serial", "uint32" },
	{ "advert.id", "PE", "uint32" },
	{ "advert.priority", "Priority", "uint32" },
	{ "advert.partition", "Partition", "uint32", base.HEX },
	{ "connect.version", "Version", "uint16" },
	{ "connect.ack", "Acknowledged", "uint16", base.DEC, nil, 0x8000 },
	{ "relay.summary", "Relay", "string" },
	{ "relay.version", "Version", "uint8" },
	{ "relay.type", "Type", "uint8", base.DEC, relay_types },
	{ "relay.length", "Total Length", "uint16" },
	{ "relay.originator", "Originator-PE-ID", "uint32" },
	{ "relay.sequence", "Sequence Number", "uint16" },
	{ "relay.hops", "Hop Count", "uint8" },
	{ "relay.status", "Status", "uint8", base.DEC, statuses },
	{ "relay.group", "Group", "uint16" },
	{ "notice.group", "Group", "uint16" },
	{ "notice.flags", "Flags", "uint8", base.HEX },
	{ "notice.serial", "Serial", "uint8" },
	{ "state.origin", "Origin", "uint32" },
	{ "state.group", "Group", "uint16" },
	{ "state.life", "Life", "uint64" },
	{ "state.serial", "Serial", "uint64" },
	{ "state.body", "Body", "bytes" },
	{ "mac.bridge", "Bridge", "uint8" },
	{ "mac.type", "Type", "uint8", base.DEC, sync_types },
	{ "mac.clock", "Clock", "uint64" },
	{ "mac.vid", "VLAN", "uint16" },
	{ "mac.address", "Address", "ether" },
	{ "mac.group", "Group", "uint16" },
	{ "mac.origin", "Origin", "uint32" },
	{ "mac.kind", "Kind", "uint8", base.DEC, { [0] = "dynamic", "static", "sticky" } },
	{ "mac.stamp", "Stamp", "uint64" },
	{ "digest", "HMAC-SHA-256", "bytes" },
}) do
	fields[field[1]] = ProtoField[field[3]]("mclag." .. field[1], field[2], field[4], field[5],
		field[6])
end
mclag.fields = fields

local malformed = ProtoExpert.new("mclag.malformed", "Malformed MC-LAG TLV",
	expert.group.MALFORMED, expert.severity.ERROR)
mclag.experts = { malformed }

-- Adds "name", length, "name", length... from offset `at`, and returns the next.
local function add(tree, range, at, ...)
	local layout = { ... }

	for i = 1, #layout, 2 do
		tree:add(fields[layout[i]], range:range(at, layout[i + 1]))
		at = at + layout[i + 1]
	end
	return at
end

local function connect(tree, value)
	add(tree, value, 0, "connect.version", 2, "connect.ack", 2)
end

local function relay(tree, value)
	local kind = value:range(1, 1):uint()
	local at = add(tree, value, 0, "relay.version", 1, "relay.type", 1, "relay.length", 2,
		"relay.originator", 4, "relay.sequence", 2, "relay.hops", 1)
	local summary = string.format("%s from %s seq %d hops %d", relay_types[kind] or kind,
		tostring(value:range(4, 4):uint64()), value:range(8, 2):uint(), value:range(10, 1):uint())
	local status = ""

	at = add(tree, value, at + 1, "digest", DIGEST)
	if kind == 2 then
		status = " " .. (statuses[value:range(at, 1):uint()] or "unknown")
		at = add(tree, value, at, "relay.status", 1)
	end
	if kind ~= 3 then
		add(tree, value, at + 4, "relay.group", 2)
		summary = summary .. " group " .. value:range(at + 4, 2):uint()
	end
	tree:add(fields["relay.summary"], value, summary .. status)
end

-- A TLV of records, each read by `record`, and then a digest.
local function records(record, header)
	return function(tree, value)
		local at = header and add(tree, value, 0, table.unpack(header)) or 0

		while at < value:len() - DIGEST do
			at = record(tree, value, at)
		end
		add(tree, value, at, "digest", DIGEST)
	end
end

local function notice(tree, value, at)
	return add(tree, value, at, "notice.group", 2, "notice.flags", 1, "notice.serial", 1)
end

local function state(tree, value, at)
	if value:range(at, 4):uint() == 0 then
		return add(tree, value, at, "state.origin", 4)
	end
	at = add(tree, value, at, "state.origin", 4, "state.group", 2, "state.life", 8,
		"state.serial", 8)
	return add(tree, value, at + 2, "state.body", value:range(at, 2):uint())
end

local function claim(tree, value, at)
	return add(tree, value, at, "mac.vid", 2, "mac.address", 6, "mac.group", 2, "mac.origin", 4,
		"mac.kind", 1, "mac.stamp", 6)
end

local tlvs = {
	[0] = { "Connect", connect },
	[2] = { "relay", relay },
	[3] = { "redirect notice", records(notice) },
	[4] = { "state", records(state) },
	[5] = { "MAC sync", records(claim, { "mac.bridge", 1, "mac.type", 1, "mac.clock", 6 }) },
}

local marks = Proto("mclag_mark", "MC-LAG mark")

function marks.dissector(frame, info, root)
	local tree = root:add(mclag, frame(0, 12), "MC-LAG mark")

	add(tree, frame(), 0, "mark.version", 1, "mark.kind", 1, "mark.hops", 1, "mark.flags", 1,
		"mark.group", 2, "mark.last_group", 2, "mark.vid", 2)
	if frame(1, 1):uint() == HEARTBEAT then
		add(tree, frame(), 12, "beacon.flags", 1, "beacon.link", 1, "beacon.serial", 2,
			"beacon.heartbeat", 2, "beacon.heard", 4, "beacon.nonce", 4)
	elseif frame(1, 1):uint() == ADVERT then
		add(tree, frame(), 12, "beacon.nonce", 4, "advert.serial", 4, "advert.id", 4,
			"advert.priority", 4, "advert.partition", 4)
	elseif frame(1, 1):uint() < HEARTBEAT then
		local ranges = frame(6, 2):uint() > 0 and frame(3, 1):uint() or 0

		DissectorTable.get("ethertype"):try(frame(10, 2):uint(), frame(12 + 4 * ranges):tvb(),
			info, root)
	end
end

DissectorTable.get("ethertype"):add(0x88b6, marks)

-- LDP's dissector has no table to join, so this runs after it.
local tlv_type, tlv_value = Field.new("ldp.msg.tlv.type"), Field.new("ldp.msg.tlv.value")

function mclag.dissector(frame, _, root)
	local types = {}

	for _, field in ipairs({ tlv_type() }) do
		types[field.offset + 4] = field.value
	end
	for _, field in ipairs({ tlv_value() }) do
		local tlv = tlvs[(types[field.offset] or -1) - mclag.prefs.first_tlv]

		if tlv then
			local tree = root:add(mclag, field.range, "MC-LAG " .. tlv[1])

			if not pcall(tlv[2], tree, field.range:tvb()()) then
				tree:add_proto_expert_info(malformed)
			end
		end
	end
end

register_postdissector(mclag)
