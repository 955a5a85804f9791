// The front page: one set of filters for the map and the table, kept in the address.
"use strict";

const filters = $("#filters");
const table = $("#units");
const VERDICT_COLUMN = 1;
const FIRST_NUMBER_COLUMN = 4;
const verdictOrder = $$("option", filters.verdict).map((option) => option.value);
const entries = [...table.tBodies[0].rows].map((row) => ({
  ...row.dataset,
  row,
  verdict: $(".badge", row).dataset.verdict,
  warnings: $$(".warning", row).map((warning) => warning.textContent),
  sentence: row.cells[2].textContent,
}));
let mapped = new Map(); // by unit, the entry that colours its cell

function matches(entry, { search, explainer, kind, verdict, category }) {
  const text = `${entry.unit} ${entry.sentence}`.toLowerCase();
  const labels = [entry.verdict, ...entry.warnings, entry.verdict === "confirmed" && "solved"];
  return (
    [entry.explainer, "*"].includes(explainer) &&
    [entry.kind, ""].includes(kind) &&
    [entry.category, ""].includes(category) &&
    (!verdict || labels.includes(verdict)) &&
    search.toLowerCase().split(/\s+/).every((word) => text.includes(word))
  );
}

function applyFilters() {
  const chosen = Object.fromEntries(new FormData(filters));
  for (const entry of entries) entry.row.hidden = !matches(entry, chosen);
  const shown = entries.filter((entry) => !entry.row.hidden);
  const showsAll = chosen.explainer === "*";
  table.classList.toggle("named", showsAll);
  $("#count").textContent = `${shown.length} ${showsAll ? "record" : "unit"}${shown.length === 1 ? "" : "s"}`;
  colourMap(showsAll ? entries[0].explainer : chosen.explainer, new Set(shown.map((entry) => entry.unit)));
  return chosen;
}

function colourMap(explainer, shownUnits) {
  mapped = new Map(entries.filter((entry) => entry.explainer === explainer).map((entry) => [entry.unit, entry]));
  for (const cell of $$("#map a")) {
    const entry = mapped.get(cell.dataset.unit);
    cell.dataset.verdict = entry?.verdict ?? "not yet run";
    cell.classList.toggle("warned", entry?.warnings.length > 0);
    cell.classList.toggle("faded", !shownUnits.has(cell.dataset.unit));
    cell.title = [cell.dataset.unit, cell.dataset.verdict, ...(entry?.warnings ?? [])].join(", ");
    if (entry) cell.href = $("a", entry.row).getAttribute("href");
  }
}

function describe({ target }) {
  const entry = mapped.get(target.dataset.unit);
  if (!entry) return;
  const [name, verdict] = [...entry.row.cells].map((cell) => [...cell.cloneNode(true).childNodes]);
  $("#pointed").replaceChildren(...name, " ", ...verdict, " ", element("q", {}, ...sentenceParts(entry.sentence)));
}

/** What a row is sorted by; NaN or "" where it has nothing, which always goes last. */
function sortKey(entry, column) {
  const text = entry.row.cells[column].textContent.trim();
  if (column === VERDICT_COLUMN) return verdictOrder.indexOf(entry.verdict);
  return column >= FIRST_NUMBER_COLUMN ? Number(text.replace("−", "-").replaceAll(",", "")) : text;
}

function sortBy(header) {
  const column = header.cellIndex;
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : column >= FIRST_NUMBER_COLUMN;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = entries.map((entry) => ({ row: entry.row, key: sortKey(entry, column) }));
  const isBlank = ({ key }) => key === "" || Number.isNaN(key);
  keyed.sort((a, b) => isBlank(a) - isBlank(b) || (descending ? -1 : 1) * ((a.key > b.key) - (a.key < b.key)));
  table.tBodies[0].replaceChildren(...keyed.map(({ row }) => row));
}

function readAddress() {
  filters.reset();
  for (const [name, value] of Object.entries(address.read())) {
    const field = filters.elements.namedItem(name);
    const isOffered = field?.options ? [...field.options].some((option) => option.value === value) : field;
    if (isOffered) field.value = value;
  }
  applyFilters();
}

for (const entry of entries) entry.row.cells[0].dataset.explainer = entry.explainer;
for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
for (const event of ["pointerover", "focusin"]) $("#map").addEventListener(event, describe);
filters.addEventListener("input", () => address.write(applyFilters()));
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", readAddress);
roveWithArrows($("#map"), "a");
readAddress();
