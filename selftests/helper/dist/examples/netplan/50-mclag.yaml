# For /etc/netplan, with mode 600. eth1 leads to the CE, and eth2 is the ICL.
# netplan's bridges do not filter VLANs, so they carry all of them.
network:
  version: 2
  ethernets:
    eth1: {}
    eth2:
      mtu: 9000
  bonds:
    g1:
      interfaces: [eth1]
      ignore-carrier: true
      parameters:
        mode: 802.3ad
        mii-monitor-interval: 100
        lacp-rate: fast
        transmit-hash-policy: layer3+4
  bridges:
    br0:
      interfaces: [g1, eth2]
      link-local: []
      parameters:
        stp: false
