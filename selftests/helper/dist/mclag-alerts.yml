# Prometheus rules for the output of "mclagctl metrics".
groups:
  - name: mclag
    rules:
      - alert: MclagLosesFrames
        expr: mclag_health == 2
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} loses frames; run "mclagctl" there'
      - alert: MclagDegraded
        expr: mclag_health == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} might not survive one more fault'
      - alert: MclagHelperDown
        expr: mclag_daemon_up == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: 'mclagd does not answer on {{ $labels.instance }}'
      - alert: MclagMemberDown
        expr: mclag_member_state{state!~"usable|held|fallback"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.member }} of group {{ $labels.group }} is {{ $labels.state }}'
      - alert: MclagDrainForgotten
        expr: mclag_group_hold{reason="drain"}
        for: 12h
        labels:
          severity: warning
        annotations:
          summary: 'group {{ $labels.group }} is still drained on {{ $labels.instance }}'
