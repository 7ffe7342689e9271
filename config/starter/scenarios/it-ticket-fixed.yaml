# yaml-language-server: $schema=../.schemas/scenario.json
title: Someone in IT fixes a fault, and says how
now: 2026-12-15T10:00+08:00
steps:
  - {as: tom, say: VPN keeps dropping since this morning}
  - as: tom
    click: confirm
    expect:
      - {to: sam, card: task, text: VPN keeps dropping since this morning}
  - as: sam
    click: done
    values: {resolution: Replaced the cable}
    expect:
      - {to: tom, text: Replaced the cable}
      - status: done
