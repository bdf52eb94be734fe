// The list of findings, with its filters and orders.

const findingFrame = (finding) => leadFrame(finding.sections[0].stacks[0]);

function findingBody(finding) {
  const sections = finding.sections.map((section, i) => {
    const stacks = () => paged(el("div"), section.stacks, (stack, j) => stackElement(stack, i === 0 && j === 0));
    return section.open ? [el("h3", {}, section.title), stacks()] : fold("extra", section.title, stacks);
  });
  const objects = finding.objects ?? [];
  const headings = ["Handle", "Pid / thread", "Age", "References", "Size", "Details"];
  const facts = [...finding.facts, ["Fingerprint", finding.fingerprint]];
  return el("div", { class: "body" },
    finding.fix && el("p", { class: "fix" }, el("b", {}, "Fix "), finding.fix),
    finding.patch && [el("h3", {}, "Patch"), el("pre", { class: "frames patch" }, finding.patch.join("\n"))],
    sections,
    objects.length > 0 && fold("extra",
      objects.length < finding.count ? `The oldest ${objects.length} of ${count(finding.count, "object")}` : "Objects",
      () => table("Objects", headings, objects)),
    el("dl", {}, facts.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    el("p", { class: "small" }, el("a", { class: "address", href: entryAddress(finding) }, "Link to this entry")));
}

// The words of a finding's row, which the filter searches too. Those that the row lacks are empty.
function rowWords(finding) {
  const frame = findingFrame(finding);
  const isFixed = finding.class === "fixed";
  return {
    class: finding.class, summary: finding.summary, growing: finding.growing ? "growing" : "",
    change: isFixed ? "" : finding.baseline ?? "", passes: finding.fails || isFixed ? "" : "does not fail the gate",
    size: finding.bytes > 0 ? bytes(finding.bytes) : "", place: frame?.title ?? "", line: frame?.source ?? frame?.name ?? "",
  };
}

function findingElement(finding, isOpen) {
  const words = rowWords(finding);
  const tag = (className, word) => word && [el("span", { class: `tag ${className}` }, word), " "];
  const summary = [
    el("span", { class: "title" },
      tag(words.class, words.class), el("b", {}, words.summary), " ",
      tag("growth", words.growing), tag(`change ${words.change}`, words.change),
      el("span", { class: "quiet small" }, words.passes)),
    el("span", { class: "size quiet" }, words.size),
    words.place && el("span", { class: "line" }, el("code", { class: "place" }, words.place), " ", el("code", {}, words.line)),
  ];
  const element = fold("finding", summary, () => findingBody(finding), isOpen);
  element.firstChild.addEventListener("click", () => remember(addressOf(element.open ? {} : { entry: finding.id }), false));
  return element;
}

const lowerCase = (parts) => parts.flat(2).join("\n").toLowerCase();
let frameTexts;

// Returns a test for one word. Each frame is searched once, however many findings have it.
function mentions(word) {
  frameTexts ??= data.frames.map((frame) => lowerCase([frame.name, frame.path, frame.source]));
  const inFrame = frameTexts.map((text) => text.includes(word));
  return (finding) => {
    const stacks = finding.sections.flatMap((section) => section.stacks);
    finding.text ??= lowerCase([
      Object.values(rowWords(finding)), finding.kind, finding.id, finding.fingerprint, finding.members, finding.objects,
      stacks.map((stack) => stack.caption),
    ]);
    return finding.text.includes(word) || stacks.some((stack) => stack.frames.some((index) => inFrame[index]));
  };
}

const collator = new Intl.Collator("en", { numeric: true });
const orders = {
  worst: (a, b) => Boolean(b.fails) - Boolean(a.fails), // otherwise in the report's order
  bytes: (a, b) => b.bytes - a.bytes,
  count: (a, b) => b.count - a.count,
  place: (a, b) => collator.compare(findingFrame(a)?.title ?? "", findingFrame(b)?.title ?? ""),
};
const facets = ["class", "kind", "baseline"];

// Opens the entry with an id, or else the first.
function listFindings(id) {
  const tests = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean).map(mentions);
  for (const facet of facets) {
    const { value } = byId(facet);
    if (value) tests.unshift((finding) => finding[facet] === value);
  }
  if (byId("failing").checked) tests.unshift((finding) => finding.fails);
  const found = data.findings.filter((finding) => tests.every((test) => test(finding)));
  found.sort(orders[byId("sort").value]);

  const total = count(data.findings.length, "finding");
  byId("matches").textContent = tests.length > 0 ? `${number(found.length)} of ${total}` : total;
  byId("list").replaceChildren();
  const wanted = found.findIndex((finding) => finding.id === id);
  paged(byId("list"), found, (finding, i) => findingElement(finding, i === wanted || (wanted < 0 && i === 0 && finding.class !== "live")), 0, wanted);
  const entry = byId("list").children[wanted];
  entry?.scrollIntoView();
  entry?.firstChild.focus();
}

function showFindings(section) {
  for (const facet of facets) {
    const totals = new Map();
    for (const { [facet]: value } of data.findings) {
      if (value) totals.set(value, (totals.get(value) ?? 0) + 1);
    }
    for (const [value, total] of totals) byId(facet).append(el("option", { value }, `${value} (${number(total)})`));
    byId(facet).hidden = totals.size === 0;
  }
  section.addEventListener("input", () => listFindings());
}
