// The charts of a study that are computed anew for each setting of the switches and filters.
const study = JSON.parse(document.getElementById("study").textContent);
const mean = values => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);
const known = values => values.filter(value => value !== null);

const marked = (block, name) => (block.own_size.includes(name) ? `${name} †` : name);

// The cells that pass the filters: a row per dataset that has any, and a column per selector that has any.
function cells(block, metric) {
  const rows = block.datasets.map((dataset, i) => ({ dataset, values: block.means[metric]?.[i] ?? [] }))
    .filter(row => !view.dataset.has(row.dataset) && known(row.values).length);
  const selectors = study.selectors.filter((name, j) => !view.selector.has(name) && rows.some(row => row.values[j] !== null));
  return { selectors, rows: rows.map(row => ({ ...row, values: selectors.map(name => row.values[study.selectors.indexOf(name)]) })) };
}

// Errors in the targets' own units are divided by their dataset's mean before they are pooled.
const relativeTo = (values, typical = mean(known(values))) => values.map(value => (value === null ? null : typical ? value / Math.abs(typical) : 1));

// Means over the datasets that every shown selector completed.
function pooled(block, metric) {
  const { selectors, rows } = cells(block, metric), whole = rows.filter(row => !row.values.includes(null));
  const measure = study.measures[metric], isRelative = measure.relative && whole.length > 1;
  const scores = whole.map(row => (isRelative ? relativeTo(row.values) : row.values));
  const place = whole.length === 1 ? `on ${whole[0].dataset}` : `over ${whole.length} datasets`;
  return {
    datasets: whole.map(row => row.dataset), label: `${isRelative ? "relative " : ""}${measure.label}`, place,
    means: new Map(whole.length ? selectors.map((name, j) => [name, mean(scores.map(values => values[j]))]) : []),
  };
}

function scatter(figure, block, metric, across) {
  if (!block.means[metric] || metric === view.metric) return null;
  const { datasets, label, means } = pooled(block, view.metric), rows = datasets.map(name => block.means[metric][block.datasets.indexOf(name)]);
  const series = [...means].map(([name, y]) =>
    ({ name, x: [mean(known(rows.map(row => row[study.selectors.indexOf(name)])))], y: [y], style: "dots" })).filter(own => own.x[0] !== null);
  const places = series.map(own => own.x[0]), least = Math.min(...places);
  const panel = { title: "", across, up: `mean ${label}`, series, log_across: least > 0 && metric !== "stability" && Math.max(...places) > 30 * least };
  return series.length > 1 ? () => plotPanels(figure, [panel], study.selectors) : null;
}

// Each entry returns the function that draws its chart, or null where the chart has nothing to show.
const LIVE = {
  scores(figure, block) {
    const { datasets, label, place, means } = pooled(block, view.metric), sign = study.measures[view.metric].direction;
    const ranked = [...means].sort((a, b) => sign * (a[1] - b[1])), hasIntervals = cells(block, view.metric).rows.length === 1;
    const traces = ranked.map(([name, score], row) => {
      const ends = hasIntervals && block.intervals[view.metric]?.[study.selectors.indexOf(name)], marker = look(study.selectors, name);
      return {
        x: [score], y: [row], mode: "markers", marker: { ...marker, size: 11 }, hoverinfo: "text",
        hovertext: `${plain(name)}<br>${plain(label)}: ${figureOf(score)}${ends ? ` (${ends.map(figureOf).join(" to ")})` : ""}`,
        error_x: ends ? { array: [ends[1] - score], arrayminus: [score - ends[0]], width: 0, color: marker.color } : {},
      };
    });
    const baseline = means.get(study.baseline), line = { dash: "dash", width: 1, color: "#555" };
    return means.size ? () => plot(figure.querySelector(".plots"), traces, {
      showlegend: false, height: rowsHeight([...means.keys()]),
      xaxis: axis("", { title: { text: `${plain(`mean ${label}`)}${isNarrow() ? "<br>" : " "}${plain(place)}` } }),
      yaxis: namedAxis("", ranked.map(([name]) => marked(block, name)), { range: [-0.7, ranked.length - 0.3] }),
      shapes: baseline === undefined ? [] : [{ type: "line", x0: baseline, x1: baseline, yref: "paper", y0: 0, y1: 1, line }],
    }) : null;
  },

  // Mean ranks on the left. On the right, a column of joined dots for each group that does not differ.
  critical_difference(figure, block) {
    const diagram = block.diagrams[view.metric], ranked = diagram?.ranks.filter(([name]) => !view.selector.has(name)) ?? [];
    if (ranked.length < 2 || view.dataset.size) return null;
    const names = ranked.map(([name]) => name), hoverinfo = "text";
    const rowsOf = group => group.map(i => names.indexOf(diagram.ranks[i][0])).filter(row => row >= 0);
    const shown = diagram.groups.map(rowsOf).filter(rows => rows.length > 1).sort((a, b) => b.length - a.length);
    const groups = shown.filter((rows, i) => !shown.slice(0, i).some(larger => rows.every(row => larger.includes(row)))).sort((a, b) => a[0] - b[0]);
    const dots = ranked.map(([name, rank], row) =>
      ({ x: [rank], y: [row], mode: "markers", marker: { ...look(study.selectors, name), size: 11 }, hoverinfo, hovertext: `${plain(name)}<br>mean rank: ${figureOf(rank)}` }));
    const bars = groups.map((rows, i) =>
      ({ x: rows.map(() => i), y: rows, xaxis: "x2", mode: "lines+markers", line: { color: "#222" }, hoverinfo, hovertext: rows.map(row => plain(names[row])) }));
    const share = Math.min(0.5, 0.04 + 0.03 * groups.length);
    return () => {
      figure.querySelector("figcaption").firstChild.textContent = `${diagram.caption} Ranks are among all ${diagram.ranks.length} selectors. `;
      return plot(figure.querySelector(".plots"), [...dots, ...bars], {
        showlegend: false, height: rowsHeight(names), xaxis: axis("mean rank (1 is best)", { domain: [0, 0.98 - share] }),
        xaxis2: { domain: [1 - share, 1], visible: false, range: [-0.7, groups.length - 0.3] },
        yaxis: namedAxis("", names.map(name => marked(block, name)), { range: [names.length - 0.3, -0.7] }),
      });
    };
  },

  heat_map(figure, block) {
    const { selectors, rows } = cells(block, view.metric), measure = study.measures[view.metric];
    const behind = rows.map(row => {
      const signed = (measure.relative ? relativeTo(row.values) : row.values).map(value => value && value * measure.direction);
      return signed.map(value => (value === null ? null : Math.max(...known(signed)) - value));
    });
    const trace = {
      type: "heatmap", z: behind, colorscale: [[0, "#f7fbff"], [0.25, "#b0d2e9"], [1, "#08306b"]], xgap: 1, ygap: 1, showscale: false, hoverinfo: "text", hoverongaps: false,
      hovertext: rows.map(row => row.values.map((value, j) => `${plain(row.dataset)}<br>${plain(selectors[j])}<br>${plain(measure.label)}: ${figureOf(value)}`)),
    };
    if (Math.min(figure.parentNode.clientWidth, 1200) - 140 > 44 * selectors.length) {
      Object.assign(trace, { text: rows.map(row => row.values.map(value => (value === null ? "" : Math.abs(value) < 1 ? value.toFixed(3) : figureOf(value)))), texttemplate: "%{text}", textfont: { size: 11 } });
    }
    return rows.length > 1 && selectors.length ? () => plot(figure.querySelector(".plots"), [trace], {
      height: rowsHeight(rows.map(row => row.dataset)) + 20 * linesOf(selectors), xaxis: namedAxis("", selectors, { side: "top", showgrid: false, ticks: "" }),
      yaxis: namedAxis("", rows.map(row => row.dataset), { autorange: "reversed", showgrid: false, ticks: "" }),
    }) : null;
  },

  size: (figure, block) => scatter(figure, block, "n_selected", "mean features kept"),
  time: (figure, block) => scatter(figure, block, study.time, `mean ${study.measures[study.time]?.label}`),
  stability: (figure, block) => scatter(figure, block, "stability", "Nogueira's stability"),

  against_k(figure, block) {
    const blocks = study.blocks.filter(own => own.kind === block.kind && own.model === block.model && own.means[view.metric]);
    const isCounted = blocks.every(own => /^\d+$/.test(own.k)), measure = study.measures[view.metric];
    if (isCounted) blocks.sort((a, b) => a.k - b.k);
    const x = blocks.map(own => (isCounted ? Number(own.k) : own.k)), { selectors, rows } = cells(block, view.metric);
    const curves = rows.map(({ dataset }) => selectors.map(name =>
      blocks.map(own => own.means[view.metric][own.datasets.indexOf(dataset)]?.[study.selectors.indexOf(name)] ?? null)));
    const whole = curves.filter(own => !own.flat().includes(null))
      .map(own => (measure.relative ? own.map(line => relativeTo(line, mean(own.flat()))) : own));
    const panel = (title, up, lines) => ({ title, across: "k", up, series: selectors.map((name, j) => ({ name, x, y: lines[j], style: block.own_size.includes(name) || name === study.baseline ? "dashed" : "line" })) });
    const panels = rows.map((row, i) => panel(row.dataset, measure.label, curves[i]));
    if (whole.length > 1) {
      const lines = selectors.map((_, j) => x.map((_, i) => mean(whole.map(own => own[j][i]))));
      panels.unshift(panel(`mean of ${whole.length} datasets`, `${measure.relative ? "relative " : ""}${measure.label}`, lines));
    }
    return blocks.length > 1 && panels.length && selectors.length ? () => plotPanels(figure, panels, study.selectors) : null;
  },
};

// A chart that the study never has is left out. One that the filters have emptied says so.
function drawLive(figure) {
  const prepare = () => LIVE[figure.dataset.live](figure, study.blocks[view.block]), drawChart = prepare();
  const filters = { selector: view.selector, dataset: view.dataset };
  Object.assign(view, { selector: new Set(), dataset: new Set() });
  figure.hidden = !drawChart && !prepare();
  Object.assign(view, filters);
  return drawChart ? drawChart() : sayEmpty(figure);
}
