// Every picker on the page shows the same model, and a count opens its documents.
// held_out.py describes DATA.

const PICKERS = document.querySelectorAll("select.picker");
const OPENED = document.getElementById("opened");
let model = "0";
let cell;

function showModel(number) {
  model = number;
  for (const picker of PICKERS) picker.value = number;
  for (const panel of document.querySelectorAll("[data-model]")) {
    panel.classList.toggle("not-picked", panel.dataset.model !== number);
  }
  openCell(cell);
}

/** The picked model's counts, also those in a table's folded rows. */
function openers() {
  const panels = [...document.querySelectorAll(`[data-model="${model}"]`)];
  const tables = [...TABLES.values()].filter(({ box }) => panels.some((p) => p.contains(box)));
  const parts = [...panels, ...tables.flatMap((table) => table.rows)];
  return parts.flatMap((part) => [...part.querySelectorAll(".opener")]);
}

/** Show a cell's documents under the picked model. If it has none there, show nothing. */
function openCell(name) {
  const opener = openers().find((each) => each.dataset.cell === name);
  cell = opener ? name : undefined;
  OPENED.hidden = !opener;
  for (const each of document.querySelectorAll(".opener.open")) each.classList.remove("open");
  if (!opener) return;
  opener.classList.add("open");
  const answers = DATA.cells[model][name] ?? [];
  const [here, all] = [answers.length, Number(opener.dataset.count)].map((n) => n.toLocaleString("en"));
  const picked = PICKERS.length ? ` · ${PICKERS[0].selectedOptions[0].text}` : "";
  OPENED.querySelector("h3").textContent = `${opener.dataset.title} (${all})${picked}`;
  document.getElementById("partial").hidden = here === all;
  document.querySelector("#partial b").textContent = `${here} / ${all}`;
  TABLES.get("documents").fill(answers.map(documentRow));
}

function documentRow([row, probability, rival, supporting, opposing]) {
  const [place, text] = DATA.texts[row];
  const chips = (phrases, side, heading = "") => {
    const all = phrases.map((phrase) => element("span", { class: `chip ${side}` }, phrase));
    const named = heading && phrases.length ? [element("small", {}, `${heading}: `)] : [];
    const exported = (named[0]?.textContent ?? "") + phrases.join(" / ");
    return element("td", { "data-export": exported }, ...named, ...all);
  };
  const whole = element("div", { class: "whole", tabindex: 0 }, ...marked(text, supporting, opposing));
  return element(
    "tr",
    {},
    element("td", { "data-export": text }, whole),
    element("td", { "data-sort": row }, element("span", { class: "place" }, place)),
    element("td", { class: "number", "data-sort": probability }, `${(100 * probability).toFixed(1)}%`),
    chips(supporting, "for"),
    chips(opposing, "against", rival),
  );
}

/** The text in pieces, with the phrases marked. One letter would be marked inside other words. */
function marked(text, supporting, opposing) {
  const phrases = [...supporting, ...opposing].filter((phrase) => phrase.length > 1);
  if (!phrases.length) return [text];
  const literal = (phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = phrases.sort((a, b) => b.length - a.length).map(literal).join("|");
  return text.split(new RegExp(`(${pattern})`)).map((piece, at) => {
    const side = supporting.includes(piece) ? "for" : "against";
    return at % 2 ? element("mark", { class: side }, piece) : piece;
  });
}

for (const picker of PICKERS) picker.addEventListener("change", () => showModel(picker.value));
document.getElementById("close").addEventListener("click", () => openCell(undefined));
document.addEventListener("click", ({ target }) => {
  const opener = target.closest(".opener");
  if (!opener) return;
  openCell(opener.dataset.cell);
  OPENED.focus({ preventScroll: true });
  OPENED.querySelector(".heading").scrollIntoView({ block: "center" });
});
showModel("0");
