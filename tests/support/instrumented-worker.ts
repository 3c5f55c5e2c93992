// The real Worker, with every use of the platform counted, and open to sabotage. The tests in workerd run on it, and so
// does the benchmark of cost.
import worker, * as objects from "../../src/worker.ts";

export const used = {};
export const largest = {};
/**
 * Each is asked before a use of its binding. `queue` gives how many copies of a message to send, and `object` may give
 * a promise that a method's call has to wait for. The others may throw.
 */
export const sabotage = { queue: undefined, object: undefined, d1: undefined, r2: undefined };

const bytesOf = (value) => new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value)).length;
const count = (what, amount = 1) => {
  used[what] = (used[what] ?? 0) + amount;
};
const measure = (what, size) => {
  largest[what] = Math.max(largest[what] ?? 0, size);
};

function queueOf(name, queue) {
  const sendBatch = async (messages) => {
    count("queue_messages", messages.length);
    measure("queueBatchMessages", messages.length);
    measure("queueBatchBytes", bytesOf(messages));
    for (const { body } of messages) {
      measure("queueMessageBytes", bytesOf(body));
      for (let copies = sabotage.queue?.(name, body) ?? 1; copies > 0; copies--) await queue.send(body);
    }
  };
  return { sendBatch, send: (body) => sendBatch([{ body }]) };
}

function databaseOf(db) {
  const tally = (result) => {
    count("d1_rows_written", result.meta.rows_written);
    count("d1_rows_read", result.meta.rows_read);
    return result;
  };
  const statementOf = (sql, real) => {
    const all = async () => {
      sabotage.d1?.(sql);
      return tally(await real.all());
    };
    const bind = (...values) => {
      measure("boundParameters", values.length);
      for (const value of values) measure("valueBytes", bytesOf(value));
      return statementOf(sql, real.bind(...values));
    };
    const raw = async () => {
      sabotage.d1?.(sql);
      const rows = await real.raw();
      count("d1_rows_read", Math.max(1, rows.length));
      return rows;
    };
    return { sql, real, bind, all, run: all, raw };
  };
  return {
    prepare(sql) {
      measure("statementBytes", bytesOf(sql));
      return statementOf(sql, db.prepare(sql));
    },
    async batch(statements) {
      for (const { sql } of statements) sabotage.d1?.(sql);
      return (await db.batch(statements.map(({ real }) => real))).map(tally);
    },
  };
}

function bucketOf(bucket) {
  const classes = { put: "r2_class_a", list: "r2_class_a", get: "r2_class_b", head: "r2_class_b", delete: "r2_free" };
  const methods = Object.entries(classes).map(([method, price]) => [
    method,
    async (...args) => {
      sabotage.r2?.(method, args[0]);
      count(price);
      if (method === "put") count("r2_bytes", args[1].length);
      return bucket[method](...args);
    },
  ]);
  return Object.fromEntries(methods);
}

function instrument(env) {
  const queues = ["TRIALS", "RESULTS", "WEBHOOKS"].map((name) => [name, queueOf(name, env[name])]);
  return { ...env, ...Object.fromEntries(queues), DB: databaseOf(env.DB), RECORDS: bucketOf(env.RECORDS) };
}

function wrap(prototype, method, around) {
  const real = prototype[method];
  prototype[method] = function (...args) {
    return around.call(this, () => real.apply(this, args), args);
  };
}

let storageIsWatched = false;

/** Deleting a row is billed as writing it, so each row counts twice, whether or not its deletion is seen. */
function watchStorage(storage) {
  const { kv, sql } = storage;
  if (storageIsWatched) return;
  storageIsWatched = true;
  const written = (rows) => count("object_rows_written", rows);
  wrap(Object.getPrototypeOf(kv), "put", function (real, [key, value]) {
    measure("valueBytes", bytesOf(key) + bytesOf(value));
    written(this.get(key) === undefined ? 2 : 1);
    return real();
  });
  wrap(Object.getPrototypeOf(sql), "exec", (real, [_, ...values]) => {
    measure("valueBytes", bytesOf(values.join("")));
    const cursor = real();
    written(2 * cursor.rowsWritten);
    return cursor;
  });
  wrap(Object.getPrototypeOf(storage), "setAlarm", (real) => {
    written(1);
    return real();
  });
}

/** When each object was first and last heard of. It is taken to be billed for all the time between. */
export const lifetimes = new Map();

function instrumented(Real) {
  class Instrumented extends Real {
    constructor(ctx, env) {
      watchStorage(ctx.storage);
      super(ctx, instrument(env));
    }
  }
  for (const method of Object.getOwnPropertyNames(Real.prototype).filter((name) => name !== "constructor")) {
    wrap(Instrumented.prototype, method, function (real) {
      count("object_requests");
      const id = `${Real.name} ${this.ctx.id}`;
      lifetimes.set(id, [lifetimes.get(id)?.[0] ?? Date.now(), Date.now()]);
      return sabotage.object?.(`${Real.name}.${method}`)?.then(real) ?? real();
    });
  }
  return Instrumented;
}

export const Coordinator = instrumented(objects.Coordinator);
export const TrialHost = instrumented(objects.TrialHost);
export const ProviderGate = instrumented(objects.ProviderGate);

const handlers = ["fetch", "queue", "scheduled"].map((name) => [
  name,
  (event, env, ctx) => {
    count("worker_requests");
    return worker[name](event, instrument(env), ctx);
  },
]);
export default Object.fromEntries(handlers);
