# SPDX-License-Identifier: GPL-2.0
"""Usage: ynl_client.py YNL-DIR SPEC

Drives every operation of the spec with the kernel's own client, which fails on
any attribute that the spec lacks. Needs bond g1 and ICL to2.
"""
import socket
import sys

sys.path.insert(0, sys.argv[1])
from lib import NlError, YnlFamily

ynl, events = (YnlFamily(sys.argv[2], schema="") for _ in range(2))
events.ntf_subscribe("events")
bond, icl = socket.if_nametoindex("g1"), socket.if_nametoindex("to2")


def await_event(name):
    for event in events.poll_ntf(duration=30):
        if event["name"] == name:
            return event["msg"]
    raise TimeoutError(f"no {name}")


ynl.do("group-new", {"id": 700, "ifname": "g1-icl", "bond": bond, "path": [{"ifindex": icl}]})
ynl.do("group-set", {"id": 700, "min-links": 2, "hold": "drain", "lacp-system": "025e00000001",
                     "path": [{"ifindex": icl, "reach": 0}]})
assert "stats" not in await_event("group-change-ntf")
group = ynl.do("group-get", {"id": 700})
assert (group["bond-name"], group["ifname"]) == ("g1", "g1-icl"), group
assert group["vlan-set"] == [1 << 1 | 1 << 10 | 1 << 20], group
assert (group["min-links"], group["hold"], group["hold-time"]) == (2, "drain", 1000), group
assert group["lacp-system"] == "02:5e:00:00:00:01", group
assert [(path["ifname"], path["reach"]) for path in group["path"]] == [("to2", 0)], group
assert [member["ifname"] for member in group["member"]] == ["g1m1"], group
assert set(ynl.ops["group-get"]["do"]["reply"]["attributes"]) - set(group) == \
    {"fault", "vlan-refused"}, group
assert set(ynl.attr_sets["stats"].attrs) - set(group["stats"]) == {"pad"}, group
assert [group["id"] for group in ynl.dump("group-get", {})] == [700]

try:
    ynl.do("group-set", {"id": 700, "hop-limit": 16})
    sys.exit("hop-limit 16 was accepted")
except NlError as error:
    extack = error.nl_msg.extack
    assert (extack["bad-attr"], extack["policy"]["max-value"]) == (".hop-limit", 15), error

ynl.do("icl-set", {"ifindex": icl, "encap": "none", "blocked": 1})
await_event("icl-change-ntf")
ynl.do("devices-check", {"bond": bond, "path": [{"ifindex": icl}]})
ynl.do("node-set", {"id": 5, "priority": 1, "heartbeat": 50})
assert ynl.do("node-get", {})["id"] == 5
ynl.do("group-del", {"id": 700})
assert "stats" in await_event("group-del-ntf")
[link] = ynl.dump("icl-get", {})
assert ynl.do("icl-get", {"ifindex": icl}) == link
assert (link["ifname"], link["encap"], link["blocked"]) == ("to2", "none", 1), link
ynl.do("icl-del", {"ifindex": icl})
assert ynl.dump("icl-get", {}) == [] and ynl.dump("group-get", {}) == []
