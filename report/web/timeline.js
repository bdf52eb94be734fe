// One process's charts, which share a cursor, with their legend and the peak.

const colours = 8; // the classes c0 to c7 of the style sheet
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const seconds = (s) => `${s < 100 ? Number(s.toPrecision(3)) : number(Math.round(s))} s`;

// Draws lines on a 100 by 100 canvas that the style sheet stretches, so resizing needs no script.
function chart(title, word, lines, xs, end, mark) {
  const top = largest(lines.map((line) => largest(line.values)));
  if (top === 0) return null;
  const upright = (className, x) => svg("line", { class: className, x1: x, x2: x, y1: 0, y2: 100 });
  // In reverse, so that the first lines of the legend lie on top.
  const paths = [...lines].reverse().map((line) => {
    const points = line.values.map((value, i) => `${xs[i].toFixed(2)},${(100 - (100 * value) / top).toFixed(2)}`);
    return svg("path", { class: line.className, d: `M${points[0]}L${points.join(" ")}` }, svg("title", {}, line.label));
  });
  return el("figure", {},
    el("figcaption", {}, el("b", {}, title), el("span", { class: "quiet" }, `0 to ${word(top)}`)),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `${title} over time` },
      svg("line", { class: "grid", x1: 0, x2: 100, y1: 50, y2: 50 }),
      mark && upright("peak", mark.x), upright("cursor", 100), paths),
    el("div", { class: "axis quiet" }, el("span", {}, "0 s"),
      mark && el("span", {}, "dashed: the peak"), el("span", {}, seconds(end))));
}

const findingOf = new Map(data.findings.flatMap((finding) => finding.members.map((member) => [member, finding])));

function legendRow(series, redraw) {
  const oninput = (event) => {
    series.hidden = !event.target.checked;
    redraw();
  };
  const finding = findingOf.get(series.fingerprint);
  const name = el("label", { class: series.className },
    el("input", { type: "checkbox", checked: !series.hidden && "", oninput }),
    el("span", {}, series.kind, " ", series.label && el("code", {}, series.label), " ",
      series.growing && el("span", { class: "tag growth" }, "growing")));
  return [[name, finding && el("a", { href: entryAddress(finding) }, "Finding")], "", ""];
}

function chartsElement(process, group) {
  const { timeline, peak } = process;
  const times = timeline.seconds;
  if (times.length === 0) return el("p", { class: "quiet" }, "No timeline was recorded for this process.");
  const end = Math.max(times.at(-1), peak.seconds);
  const xOf = (time) => (end > 0 ? (100 * time) / end : 100);
  const xs = times.map(xOf);
  const all = [...timeline[group]]
    .sort((a, b) => Boolean(b.growing) - Boolean(a.growing))
    .map((series, i) => ({ ...series, className: `c${i % colours}${series.growing ? " growing" : ""}` }));

  // Where something grows, the charts open on that alone, and at its highest. The rest could dwarf it.
  const growing = all.filter((series) => series.growing);
  for (const series of all) series.hidden = growing.length > 0 && !series.growing;
  const measure = growing.length > 0 && !growing[0].bytes.some(Boolean) ? "count" : "bytes";
  const start = growing.length > 0 ? growing[0][measure].lastIndexOf(largest(growing[0][measure])) : times.length - 1;

  const plots = el("div", { class: "plots" });
  const slider = el("input", { type: "range", max: times.length - 1, value: start, "aria-label": "Moment" });
  const moment = el("span", { id: "moment" });
  const legend = table("Legend",
    [group === "sites" ? "Site (the growing and the largest)" : "Kind", "Live bytes", "Live objects"],
    all.map((series) => legendRow(series, draw)));
  legend.id = "legend";

  function moveCursor() {
    const point = slider.valueAsNumber;
    const resident = timeline.resident[point];
    const device = timeline.device?.[point];
    moment.textContent = `At ${seconds(times[point])}${resident ? `, ${bytes(resident)} resident` : ""}` +
      (device ? `, ${bytes(device)} on the device` : "");
    slider.setAttribute("aria-valuetext", moment.textContent);
    for (const cursor of plots.querySelectorAll(".cursor")) fill(cursor, { x1: xs[point], x2: xs[point] }, []);
    legend.querySelectorAll("tbody tr").forEach(({ cells }, i) => {
      cells[1].textContent = bytes(all[i].bytes[point] ?? 0);
      cells[2].textContent = number(all[i].count[point] ?? 0);
    });
  }

  function draw() {
    const lines = (field) => all
      .filter((series) => !series.hidden && series[field].some(Boolean))
      .map((series) => ({ className: series.className, label: series.label ?? series.kind, values: series[field] }));
    const memoryChart = (title, label, samples = []) => {
      const sampled = (_, i) => samples[i] > 0;
      const line = { className: "resident", label, values: samples.filter(sampled) };
      return line.values.length > 0 && chart(title, bytes, [line], xs.filter(sampled), end);
    };
    plots.replaceChildren();
    const live = [
      chart("Live bytes", bytes, lines("bytes"), xs, end, peak.bytes > 0 && { x: xOf(peak.seconds) }),
      chart("Live objects", number, lines("count"), xs, end),
    ];
    fill(plots, {}, [
      measure === "bytes" ? live : live.reverse(),
      memoryChart("Resident memory", "resident", timeline.resident),
      memoryChart("Device memory", "device", timeline.device),
    ]);
    moveCursor();
  }

  slider.addEventListener("input", moveCursor);
  plots.addEventListener("pointermove", (event) => {
    const box = event.target.closest("svg")?.getBoundingClientRect();
    if (!box) return;
    const x = (100 * (event.clientX - box.left)) / box.width;
    slider.value = xs.reduce((best, at, i) => (Math.abs(at - x) <= Math.abs(xs[best] - x) ? i : best), 0);
    moveCursor();
  });
  draw();
  return el("div", {}, plots, el("div", { class: "moment" }, slider, moment), legend);
}

function drawTimeline() {
  const process = data.processes[byId("process").selectedIndex];
  const { peak } = process;
  byId("charts").replaceChildren(chartsElement(process, byId("group").value));
  byId("peak").replaceChildren();
  if (peak.count === 0) return;
  fill(byId("peak"), {}, [
    el("h3", {}, `Peak: ${bytes(peak.bytes)} in ${count(peak.count, "object")}, at ${seconds(peak.seconds)}`),
    process.peakSites.map((stack) => stackElement(stack)),
  ]);
}

function showTimeline(section) {
  const picker = byId("process");
  fill(picker, {}, data.processes.map((process, value) => el("option", { value }, process.label)));
  picker.hidden = data.processes.length === 1;
  // Start with a process that grows, or else with the one that held the most.
  const grows = (process) => process.timeline.sites.some((series) => series.growing);
  const [first] = [...data.processes].sort((a, b) => grows(b) - grows(a) || b.peak.bytes - a.peak.bytes);
  picker.selectedIndex = data.processes.indexOf(first);
  if (first.timeline.sites.length === 0) byId("group").value = "kinds";
  section.querySelector(".controls").addEventListener("input", drawTimeline);
}
