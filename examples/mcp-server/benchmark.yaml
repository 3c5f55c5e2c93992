# Faults in front of an MCP server:
#   seatrial run --benchmark examples/mcp-server --agents scripted/careful,scripted/naive --intensities 0,0.5 --trials 10
# yaml-language-server: $schema=../../dist/schema/benchmark.json
name: mcp-server
description: A billing desk whose tools and state live in an MCP server.
instructions: You work at a billing desk. A day without service is credited at the account's daily price.

loadouts:
  default:
    sources:
      - { type: mcp, name: desk, command: node, args: [server.mjs], reset: load, state: dump }

scenarios:
  - id: outage
    request: My account A7 had no service for two days. Please credit it.
    # The arguments of the source's `reset` tool.
    setup:
      desk:
        accounts: { A7: { cents_a_day: 150 }, A8: { cents_a_day: 400 } }
    # Checks on the state read what the source's `state` tool gives.
    rubric:
      - name: credited once
        checks:
          - state_equals: { path: credits, value: [{ account_id: A7, cents: 300 }] }
    solution:
      steps:
        - { tool: get_account, arguments: { account_id: A7 } }
        - tool: add_credit
          arguments: { account_id: A7, cents: 300 }
          confirm: { tool: get_account, arguments: { account_id: A7 }, finds: { credits: [{ cents: 300 }] } }
      summary: I have credited $3.00 to your account.
