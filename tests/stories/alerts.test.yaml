rule_files: [../../deploy/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      # One failure a minute: sure of each for three hours, and then not.
      - {series: errand_reflector_confidence_count, values: 0+1x300}
      - {series: errand_reflector_confidence_sum, values: 0+0.9x180 162.4+0.4x119}
      # Large and steady, and then growing.
      - {series: errand_outbox_size, values: 50x60 55+5x60}
      - {series: 'errand_report_overdue_seconds{report="daily"}', values: 0x60 60+60x60}
    alert_rule_test:
      - {eval_time: 170m, alertname: ErrandReflectorConfidenceFalling}
      - eval_time: 240m
        alertname: ErrandReflectorConfidenceFalling
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The reflector is less sure of failures' causes than in the week before. Look for a new kind of fault.
      - {eval_time: 55m, alertname: ErrandOutboxGrowing}
      - eval_time: 80m
        alertname: ErrandOutboxGrowing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Messages are piling up unsent. See /readyz and `errand doctor`.}
      - {eval_time: 70m, alertname: ErrandReportMissed}
      - eval_time: 90m
        alertname: ErrandReportMissed
        exp_alerts:
          - exp_labels: {severity: warning, report: daily}
            exp_annotations: {summary: The report daily is due and has not been posted. See `errand report list`.}
