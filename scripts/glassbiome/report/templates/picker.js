{
const MOST_OPTIONS = 1000;
const UNIT = 1000; // numbers arrive as whole thousandths
const SEEN = {
  sample: "This sample was in the training set, so its score is no test of the model.",
  subject: "This sample was not in the training set, but another from the same subject was.",
  no: "This sample was not in the training set.",
};
const HELD_OUT = { lopo: "with its whole cohort left out", cv: "in cross-validation" };

const decimal = (value) => (value / UNIT).toFixed(3).replace("-", "−");
const signed = (value) => (value > 0 ? "+" : "") + decimal(value);
const percent = (value) => (value < 5 ? "<1%" : value >= 995 ? ">99%" : `${Math.round((100 * value) / UNIT)}%`);

function describe(roster, at) {
  return `${roster.condition[at] || "unlabelled"}, ${roster.cohort[at]}`;
}

function listSamples(roster) {
  const wanted = byId("search").value.trim().toLowerCase();
  const exact = (at) => roster.sample[at].toLowerCase() === wanted;
  const label = (at) => `${roster.sample[at]} (${describe(roster, at)})`;
  const found = [...roster.sample.keys()].filter((at) => label(at).toLowerCase().includes(wanted));
  found.sort((one, other) => exact(other) - exact(one));
  byId("sample").replaceChildren(...found.slice(0, MOST_OPTIONS).map((at) => new Option(label(at), at)));
  byId("matches").textContent =
    found.length > MOST_OPTIONS ? `The list has the first ${MOST_OPTIONS} of ${found.length} samples. Type to narrow it.` : "";
}

function scoreCard(entry) {
  const label = byId("explanation").dataset.case;
  const lines = [
    element("p", "lead", element("b", "", percent(entry.probability)), ` probability of ${label}`),
    element("p", "", SEEN[entry.seen]),
  ];
  if (entry.seen === "sample" && entry.heldOut) {
    const [scheme, probability] = entry.heldOut;
    lines.push(element("p", "", `Held out, ${HELD_OUT[scheme]}, it scored `, element("b", "", percent(probability)), "."));
  }
  return lines;
}

function termRow({ name, size, level = "" }, reach) {
  const bar = element("i", size > 0 ? "case" : "control");
  bar.style.width = `${reach ? (50 * Math.abs(size)) / reach : 0}%`;
  const cells = [element("td", "", name), element("td", "level whole", level), element("td", "size", signed(size))];
  return element("tr", "", ...cells, element("td", "bar", bar));
}

function showBreakdown(model, entry) {
  const rows = entry.terms.map((term, at) => ({
    name: model.terms[term],
    size: entry.contributions[at],
    level: entry.weight && `${decimal(entry.weight[at])} × ${decimal(entry.value[at])}`,
  }));
  const hidden = model.terms.length - rows.length;
  if (hidden) rows.push({ name: `All others (${hidden})`, size: entry.others });
  rows.push({ name: "Intercept", size: model.intercept });
  const reach = Math.max(...rows.map((row) => Math.abs(row.size)));
  const total = { name: "Sum", size: rows.reduce((sum, row) => sum + row.size, 0) };
  const table = byId("breakdown").firstElementChild;
  table.classList.toggle("one-level", !entry.weight);
  table.tBodies[0].replaceChildren(...rows.map((row) => termRow(row, reach)));
  table.tFoot.replaceChildren(termRow(total, 0));
}

async function showSample(roster) {
  const option = byId("model").selectedOptions[0];
  const model = await unpack(option);
  if (!option.selected) return; // another was picked meanwhile
  const at = byId("sample").value;
  const entry = model.samples[at];
  byId("breakdown").hidden = !entry;
  if (at === "") return byId("score").replaceChildren(element("p", "", "No sample matches."));
  byId("score").replaceChildren(
    element("h3", "", roster.sample[at]),
    element("p", "muted", `${describe(roster, at)} · ${option.text}`),
    ...(entry ? scoreCard(entry) : [element("p", "", "This sample has no score: the profile lacks it, or too little of it falls on the features that the model knows.")]),
  );
  if (entry) showBreakdown(model, entry);
}

async function startPicker() {
  const roster = await unpack(byId("explanation"));
  const refresh = () => {
    listSamples(roster);
    showSample(roster);
  };
  byId("search").addEventListener("input", refresh);
  for (const id of ["sample", "model"]) byId(id).addEventListener("change", () => showSample(roster));
  refresh();
}

if (byId("explanation")) startPicker();
}
