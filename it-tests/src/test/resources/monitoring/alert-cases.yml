# For "promtool test rules": a failing pipeline fires every alert, and a healthy or observing one none.
rule_files:
  - ../../../../../docs/alerts.yml
tests:
  - interval: 1m
    input_series:
      - {series: 'inorder_mode{pipeline="failing",mode="order"}', values: 1+0x30}
      - {series: 'inorder_records_in_total{pipeline="failing"}', values: 0+1000x30}
      - {series: 'inorder_records_out_total{pipeline="failing"}', values: 0+1000x30}
      - {series: 'inorder_adjacent_regressions_out_total{pipeline="failing"}', values: 0+10x30}
      - {series: 'inorder_late_records_total{pipeline="failing"}', values: 0+20x30}
      - {series: 'inorder_passed_through_calls_total{pipeline="failing",reason="handle"}', values: 0+1x30}
      - {series: 'inorder_released_early_records_total{pipeline="failing"}', values: 0+1x30}
      - {series: 'inorder_write_failures_total{pipeline="failing"}', values: 0+1x30}
      - {series: 'inorder_dead_letters_kept{pipeline="failing"}', values: 5+0x30}
      - {series: 'inorder_writer_busy_seconds_total{pipeline="failing"}', values: 0+55x30}

      - {series: 'inorder_mode{pipeline="healthy",mode="order"}', values: 1+0x30}
      - {series: 'inorder_records_in_total{pipeline="healthy"}', values: 0+1000x30}
      - {series: 'inorder_records_out_total{pipeline="healthy"}', values: 0+1000x30}
      - {series: 'inorder_adjacent_regressions_out_total{pipeline="healthy"}', values: 0+1x30}
      - {series: 'inorder_late_records_total{pipeline="healthy"}', values: 0+1x30}
      - {series: 'inorder_writer_busy_seconds_total{pipeline="healthy"}', values: 0+20x30}

      - {series: 'inorder_mode{pipeline="observing",mode="order"}', values: 0+0x30}
      - {series: 'inorder_records_out_total{pipeline="observing"}', values: 0+1000x30}
      - {series: 'inorder_adjacent_regressions_out_total{pipeline="observing"}', values: 0+100x30}
      - {series: 'inorder_writer_busy_seconds_total{pipeline="observing"}', values: 0+90x30}
    promql_expr_test:
      - expr: count by (pipeline) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{pipeline="failing"}', value: 7}
