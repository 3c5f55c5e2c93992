import { isObject, type Json, type JsonObject, valueAt } from "../values/json.ts";

export type FailureKind =
  /** A rate limit. */
  | "throttled"
  /** An outage, or a reply that is cut or garbled. */
  | "transient"
  /** A reply that took too long. */
  | "stalled"
  | "quota"
  | "auth"
  /** The model's name, its address or a parameter is wrong, so every call would fail. */
  | "model"
  /** This request will never be taken, though others may be. */
  | "rejected"
  | "context_full"
  | "refusal"
  /** The provider could not parse its own model's tool call. */
  | "malformed_call";

interface FailureDetail {
  /** Whether the provider may have charged for the attempt. */
  billable: boolean;
  retryAfterMs?: number | undefined;
  /** What the model wrote, where an error carries it. */
  generation?: string;
}

/** One attempt that gave no usable reply. Its message is the provider's, and is not yet redacted. */
export class Failure extends Error {
  override readonly name = "Failure";

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly detail: FailureDetail = { billable: true },
  ) {
    super(message);
  }
}

const QUOTA_CODE = /insufficient_quota|billing_|spend_limit|exceeded_current_quota|budget_exceeded/;
const QUOTA =
  /credit balance|insufficient (credit|balance|funds)|out of credits|exceeded your current quota|usage limits|spend(ing)? limit/i;
const WILL_PASS = /(retry|try again) in \d/i;
const AUTH =
  /invalid_api_key|authentication_error|api key (not valid|expired)|(incorrect|invalid|pass a valid) api key/i;
const NO_MODEL =
  /model_not_found|model_decommissioned|(invalid|unknown|not a valid) model|model\b.{0,120}(not exist|not found|does not support)/i;
const BOUND_TOO_LARGE = /max_\w*tokens'? is too large/;
const CONTEXT =
  /context_length_exceeded|exceed_context_size|prompt is too long|maximum (context|prompt) length|exceeds? .{0,40}context (window|limit|length|size)|input token count.{0,40}exceeds|reduce the length of the messages/i;
const FILTERED = /content_filter|content_policy|bio_policy|content filtering policy|(input|prompt) was flagged/i;
const PARAMETER = /unsupported_(parameter|value)|unknown_parameter|unrecognized request argument/i;
/** The fields of a request that differ from trial to trial. A complaint about any other holds for them all. */
const CONVERSATION = new Set(["model", "messages", "input", "system", "instructions", "tools"]);
/** A gateway gave up waiting, and the model behind it may have run to its end. */
const GATEWAY_TIMEOUTS = new Set([504, 524]);
const SCANNED_CHARS_MAX = 4_000;

/** The statuses for which the error types stand, when an error comes inside a 200. */
const STATUS_OF_TYPE = new Map([
  ["permission_error", 403],
  ["not_found_error", 404],
  ["rate_limit_error", 429],
  ["rate_limit_exceeded", 429],
]);

export interface ErrorReply {
  status: number;
  /** Parsed, or the text when it is not JSON. */
  body: Json | undefined;
  headers?: Headers;
}

/** Whose failure an error reply is. `sent` is the request's body, and `nowMs` dates a `retry-after`. */
export function classify({ status, body, headers }: ErrorReply, sent: JsonObject, nowMs: number): Failure {
  const error = errorIn(body);
  const said = typeof error.message === "string" ? error.message : JSON.stringify(error);
  const codes = [error.code, error.type, error.status, valueAt(error, "details.error_code")].join(" ");
  const text = `${codes} ${said}`.slice(0, SCANNED_CHARS_MAX);
  const accepted = status < 300;
  const retryAfterMs = retryAfter(headers, text, nowMs);
  const kind = kindOf(accepted ? statusWithin(error) : status, codes, text, sent);
  return new Failure(kind, accepted ? `an error inside a ${status}: ${said}` : `${status} ${said}`, {
    billable: accepted || GATEWAY_TIMEOUTS.has(status) || kind === "malformed_call",
    retryAfterMs,
    generation: typeof error.failed_generation === "string" ? error.failed_generation : "",
  });
}

function kindOf(status: number, codes: string, text: string, sent: JsonObject): FailureKind {
  if (status === 402 || QUOTA_CODE.test(codes)) return "quota";
  if (status === 401 || AUTH.test(codes)) return "auth";
  if (codes.includes("context_length_exceeded")) return "context_full";
  if (status >= 500 || status === 408 || status === 409) return "transient";
  // Gemini words its limit per minute as a quota, and tells it apart only by saying when to come back.
  if (QUOTA.test(text) && !WILL_PASS.test(text)) return "quota";
  if (status === 429) return "throttled";
  if (AUTH.test(text)) return "auth";
  if (FILTERED.test(text)) return "refusal";
  if (status === 403) return "auth";
  if (BOUND_TOO_LARGE.test(text)) return "model";
  if (CONTEXT.test(text)) return "context_full";
  if (codes.includes("tool_use_failed")) return "malformed_call";
  if (status < 400 || status === 404 || status === 405 || NO_MODEL.test(text) || PARAMETER.test(text)) return "model";
  const words = new Set(text.split(/[^\w]+/));
  const blamed = Object.keys(sent).some((name) => !CONVERSATION.has(name) && sent[name] && words.has(name));
  return blamed ? "model" : "rejected";
}

/** The error object, from each of the wrappers that servers put it in. */
function errorIn(body: Json | undefined): JsonObject {
  const outer = Array.isArray(body) ? body[0] : body;
  const inner = isObject(outer) ? (outer.error ?? outer.detail ?? outer) : outer;
  if (isObject(inner)) return inner;
  if (typeof inner !== "string") return { message: inner ? JSON.stringify(inner) : "with no body" };
  return { message: inner.trimStart().startsWith("<") ? "with an HTML page" : inner || "with no body" };
}

function statusWithin({ code, type }: JsonObject): number {
  const status = Number(code);
  if (status >= 400 && status < 600) return status;
  if (FILTERED.test(String(code)) || code === "invalid_prompt") return 400;
  return STATUS_OF_TYPE.get(String(type)) ?? STATUS_OF_TYPE.get(String(code)) ?? 500;
}

function retryAfter(headers: Headers | undefined, text: string, nowMs: number): number | undefined {
  const numberIn = (value: string | null | undefined) => (value?.trim() ? Number(value) : Number.NaN);
  const header = headers?.get("retry-after");
  const [, amount, unit] = /(?:retry|try again) in ([\d.]+)(ms|s)\b/i.exec(text) ?? [];
  const waitMs = [
    numberIn(headers?.get("retry-after-ms")),
    numberIn(header) * 1000,
    Date.parse(header ?? "") - nowMs,
    numberIn(amount) * (unit === "ms" ? 1 : 1000),
  ].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.max(0, waitMs);
}
