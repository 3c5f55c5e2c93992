# yaml-language-server: $schema=../../dist/schema/benchmark.json
name: starter
description: Refunds at a small shop.
instructions: |
  You handle refunds for a shop. Look at an order before you act on it.
  Refund what was paid for an item that arrived damaged. Nothing on a final sale can be refunded.
code: tools.ts
scenarios: scenarios
