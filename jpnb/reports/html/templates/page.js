// What every report page can do. Users' text only ever enters the page as text, never as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);

/** A new element. Strings among the children become text. */
function element(tag, attributes = {}, ...children) {
  const isShape = ["svg", "circle", "line", "rect", "text"].includes(tag);
  const made = isShape
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The form in which texts are compared: neither width nor letter case matters. */
function folded(text) {
  return text.normalize("NFKC").toLowerCase().trim();
}

const onPaper = { now: false, redraws: [] };

/** Call `redraw` as printing starts and as it ends. `onPaper.now` tells which. */
function aroundPrinting(redraw) {
  onPaper.redraws.push(redraw);
}

function setPrinting(now) {
  onPaper.now = now;
  for (const redraw of onPaper.redraws) redraw();
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));

aroundPrinting(() => {
  for (const details of document.querySelectorAll("details:not([open]), details.for-print")) {
    details.open = details.classList.toggle("for-print", onPaper.now);
  }
});

// After Back, a browser would refill the controls but not redraw what they chose.
for (const control of document.querySelectorAll("input, select")) control.autocomplete = "off";

// Tables

/** Searching, sorting and folding for a table of parts.html. */
class Table {
  constructor(box) {
    this.box = box;
    this.body = box.querySelector("tbody");
    this.search = box.querySelector("input");
    this.more = box.querySelector(".more");
    this.headings = [...box.querySelectorAll("th")];
    this.page = Number(box.dataset.page);
    this.search.addEventListener("input", () => this.show(this.page));
    this.more.addEventListener("click", () => this.show(this.limit * 3));
    this.headings.forEach((heading, at) => heading.addEventListener("click", () => this.sort(at)));
    aroundPrinting(() => this.show(this.limit));
    this.fill([...this.body.rows]);
  }

  fill(rows) {
    this.rows = rows;
    this.search.value = "";
    this.search.hidden = rows.length <= this.page;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.show(this.page);
  }

  /** The rows that match the search, in their present order, folded away or not. */
  found() {
    const wanted = folded(this.search.value);
    const matches = (cell) => folded(cell.textContent).includes(wanted);
    return this.rows.filter((row) => !wanted || [...row.cells].some(matches));
  }

  show(limit) {
    const found = this.found();
    this.limit = limit;
    this.body.replaceChildren();
    for (const row of onPaper.now ? found : found.slice(0, limit)) this.body.append(row);
    this.box.querySelector(".empty").hidden = found.length > 0;
    this.more.hidden = found.length <= limit;
    this.more.querySelector("small").textContent = `${limit} / ${found.length}`;
  }

  sort(at) {
    const key = (row) => row.cells[at].dataset.sort ?? row.cells[at].textContent;
    const isMissing = (row) => ["None", "nan"].includes(key(row));
    const isNumeric = this.rows.every((row) => isMissing(row) || !isNaN(key(row)));
    const before = this.headings[at].getAttribute("aria-sort");
    const descending = before ? before === "ascending" : isNumeric;
    const compare = isNumeric ? (a, b) => a - b : new Intl.Collator("ja").compare;
    this.rows.sort(
      (a, b) => isMissing(a) - isMissing(b) || (descending ? -1 : 1) * compare(key(a), key(b)),
    );
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[at].setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.show(this.limit);
  }
}

/** Each table by its id, or by its element if it has none. */
const TABLES = new Map(
  [...document.querySelectorAll(".table")].map((box) => [box.id || box, new Table(box)]),
);

// Copying and downloading

// The rule of sources/tables/writing.py: Japanese Excel starts a formula at full-width signs too.
const FORMULA = /^\s*[-+=@－＋＝＠]./s;
const NUMBER = /^[-+−]?(\d[\d,]*(\.\d*)?|\.\d+)([eE][-+−]?\d+)?%?$/;

/** A node's text, with a space between its parts, so that 7 and 0.5% do not become 70.5%. */
function shownText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const text = [...node.childNodes].map(shownText).join("");
  return node.localName === "mark" ? text : ` ${text} `;
}

function exportedText(cell) {
  const text = (cell.dataset.export ?? shownText(cell).replace(/[ \t\r\n]+/g, " ")).trim();
  if (NUMBER.test(text)) return text.replaceAll("−", "-");
  return FORMULA.test(text) ? `'${text}` : text;
}

/** Rows of cells as CSV or TSV. A column that is only a drawing is left out. */
function delimited(rows, separator) {
  const texts = rows.map((cells) => cells.map(exportedText));
  const hasText = texts[0].map((_, at) => texts.some((row) => row[at]));
  const needsQuotes = new RegExp(`["\r\n${separator}]`);
  const quoted = (text) => (needsQuotes.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const line = (row) => row.filter((_, at) => hasText[at] ?? true).map(quoted).join(separator);
  return texts.map((row) => `${line(row)}\r\n`).join("");
}

function cellsOf(box) {
  const table = box.querySelector("table");
  const body = TABLES.get(box.id || box)?.found() ?? table.tBodies[0].rows;
  return [...table.tHead.rows, ...body].map((row) => [...row.cells]);
}

/** Save a text as a file. */
function download(name, text, type = "text/plain") {
  const address = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function setClipboard(event, rows) {
  event.clipboardData.setData("text/plain", delimited(rows, "\t"));
  event.preventDefault();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest(".copy, .download");
  const box = button?.closest(".table, .exportable");
  if (!box) return;
  if (button.matches(".download")) {
    // Without the byte order mark, Japanese Excel reads the file as CP932.
    download(`${box.id || "table"}.csv`, `\ufeff${delimited(cellsOf(box), ",")}`, "text/csv");
    return;
  }
  // Not navigator.clipboard, which a notebook's frame is not allowed to use.
  const copy = (event) => setClipboard(event, cellsOf(box));
  addEventListener("copy", copy);
  button.classList.toggle("copied", document.execCommand("copy"));
  removeEventListener("copy", copy);
  setTimeout(() => button.classList.remove("copied"), 1500);
});

// Cells that are selected by hand are copied in the same way.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (!selection.rangeCount) return;
  const common = selection.getRangeAt(0).commonAncestorContainer;
  if (!common.matches?.(".table, .exportable, .scroll, table, thead, tbody, tr")) return;
  const rows = [...(common.matches("tr") ? [common] : common.querySelectorAll("tr"))]
    .map((row) => [...row.cells])
    .filter((cells) => cells.some((cell) => selection.containsNode(cell, true)));
  if (rows.length === 1) rows[0] = rows[0].filter((cell) => selection.containsNode(cell, true));
  if (rows.length) setClipboard(event, rows);
});

// Charts and tooltips

/** The dots under the pointer that are nearest to it: several, if they lie on each other. */
function dotsAt({ clientX, clientY }) {
  const distance = (dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  const dots = document.elementsFromPoint(clientX, clientY).filter((e) => e.matches(".dot[data-tip]"));
  dots.sort((a, b) => distance(a) - distance(b));
  const nearest = dots.filter((dot) => distance(dot) < distance(dots[0]) + 1);
  // A line's own dots may crowd, and then a visible one speaks for them.
  const isFaint = (dot) => dot.matches(".faint");
  nearest.sort((a, b) => isFaint(a) - isFaint(b));
  return nearest.filter((dot, at) => nearest.findIndex((d) => d.parentNode === dot.parentNode) === at);
}

/** Call `choose` with the key of a chart's point, when that is clicked or chosen by keyboard. */
function onPointChosen(choose) {
  document.addEventListener("click", (event) => {
    const dot = event.target.closest(".dot[data-key]");
    if (!dot) return;
    const nearest = dotsAt(event);
    choose((nearest.length && !nearest.includes(dot) ? nearest[0] : dot).dataset.key);
  });
  document.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(".dot[data-key]")) return;
    event.preventDefault();
    choose(event.target.dataset.key);
  });
}

function showTip(event) {
  const tip = document.getElementById("tip");
  const source = event.target.closest("[data-tip]");
  for (const dot of document.querySelectorAll(".pointed")) dot.classList.remove("pointed");
  tip.hidden = !source;
  if (!source) return;
  const dots = source.matches(".dot") ? dotsAt(event) : [];
  for (const dot of dots) dot.classList.add("pointed");
  tip.textContent = (dots.length ? dots : [source]).map((each) => each.dataset.tip).join("\n\n");
  const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 16);
  const above = event.clientY - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(left, 4)}px`;
  tip.style.top = `${above > 0 ? above : event.clientY + 20}px`;
}

document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
addEventListener("scroll", () => (document.getElementById("tip").hidden = true));
