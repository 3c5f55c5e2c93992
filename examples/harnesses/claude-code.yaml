# Claude Code under your own login, at two levels of effort. Run it with:
#   seatrial run examples/harnesses/claude-code.yaml --parallel 2
benchmark: assistant
scenarios: ["booking/*"]
agents: [anthropic/sonnet] # what follows the slash is the CLI's --model
harnesses:
  - { name: quick, runtime: claude_code, params: { effort: low } }
  - name: thorough
    runtime: claude_code
    params: { effort: high }
    system_prompt: "{instructions}\n\nAfter an error, find out whether a write took effect before you repeat it."
faults: { intensities: [0, 0.3] }
