// What every part of the page uses. Users' text only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);
// Go writes an empty list as null.
const data = JSON.parse(byId("data").textContent, (_, value) => value ?? []);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) {
    if (child) node.append(child);
  }
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (n) => n.toLocaleString("en-US");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// The text rounds 31.25 to 31.2, and toFixed would give 31.3.
const tenths = new Intl.NumberFormat("en-US",
  { minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven", useGrouping: false });

function bytes(n) {
  if (n < 1024) return `${n} B`;
  let value = n / 1024;
  let unit = 0;
  for (; value >= 1023.95; value /= 1024) unit++;
  return `${tenths.format(value)} ${"KMGTPE"[unit]}iB`;
}

// A fold builds its body when it is first opened, which keeps large reports quick.
function fold(className, summary, body, open = false) {
  const details = el("details", { class: className, open }, el("summary", {}, summary));
  const build = () => fill(details, {}, [body()]);
  if (open) build();
  else details.addEventListener("toggle", build, { once: true });
  return details;
}

const pageSize = 100;

// Fills parent with the first items, at least up to one that must be there, and a button for the rest.
function paged(parent, items, render, from = 0, needed = 0) {
  const to = Math.min(Math.max(from + pageSize, needed + 1), items.length);
  parent.append(...items.slice(from, to).map((item, i) => render(item, from + i)));
  if (to < items.length) {
    const onclick = () => {
      button.remove();
      paged(parent, items, render, to);
      parent.children[to].querySelector("summary")?.focus();
    };
    const button = el("button", { class: "more", onclick }, `Show more (${number(items.length - to)} left)`);
    parent.append(button);
  }
  return parent;
}

function table(label, headings, rows) {
  return el("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
    el("table", {},
      el("thead", {}, el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)))),
      el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))))));
}

const leadFrame = (stack) => data.frames[stack.frames[stack.lead]];

function frameElement(frame, isLead) {
  return el("div", { class: isLead ? "frame lead" : "frame" },
    el("span", { class: "function" }, frame.name ?? "unknown function"), " ",
    el("span", { class: "quiet" }, frame.path, frame.inlined && " (inlined)"),
    frame.source && el("code", { class: "source" }, frame.source));
}

const foldedFrames = (frames, noun) => fold("folded", count(frames.length, noun), () => frames.map((frame) => frameElement(frame)));

// Each run of interpreter frames becomes one fold, and so does the code that started the program or the thread.
function framesElement(stack) {
  const frames = stack.frames.map((index) => data.frames[index]);
  const startUp = frames.splice(stack.startUp);
  const element = el("div", { class: "frames" });
  for (let i = 0; i < frames.length; i++) {
    if (!frames[i].interpreter) {
      element.append(frameElement(frames[i], i === stack.lead));
      continue;
    }
    const run = [frames[i]];
    while (frames[i + 1]?.interpreter) run.push(frames[++i]);
    element.append(foldedFrames(run, "interpreter frame"));
  }
  if (startUp.length > 0) element.append(foldedFrames(startUp, "start-up frame"));
  if (stack.cut) element.append(el("div", { class: "frame quiet" }, `The stack ends early: ${stack.cut}`));
  return element;
}

// A caption and its line, which opens to the whole stack.
function stackElement(stack, open = false) {
  const lead = leadFrame(stack);
  if (!lead && !stack.cut) return el("p", { class: "stackless" }, stack.caption);
  const summary = [stack.caption, " ", lead && el("code", { class: "quiet" }, lead.title)];
  return fold("stack", summary, () => framesElement(stack), open);
}
