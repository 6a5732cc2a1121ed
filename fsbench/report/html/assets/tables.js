// Tables: sorting, searching, filtering and printing.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// What the switches and filters are set to. The sets hold the names that are filtered out.
const view = { block: "0", metric: null, metrics: [], selector: new Set(), dataset: new Set() };

async function unpack(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function loadEveryRow(grid) {
  const body = grid.querySelector("tbody");
  grid.loading ??= body.dataset.everyRow && unpack(body.dataset.everyRow).then(rows => {
    body.innerHTML = rows;
    grid.querySelector(".rest").remove();
  });
  return grid.loading;
}

const isOtherMetric = name => view.metrics.includes(name) && name !== view.metric;

function filterGrid(grid) {
  const table = grid.querySelector("table"), heads = [...table.tHead.rows[0].cells];
  const words = (grid.closest(".table").querySelector("input")?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const columnsOf = role => heads.filter(head => head.dataset.role === role).map(head => head.cellIndex);
  const [datasets, selectors, metrics] = ["dataset", "selector", "metric"].map(columnsOf);
  const gone = new Set(columnsOf("of-selector").filter(j => view.selector.has(heads[j].textContent)));
  const changed = heads.filter(head => head.hidden !== gone.has(head.cellIndex)).map(head => head.cellIndex);
  for (const row of table.rows) {
    for (const j of grid.reloaded ? gone : []) row.cells[j].hidden = true;
    for (const j of changed) row.cells[j].hidden = gone.has(j);
    if (row.parentNode === table.tHead) continue;
    const text = j => row.cells[j].textContent, inBody = row.parentNode.tagName === "TBODY";
    const whole = words.length && inBody ? [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase() : null;
    row.hidden = selectors.some(j => view.selector.has(text(j)))
      || (inBody && datasets.some(j => view.dataset.has(text(j))))
      || (whole !== null && !words.every(word => whole.includes(word)));
    if (metrics.length) row.classList.toggle("elsewhere", metrics.some(j => isOtherMetric(text(j))));
  }
}

async function filterInFull(grid) {
  grid.reloaded = Boolean(grid.querySelector("tbody").dataset.everyRow);
  await loadEveryRow(grid);
  filterGrid(grid);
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
  for (const head of all("th")) head.onclick = () => sortBy(head);
  for (const button of all(".rest button")) button.onclick = () => filterInFull(button.closest(".grid"));
  for (const input of all(".table input")) input.oninput = () => all(".grid", input.closest(".table")).forEach(filterInFull);
}
