// Shows what the view asks for, and starts everything.
const embedded = id => unpack(document.getElementById(id).textContent);
const PRINTED_WIDTH = 680;
let charts = null, turn = 0;

function showView() {
  for (const element of all("[data-block]")) {
    const { block, metric, dataset, selector } = element.dataset;
    element.classList.toggle("elsewhere", !block.split(" ").includes(view.block) || isOtherMetric(metric));
    element.hidden = view.dataset.has(dataset) || view.selector.has(selector) || (isFiltered() && element.matches(".answer"));
  }
  for (const table of all(".table")) {
    table.classList.toggle("elsewhere", all(".grid", table).every(grid => grid.classList.contains("elsewhere")));
  }
  document.getElementById("filtered").replaceChildren(...(isFiltered() ? filteredAnswers() : []));
  document.getElementById("printed-view").textContent = describeView();
  draw();
}

// One chart at a time, so that the page stays responsive meanwhile. A later call takes over from an earlier one.
async function draw() {
  const own = ++turn;
  document.body.ariaBusy = "true";
  await Promise.all(all(".grid:not(.elsewhere)").map(showGrid));
  await chartsLoaded;
  for (const figure of all("figure[data-chart]:not(.elsewhere), figure[data-live]")) {
    if (own !== turn) return;
    clearPlots(figure);
    await (figure.dataset.live ? drawLive(figure) : plotPanels(figure, charts[figure.dataset.chart], study.selectors));
    await new Promise(resolve => setTimeout(resolve));
  }
  if (own === turn) document.body.ariaBusy = "false";
}

async function copy(button, text) {
  const label = (button.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(await text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

// Printing gives the view on screen, without the tables that are folded.
addEventListener("beforeprint", () => {
  all(".grid:not(.elsewhere) .scroll:not(.for-screen)").forEach(splitForPrint);
  for (const element of all(".js-plotly-plot")) element.style.zoom = Math.min(1, PRINTED_WIDTH / element.querySelector("svg").getAttribute("width"));
});
addEventListener("afterprint", () => {
  for (const parts of all("div.for-print")) parts.remove();
  for (const scroll of all(".for-screen")) scroll.classList.remove("for-screen");
  for (const element of all(".js-plotly-plot")) element.style.zoom = "";
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth || matchMedia("print").matches) return;
  drawnWidth = innerWidth;
  draw();
});

const copies = embedded("copies").then(JSON.parse);
for (const button of all("[data-copy]")) button.onclick = () => copy(button, copies.then(texts => texts[button.dataset.copy]));
for (const button of all("[data-copy-view]")) button.onclick = () => copy(button, visibleText(button.closest(".table")));
const chartsLoaded = Promise.all([embedded("plotly"), embedded("charts")]).then(([library, data]) => {
  document.head.append(make("script", { textContent: library }));
  charts = JSON.parse(data);
});
startTables();
startControls(showView);
