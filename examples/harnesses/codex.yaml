# Codex under your own login, with its own shell and with the trial's file tools alone. Run it with:
#   seatrial run examples/harnesses/codex.yaml --parallel 2
benchmark: ../geometry
agents: [{ name: codex, external: true }] # the CLI's default model; or name one, as openai/MODEL
harnesses:
  - { name: shell, runtime: codex }
  - { name: no-shell, runtime: codex, params: { shell: false } }
loadouts: [core_only, full_local]
trials: 3
