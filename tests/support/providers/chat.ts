import { argumentText, contentText, OPENAI_ERRORS, pieces, SIGNATURE } from "./wire.ts";

export const chat = {
  errors: OPENAI_ERRORS,
  empty: { choices: [] },

  read: ({ messages, tools = [] }) => ({
    format: "chat",
    system: contentText(messages.find(({ role }) => role === "system")?.content),
    tools: tools.map((tool) => tool.function.name),
    messages: messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content, tool_call_id, tool_calls = [] }) => ({
        role,
        text: contentText(content),
        ...(role === "tool" && { id: tool_call_id }),
        ...(role === "assistant" && {
          calls: tool_calls.map(({ id, function: f }) => ({ id, tool: f.name, arguments: JSON.parse(f.arguments) })),
        }),
      })),
  }),

  flawIn({ messages, tools, stream, stream_options }) {
    if (stream_options && !stream) return "stream_options is only allowed when stream is enabled.";
    if (tools?.length === 0 || messages.some(({ tool_calls }) => tool_calls?.length === 0)) return "An empty array.";
    if (messages.some(({ content, tool_calls }) => content === null && !tool_calls)) return "Content is null.";
  },

  write({ text = null, calls, stop, reasoning, usage, version }) {
    const refused = stop === "refusal";
    const message = { role: "assistant", content: refused ? null : text, refusal: refused ? (text ?? "No.") : null };
    if (reasoning) {
      message.reasoning_content = reasoning;
      message.reasoning_details = [{ type: "reasoning.text", index: 0, text: reasoning, signature: SIGNATURE }];
    }
    if (calls.length > 0) {
      message.tool_calls = calls.map((call) => ({
        id: call.id,
        type: "function",
        function: { name: call.tool, arguments: argumentText(call.arguments) },
      }));
    }
    const finish_reason = stop === "token_limit" ? "length" : calls.length > 0 ? "tool_calls" : "stop";
    return {
      object: "chat.completion",
      created: 1767225600,
      model: version,
      choices: [{ index: 0, message, finish_reason }],
      usage: usage && {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached ?? 0, cache_write_tokens: usage.cache_written ?? 0 },
        completion_tokens_details: { reasoning_tokens: usage.reasoning ?? 0 },
      },
    };
  },

  stream({ choices: [{ message, finish_reason }], usage, ...whole }, asked) {
    const head = { ...whole, object: "chat.completion.chunk" };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const detail = (fields) => [{ type: "reasoning.text", index: 0, ...fields }];
    const deltas = [
      { role: "assistant", content: "" },
      ...pieces(message.reasoning_content).map((text) => ({
        reasoning_content: text,
        reasoning_details: detail({ text }),
      })),
      ...(message.reasoning_content ? [{ reasoning_details: detail({ signature: SIGNATURE }) }] : []),
      ...pieces(message.content).map((content) => ({ content })),
      ...pieces(message.refusal).map((refusal) => ({ refusal })),
      ...(message.tool_calls ?? []).flatMap((call, index) => [
        { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
        ...pieces(call.function.arguments).map((text) => ({ tool_calls: [{ index, function: { arguments: text } }] })),
      ]),
    ];
    const counted = usage && asked.stream_options?.include_usage ? [{ ...head, choices: [], usage }] : [];
    return [...deltas.map((delta) => chunk(delta)), chunk({}, finish_reason), ...counted, "[DONE]"];
  },
};
