// The pruning page. pruning.py describes DATA.

const KEPT = 0;
const FATE_OF = numbers(DATA.fateOf);
let point;
let chosen;

const reasonOf = (row) => DATA.fates[FATE_OF[row]][point.vocabulary];
const ruleName = (reason) => wording(reason).querySelector("b").textContent;
const leaning = (row) => INDEX.labels[ratesOf(row)[0].code];
const number = (value, text = whole(value)) => element("td", { class: "number", "data-sort": value }, text);

function showPoint(key) {
  point = DATA.points[key];
  const { funnel, dropped } = DATA.vocabularies[point.vocabulary];
  byId("point").value = key;
  byId("train").textContent = point.command;
  for (const name of document.querySelectorAll(".point-name")) {
    name.textContent = byId("point").selectedOptions[0].text;
  }
  for (const dot of document.querySelectorAll(".dot[data-key]")) {
    dot.classList.toggle("chosen", dot.dataset.key == key);
    dot.setAttribute("aria-pressed", dot.dataset.key == key);
  }
  for (const setting of document.querySelectorAll("#wording [data-setting]")) {
    setting.textContent = whole(point[setting.dataset.setting] ?? 0);
  }
  TABLES.get("funnel").fill(funnel.map(funnelRow));
  TABLES.get("dropped").fill(dropped.map(droppedRow));
  // A word that was looked up stays, with its fate at this point. A note on no word does too.
  if (chosen || !byId("lookup").value) showTerm(chosen);
}

function funnelRow({ reason, terms, share_of_terms, share_of_text, examples }) {
  const share = (value) => {
    const bar = element("rect", { width: `${100 * value}%`, height: "100%", rx: 2 });
    const drawing = element("svg", { class: `bar colour-${reason === KEPT ? 2 : 0}`, "aria-hidden": true }, bar);
    return element("td", { "data-sort": value }, element("div", { class: "share" }, drawing, percent(value)));
  };
  return element(
    "tr",
    {},
    element("td", {}, ruleName(reason)),
    number(terms),
    share(share_of_terms),
    share(share_of_text),
    element("td", {}, ...examples.map((word) => element("span", { class: "chip" }, word))),
  );
}

function droppedRow([phrase, row]) {
  return element(
    "tr",
    {},
    element("td", {}, element("button", { "data-term": row }, phrase)),
    number(INDEX.df[row]),
    element("td", {}, leaning(row)),
    element("td", {}, ruleName(reasonOf(row))),
  );
}

/** Describe a term that the reader chose, or else the first dropped word. */
function showTerm(term) {
  chosen = term;
  const [phrase, row] = term ?? DATA.vocabularies[point.vocabulary].dropped[0] ?? [];
  if (row === undefined) byId("detail").replaceChildren();
  else showDetail(row, wording(reasonOf(row)), ratesOf(row)[0].code, phrase);
}

/** Every single word that the page knows and this point drops, whichever rule drops it. */
function downloadDropped() {
  const names = new Map([...new Set(DATA.fates.flat())].map((reason) => [reason, ruleName(reason)]));
  const rows = [...INDEX.terms.keys()]
    .filter((row) => reasonOf(row) !== KEPT && !posOf(row).includes("|"))
    .map((row) => [INDEX.terms[row], INDEX.df[row], INDEX.labels[INDEX.cellLabels[cellStarts()[row]]], names.get(reasonOf(row))])
    .map((values) => values.map((value) => ({ dataset: { export: String(value) } })));
  const headings = TABLES.get("dropped").headings;
  download("dropped-words.csv", `\ufeff${delimited([headings, ...rows], ",")}`, "text/csv");
}

document.addEventListener("click", ({ target }) => {
  const term = target.closest("[data-term]");
  if (term) {
    showTerm([term.textContent, Number(term.dataset.term)]);
    byId("detail").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
  const list = target.closest("[data-list]")?.dataset.list;
  if (list) download(list, DATA.lists[list]);
});
byId("all-dropped").addEventListener("click", downloadDropped);
byId("point").addEventListener("change", ({ target }) => showPoint(target.value));
onPointChosen(showPoint);
onLookUp((isEmpty, row) => {
  showTerm(row === undefined ? undefined : [INDEX.terms[row], row]);
  if (row === undefined && !isEmpty) byId("detail").replaceChildren();
});
showPoint(DATA.points.findIndex((each) => each.recommended));
