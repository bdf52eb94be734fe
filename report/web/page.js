// Shows each section that has something to say.

function show(id, items, build) {
  if (items.length === 0) return;
  const section = byId(id);
  section.hidden = false;
  build(section);
  const onclick = (event) => {
    event.preventDefault();
    remember(addressOf({ section: id }), true);
    section.scrollIntoView();
  };
  document.querySelector("nav").append(el("a", { href: `#section=${id}`, onclick }, section.querySelector("h2").textContent));
}

if (data.warnings.length > 0) {
  byId("warnings").hidden = false;
  paged(byId("warnings"), data.warnings, (note) => stackElement(note));
}

function showEndings() {
  show("endings", data.endings, (section) => section.append(paged(el("div"), data.endings, (ending) => el("div", {},
    el("h3", {}, ending.title),
    ending.details.map((detail) => stackElement(detail, true)),
    ending.fix && el("p", { class: "fix" }, el("b", {}, "Fix "), ending.fix)))));
}

if (!data.endingIsSequel) showEndings();
show("findings", data.findings, showFindings);
if (data.endingIsSequel) {
  byId("findings").after(byId("endings"));
  showEndings();
}
show("timeline", data.processes, showTimeline);
show("notes", data.notes, (section) => section.append(paged(el("div"), data.notes, (note) => stackElement(note))));
show("processes", data.processes, (section) => {
  const headings = ["Pid", "Command", "Host", "End", "Time", "Launches", "Peak", "Created"];
  section.append(table("Processes", headings, data.processes.map((process) => process.cells)));
});
show("suppressions", data.rules, (section) =>
  section.append(table("Suppressions", ["Rule", "From", "Hid"], data.rules)));
keepAddress();
byId("no-script").remove();
