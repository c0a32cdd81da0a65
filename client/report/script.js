// Draws the page from a tac.v1.Explanation. Names reach the page only as text nodes.

const byId = (id) => document.getElementById(id);
const explanation = JSON.parse(byId("explanation").textContent);
const { plan, devices, graphs } = explanation;
const colors = document.body.dataset.colors.split(" ");
const colorOf = (device) => colors[devices.indexOf(device)];

function fill(node, properties, children) {
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node[key] = value;
    else node.setAttribute(key, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, properties, ...children) => fill(document.createElement(tag), properties, children);
const svg = (tag, properties, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
const show = (id, ...children) => {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
};

const sum = (values) => values.reduce((total, value) => total + value, 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const time = (us) => (us >= 1000 ? `${(us / 1000).toFixed(3)} ms` : `${us.toFixed(us < 1 ? 2 : 1)} us`);
const size = (bytes) =>
  bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : bytes >= 1e3 ? `${(bytes / 1e3).toFixed(1)} kB` : `${bytes} B`;
const totalUs = (part) => part.upload_us + part.launch_us + part.compute_us + part.download_us;
// Long names differ at their ends, so the style cuts off the start of one that does not fit.
const nameEnd = (name) => html("span", { class: "name-end", title: name }, html("bdi", { dir: "ltr" }, name));
const chip = (device) => html("span", { class: "chip", style: `background:${colorOf(device)}` }, device);

// The headline, the fixes and the notes.

function remedyOf(fix) {
  const [optimized, exported] = [fix.optimizable_types, fix.types_to_export];
  if (optimized.length && exported.length) return `(--optimize deals with all but ${exported.join(", ")}) `;
  return optimized.length ? "(--optimize deals with this) " : exported.length ? "(needs a new export) " : "";
}

function drawHeadline() {
  const parts = graphs.flatMap((graph) => graph.partitions);
  const offloaded = parts.filter((part) => part.device !== devices[0]);
  const opsOf = (list) => sum(list.map((part) => part.op_count));
  document.title = `${explanation.model} on ${plan.profile}`;
  show("model", explanation.model.split("/").pop(), html("span", { class: "muted" }, ` on ${plan.profile}`));
  show("subtitle", `${opsOf(offloaded).toLocaleString("en")} of ${counted(opsOf(parts), "op")} offloaded, in ` +
    `${counted(offloaded.length, "accelerator partition")}. All times are predictions; ` +
    `a measurement is expected between ${time(plan.predicted_low_us)} and ${time(plan.predicted_high_us)}.`);
  show("headline", html("strong", {}, time(plan.predicted_us)), plan.optimal
    ? html("span", { class: "good" }, "proven optimal under the predicted costs")
    : html("span", { class: "muted" }, `no plan is predicted below ${time(plan.lower_bound_us)}`));

  const longest = Math.max(...plan.baselines.map((baseline) => baseline.predicted_us ?? 0));
  const leads = ({ strategy }) => strategy === plan.strategy || strategy === "stock";
  const baselines = [...plan.baselines].sort((a, b) => leads(b) - leads(a));
  show("baselines", baselines.flatMap(({ strategy, device, predicted_us: us }) => {
    const fault = plan.delegate_faults.find((other) => other.device === device);
    const flaw = !fault ? "" : fault.fails_to_load ? ", fails to load" : ", wrong values";
    const setting = device ? ` (${device} ${device === plan.host ? "alone" : "delegate"}${flaw})` : "";
    const own = strategy === plan.strategy ? "own" : "";
    const ratio = own ? "this plan" : us && plan.predicted_us ? `${(us / plan.predicted_us).toFixed(2)}×` : "";
    return [
      html("span", { class: own }, strategy + setting),
      us === undefined
        ? html("span", { class: "muted" }, "cannot meet the constraints")
        : html("div", { class: `fill ${own}`, style: `width:${(100 * us) / longest}%` }),
      html("span", { class: `number ${own}` }, us === undefined ? "" : time(us)),
      html("span", { class: "number muted" }, ratio),
    ];
  }));

  const { errors, scenarios: [worst], holds } = explanation.sensitivity;
  if (!worst) return;
  const off = errors.map((e) => `${e.device} ${percent(e.error)}${e.assumed ? " (assumed)" : ""}`).join(", ");
  show("sensitivity", holds
    ? [html("b", { class: "good" }, "The plan holds"), ` if the costs are off by ${off}: it stays within 1% of the best.`]
    : [html("b", { class: "doubtful" }, "The plan does not hold"), ` if the costs are off by ${off}. With ` +
       `${worst.description}, it takes ${time(worst.plan_us)} and another ${time(worst.best_us)}.`]);
}

function listLink(label, addresses) {
  const keys = new Set(addresses.map(({ graph, index }) => `${graph}:${index}`));
  const onclick = () => narrow(label, (row) => keys.has(`${row.graph}:${row.op.index}`));
  return html("button", { class: "link", onclick }, addresses.length === 1 ? "show op" : "show ops");
}

function drawFindings() {
  const fixes = explanation.fixes.map((fix, index) => html("li", {},
    html("b", { class: "good" }, `${time(fix.gain_us)} less (${percent(fix.gain_us / plan.predicted_us)})`),
    ` ${fix.description} `, html("span", { class: "muted" }, remedyOf(fix)), fix.ops.length ? listLink(`Fix ${index + 1}`, fix.ops) : [],
    html("div", { class: "why muted", title: fix.refusals.join("\n") }, fix.refusals.join("; "))));
  show("fixes", fixes.length ? fixes
    : html("li", { class: "none muted" }, "Nothing: lifting a refusal or a constraint was not found to gain."));

  const notes = [
    ...explanation.overflows.map((overflow) => html("li", {},
      html("b", { class: overflow.placed ? "bad" : "doubtful" }, "fp16: "), `${overflow.description} `,
      listLink("Overflow", [overflow.op]))),
    ...[["The optimizer made", explanation.optimization], ["--optimize would make", explanation.preview]]
      .filter(([, own]) => own?.changes.length)
      .map(([start, own]) => html("li", {}, `${start} ${counted(sum(own.changes.map((change) => change.count)), "change")} ` +
        `(${own.changes.map((change) => change.name).join(", ")}), which take the best plan without rewrites from a ` +
        `predicted ${time(own.before.predicted_us)} to ${time(own.after.predicted_us)}.`)),
    ...plan.delegate_faults.map((fault) => html("li", {}, fault.description)),
    ...plan.assumptions.map((assumption) => html("li", {}, assumption)),
    ...plan.rewrites.map((rewrite) => html("li", {},
      html("b", rewrite.inexact ? { class: "doubtful" } : {}, rewrite.inexact ? "Inexact rewrite: " : "Rewrite: "),
      `op ${rewrite.op} (${rewrite.type}) of graph '${rewrite.graph}' runs on the ${rewrite.device} ` +
      `by ${rewrite.steps.join(", ")}`)),
  ];
  show("notes", notes);
  byId("notes-section").hidden = notes.length === 0;
}

// The timeline and the partition graph, of one graph at a time.

const shownGraph = () => Number(byId("graph").value);
const devicesOf = (graph) => devices.filter((device) => graph.partitions.some((part) => part.device === device));

// Of a graph with many partitions, only what is near the scrolled view is drawn.
const isLarge = () => graphs[shownGraph()].partitions.length > 200;
function viewTest(scrollLeft, width) {
  return isLarge() ? (x1, x2) => x2 >= scrollLeft - width && x1 <= scrollLeft + 2 * width : () => true;
}

function drawLanes(id, names, height) {
  show(id, names.map((name) => html("div", { class: "lane", style: `height:${height}px` }, name)));
}

function choosesPartition(part, index) {
  const graph = shownGraph();
  const onclick = () => narrow(part.function, (row) => row.graph === graph && row.op.partition === index);
  return { class: "chosen-by-click", onclick, onkeydown: (event) => event.key === "Enter" && onclick() };
}

function axis(spanUs, width, height) {
  const rough = (spanUs * 110) / width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((us) => us >= rough);
  return Array.from({ length: Math.ceil(spanUs / step) }, (_, tick) => {
    const us = tick * step, x = (us / spanUs) * width + 0.5;
    const label = spanUs >= 1000 ? `${+(us / 1000).toPrecision(6)} ms` : `${+us.toPrecision(6)} us`;
    return svg("g", {}, svg("line", { class: "rule", x1: x, x2: x, y2: height + 14 }),
      svg("text", { x: x + 4, y: height + 13 }, label));
  });
}

function drawTimeline() {
  const graph = graphs[shownGraph()], lanes = [...devicesOf(graph), "transfers"], laneHeight = 26;
  const spanUs = sum(graph.partitions.map(totalUs)) || 1, height = lanes.length * laneHeight;
  const view = byId("timeline"), room = Math.max(100, view.clientWidth);
  const width = Math.floor(room * 2 ** byId("zoom").value), scale = width / spanUs;
  // Zooming keeps the middle of the view in place.
  const scrollLeft = Math.round(((view.scrollLeft + room / 2) / Math.max(room, view.scrollWidth)) * width - room / 2);
  const isInView = viewTest(scrollLeft, room), lastPixels = new Map();
  const members = graph.partitions.map(() => []);
  for (const op of graph.ops) members[op.partition].push(op);

  const shapes = axis(spanUs, width, height);
  let now = 0;
  const box = (lane, start, us, color, title, more) => {
    const x = start * scale, pixel = Math.floor(x + us * scale);
    if (!isInView(x, pixel) || (isLarge() && lastPixels.get(lane + color) === pixel)) return;
    lastPixels.set(lane + color, pixel);
    shapes.push(svg("rect", {
      x, y: lane * laneHeight + 3, width: Math.max(us * scale, 0.75), height: laneHeight - 6, style: `fill:${color}`, ...more,
    }, svg("title", {}, `${title}: ${time(us)}`)));
  };
  graph.partitions.forEach((part, index) => {
    const lane = lanes.indexOf(part.device);
    const step = (where, us, color, name) => {
      if (us > 0) box(where, now, us, color, `${part.function}, ${name}`, { "data-step": name, ...choosesPartition(part, index) });
      now += us;
    };
    step(lanes.length - 1, part.upload_us, "var(--transfer)", "upload");
    step(lane, part.launch_us, "var(--launch)", "launch");
    let start = now;
    step(lane, part.compute_us, colorOf(part.device), "compute");
    // Ops too narrow to point at stay a part of their partition's bar.
    for (const op of members[index].length === part.op_count ? members[index] : []) {
      const onclick = () => narrow(`Op ${op.index}`, (row) => row.op === op);
      if (op.cost_us * scale >= 4)
        box(lane, start, op.cost_us, colorOf(part.device), `op ${op.index} ${op.type} ${op.name}`,
          { class: "chosen-by-click", stroke: "#0004", "stroke-width": 0.5, onclick });
      if (op.cost_us * scale >= 7 * op.type.length + 6 && isInView(start * scale, start * scale))
        shapes.push(svg("text", { class: "on-color", x: start * scale + 4, y: lane * laneHeight + 17 }, op.type));
      start += op.cost_us;
    }
    step(lanes.length - 1, part.download_us, "var(--transfer)", "download");
  });

  const total = (...fields) => time(sum(graph.partitions.flatMap((part) => fields.map((field) => part[field]))));
  const swatch = (color) => html("span", { class: "swatch", style: `background:${color}` });
  show("legend", `compute ${total("compute_us")}`, swatch("var(--launch)"), `launches ${total("launch_us")}`,
    swatch("var(--transfer)"), `transfers ${total("upload_us", "download_us")}`);
  drawLanes("timeline-lanes", lanes, laneHeight);
  show("timeline", svg("svg", { width, height: height + 18, role: "img", "aria-label": "Timeline" }, shapes));
  view.scrollLeft = scrollLeft;
}

function drawPartitions() {
  const graph = graphs[shownGraph()], lanes = devicesOf(graph), count = graph.partitions.length;
  const laneHeight = 62, boxWidth = 70, boxHeight = 44, margin = 54;
  const room = byId("partitions").clientWidth - 2 * margin;
  const pitch = Math.min(260, Math.max(boxWidth + 14, room / Math.max(count, 1)));
  const left = (index) => margin + index * pitch + (pitch - boxWidth) / 2;
  const middle = (index) => (lanes.indexOf(graph.partitions[index].device) + 0.5) * laneHeight + 4;
  const right = margin + count * pitch, height = lanes.length * laneHeight, edgeY = laneHeight / 2 + 4;
  const isInView = viewTest(byId("partitions").scrollLeft, room + 2 * margin);

  const flows = graph.flows.flatMap(({ producer = -1, consumer = count, tensors, bytes }) => {
    const [x1, y1] = producer < 0 ? [margin - 12, edgeY] : [left(producer) + boxWidth, middle(producer)];
    const [x2, y2] = consumer === count ? [right + 4, edgeY] : [left(consumer), middle(consumer)];
    if (!isInView(x1, x1) && !isInView(x2, x2)) return [];
    // A flow that skips partitions passes above them.
    const isDirect = consumer - producer === 1, above = Math.min(y1, y2) - boxHeight / 2 - 6;
    const bend = isDirect ? (x2 - x1) / 2 : 12;
    const d = isDirect
      ? `M${x1},${y1} C${x1 + bend},${y1} ${x2 - bend},${y2} ${x2},${y2}`
      : `M${x1},${y1} C${x1 + bend},${y1} ${x1},${above} ${x1 + 2 * bend},${above} H${x2 - 2 * bend} ` +
        `C${x2},${above} ${x2 - bend},${y2} ${x2},${y2}`;
    const label = isDirect && x2 - x1 > 70
      ? svg("text", { x: (x1 + x2) / 2 + (y1 === y2 ? -20 : 8), y: (y1 + y2) / 2 + (y2 < y1 ? 12 : -5) }, size(bytes)) : [];
    return svg("g", {}, label, svg("path", { class: "flow", d, "stroke-width": Math.max(1, Math.log10(bytes + 1) / 2) },
      svg("title", {}, `${counted(tensors, "tensor")}, ${size(bytes)}`)));
  });
  const boxes = graph.partitions.flatMap((part, index) => {
    const x = left(index);
    if (!isInView(x, x + boxWidth)) return [];
    const y = middle(index) - boxHeight / 2;
    const line = (offset, words, more) => svg("text", { class: "on-color", x: x + 7, y: y + offset, ...more }, words);
    return svg("g", {},
      svg("rect", { x, y, width: boxWidth, height: boxHeight, rx: 6, fill: colorOf(part.device), tabindex: 0,
        ...choosesPartition(part, index) }, svg("title", {}, part.function)),
      line(14, part.function.split("_", 2).join("_"), { "font-weight": 600 }),
      line(26, counted(part.op_count, "op"), { "font-size": 10 }), line(38, time(totalUs(part)), { "font-size": 10 }));
  });
  drawLanes("partition-lanes", lanes, laneHeight);
  show("partitions", svg("svg", { width: right + margin, height, "aria-label": "Partitions" }, flows, boxes,
    svg("text", { x: 0, y: edgeY + 4 }, "inputs"), svg("text", { x: right + 8, y: edgeY + 4 }, "outputs")));
}

// The table, a page at a time.

const pageSize = 100;
const rows = graphs.flatMap((own, graph) => own.ops.map((op) => ({
  graph, op, us: own.runs * op.cost_us,
  words: [op.type, op.name, op.shape, op.reason, ...op.choices.flatMap((c) => [...c.refusals, ...c.constraints, c.rewrite])]
    .join("\n").toLowerCase(),
})));
let page = 0, scope = null;

function narrow(label, includes) {
  scope = includes;
  show("scope", `${label} ✕`);
  byId("search").value = byId("device").value = "";
  drawTable(0);
  byId("ops-section").scrollIntoView({ block: "nearest" });
}

function describeObjection({ outcome, reason, evidence, runtime }) {
  const effect = { OUTCOME_FAILS: "fails to load: ", OUTCOME_WRONG: "gives wrong values: " }[outcome] ?? "";
  const known = { EVIDENCE_RUN: "run", EVIDENCE_SOURCE: "read in source", EVIDENCE_PHONE: "reported from a phone" };
  const basis = [known[evidence], runtime].filter(Boolean).join(", ");
  return effect + reason + (basis && ` [${basis}]`);
}

function detailsOf(op, choice) {
  const line = (words, style = "") => html("dd", { class: style }, words);
  const loss = choice.loss_us;
  return [
    html("dt", {}, choice.device),
    choice.device === op.device ? line("runs here", "good") : [],
    loss === undefined ? [] : line(loss < 0 ? `moving it would gain ${time(-loss)}`
      : `moving it would lose ${choice.solved ? "" : "up to "}${time(loss)}`),
    choice.constraints.map((constraint) => line(constraint, "doubtful")),
    choice.rewrite ? line(`rewritten by ${choice.rewrite}, because:`) : [],
    choice.refusals.map((refusal, index) => line(
      choice.objections[index] ? describeObjection(choice.objections[index]) : refusal,
      choice.rewrite ? "muted" : "bad")),
  ].flat();
}

function rowOf({ graph, op }) {
  const place = graphs.length > 1 ? `${graphs[graph].name}: ` : "";
  const isRewritten = op.choices.some((choice) => choice.device === op.device && choice.rewrite);
  return html("tr", {},
    html("td", { class: "number muted" }, `${op.index}`),
    html("td", {}, html("b", {}, op.type), html("span", { class: "muted" }, ` ${op.shape}${isRewritten ? ", rewritten" : ""}`),
      html("div", { class: "name muted" }, nameEnd(place + op.name))),
    html("td", {}, chip(op.device)),
    op.choices.map((choice) => html("td", { class: `number ${choice.device === op.device ? "own" : "muted"}` },
      choice.cost_us === undefined ? "refused" : time(choice.cost_us))),
    html("td", {}, html("details", {}, html("summary", {}, op.reason),
      html("dl", {}, op.choices.flatMap((choice) => detailsOf(op, choice))))));
}

function drawTable(wanted) {
  const terms = byId("search").value.toLowerCase().split(/\s+/), device = byId("device").value;
  const found = rows.filter((row) => (!scope || scope(row)) && (!device || row.op.device === device) &&
    terms.every((term) => row.words.includes(term) || term === `${row.op.index}`));
  if (byId("order").value === "time") found.sort((a, b) => b.us - a.us);
  page = wanted;
  const first = page * pageSize, end = Math.min(first + pageSize, found.length);
  show("ops", found.slice(first, end).map(rowOf));
  show("count", (found.length > pageSize ? `${first + 1}–${end} of ` : "") + counted(found.length, "op"));
  byId("scope").hidden = !scope;
  byId("previous").disabled = page === 0;
  byId("next").disabled = end === found.length;
  byId("previous").hidden = byId("next").hidden = found.length <= pageSize;
}

// The layers. The parts of each are drawn when it is first opened.

function layerItems(layer, totalUs) {
  const mostShown = 200;
  const parts = partsOf(layer);
  if (parts.length > mostShown) parts.sort((a, b) => b.us - a.us);
  const items = parts.slice(0, mostShown).map((part) => {
    const onclick = () => {
      const members = new Set(part.rows);
      narrow(part.name.split("/").pop(), (row) => members.has(row));
    };
    const bars = [...part.usByDevice].map(([device, us]) => html("span",
      { style: `width:${(100 * us) / totalUs}%;background:${colorOf(device)}`, title: `${device}: ${time(us)}` }));
    const line = html("span", { class: "layer" }, nameEnd(part.name), html("span", { class: "bars" }, bars),
      html("span", { class: "number" }, time(part.us)),
      html("button", { class: "link number", onclick }, counted(part.rows.length, "op")));
    if (part.parts.size === 0) return html("div", { class: "leaf" }, line);
    const ontoggle = ({ target }) => target.children.length === 1 && fill(target, {}, layerItems(part, totalUs));
    return html("details", { ontoggle, ...(parts.length === 1 ? { open: "" } : {}) }, html("summary", {}, line));
  });
  if (parts.length > mostShown)
    items.push(html("div", { class: "leaf muted" }, `and ${counted(parts.length - mostShown, "faster layer")}`));
  return items;
}

function drawLayers() {
  const root = layerTree(rows);
  show("layers", layerItems(root, root.us || 1));
  byId("layers-section").hidden = root.parts.size === 0;
}

function drawGraph() {
  drawTimeline();
  drawPartitions();
}

show("graph", graphs.map((graph, value) =>
  html("option", { value }, `${graph.name}, ${counted(graph.op_count, "op")}, ${counted(graph.runs, "run")}`)));
byId("graph").hidden = graphs.length === 1;
show("device", html("option", { value: "" }, "All devices"), devices.map((value) => html("option", { value }, value)));
show("columns", html("th", { class: "index number" }, "#"), html("th", { class: "op" }, "Op"),
  html("th", { class: "device" }, "Device"), devices.map((device) => html("th", { class: "cost number" }, device)),
  html("th", {}, "Why not elsewhere"));
byId("graph").oninput = window.onresize = drawGraph;
byId("zoom").oninput = drawTimeline;
byId("timeline").onscroll = () => isLarge() && drawTimeline();
byId("partitions").onscroll = () => isLarge() && drawPartitions();
for (const id of ["search", "device", "order"]) byId(id).oninput = () => drawTable(0);
byId("previous").onclick = () => drawTable(page - 1);
byId("next").onclick = () => drawTable(page + 1);
byId("scope").onclick = () => {
  scope = null;
  drawTable(0);
};
drawHeadline();
drawFindings();
drawLayers();
drawTable(0);
drawGraph();
