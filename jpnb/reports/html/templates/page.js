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
    this.fill([...this.body.rows]);
  }

  fill(rows) {
    this.rows = rows;
    this.search.value = "";
    this.search.hidden = rows.length <= this.page;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.show(this.page);
  }

  show(limit) {
    const wanted = folded(this.search.value);
    const matches = (cell) => folded(cell.textContent).includes(wanted);
    const found = this.rows.filter((row) => !wanted || [...row.cells].some(matches));
    this.limit = limit;
    this.body.replaceChildren(...found.slice(0, limit));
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

const TABLES = new Map([...document.querySelectorAll(".table")].map((t) => [t.id, new Table(t)]));

document.addEventListener("pointermove", (event) => {
  const tip = document.getElementById("tip");
  const source = event.target.closest("[data-tip]");
  tip.hidden = !source;
  if (!source) return;
  tip.textContent = source.dataset.tip;
  const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 16);
  const above = event.clientY - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(left, 4)}px`;
  tip.style.top = `${above > 0 ? above : event.clientY + 20}px`;
});
