// Shows what the view asks for, and starts everything.
const embedded = id => unpack(document.getElementById(id).textContent);
const PRINTED_WIDTH = 680;
let charts = null, turn = 0;

function showView() {
  for (const element of all("[data-block]")) {
    const { block, metric, dataset, selector } = element.dataset;
    element.classList.toggle("elsewhere", block !== view.block || isOtherMetric(metric));
    element.hidden = view.dataset.has(dataset) || view.selector.has(selector);
  }
  for (const table of all(".table")) {
    table.classList.toggle("elsewhere", all(".grid", table).every(grid => grid.classList.contains("elsewhere")));
  }
  const isFiltered = view.selector.size + view.dataset.size > 0;
  document.getElementById("filtered").hidden = !isFiltered;
  for (const grid of all(".grid")) {
    if (isFiltered || grid.wasFiltered || grid.querySelector("thead [data-role=metric]")) filterGrid(grid);
    grid.wasFiltered = isFiltered;
  }
  drawCharts();
}

// One chart at a time, so that the page answers meanwhile. A later call takes over.
async function drawCharts() {
  if (!charts) return;
  const own = ++turn;
  document.body.ariaBusy = "true";
  const jobs = all("figure[data-chart]:not(.elsewhere), figure[data-live]").map(figure => {
    const draw = figure.dataset.live
      ? LIVE[figure.dataset.live](figure, study.blocks[view.block])
      : () => plotPanels(figure, charts[figure.dataset.chart], study?.selectors ?? []);
    figure.hidden = !draw;
    return [figure, draw];
  });
  for (const [figure, draw] of jobs) {
    clearPlots(figure);
    await draw?.();
    await new Promise(resolve => setTimeout(resolve));
    if (own !== turn) return;
  }
  document.body.ariaBusy = "false";
}

async function copy(button) {
  const label = (button.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText((await copies)[button.dataset.copy]);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

addEventListener("beforeprint", () => {
  for (const folded of all("main details:not([open])")) folded.open = folded.wasClosed = true;
  all(".scroll:not(.for-screen)").forEach(splitForPrint);
  for (const element of all(".js-plotly-plot")) element.style.zoom = Math.min(1, PRINTED_WIDTH / element.querySelector("svg").getAttribute("width"));
});
addEventListener("afterprint", () => {
  for (const folded of all("main details")) if (folded.wasClosed) folded.open = folded.wasClosed = false;
  for (const parts of all(".for-print")) parts.remove();
  for (const scroll of all(".for-screen")) scroll.classList.remove("for-screen");
  for (const element of all(".js-plotly-plot")) element.style.zoom = "";
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth || matchMedia("print").matches) return;
  drawnWidth = innerWidth;
  drawCharts();
});

const copies = embedded("copies").then(JSON.parse);
for (const button of all("[data-copy]")) button.onclick = () => copy(button);
startTables();
if (study) startControls(showView);
if (document.getElementById("plotly")) {
  Promise.all([embedded("plotly"), embedded("charts")]).then(([library, data]) => {
    document.head.append(make("script", { textContent: library }));
    charts = JSON.parse(data);
    drawCharts();
  });
} else {
  document.body.ariaBusy = "false";
}
