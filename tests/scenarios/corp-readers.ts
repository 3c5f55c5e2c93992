// Readers of the invented formats that know only what the manuals say, and reach the data by raw access alone.
// They use nothing else from this module but each other, so that their text can also run in the sandbox.

export async function readLines(callTool, path) {
  const first = await callTool("read_file", { path });
  const lines = [...first.lines];
  for (let page = 2; page <= first.pages; page++) lines.push(...(await callTool("read_file", { path, page })).lines);
  return lines;
}

export async function readLog(callTool) {
  const manual = (await readLines(callTool, "docs/logs.txt")).join("\n");
  const [, separator, order] = /separated by (\S) and come in this order: (.*)\./.exec(manual);
  const radix = Number(/in base (\d+)/.exec(manual)[1]);
  const severities = Object.fromEntries([...manual.matchAll(/([A-Z]) is (\w+)/g)].map(([, a, b]) => [a, b]));
  const names = order.split(", ");
  return (await readLines(callTool, "logs/today.log")).map((line) => {
    const cells = line.split(separator);
    const field = (name) => cells[names.indexOf(name)];
    const time = Number.parseInt(field("time"), radix);
    return {
      minute: Math.floor(time / 60),
      second: time % 60,
      severity: severities[field("severity")],
      service: field("service"),
      code: field("code"),
      events: field("events") ? Number.parseInt(field("events"), radix) : 1,
    };
  });
}

export async function readSeries(callTool, service, metric) {
  const manual = (await readLines(callTool, "docs/metrics.txt")).join("\n");
  const [separator, lost, minus, radix] = [
    /separated by (\S)/,
    /The entry (\S)/,
    /starts with (\S)/,
    /base (\d+)\./,
  ].map((pattern) => pattern.exec(manual)[1]);
  const { payload } = await callTool("fetch_metrics", { service, metric });
  const samples = [];
  let value = 0;
  for (const [at, entry] of atob(payload).split(separator).entries()) {
    if (entry === lost) continue;
    value += Number.parseInt(entry.replace(minus, "-"), Number(radix));
    samples.push({ minute: manual.includes("backwards") ? 1439 - at : at, value });
  }
  return samples.sort((a, b) => a.minute - b.minute);
}

export async function readSettings(callTool, service) {
  const manual = (await readLines(callTool, "docs/config.txt")).join("\n");
  const [include, comment, wins] = [/(\S+) PATH/, /starts with (\S+)/, /the (\w+) wins/].map(
    (re) => re.exec(manual)[1],
  );
  const variables = Object.fromEntries((await readLines(callTool, "config/variables")).map((line) => line.split("=")));
  const settings = {};
  const visit = async (path) => {
    for (const line of await readLines(callTool, path)) {
      const [key, second, text] = line.split(" ");
      if (key === include) await visit(second);
      if (key === include || key === comment || (wins === "first" && key in settings)) continue;
      const [, name, fallback] = /(VAR_\d+)\D(\d+)/.exec(text) ?? [null, null, text];
      settings[key] = { key, value: Number(variables[name] ?? fallback), defaulted: !!name && !(name in variables) };
    }
  };
  await visit(`config/${service}.cfg`);
  return Object.keys(settings)
    .sort()
    .map((key) => settings[key]);
}

export async function readOrders(callTool) {
  const manual = (await readLines(callTool, "docs/records.txt")).join("\n");
  const [separator, radix, missing, ditto, deletion] = [
    /separated by (\S)/,
    /in base (\d+)/,
    /cell (\S) is a missing/,
    /cell (\S) repeats/,
    /starts with (\S)/,
  ].map((pattern) => pattern.exec(manual)[1]);
  const [header, ...lines] = await readLines(callTool, "data/orders.dcr");
  const columns = header.split(separator).map((cell) => cell.split(" "));
  let above = {};
  return lines.flatMap((line) => {
    const cells = line.replace(deletion, "").split(separator);
    const read = ([name, ...words], at) => {
      if (cells[at] === ditto) return [name, above[name]];
      if (cells[at] === missing) return [name, null];
      return [name, words.length > 0 ? words[cells[at]] : Number.parseInt(cells[at], Number(radix))];
    };
    above = Object.fromEntries(columns.map(read));
    return line.startsWith(deletion) ? [] : [above];
  });
}

export async function readOutput(callTool) {
  const manual = await readLines(callTool, "docs/pipelines.txt");
  const steps = await readLines(callTool, "pipelines/nightly.flow");
  let rows = await readOrders(callTool);
  for (const step of manual[1].includes("from the last") ? steps.reverse() : steps) {
    const [verb, column, operand] = step.split(" ");
    const says = (words) => manual.find((line) => line.startsWith(verb)).includes(words);
    const set = (applies, next) =>
      rows.map((row) => (applies(row[column]) ? { ...row, [column]: next(row[column]) } : row));
    const number = Number(operand);
    if (says("removes")) rows = rows.filter((row) => row[column] !== operand);
    if (says("at least")) rows = rows.filter((row) => row[column] !== null && row[column] >= number);
    if (says("in place of"))
      rows = set(
        (value) => value === null,
        () => number,
      );
    if (says("lowers"))
      rows = set(
        (value) => value > number,
        () => number,
      );
    if (says("percent"))
      rows = set(
        (value) => value !== null,
        (value) => Math.trunc((value * number) / 100),
      );
    if (says("first record"))
      rows = rows.filter((row, at, all) => all.findIndex((x) => x[column] === row[column]) === at);
  }
  return rows;
}

export async function readBreaches(callTool, rows) {
  const manual = await readLines(callTool, "docs/schemas.txt");
  const condition = /ends with (\S+)/.exec(manual.join("\n"))[1];
  const rules = await readLines(callTool, "schemas/orders.rules");
  return rows.map((row, at) =>
    rules.flatMap((rule) => {
      const [test, when] = rule.split(` ${condition} `).map((part) => part.split(" "));
      const [name, column, sign, ...operands] = test;
      const says = (words) => manual.find((line) => line.startsWith(sign)).includes(words);
      const value = row[column];
      if (when && row[when[0]] !== when[1]) return [];
      if (value === null) return says("fails a missing") ? [name] : [];
      const broken =
        (says("LOW HIGH") && (value < Number(operands[0]) || value > Number(operands[1]))) ||
        (says("other word") && !operands.includes(value)) ||
        (says("earlier record") && rows.findIndex((other) => other[column] === value) < at);
      return broken ? [name] : [];
    }),
  );
}
