// The page's address has the state of its controls and the entry that is open, so that it can be sent, and Back works.

const controls = [...document.querySelectorAll(".controls :is(input, select)")];
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
const starts = new Map(); // what each control has when the address does not name it
let shownAddress;

// Target is { entry: id }, { section: id } or nothing.
function addressOf(target = {}) {
  const changed = controls.filter((control) => valueOf(control) !== starts.get(control));
  return `#${new URLSearchParams([...changed.map((control) => [control.id, valueOf(control)]), ...Object.entries(target)])}`;
}

// An entry's own address has no filter, which might hide it.
const entryAddress = (finding) => `#${new URLSearchParams({ entry: finding.id })}`;

function remember(address, isNewStep) {
  history[isNewStep ? "pushState" : "replaceState"](null, "", address);
  shownAddress = location.hash;
}

function followAddress() {
  if (location.hash === shownAddress) return;
  shownAddress = location.hash;
  const named = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    const value = named.get(control.id) ?? starts.get(control);
    if (control.type === "checkbox") control.checked = value !== "";
    else control.value = value;
    if (control.selectedIndex === -1) control.value = starts.get(control); // the address is another report's
  }
  if (data.processes.length > 0) drawTimeline();
  listFindings(named.get("entry"));
  byId(named.get("section"))?.scrollIntoView();
}

function keepAddress() {
  for (const control of controls) starts.set(control, valueOf(control));
  // All the letters of a search are one step.
  let isTyping = false;
  for (const control of controls) {
    control.addEventListener("input", () => {
      remember(addressOf(), !isTyping || control.id !== "search");
      isTyping = control.id === "search";
    });
  }
  addEventListener("popstate", () => {
    isTyping = false;
    followAddress();
  });
  followAddress();
}
