// What the sender found and wrote: bisect's verdict, the notes and the bookmarks.
const ENTRY_SIGNS = { wrong: "✗ wrong", unjudged: "? not judged", suspect: "suspect" };

const entries = (trace.verdict?.entries ?? []).map((entry) => ({ ...entry, place: placeOf(entry) }));
const entryAt = (place) => entries.find((entry) => isSamePlace(entry.place, place));

// The steps that are wrong, and the passes and groups around them.
const wrongItems = new Set(entries.filter((entry) => entry.kind === "wrong").flatMap((entry) => [entry.step, ...pathTo(entry.place.pass)]));

const nameOfPlace = (place) => (place.isFiring ? ruleAt(place.step).name : place.pass?.label ?? "input");

// The lines of a counterexample are indented under the sentence that they belong to. They wrap
// at commas.
function evidenceLines(text) {
  const parts = (line) => line.trim().replace(/ +/, " ").split(/(?<=, )/).map((part) => element("span", "", part));
  return text.split("\n").filter((line) => line !== "").map((line) => (
    line.startsWith("  ") ? element("pre", "", ...parts(line)) : element("p", "", line)));
}

function makeVerdict({ word, headline, details }) {
  const [style, sign] = { clean: ["good", "✓"], partial: ["open", "?"] }[word] ?? ["bad", "✗"];
  const section = Object.assign(byId("verdict"), { hidden: false, className: style });
  const entryRow = (entry) => element("div", "row", listButton(nameOfPlace(entry.place), ENTRY_SIGNS[entry.kind], () => jump(entry.place)));
  section.querySelector("h2").textContent = `${sign} ${headline}`;
  section.querySelector("details").open = word !== "wrong" || entries[1]?.kind === "wrong";
  fill(byId("entries"), entries.length > 1 || word !== "wrong" ? entries.map(entryRow) : []);
  fill(byId("coverage"), evidenceLines(details));
  byId("go-to-finding").addEventListener("click", () => jump(entries[0].place));
}

const bookmarkRows = trace.bookmarks.map(({ step, note }) => {
  const place = placeAtStep(step);
  return element("div", "bookmark", listButton(nameOfPlace(place), `step ${step}`, () => jump(place)), element("p", "", note));
});

function makeNotes() {
  byId("notes").hidden = trace.notes === "" && bookmarkRows.length === 0;
  byId("notes").querySelector("p").textContent = trace.notes;
  byId("notes").querySelector("div").append(...bookmarkRows);
}

// The entry of this place, or else the first.
function showInReport(place) {
  const entry = entryAt(place) ?? entries.find((first) => first.kind === "wrong");
  const isAside = entry !== undefined && (entry !== entries[0] || entry.kind !== "wrong");
  byId("entry-place").textContent = isAside ? `Here, ${nameOfPlace(entry.place)}: ${ENTRY_SIGNS[entry.kind]}` : "";
  fill(byId("evidence"), evidenceLines(entry?.evidence ?? ""));
  byId("go-to-finding").hidden = entry === undefined || isSamePlace(entry.place, place);
  bookmarkRows.forEach((row, i) => {
    const isHere = isSamePlace(placeAtStep(trace.bookmarks[i].step), place);
    row.classList.toggle("here", isHere);
    if (isHere) keepInView(row.parentNode, row);
  });
}

if (trace.verdict) makeVerdict(trace.verdict);
makeNotes();
