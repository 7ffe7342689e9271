# yaml-language-server: $schema=../.schemas/scenario.json
title: A document is stamped after its manager and Legal have seen it
now: 2026-12-15T10:00+08:00
steps:
  - {as: mei, say: NDA要盖个公章}
  - {as: mei, say: 星河科技}
  - as: mei
    files: {name: nda.pdf}
    expect:
      - {to: mei, card: confirmation, text: [公章, 星河科技, nda.pdf]}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - as: hua
    click: approve
    expect:
      - {to: hua, card: task}
  - as: hua
    click: done
    expect:
      - {to: mei, text: 已盖章}
      - status: done
