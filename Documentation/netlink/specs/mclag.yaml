# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: mclag

protocol: genetlink-legacy

kernel-policy: per-op

doc: |
  Multi-chassis link aggregation. A group ties a bond to the inter-chassis
  links (ICLs) that replace its members. Times are in milliseconds.

definitions:
  -
    type: const
    name: max-groups
    value: 4096
  -
    type: const
    name: max-members
    value: 31
  -
    type: const
    name: max-paths
    value: 4
  -
    type: const
    name: max-instances
    value: 64
  -
    type: const
    name: max-instance
    value: 63
  -
    type: const
    name: max-uplinks
    value: 16
  -
    type: const
    name: max-pes
    value: 16
  -
    type: const
    name: key-len
    value: 16
  -
    type: const
    name: max-hops
    value: 15
  -
    type: const
    name: max-time
    value: 3600000
  -
    type: const
    name: max-links
    value: 32
  -
    type: const
    name: max-damp-flaps
    value: 1000
  -
    type: const
    name: max-heartbeat
    value: 10000
  -
    type: const
    name: max-lacp-node
    value: 2047
  -
    type: const
    name: default-min-links
    value: 1
  -
    type: const
    name: default-hold-time
    value: 1000
  -
    type: const
    name: default-damp-penalty
    value: 5000
  -
    type: const
    name: default-damp-flaps
    value: 3
  -
    type: const
    name: default-damp-max
    value: 10000
  -
    type: const
    name: default-hop-limit
    value: 8
  -
    type: enum
    name: state
    doc: Whether the ICL is in a group's member set.
    entries:
      - name: standby
        doc: not in the set
      - name: joining
        doc: needed, and in the set as soon as an ICL is up
      - name: active-member
        doc: in the set
      - name: leaving
        doc: in the set until the hold timer ends
  -
    type: enum
    name: cause
    doc: Why a group last changed state.
    entries:
      - name: created
        doc: it has had no usable member yet
      - name: carrier-lost
        doc: a member lost carrier or was set down
      - name: lacp-lost
        doc: the CE stopped collecting on a member
      - name: member-removed
        doc: a member left the bond, or the bond stopped using it
      - name: held
        doc: the members were held out of the CE's LAG
      - name: bond-down
        doc: the bond is down, gone or off the bridge
      - name: min-links
        doc: the threshold rose above the number of usable members
      - name: recovered
        doc: enough members are usable
      - name: hold-expired
        doc: the hold timer ended
      - name: no-reach
        doc: no ICL reaches the CE, and a local member works
  -
    type: enum
    name: member-state
    doc: Whether a member can carry frames to the CE.
    entries:
      - name: usable
        doc: in the member set
      - name: dampened
        doc: works, but flapped; used only when nothing else works
      - name: fallback
        doc: in the member set although the CE speaks no LACP
      - name: held
        doc: ready, but held out of the CE's LAG
      - name: no-carrier
        doc: down or without carrier
      - name: no-partner
        doc: hears no LACP
      - name: not-collecting
        doc: the CE does not collect on it
      - name: inactive
        doc: the bond does not transmit on it
      - name: looped
        doc: its cable leads back into the domain
  -
    type: enum
    name: hold
    doc: Why members are held out of the CE's LAG.
    entries:
      - name: none
        doc: they are not
      - name: drain
        doc: maintenance
      - name: boot
        doc: the PE has not caught up with its peers
      - name: split
        doc: the domain is split and the other side forwards
      - name: standby
        doc: no peer has asked for them
      - name: mismatch
        doc: a difference from a peer would lose frames
      - name: uplinks
        doc: every uplink is down
      - name: restore
        doc: the PE waits for its routes
  -
    type: flags
    name: standing
    doc: What the other PEs' adverts mean for a group.
    entries:
      - name: loses-split
        doc: another partition forwards it, so its members are held
      - name: no-peer-serves
        doc: no other PE in this partition has a member in service
      - name: last-leg
        doc: none could take it over from a drain
      - name: no-leg
        doc: no PE that is heard has a member that works, or would if released
      - name: no-uplink
        doc: every uplink of this PE is down, which asks for a hold
  -
    type: enum
    name: presence
    doc: Where another PE is.
    entries:
      - name: joined
        doc: live ICLs lead to it
      - name: split
        doc: none does, but it is heard
      - name: missing
        doc: it is off, or cut off with no backup path
  -
    type: enum
    name: encap
    doc: How redirected frames cross an ICL.
    entries:
      - name: mark
        doc: known unicast unchanged if the peer agrees, and the rest marked
      - name: none
        doc: unchanged; for a pair of PEs
  -
    type: flags
    name: beat
    doc: What a PE says of itself in its heartbeats.
    entries:
      - name: hears
        doc: it receives ours
      - name: daemon-up
        doc: its mclagd is running
      - name: forwarding
        doc: it has a member in service
      - name: marks-floods
        doc: it marks the unicast that it floods
      - name: takes-plain
        doc: it gives unmarked unicast to its groups
      - name: takes-sets
        doc: it gives one marked frame to several groups
      - name: vtep
        doc: it has a VXLAN port, or another of its ICLs leads to one

attribute-sets:
  -
    name: group
    attributes:
      - name: id
        type: u32
        doc: MC-LAG Group ID, 1 to 65535, unique in the namespace.
      - name: ifindex
        type: u32
        doc: The stand-in.
      - name: ifname
        type: string
        checks: {max-len: 15}
        doc: The stand-in's name; mclagID by default.
      - name: bond
        type: u32
        doc: The bond. A group without one passes every frame to an ICL.
      - name: bond-name
        type: string
      - name: path
        type: nest
        nested-attributes: path
        multi-attr: true
        doc: The ICLs, primary first. A request replaces the whole list.
      - name: min-links
        type: u32
        checks: {min: 1, max: max-members}
        doc: The ICL joins below this many usable members.
      - name: hold-time
        type: u32
        checks: {max: max-time}
        doc: How long the ICL stays after recovery.
      - name: damp-penalty
        type: u32
        checks: {max: max-time}
        doc: |
          Debt that a member runs up each time it is lost, and pays off in
          real time. 0 turns dampening off.
      - name: damp-flaps
        type: u32
        checks: {max: max-damp-flaps}
        doc: Penalties that may be owed before a return is delayed.
      - name: damp-max
        type: u32
        checks: {max: max-time}
        doc: Longest delay of a return.
      - name: hop-limit
        type: u32
        checks: {min: 1, max: max-hops}
        doc: Most ICLs that a frame may cross.
      - name: hold
        type: u32
        enum: hold
        doc: |
          In a request, the hold that is asked for; in a reply, the one in force.
          On a node they differ in a split, and while no other PE can serve.
      - name: lacp-system
        type: binary
        checks: {exact-len: 6}
        display-hint: mac
        doc: |
          System ID shown to the CE, with the group's ID as the key. All zeroes,
          the default, leaves the bond's own identity on the wire.
      - name: lacp-node
        type: u32
        checks: {max: max-lacp-node}
        doc: Makes the port numbers shown with lacp-system differ between PEs.
      - name: lacp-fallback
        type: u32
        checks: {max: 1}
        doc: 1 lets one member forward while none hears LACP.
      - name: pass-floods
        type: u32
        checks: {max: 1}
        doc: With encap none, 1 lets floods from the ICL out of the group.
      - name: yield-floods
        type: u32
        checks: {max: 1}
        doc: With encap none, 1 leaves floods to the peer.
      - name: state
        type: u32
        enum: state
      - name: cause
        type: u32
        enum: cause
      - name: state-age
        type: u64
        doc: Time since the state last changed.
      - name: hold-left
        type: u32
        doc: What remains of the hold timer.
      - name: fault
        type: string
        doc: A precondition that no longer holds.
      - name: lacp
        type: u32
        doc: 1 for an 802.3ad bond, 0 for balance-xor.
      - name: mtu
        type: u32
      - name: member
        type: nest
        nested-attributes: member
        multi-attr: true
      - name: stats
        type: nest
        nested-attributes: stats
      - name: pad
        type: pad
      - name: hold-asked
        type: u32
        enum: hold
      - name: hold-firm
        type: u32
        checks: {max: 1}
        doc: 1 keeps the hold even if no other PE can serve.
      - name: standing
        type: u32
        enum: standing
        enum-as-flags: true
      - name: vlan-set
        type: binary
        sub-type: u32
        doc: The bond's VLANs as a bitmap, without the zero words at its end.
      - name: vlan-untagged
        type: binary
        sub-type: u32
        doc: Likewise, those that leave untagged.
      - name: vlan-pvid
        type: u32
      - name: watch-vlans
        type: u32
        checks: {max: 1}
        doc: 1 fills in vlan-refused, at a cost to each frame from the CE.
      - name: vlan-refused
        type: binary
        sub-type: u32
        doc: VLANs that the CE has sent in while the bond or an ICL lacked them.
      - name: skip
        type: u32
        doc: For devices-check, how many objections to pass over.
  -
    name: path
    attributes:
      - name: ifindex
        type: u32
      - name: ifname
        type: string
      - name: reach
        type: u32
        checks: {max: 1}
        doc: 1, the default, if the CE can be reached through this ICL.
      - name: dead-end
        type: u32
        doc: 1 while the module at the far end says that it has no way on.
      - name: up
        type: u32
      - name: selected
        type: u32
        doc: 1 for the ICL that frames entering here are redirected to.
  -
    name: member
    attributes:
      - name: ifindex
        type: u32
      - name: ifname
        type: string
      - name: state
        type: u32
        enum: member-state
      - name: flaps
        type: u32
      - name: damp-left
        type: u32
      - name: partner-system
        type: binary
        display-hint: mac
      - name: partner-key
        type: u32
      - name: partner-state
        type: u32
        doc: The state octet of the CE's last LACPDU.
      - name: keeps-link
        type: u32
        doc: |
          Present if its card keeps the link up when it is set down. In a static
          LAG it then goes on receiving while it is held.
  -
    name: stats
    doc: Frame counts.
    attributes:
      - name: redirected
        type: u64
        doc: Entered here and sent to an ICL.
      - name: repaired
        type: u64
        doc: Moved to a usable member after the bond chose another slave.
      - name: delivered
        type: u64
        doc: Came from an ICL for this group, and handed to the bond.
      - name: relayed
        type: u64
        doc: Came from an ICL for this group, and passed to the next.
      - name: filtered
        type: u64
        doc: Kept from the CE by split horizon.
      - name: drop-no-path
        type: u64
        doc: No member and no ICL to use.
      - name: drop-hop-limit
        type: u64
      - name: drop-vlan
        type: u64
        doc: The bond or the ICL is not in the frame's VLAN.
      - name: drop-mtu
        type: u64
      - name: drop-no-memory
        type: u64
      - name: drop-no-lacp
        type: u64
        doc: Received on a member that hears no LACP.
      - name: pad
        type: pad
      - name: drop-held
        type: u64
        doc: Received on a held member, after the CE has had time to stop.
  -
    name: icl
    attributes:
      - name: ifindex
        type: u32
      - name: ifname
        type: string
      - name: encap
        type: u32
        enum: encap
      - name: blocked
        type: u32
        checks: {max: 1}
        doc: |
          1 stops the bridge's frames both ways. Those for a group and those of
          VLAN devices on the ICL still pass.
      - name: peer
        type: u32
        doc: |
          The id of the PE that it leads to, or 0. With one it blocks itself when
          it fails, and the node opens it again unless that would close a ring.
      - name: heartbeat
        type: u32
        checks: {max: max-heartbeat}
        doc: >-
          Interval; four with no frame from the peer fail the ICL. 0, the default,
          sends none. If the peer's is shorter, that is kept.
      - name: alive
        type: u32
        doc: 1 with carrier and, if they are on, heartbeats passing both ways.
      - name: peer-flags
        type: u32
        enum: beat
        enum-as-flags: true
      - name: drop-forged
        type: u64
        doc: Frames that looked marked and were kept off the ICL.
      - name: drop-unknown
        type: u64
        doc: Marked frames that were malformed or for no group of this ICL.
      - name: drop-blocked
        type: u64
      - name: pad
        type: pad
      - name: returned
        type: u64
        doc: Unmarked unicast that was sent back, for the peer to mark.
      - name: fault
        type: string
        doc: A link of it is silent, or the peer's module cannot be understood.
      - name: vlan-set
        type: binary
        sub-type: u32
        doc: As a group's.
      - name: instance
        type: u32
        checks: {max: max-instance}
        doc: Which of the node's bridges it serves. Both ends must agree.
  -
    name: node
    attributes:
      - name: id
        type: u32
        checks: {min: 1}
        doc: This PE's. A request with it replaces every setting.
      - name: priority
        type: u32
        doc: The lower wins a tie in a split, and then the lower id.
      - name: heartbeat
        type: u32
        checks: {min: 1, max: max-heartbeat}
        doc: Interval between adverts.
      - name: backup-port
        type: u16
      - name: backup-key
        type: binary
        checks: {exact-len: key-len}
        doc: |
          Never reported. Each peer may go on using the last one until it has
          used this.
      - name: peer
        type: nest
        nested-attributes: peer
        multi-attr: true
        doc: In a request, each backup path; in a reply, each PE that is known.
      - name: lease
        type: u32
        doc: How long from now the helper counts as running.
      - name: decided
        type: u32
        doc: 1 if the PEs agree on the partitions, and no ICL is about to open.
      - name: wins
        type: u32
        doc: 1 unless another partition comes first in a split.
      - name: guarded
        type: u32
        doc: 1 if the PEs would still hear each other without any one ICL or PE.
      - name: tree-turns
        type: u32
        doc: Counts the times that an ICL in this partition has opened.
      - name: backup-ignored
        type: u32
        doc: The id of a peer whose datagrams come over an ICL or its bridge.
      - name: backup-refused
        type: u64
        doc: Datagrams that were forged, replayed or not from a peer.
      - name: pad
        type: pad
      - name: uplink
        type: string
        multi-attr: true
        checks: {max-len: 15}
        doc: A device, which need not exist yet. With none, the PE never lacks one.
      - name: backup-vrf
        type: string
        checks: {max-len: 15}
        doc: The device that the backup path is bound to. It need not exist yet.
      - name: address
        type: u32
        byte-order: big-endian
        display-hint: ipv4
        doc: The helper's. The device that has it keeps its carrier in a split.
      - name: instances
        type: u32
        checks: {min: 1, max: max-instances}
        doc: One for each bridge; 1 by default. Each has its own tree and splits.
      - name: instance
        type: u32
        checks: {max: max-instance}
        doc: The one that a view is of.
  -
    name: peer
    attributes:
      - name: id
        type: u32
        checks: {min: 1}
      - name: backup-address
        type: u32
        byte-order: big-endian
        display-hint: ipv4
      - name: presence
        type: u32
        enum: presence
      - name: daemon-up
        type: u32
      - name: drained
        type: u32
      - name: backup-alive
        type: u32

operations:
  list:
    -
      name: group-get
      doc: Get one group, or dump all.
      attribute-set: group
      do:
        request:
          attributes: [id]
        reply: &group
          attributes: [id, ifindex, ifname, bond, bond-name, path, min-links,
                       hold-time, damp-penalty, damp-flaps, damp-max, hop-limit,
                       hold, lacp-system, lacp-node, lacp-fallback, pass-floods,
                       yield-floods, state, cause, state-age, hold-left, fault,
                       lacp, mtu, member, stats,
                       hold-asked, hold-firm, standing, vlan-set, vlan-untagged,
                       vlan-pvid, watch-vlans, vlan-refused]
      dump:
        reply: *group
    -
      name: group-new
      doc: Make a group and its stand-in, and enslave that to the bond.
      attribute-set: group
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [id, ifname, bond, path, min-links, hold-time,
                       damp-penalty, damp-flaps, damp-max, hop-limit, hold,
                       lacp-system, lacp-node, lacp-fallback, pass-floods,
                       yield-floods, hold-firm, watch-vlans]
    -
      name: group-set
      doc: Change a group. A refused request changes nothing.
      attribute-set: group
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [id, bond, path, min-links, hold-time, damp-penalty,
                       damp-flaps, damp-max, hop-limit, hold, lacp-system,
                       lacp-node, lacp-fallback, pass-floods, yield-floods,
                       hold-firm, watch-vlans]
    -
      name: group-del
      doc: Delete a group and its stand-in.
      attribute-set: group
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [id]
    -
      name: group-change-ntf
      doc: |
        A group appeared or changed. It has no stats, and shows no state that was
        left at once.
      notify: group-get
      mcgrp: events
    -
      name: group-del-ntf
      doc: A group was deleted.
      notify: group-get
      mcgrp: events
    -
      name: icl-get
      doc: Get one ICL, or dump all.
      attribute-set: icl
      do:
        request:
          attributes: [ifindex]
        reply: &icl
          attributes: [ifindex, ifname, encap, blocked, peer, heartbeat, alive,
                       peer-flags, drop-forged, drop-unknown, drop-blocked,
                       returned, fault, vlan-set, instance]
      dump:
        reply: *icl
    -
      name: icl-set
      doc: Configure an ICL, which then remains one while no group uses it.
      attribute-set: icl
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [ifindex, encap, blocked, peer, heartbeat, instance]
    -
      name: icl-del
      doc: Forget an ICL that no group uses.
      attribute-set: icl
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [ifindex]
    -
      name: icl-change-ntf
      doc: An ICL changed.
      notify: icl-get
      mcgrp: events
    -
      name: node-get
      doc: Get this PE's view of its domain. Before node-set the reply is empty.
      attribute-set: node
      do:
        request:
          attributes: [instance]
        reply:
          attributes: [id, peer, decided, wins, guarded, tree-turns,
                       backup-ignored, backup-refused, instances, instance]
    -
      name: node-set
      doc: |
        Make this PE a node of a domain, or renew the helper's lease. A node floods
        adverts, opens its ICLs, settles splits and waives holds by itself.
      attribute-set: node
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [id, priority, heartbeat, backup-port, backup-key, peer,
                       lease, uplink, backup-vrf, address, instances]
    -
      name: node-change-ntf
      doc: The view changed.
      notify: node-get
      mcgrp: events
    -
      name: devices-check
      doc: |
        Refused if a bond or an ICL could not serve; or given one of each, if they
        do not fit together. It changes nothing.
      attribute-set: group
      flags: [uns-admin-perm]
      do:
        request:
          attributes: [bond, path, skip]

mcast-groups:
  list:
    - name: events
