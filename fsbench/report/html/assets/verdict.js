// The verdicts of a filtered view. They name only what is shown, and take their tests from the whole study.
const inQuotes = name => `"${name}"`;
const forShell = word => (/^[\w.,=%@:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const isShown = name => !view.selector.has(name);

// `ranked` holds [name, figure] pairs, best first. `tests.beats[i][j]` is "1" where selector i is significantly better than j.
function leadSentences(ranked, figure, tests) {
  const [[best, top], second] = ranked, place = name => study.selectors.indexOf(name);
  if (!second) return [`${inQuotes(best)} is the only selector shown. Its ${figure} is ${top}.`];
  const [rival, next] = second;
  const sentences = [top === next
    ? `Of the selectors shown, ${inQuotes(best)} and ${inQuotes(rival)} share the best ${figure}: ${top}.`
    : `Of the selectors shown, ${inQuotes(best)} has the best ${figure}: ${top}. The runner-up is ${inQuotes(rival)}, at ${next}.`];
  if (!tests) return [...sentences, "No test of the whole study covers exactly these datasets and selectors."];
  const finding = tests.beats[place(best)][place(rival)] === "1" ? "is" : "is not";
  return [...sentences, `${inQuotes(best)} ${finding} significantly better than ${inQuotes(rival)} (${tests.name}, adjusted for all pairs of the whole study).`];
}

function blockVerdict(block) {
  const { datasets, label, place, means } = pooled(block, view.metric), measure = study.measures[view.metric];
  const contenders = [...means].filter(([name]) => name !== study.baseline || means.size === 1);
  if (!contenders.length) return ["The filters leave nothing to compare."];
  const ranked = contenders.sort((a, b) => measure.direction * (b[1] - a[1])).map(([name, score]) => [name, score.toFixed(measure.digits)]);
  const tests = block.tests[view.metric], applies = !view.dataset.size && tests?.datasets === datasets.length;
  const sizes = pooled(block, "n_selected").means, ownSize = ranked.slice(0, 2).filter(([name]) => block.own_size.includes(name));
  return [
    ...leadSentences(ranked, `mean ${label} ${place}`, applies ? tests : null),
    ...ownSize.map(([name]) => `${inQuotes(name)} is not held to k = ${block.k}: it kept ${sizes.get(name).toFixed(1)} features on average.`),
  ];
}

function filteredAnswers() {
  const block = study.blocks[view.block], standing = study.standings[view.metric];
  const answer = (heading, sentences) => make("div", { className: "answer" }, make("h3", {}, heading), make("p", {}, sentences.join(" ")));
  const ranked = view.dataset.size ? [] : standing?.ranks.filter(([name]) => isShown(name)) ?? [];
  const only = Object.keys(FILTERS).flatMap(role => (view[role].size ? namesOf(role).filter(name => !view[role].has(name)) : []));
  const command = make("code", {}, `fsbench report ${only.map(name => `--only ${forShell(name)}`).join(" ")}`);
  return [
    ...(ranked.length ? [answer("Over the whole study", leadSentences(ranked, "mean rank", standing.tests))] : []),
    answer(block.title, blockVerdict(block)),
    make("p", { className: "caution" },
      "The filters hide rows and columns and redraw the charts. The tables' means, ranks, bold type and tests, and all files, still cover the whole study. ",
      ...(only.length ? ["To compute them for this view, run ", command, "."] : [])),
  ];
}
