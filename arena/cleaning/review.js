// Builds the review from its data. Text from the table only ever becomes text nodes.

const review = JSON.parse(document.getElementById("review").textContent);
const EXAMPLES = 5;
const PAGE = 100;
const INVISIBLE = /[\p{Cc}\p{Cf}]|(?! )\p{Z}/gu;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Spell out the characters that would hide, or would turn the text around. */
function visible(text) {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
}

function value(tag, text) {
  return text === null ? element(tag, { className: "empty" }, "empty") : element(tag, {}, visible(text));
}

function describe(item, group) {
  if (item.dropsRow) {
    const cells = item.cells.flatMap(([, before]) => [value("del", before), " "]);
    return [element("div", {}, "Drop the row: ", ...cells)];
  }
  return item.cells.map(([column, before, after]) => {
    const name = group.columns.length > 1 ? [element("bdi", {}, visible(column)), ": "] : [];
    return element("div", {}, ...name, value("del", before), " → ", value("ins", after));
  });
}

function itemChoices(item, group) {
  const name = `${group.kind}-${group.step}-${item.row}`;
  item.radios = {};
  const labels = Object.entries({ accept: "Accept", reject: "Reject" }).map(([verdict, label]) => {
    const radio = element("input", { type: "radio", name, checked: item.verdict === verdict });
    radio.onchange = () => {
      item.verdict = verdict;
      showTally();
    };
    item.radios[verdict] = radio;
    return element("label", {}, radio, ` ${label}`);
  });
  return element("div", { className: "verdicts", role: "radiogroup", ariaLabel: `Row ${item.row}` }, ...labels);
}

function itemRow(item, group) {
  const confidence = item.confidence === null ? "not given" : `${Math.round(100 * item.confidence)}%`;
  const cells = [[item.row], describe(item, group), [visible(item.evidence)], [confidence], [itemChoices(item, group)]];
  return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
}

function decideGroup(group, verdict) {
  group.verdict = review.steps[group.step][group.kind] = verdict;
  // A rule whose only findings were rejected must not act unasked once another file makes it surer.
  if (review.groups.filter((each) => each.step === group.step).length === 1) {
    review.steps[group.step].changes = verdict === "reject" ? "reject" : "accept";
  }
  for (const item of group.items) {
    item.verdict = verdict ?? item.inherited;
    for (const [own, radio] of Object.entries(item.radios ?? {})) radio.checked = item.verdict === own;
  }
  showTally();
}

function verdictChoices(group) {
  const choices = [["Accept all", "accept"], ["Reject all", "reject"]];
  if (group.kind === "suggestions") choices.push(["Keep asking", null]);
  const labels = choices.map(([label, verdict]) => {
    const radio = element("input", { type: "radio", name: `${group.kind}-${group.step}` });
    radio.checked = group.verdict === verdict;
    radio.onclick = () => decideGroup(group, verdict);
    return element("label", {}, radio, ` ${label}`);
  });
  return element("div", { className: "verdicts" }, ...labels);
}

function groupBox(group) {
  const titles = ["Row", "Change", "Evidence", "Confidence", "Decision"];
  const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
  const body = element("tbody", {});
  const more = element("button", { type: "button" });
  const unlisted = element("p", {}, `The other ${counted(group.count - group.items.length, "row")} follow the group.`);

  function show(count) {
    const shown = body.rows.length;
    body.append(...group.items.slice(shown, shown + count).map((item) => itemRow(item, group)));
    const left = group.items.length - body.rows.length;
    more.textContent = `Show ${Math.min(PAGE, left)} more`;
    more.hidden = left === 0;
    unlisted.hidden = left > 0 || group.count === group.items.length;
    return group.items[shown];
  }

  more.onclick = () => show(PAGE).radios.accept.focus();
  show(EXAMPLES);
  const columns = visible(group.columns.join(", ")) || "Whole rows";
  const legend = element("legend", {}, element("bdi", {}, columns), `: ${counted(group.count, "row")}`);
  const table = element("table", {}, element("thead", {}, head), body);
  return element("fieldset", {}, legend, verdictChoices(group), element("div", { className: "rows" }, table), more, unlisted);
}

function showSection(kind) {
  const section = document.getElementById(kind);
  const groups = review.groups.filter((group) => group.kind === kind);
  for (const reason of new Set(groups.map((group) => group.reason))) {
    const own = groups.filter((group) => group.reason === reason);
    const count = own.reduce((sum, group) => sum + group.count, 0);
    section.append(element("h3", {}, `${visible(reason)} (${count.toLocaleString("en")})`), ...own.map(groupBox));
  }
  if (groups.length === 0) section.append(element("p", {}, "There are none."));
}

function showTally() {
  const tally = { accept: 0, reject: 0, null: 0 };
  for (const group of review.groups) {
    tally[group.verdict] += group.count - group.items.length;
    for (const item of group.items) tally[item.verdict] += 1;
  }
  const text = `${tally.accept} accepted, ${tally.reject} rejected, ${tally.null} undecided`;
  document.getElementById("tally").textContent = text;
}

/** Those from other files, and one for each row here that its group's verdict does not cover. */
function decisionsOf(number) {
  const decisions = review.steps[number].decisions.filter((decision) => decision.file !== review.file);
  for (const group of review.groups.filter((each) => each.step === number)) {
    for (const item of group.items) {
      if (item.verdict === (item.inherited ?? group.verdict)) continue;
      const [column, before, after] = item.dropsRow ? [] : item.cells[0];
      decisions.push({ verdict: item.verdict, file: review.file, row: item.row, column, before, after });
    }
  }
  return decisions;
}

function saveRecipe() {
  const steps = review.steps.map(({ json, changes, suggestions }, number) => {
    const verdicts = JSON.stringify({ changes, suggestions, decisions: decisionsOf(number) });
    return `  ${json.slice(0, -1)},${verdicts.slice(1)}`;
  });
  const text = `{\n${review.header},\n"steps": [\n${steps.join(",\n")}\n]\n}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: review.recipe_name }).click();
}

for (const group of review.groups) {
  group.items = group.items.map(([row, dropsRow, cells, evidence, confidence, verdict, inherited]) => (
    { row, dropsRow, cells, evidence, confidence, verdict, inherited }
  ));
}
document.getElementById("notes").append(...review.notes.map((note) => element("li", {}, visible(note))));
document.getElementById("save").onclick = saveRecipe;
showSection("suggestions");
showSection("changes");
showTally();
