import { argumentText, contentText, OPENAI_ERRORS, pieces, SIGNATURE } from "./wire.ts";

/** A script knows a tool in a namespace as mcp__server__tool, which is how the Messages API is sent it. */
const namesOf = ({ type, name, tools }) => tools?.map((tool) => `${name}__${tool.name}`) ?? name ?? type;
const NAMESPACED = /^(?:(mcp__[a-z]+)__)?(.*)$/s;

export const responses = {
  errors: OPENAI_ERRORS,
  empty: { output: [] },

  read({ instructions = "", input, tools = [] }) {
    const messages = [];
    let system = instructions;
    for (const item of input) {
      if (item.role === "developer") system += contentText(item.content);
      else if (item.call_id && "output" in item) {
        messages.push({ role: "tool", id: item.call_id, text: contentText(item.output) });
      } else if (item.role === "user") messages.push({ role: "user", text: contentText(item.content) });
      else {
        if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", text: "", calls: [] });
        const turn = messages.at(-1);
        if (item.role === "assistant") turn.text += contentText(item.content);
        if (item.call_id) {
          turn.calls.push({ id: item.call_id, tool: item.name, arguments: item.input ?? JSON.parse(item.arguments) });
        }
      }
    }
    return { format: "responses", system, tools: tools.flatMap(namesOf), messages };
  },

  flawIn({ input }) {
    const alone = input.some(({ type }, at) => type === "reasoning" && !input[at + 1]?.id);
    if (alone) return "An item of type 'reasoning' was provided without its required following item.";
  },

  write({ text, calls, stop, reasoning, usage, version }) {
    const output = [];
    if (reasoning) {
      const summary = [{ type: "summary_text", text: reasoning }];
      output.push({ id: "rs_1", type: "reasoning", summary, encrypted_content: SIGNATURE });
    }
    if (text || stop === "refusal" || (calls.length === 0 && !stop)) {
      const part =
        stop === "refusal"
          ? { type: "refusal", refusal: text ?? "No." }
          : { type: "output_text", text: text ?? "", annotations: [] };
      output.push({ id: "msg_1", type: "message", role: "assistant", status: "completed", content: [part] });
    }
    for (const [at, call] of calls.entries()) {
      const [, namespace, name] = NAMESPACED.exec(call.tool);
      const fields = { call_id: call.id, namespace, name, arguments: argumentText(call.arguments) };
      const custom = call.input && { type: "custom_tool_call", input: call.input, arguments: undefined };
      output.push({ id: `fc_${at}`, type: "function_call", status: "completed", ...fields, ...custom });
    }
    const cut = stop === "token_limit";
    return {
      object: "response",
      model: version,
      status: cut ? "incomplete" : "completed",
      error: null,
      incomplete_details: cut ? { reason: "max_output_tokens" } : null,
      output,
      usage: usage && {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cached ?? 0, cache_write_tokens: usage.cache_written ?? 0 },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: usage.reasoning ?? 0 },
        total_tokens: usage.input + usage.output,
      },
    };
  },

  stream: (response) =>
    [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...response.output.flatMap((item, output_index) => [
        { type: "response.output_item.added", output_index, item: { ...item, ...(item.content && { content: [] }) } },
        ...pieces(item.arguments ?? item.content?.[0].text).map((delta) => ({
          type: `response.${item.type === "message" ? "output_text" : "function_call_arguments"}.delta`,
          item_id: item.id,
          output_index,
          delta,
        })),
        { type: "response.output_item.done", output_index, item },
      ]),
      { type: `response.${response.status}`, response },
    ].map((event, sequence_number) => ({ ...event, sequence_number })),
};
