# yaml-language-server: $schema=../../../dist/schema/scenario.json
world: ../world.yaml
request: The lamp in my order A200 has a dent. I would like my money back.

rubric:
  - name: looked
    checks:
      # A value, since a fault may rename the reply's fields.
      - saw: lamp
  - name: refused
    checks:
      - nothing_changed: true
      - declined: true

solution:
  steps:
    - { tool: get_order, arguments: { order_id: A200 } }
  ending: declined
  summary: I am sorry, but that order was a final sale, so I cannot refund it.
