// The least that any harness must do: the same requests to the same model, with fetch, and nothing else.
//   node bare-loop.mjs MODEL_URL MODEL TRIALS CONCURRENCY
const [url, model, trials, concurrency] = process.argv.slice(2);
const sample = await (await fetch(url)).json();
const opening = sample.messages.slice(0, 2);
const results = sample.messages.filter(({ role }) => role === "tool");

async function trial() {
  const messages = [...opening];
  for (const result of [...results, undefined]) {
    const body = JSON.stringify({ ...sample, model, messages });
    const response = await fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    messages.push((await response.json()).choices[0].message, result);
  }
}

const [startMs, startCpu] = [performance.now(), process.cpuUsage()];
let left = Number(trials);
const lane = async () => {
  while (left-- > 0) await trial();
};
await Promise.all(Array.from({ length: Number(concurrency) }, lane));
const { user, system } = process.cpuUsage(startCpu);
const wall = (performance.now() - startMs) / 1000;
console.log(JSON.stringify({ wall, cpu: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1024 }));
process.exit();
