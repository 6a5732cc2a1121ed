// Tables: sorting, searching, filtering and printing.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// What the switches and filters are set to. The sets hold the names that are filtered out.
const view = { block: "0", metric: null, metrics: [], selector: new Set(), dataset: new Set() };
const isFiltered = () => view.selector.size + view.dataset.size > 0;

async function unpack(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// A large page holds some grids' rows packed, as `firstRows` and `everyRow`. Each is unpacked once, in turn.
function loadRows(grid, key) {
  const body = grid.querySelector("tbody"), rows = body.dataset[key];
  delete body.dataset[key];
  if (rows) {
    grid.loading = Promise.all([unpack(rows), grid.loading]).then(([text]) => {
      body.innerHTML = text;
      if (key === "everyRow") grid.querySelector(".rest").remove();
    });
  }
  return grid.loading;
}

const isOtherMetric = name => view.metrics.includes(name) && name !== view.metric;
const searchOf = grid => grid.closest(".table").querySelector("input")?.value.trim() ?? "";

function filterGrid(grid) {
  const table = grid.querySelector("table"), heads = [...table.tHead.rows[0].cells];
  const words = searchOf(grid).toLowerCase().split(/\s+/).filter(Boolean);
  const columnsOf = role => heads.filter(head => head.dataset.role === role).map(head => head.cellIndex);
  const [datasets, selectors, metrics, ofSelectors] = ["dataset", "selector", "metric", "of-selector"].map(columnsOf);
  const gone = ofSelectors.map(j => [j, view.selector.has(heads[j].textContent)]);
  for (const row of table.rows) {
    for (const [j, isGone] of gone) if (row.cells[j].hidden !== isGone) row.cells[j].hidden = isGone;
    if (row.parentNode === table.tHead) continue;
    const text = j => row.cells[j].textContent, inBody = row.parentNode.tagName === "TBODY";
    const whole = words.length && inBody ? [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase() : null;
    row.hidden = selectors.some(j => view.selector.has(text(j))) || metrics.some(j => isOtherMetric(text(j)))
      || (inBody && datasets.some(j => view.dataset.has(text(j))))
      || (whole !== null && !words.every(word => whole.includes(word)));
  }
  sayWhatIsHidden(grid);
}

// The message is printed too, so that a search never shortens a printed table silently.
function sayWhatIsHidden(grid) {
  const rows = [...grid.querySelector("tbody").rows], count = rows.filter(row => !row.hidden).length, search = searchOf(grid);
  const matches = count ? `The search for "${search}" leaves ${count} of ${rows.length} rows.` : `No row matches "${search}".`;
  grid.querySelector(".empty").textContent = search ? matches : count || !rows.length ? "" : "The switches and filters hide every row of this table.";
}

async function showGrid(grid) {
  await loadRows(grid, "firstRows");
  if (searchOf(grid)) await loadRows(grid, "everyRow");
  filterGrid(grid);
}

async function filterInFull(grid) {
  await loadRows(grid, "everyRow");
  filterGrid(grid);
}

// The cells on screen, separated by tabs. An apostrophe keeps a spreadsheet from running a name as a formula.
async function visibleText(table) {
  const grids = all(".grid:not(.elsewhere, [hidden])", table), asText = cell => cell.textContent.replace(/^(?=[=@]|[+-][^\d./])/, "'");
  await Promise.all(grids.map(filterInFull));
  const line = row => [...row.cells].filter(cell => !cell.hidden).map(asText).join("\t");
  return grids.map(grid => all("tr:not([hidden])", grid).map(line).join("\n")).join("\n\n");
}

async function sortBy(head) {
  await filterInFull(head.closest(".grid"));
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1, body = head.closest("table").tBodies[0];
  for (const other of head.parentNode.children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = [...body.rows].map(row => ({ row, text: row.cells[head.cellIndex].textContent }));
  for (const key of keyed) key.number = parseFloat(key.text);
  keyed.sort((a, b) => isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number || collator.compare(a.text, b.text)));
  for (const { row } of keyed) body.append(row);
}

// A table too wide for paper is printed as several, each with the row names.
const MOST_PRINTED_COLUMNS = 13;
function splitForPrint(scroll) {
  const table = scroll.firstElementChild, heads = [...table.tHead.rows[0].cells].filter(head => !head.hidden);
  const others = heads.filter(head => !head.classList.contains("name")).map(head => head.cellIndex);
  if (others.length <= MOST_PRINTED_COLUMNS) return;
  const size = Math.ceil(others.length / Math.ceil(others.length / MOST_PRINTED_COLUMNS)), parts = [];
  for (let start = 0; start < others.length; start += size) {
    const part = table.cloneNode(true), dropped = others.filter((_, i) => i < start || i >= start + size).reverse();
    for (const row of part.rows) for (const j of dropped) row.deleteCell(j);
    parts.push(part);
  }
  scroll.classList.add("for-screen");
  scroll.after(make("div", { className: "for-print" }, ...parts));
}

function startTables() {
  // A heading is not a button, since browsers leave a button's text out of the headings that they repeat in print.
  for (const head of all("th")) {
    head.onclick = () => sortBy(head);
    head.onkeydown = event => event.key === "Enter" && sortBy(head);
  }
  for (const button of all(".rest button")) button.onclick = () => filterInFull(button.closest(".grid"));
  for (const input of all(".table input")) input.oninput = () => all(".grid:not(.elsewhere)", input.closest(".table")).forEach(filterInFull);
}
