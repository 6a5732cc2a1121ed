// A study's switches and filters. The page's address holds their state, so a view can be shared, and Back works.
const SWITCHES = { kind: "Target", model: "Model", k: "k", metric: "Metric" };
const FILTERS = { selector: "Selectors", dataset: "Datasets" };
const controls = document.getElementById("controls");
const namesOf = role => study[`${role}s`];

// Each switch offers what the switches before it leave, and takes the wanted value if that is on offer.
function setSwitch(name, values, wanted, label = value => value) {
  const select = controls.elements[name], chosen = wanted.find(value => values.includes(value)) ?? values[0];
  select.replaceChildren(...values.map(value => new Option(label(value), value, false, value === chosen)));
  select.parentNode.hidden = values.length < 2;
  return chosen;
}

function setView(query) {
  let blocks = study.blocks;
  for (const key of ["kind", "model", "k"]) {
    const featured = blocks.find(block => block.featured)?.[key];
    const chosen = setSwitch(key, [...new Set(blocks.map(block => block[key]))], [query.get(key), featured]);
    blocks = blocks.filter(block => block[key] === chosen);
  }
  view.block = String(study.blocks.indexOf(blocks[0]));
  view.metrics = blocks[0].metrics;
  view.metric = setSwitch("metric", view.metrics, [query.get("metric")], name => study.measures[name].label);
  for (const [role, title] of Object.entries(FILTERS)) {
    const names = namesOf(role), menu = document.getElementById(`${role}-menu`);
    view[role] = new Set(query.getAll(`hide_${role}`).filter(name => names.includes(name)));
    for (const box of all("input", menu)) box.checked = !view[role].has(box.value);
    menu.firstChild.textContent = view[role].size ? `${title} (${names.length - view[role].size} of ${names.length})` : title;
  }
}

function queryOfControls() {
  const query = new URLSearchParams();
  for (const select of all("label:not([hidden]) > select", controls)) query.set(select.name, select.value);
  for (const box of all("input:not(:checked)", controls)) query.append(`hide_${box.name}`, box.value);
  return query;
}

// On paper the switches are not shown, so this line says what they were set to.
function describeView() {
  const switches = all("label:not([hidden]) > select", controls).map(select => `${select.ariaLabel}: ${select.selectedOptions[0].text}`);
  const filters = Object.keys(FILTERS).filter(role => view[role].size).map(role => document.getElementById(`${role}-menu`).firstChild.textContent);
  return [...switches, ...filters].join("; ");
}

function filterMenu(role, onChange) {
  const boxes = namesOf(role).map(name => make("input", { type: "checkbox", value: name, name: role }));
  const setAll = (text, checked) => make("button", { type: "button", onclick() { boxes.forEach(box => (box.checked = checked)); onChange(); } }, text);
  const menu = make("details", { id: `${role}-menu`, hidden: boxes.length < 2 }, make("summary"), make("fieldset", {},
    make("p", { className: "tools" }, setAll("Show all", true), setAll("Show none", false)), ...boxes.map(box => make("label", {}, box, " ", box.value))));
  addEventListener("click", event => (menu.open &&= menu.contains(event.target)));
  return menu;
}

function startControls(show) {
  const followAddress = () => {
    setView(new URLSearchParams(location.search));
    show();
  };
  controls.onchange = () => {
    setView(queryOfControls());
    show();
    // A page without an address of its own, such as one in a sandboxed frame, cannot have a history.
    if (location.protocol !== "about:") history.pushState(null, "", `?${queryOfControls()}`);
  };
  controls.append(
    ...Object.entries(SWITCHES).map(([name, title]) => make("label", {}, `${title} `, make("select", { name, ariaLabel: title }))),
    ...Object.keys(FILTERS).map(role => filterMenu(role, controls.onchange)));
  // A link to a part of the page also fires popstate, and needs no redrawing.
  addEventListener("popstate", () => {
    const before = String(queryOfControls());
    setView(new URLSearchParams(location.search));
    if (String(queryOfControls()) !== before) show();
  });
  followAddress();
}
