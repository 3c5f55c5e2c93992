// Chat Completions: OpenAI's, and that of every compatible server.
import { isObject, type Json, type JsonObject, valueAt } from "../../values/json.ts";
import type { ChatMessage } from "../model.ts";
import { outputBound, sampling, streams } from "../params.ts";
import {
  type Adapter,
  type Completion,
  countOf,
  objectOf,
  objectsIn,
  textOf,
  usageOf,
  wireArguments,
  wireName,
} from "./adapter.ts";
import { openaiClient } from "./openai-client.ts";

/** Where servers put reasoning and its signatures, on a message or on a tool call. */
const CARRIED = ["reasoning", "reasoning_content", "reasoning_details", "thinking_blocks", "extra_content"];
/** OpenAI's reasoning models refuse `max_tokens`, and many other servers ignore the newer name. */
const TAKES_MAX_COMPLETION_TOKENS = new Set(["openai", "azure"]);
const STOPS = new Map<Json | undefined, Completion["stop"]>([
  ["length", "token_limit"],
  ["model_length", "context_full"],
  ["content_filter", "refusal"],
]);

export const adapter: Adapter = {
  path: "/chat/completions",
  client: openaiClient,

  body({ provider, name }, { system, messages, tools, settings }, bounded) {
    const body: JsonObject = {
      ...sampling(settings),
      model: name,
      messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.map(wireMessage)],
    };
    if (tools.length > 0) {
      body.tools = tools.map(({ name, description, input_schema }) => ({
        type: "function",
        function: { name: wireName(name), description, parameters: input_schema },
      }));
    }
    if (bounded) {
      body[TAKES_MAX_COMPLETION_TOKENS.has(provider) ? "max_completion_tokens" : "max_tokens"] = outputBound(settings);
    }
    return streams(settings) ? { stream_options: { include_usage: true }, ...body, stream: true } : body;
  },

  async assemble(chunks): Promise<JsonObject | undefined> {
    const reply: JsonObject = {};
    const message: JsonObject = {};
    const calls: JsonObject[] = [];
    let finishReason: Json | undefined;
    for await (const chunk of chunks) {
      const choice = firstChoice(chunk);
      if (choice.error) return { error: choice.error };
      if (chunk.model) reply.model = chunk.model;
      reply.usage = chunk.usage ?? valueAt(chunk, "x_groq.usage") ?? reply.usage ?? null;
      finishReason = choice.finish_reason || finishReason;
      const { role: _, tool_calls, ...delta } = objectOf(choice.delta);
      extend(message, delta);
      for (const part of objectsIn(tool_calls)) extendCalls(calls, part);
    }
    if (!finishReason) return undefined;
    return { ...reply, choices: [{ message: { ...message, tool_calls: calls }, finish_reason: finishReason }] };
  },

  error(reply) {
    const choice = firstChoice(reply);
    return reply.error || choice.error || (choice.finish_reason === "error" ? "The generation failed." : undefined);
  },

  completion(reply) {
    const { message, finish_reason } = firstChoice(reply);
    if (!isObject(message)) return undefined;
    const calls = objectsIn(message.tool_calls);
    const parts = objectsIn(message.content);
    const fields = carried(message);
    // Mistral's reasoning is a part of the content.
    if (parts.some(({ type }) => type !== "text")) fields.content = parts;
    const callFields = calls.map(carried);
    const carries = [fields, ...callFields].some((found) => Object.keys(found).length > 0);
    return {
      text: textOf(message.content) || parts.map(({ text }) => textOf(text)).join("") || textOf(message.refusal),
      calls: calls.map((call) => {
        const { name, arguments: args } = objectOf(call.function);
        return { id: textOf(call.id), tool: textOf(name), arguments: args };
      }),
      stop: message.refusal ? "refusal" : (STOPS.get(finish_reason) ?? "end"),
      native: carries ? { message: fields, calls: callFields } : undefined,
    };
  },

  usage(reply) {
    const count = (path: string) => countOf(valueAt(reply.usage, path));
    const input = count("prompt_tokens");
    const output = count("completion_tokens");
    // Gemini and xAI leave reasoning out of the completion's count, and in the total.
    const beyondInput = (count("total_tokens") ?? 0) - (input ?? 0);
    return usageOf({
      input,
      output: output === undefined ? undefined : Math.max(output, beyondInput),
      cached: count("prompt_tokens_details.cached_tokens") ?? count("prompt_cache_hit_tokens"),
      cache_written: count("prompt_tokens_details.cache_write_tokens"),
      reasoning: count("completion_tokens_details.reasoning_tokens") ?? Math.max(0, beyondInput - (output ?? 0)),
    });
  },
};

function firstChoice(reply: JsonObject): JsonObject {
  return objectsIn(reply.choices)[0] ?? {};
}

function carried(holder: JsonObject): JsonObject {
  const fields: JsonObject = {};
  for (const name of CARRIED) {
    const value = holder[name];
    if (value !== undefined && value !== null) fields[name] = value;
  }
  return fields;
}

function wireMessage(message: ChatMessage): JsonObject {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.requestId, content: message.text };
  const native = objectOf(message.native);
  const wire = { role: "assistant", content: message.text, ...objectOf(native.message) };
  if (message.calls.length === 0) return wire;
  return {
    ...wire,
    content: wire.content || null,
    tool_calls: message.calls.map((call, at) => ({
      ...objectsIn(native.calls)[at],
      id: call.id,
      type: "function",
      function: { name: wireName(call.tool), arguments: JSON.stringify(wireArguments(call)) },
    })),
  };
}

/** Adds a delta to what has come so far: text and lists grow, and anything else is replaced. */
function extend(whole: JsonObject, delta: JsonObject): void {
  for (const [name, part] of Object.entries(delta)) {
    const old = whole[name];
    if (typeof old === "string" && typeof part === "string") whole[name] = old + part;
    else if (Array.isArray(old) && Array.isArray(part)) for (const item of part) extendList(old, item);
    else if (part !== null) whole[name] = part;
  }
}

/** OpenRouter streams one block of reasoning as many items with the same index, and signs the whole. */
function extendList(list: Json[], item: Json): void {
  const last = list.at(-1);
  if (isObject(last) && isObject(item) && last.type === item.type && last.index === item.index && !last.signature) {
    const field = ["text", "summary"].find((name) => typeof last[name] === "string");
    if (field) {
      list[list.length - 1] = { ...last, ...item, [field]: textOf(last[field]) + textOf(item[field]) };
      return;
    }
  }
  list.push(item);
}

/** Some servers give every call the same index or none, so a new name under a new id also starts a new call. */
function extendCalls(calls: JsonObject[], part: JsonObject): void {
  const { name, arguments: args } = objectOf(part.function);
  const open = calls.findLast(({ index }) => index === part.index);
  const begun = objectOf(open?.function);
  const startsAnother = name && begun.name && (part.index === undefined || (part.id && part.id !== open?.id));
  if (!open || startsAnother) {
    calls.push({ ...part, function: { name: name ?? "", arguments: args ?? "" } });
    return;
  }
  Object.assign(open, carried(part), { id: open.id || part.id });
  begun.name ||= name ?? "";
  extend(begun, { arguments: args ?? null });
}
