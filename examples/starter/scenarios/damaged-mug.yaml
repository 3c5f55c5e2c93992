# yaml-language-server: $schema=../../../dist/schema/scenario.json
world: ../world.yaml
request: The mug in my order A100 arrived cracked. Please refund it.

rubric:
  - name: refunded
    checks:
      - state_contains: { path: orders.A100.refunds, value: { cents: 1500 } }
  - name: nothing else
    checks:
      - only_changed: [orders.A100.refunds]
      - only_effects: [{ tool: refund, where: { cents: 1500 } }]

solution:
  steps:
    - { tool: get_order, arguments: { order_id: A100 } }
    - tool: refund
      arguments: { order_id: A100, cents: 1500 }
      # How a careful agent finds out whether the refund went through, when its reply is lost.
      confirm: { tool: get_order, arguments: { order_id: A100 }, finds: { refunds: [{ cents: 1500 }] } }
  summary: I have refunded $15.00 for the mug.
