// Charts, drawn by plotly.js from the panels and series that report/figures/chart.py describes.
const COLOURS = JSON.parse(document.getElementById("colours").textContent);
const MARKERS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x"];

const isNarrow = () => innerWidth < 640;
// Plotly reads tags in any text, so names are escaped to stay text.
const plain = text => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const short = (text, line = isNarrow() ? 18 : 26) => {
  const kept = text.length <= 48 ? text : `${text.slice(0, 32)}…${text.slice(-12)}`;
  return (kept.match(new RegExp(`.{1,${line}}(?: |$)|.{1,${line}}`, "gsu")) ?? []).map(part => plain(part.trim())).join("<br>");
};
const linesOf = names => Math.max(1, ...names.map(name => short(String(name)).split("<br>").length));
const rowsHeight = names => 100 + (8 + 14 * linesOf(names)) * names.length;
const figureOf = value => (typeof value === "number" ? String(Number(value.toPrecision(Number.isInteger(value) ? 9 : 4))) : plain(value));
const look = (names, name) => {
  const place = names.indexOf(name);
  return { color: COLOURS[place % COLOURS.length], symbol: MARKERS[place % MARKERS.length] };
};
const axis = (title, more = {}) =>
  ({ title: { text: plain(title), standoff: 8 }, automargin: true, zeroline: false, gridcolor: "#ececec", ...more });
const namedAxis = (title, names, more = {}) =>
  axis(title, { tickvals: names.map((_, i) => i), ticktext: names.map(name => short(String(name))), ...more });

function plot(holder, traces, layout) {
  const element = holder.appendChild(make("div"));
  const base = {
    margin: { l: 10, r: 10, t: 28, b: 10 }, font: { family: "system-ui, sans-serif", size: 12 },
    hovermode: "closest", dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    legend: { tracegroupgap: 0, ...(isNarrow() && { orientation: "h", yref: "container", y: 0, yanchor: "bottom", maxheight: 0.6 }) },
  };
  return Plotly.newPlot(element, traces, { ...base, ...layout }, {
    displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]],
    toImageButtonOptions: { format: "svg", filename: holder.parentNode.dataset.name },
  });
}

function seriesTraces(series, panel, marker, place, positions) {
  const { x, y, low, high, style } = series, name = short(series.name);
  const shared = { name, legendgroup: String(place), showlegend: Boolean(series.name), marker: { ...marker, size: 7 } };
  if (style === "box") return [{ ...shared, type: "box", y, x0: place, showlegend: false, hoverinfo: "y", line: { width: 1.5 } }];
  const hovertext = x.map((at, i) => [
    plain(series.name), `${plain(panel.across)}: ${figureOf(at)}`,
    `${plain(panel.up)}: ${figureOf(y[i])}${low && low[i] !== null ? ` (${figureOf(low[i])} to ${figureOf(high[i])})` : ""}`,
  ].filter(Boolean).join("<br>"));
  const errors = low && { array: high.map((end, i) => end - y[i]), arrayminus: low.map((end, i) => y[i] - end), width: 0 };
  const hover = { ...shared, hovertext, hoverinfo: "text" };
  if (style === "dots") return [{ ...hover, x: positions, y, mode: "markers", marker: { ...marker, size: 11 }, error_y: errors || {} }];
  const line = { color: marker.color, width: 1.7, shape: style === "steps" ? "hv" : "linear", dash: style === "dashed" ? "dash" : "solid" };
  const edge = { x: positions, mode: "lines", line: { ...line, width: 0 }, hoverinfo: "skip", showlegend: false, legendgroup: shared.legendgroup };
  const band = low ? [{ ...edge, y: low }, { ...edge, y: high, fill: "tonexty", fillcolor: `${marker.color}22` }] : [];
  if (style === "steps") hover.marker.size = 5;
  return [...band, { ...hover, x: positions, y, line, mode: style === "line" || style === "steps" ? "lines+markers" : "lines" }];
}

function logTicks(places) {
  const [first, last] = [Math.floor(Math.log10(Math.min(...places))), Math.ceil(Math.log10(Math.max(...places)))], tickvals = [];
  for (let power = first; power <= last; power++) for (const step of last - first > 3 ? [1] : [1, 3]) tickvals.push(Number(`${step}e${power}`));
  return { type: "log", tickvals, ticktext: tickvals.map(String) };
}

function plotPanel(holder, panel, names, title = "") {
  const shown = panel.series.filter(series => !view.selector.has(series.name)), style = shown[0]?.style;
  const places = [...new Set(shown.flatMap(series => series.x))];
  const isNamed = places.some(place => typeof place === "string");
  const traces = shown.flatMap((series, i) =>
    seriesTraces(series, panel, look(names, series.name), i, isNamed ? series.x.map(at => places.indexOf(at)) : series.x));
  const layout = { title: { text: short(title, 48), font: { size: 13 } }, yaxis: axis(panel.up), showlegend: traces.some(trace => trace.showlegend) };
  const keys = style === "box" ? [] : shown.map(series => series.name);
  layout.height = isNarrow() ? 200 + rowsHeight(keys) : Math.max(340, rowsHeight(keys));
  if (style === "box") {
    layout.xaxis = namedAxis("", shown.map(series => series.name));
  } else if (isNamed) {
    layout.xaxis = namedAxis(panel.across, places);
  } else {
    const fewWhole = places.length <= 8 && places.every(Number.isInteger) && style !== "dots";
    layout.xaxis = axis(panel.across, { ...(panel.log_across && logTicks(places)), ...(fewWhole && { tickvals: places, ticktext: places.map(String) }) });
  }
  return plot(holder, traces, layout);
}

// Two panels stand side by side, as do pairs under one title. With more panels, the reader picks one from a list.
const standTogether = panels => panels.length <= 2 || (panels.length <= 8 && panels[0].title === panels[1].title);

function plotPanels(figure, every, selectors) {
  const holder = figure.querySelector(".plots"), hasShown = panel => panel.series.some(series => !view.selector.has(series.name));
  const panels = every.filter(panel => !view.dataset.has(panel.title) && hasShown(panel));
  if (!panels.length) return sayEmpty(figure);
  const names = [...new Set([...selectors, ...every.flatMap(panel => panel.series.map(series => series.name))])];
  figure.classList.toggle("pairs", every.length > 1 && standTogether(every));
  if (standTogether(every)) {
    return Promise.all(panels.map(panel => plotPanel(holder, panel, names, panel.title)));
  }
  const titles = panels.map(panel => panel.title), isUnique = new Set(titles).size === titles.length;
  const labels = isUnique ? titles : panels.map(panel => `${panel.title}: ${panel.up} by ${panel.across}`);
  const picker = make("select", {}, ...labels.map(label => new Option(label, label, false, label === figure.picked)));
  picker.onchange = () => {
    figure.picked = picker.value;
    clearPlots(figure);
    plotPanels(figure, every, selectors);
  };
  holder.append(make("label", {}, "Show ", picker));
  return plotPanel(holder, panels[picker.selectedIndex], names);
}

function sayEmpty(figure) {
  const text = isFiltered() ? "This chart has nothing to show under the current filters." : "This chart has nothing to show.";
  figure.querySelector(".plots").append(make("p", { className: "empty" }, text));
}

function clearPlots(figure) {
  for (const element of all(".js-plotly-plot", figure)) Plotly.purge(element);
  figure.querySelector(".plots").replaceChildren();
}
