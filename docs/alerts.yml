# Example Prometheus rules for the inorder agent. Adjust the thresholds to your traffic.
groups:
  - name: inorder
    rules:
      - alert: InorderDeadLetters
        expr: inorder_dead_letters_kept > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.pipeline }} has acknowledged records that are not in the store"
          description: The dead-letters command lists them with the cause, and hands them back.

      - alert: InorderWritesFailing
        expr: rate(inorder_write_failures_total[5m]) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "The writer of {{ $labels.pipeline }} keeps failing"
          description: The agent's log has the error. Check the store.

      - alert: InorderStillOutOfOrder
        expr: >
          rate(inorder_adjacent_regressions_out_total[5m]) / rate(inorder_records_out_total[5m]) > 0.005
          and ignoring (mode) inorder_mode{mode="order"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pipeline }} is ordering, yet over 0.5% of its rows are out of order"
          description: The status command shows whether records are late or calls are passed through.

      - alert: InorderLateRecords
        expr: rate(inorder_late_records_total[5m]) / rate(inorder_records_in_total[5m]) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 1% of the records of {{ $labels.pipeline }} arrive too late to be ordered"
          description: The report command shows what a longer window or max-window would achieve.

      - alert: InorderCallsGoStraightThrough
        expr: >
          rate(inorder_passed_through_calls_total[5m]) > 0
          and ignoring (mode, reason) inorder_mode{mode="order"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Calls of {{ $labels.pipeline }} are not being ordered: {{ $labels.reason }}"
          description: The agent logged the remedy when it first happened.

      - alert: InorderBufferFull
        expr: rate(inorder_released_early_records_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pipeline }} writes records early because its buffer is full"
          description: Raise max-buffered or the heap, or shorten the window.

      # With more than one lane, multiply the threshold by their number.
      - alert: InorderWriterNearlySaturated
        expr: >
          rate(inorder_writer_busy_seconds_total[5m]) > 0.8
          and ignoring (mode) inorder_mode{mode="order"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The writer of {{ $labels.pipeline }} is over 80% busy"
          description: Callers will wait, and a queue that drops when full may drop. Set key and lanes.
