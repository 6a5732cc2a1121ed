// A study's switches and filters, and the charts that are computed from them.
const study = JSON.parse(document.getElementById("study").textContent);
const mean = values => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);
const known = values => values.filter(value => value !== null);

// The cells that pass the filters: a row per dataset that has any, and a column per selector that has any.
function cells(block, metric) {
  const rows = block.datasets.map((dataset, i) => ({ dataset, values: block.means[metric]?.[i] ?? [] }))
    .filter(row => !view.dataset.has(row.dataset) && known(row.values).length);
  const selectors = study.selectors.filter((name, j) => !view.selector.has(name) && rows.some(row => row.values[j] !== null));
  return { selectors, rows: rows.map(row => ({ ...row, values: selectors.map(name => row.values[study.selectors.indexOf(name)]) })) };
}

// Errors in the targets' own units are divided by their dataset's mean before they are pooled.
const relativeTo = (values, typical = mean(known(values))) => values.map(value => (value === null ? null : typical ? value / typical : 1));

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

// Each gives the function that draws it, or null where it has nothing to show.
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
    const yardstick = means.get(study.yardstick), line = { dash: "dash", width: 1, color: "#555" };
    return datasets.length ? () => plot(figure.querySelector(".plots"), traces, {
      showlegend: false, height: rowsHeight([...means.keys()]),
      xaxis: axis("", { title: { text: `${plain(`mean ${label}`)}${isNarrow() ? "<br>" : " "}${plain(place)}` } }),
      yaxis: namedAxis("", ranked.map(([name]) => name), { range: [-0.7, ranked.length - 0.3] }),
      shapes: yardstick === undefined ? [] : [{ type: "line", x0: yardstick, x1: yardstick, yref: "paper", y0: 0, y1: 1, line }],
    }) : null;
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
    const panel = (title, up, lines) => ({ title, across: "k", up, series: selectors.map((name, j) => ({ name, x, y: lines[j], style: "line" })) });
    const panels = rows.map((row, i) => panel(row.dataset, measure.label, curves[i]));
    if (whole.length > 1) {
      const lines = selectors.map((_, j) => x.map((_, i) => mean(whole.map(own => own[j][i]))));
      panels.unshift(panel(`mean of ${whole.length} datasets`, `${measure.relative ? "relative " : ""}${measure.label}`, lines));
    }
    return blocks.length > 1 && panels.length ? () => plotPanels(figure, panels, study.selectors) : null;
  },
};

function filterMenu(role, title, names, onChange) {
  const boxes = names.map(name => make("input", { type: "checkbox", checked: true, value: name, name: role }));
  const summary = make("summary", {}, title);
  const update = () => {
    view[role] = new Set(boxes.filter(box => !box.checked).map(box => box.value));
    summary.textContent = view[role].size ? `${title} (${names.length - view[role].size} of ${names.length})` : title;
    onChange();
  };
  const setAll = (text, checked) => make("button", { type: "button", onclick() { boxes.forEach(box => (box.checked = checked)); update(); } }, text);
  const menu = make("details", { hidden: names.length < 2 }, summary, make("fieldset", { onchange: update },
    make("p", { className: "tools" }, setAll("Show all", true), setAll("Show none", false)), ...boxes.map(box => make("label", {}, box, " ", box.value))));
  addEventListener("click", event => (menu.open &&= menu.contains(event.target)));
  return menu;
}

function startControls(onChange) {
  const titles = { kind: "Targets", model: "Model", k: "k", metric: "Metric" };
  const switches = Object.fromEntries(Object.keys(titles).map(name => [name, make("select", { name, ariaLabel: titles[name] })]));
  const labels = Object.entries(switches).map(([name, select]) => make("label", {}, `${titles[name]} `, select));
  // Each switch offers what the ones before it leave, and keeps its value where it can.
  const offer = (select, values, label = value => value) => {
    const chosen = values.includes(select.value) ? select.value : values[0];
    select.replaceChildren(...values.map(value => new Option(label(value), value, false, value === chosen)));
    select.parentNode.hidden = values.length < 2;
    return chosen;
  };
  const update = () => {
    let blocks = study.blocks;
    for (const key of ["kind", "model", "k"]) {
      const chosen = offer(switches[key], [...new Set(blocks.map(block => block[key]))]);
      blocks = blocks.filter(block => block[key] === chosen);
    }
    view.block = String(study.blocks.indexOf(blocks[0]));
    view.metrics = blocks[0].metrics;
    view.metric = offer(switches.metric, view.metrics, name => study.measures[name].label);
    onChange();
  };
  for (const select of Object.values(switches)) select.onchange = update;
  document.getElementById("controls").append(...labels,
    filterMenu("selector", "Selectors", study.selectors, onChange), filterMenu("dataset", "Datasets", study.datasets, onChange));
  update();
}
