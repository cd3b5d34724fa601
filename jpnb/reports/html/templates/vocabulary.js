// The log-odds page. vocabulary.py describes DATA; every statistic comes from there.

const LABEL_SIZE = 13;
// Printing starts at the screen's width, so the plot is drawn for A4 by number.
const ON_PAPER = { width: 660, height: 540 };

const signed = (number) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(2);

const REASONS = numbers(DATA.reasons);
const VIEWS = DATA.views.map((view) => ({
  ...view,
  points: view.points.map(([term, row, df, otherDf, logOdds, low, high, z]) => {
    return { term, row, df, otherDf, logOdds, low, high, z };
  }),
}));
let view;
let chosen;

function showView(number, row) {
  view = VIEWS[number];
  document.querySelector("main").className = `colour-${number % 7}`;
  byId("view").value = number;
  byId("view-name").textContent = INDEX.labels[view.code];
  const listed = view.points.slice(0, view.listed);
  const reach = Math.max(...listed.map((point) => point.high));
  TABLES.get("terms").fill(listed.map((point) => tableRow(point, reach)));
  row ??= view.points[0]?.row;
  showTerm(row, phraseOf(row));
}

const phraseOf = (row) => view.points.find((point) => point.row === row)?.term;

function showTerm(row, phrase) {
  chosen = row;
  if (row === undefined) byId("detail").replaceChildren();
  else showDetail(row, wording(REASONS[row]), view.code, phrase);
  drawPlot();
}

// The table

function tableRow(point, reach) {
  const number = (value, ...text) => element("td", { class: "number", "data-sort": value }, ...text);
  const share = (df, of) => [number(df, whole(df)), number(df, percent(df / of))];
  const at = (value) => `${Math.max(0, 15 + (83 * value) / reach)}%`;
  const range = element(
    "svg",
    { class: `interval ${side(point)}`, "aria-hidden": true },
    element("line", { class: "frame", x1: at(0), x2: at(0), y2: "100%" }),
    element("line", { class: "error", x1: at(point.low), x2: at(point.high), y1: "50%", y2: "50%" }),
    element("circle", { cx: at(point.logOdds), cy: "50%", r: 3.5 }),
  );
  return element(
    "tr",
    {},
    element("td", {}, element("button", { "data-term": point.row }, point.term)),
    number(point.z, point.z.toFixed(1)),
    number(point.logOdds, signed(point.logOdds)),
    element("td", { "data-sort": point.low }, range, element("small", {}, interval(point))),
    ...share(point.df, view.documents),
    ...share(point.otherDf, view.otherDocuments),
  );
}

const interval = (point) => `${signed(point.low)} – ${signed(point.high)}`;
const side = (point) => (point.low > 0 ? "for" : point.high < 0 ? "against" : "unclear");

// The plot

function drawPlot() {
  const plot = byId("scatter");
  const { width, height } = onPaper.now ? ON_PAPER : plot.getBoundingClientRect();
  plot.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const total = (point) => point.df + point.otherDf;
  const points = view.points.filter(total);
  plot.replaceChildren();
  if (!points.length) return;
  const [x, left, right] = fit(points.map((point) => Math.log10(total(point))), 0, width);
  const [y, bottom, top] = fit([0, ...points.map((point) => point.logOdds)], height, 0);

  const step = top - bottom > 3 ? 1 : 0.5;
  for (let value = Math.ceil(bottom / step) * step; value <= top; value += step) {
    const line = { class: value ? "grid" : "frame", x2: width, y1: y(value), y2: y(value) };
    const text = value ? signed(value).replace(/\.?0+$/, "") : "0";
    plot.append(element("line", line), element("text", { class: "y", x: -8, y: y(value) }, text));
  }
  for (let power = 1; power <= 10 ** right; power *= 10) {
    for (const value of (right - left > width / 200 ? [1, 3] : [1, 2, 5]).map((f) => f * power)) {
      const at = Math.log10(value);
      if (at < left || at > right) continue;
      plot.append(element("text", { class: "x", x: x(at), y: height + 18 }, whole(value)));
    }
  }

  const strength = (point) => (point.row === chosen ? Infinity : Math.abs(point.z));
  const dots = points
    .sort((a, b) => strength(b) - strength(a))
    .map((point) => ({ point, cx: x(Math.log10(total(point))), cy: y(point.logOdds) }));
  for (const { point, cx, cy } of [...dots].reverse()) {
    const tip = `${point.term}\n${signed(point.logOdds)} (${interval(point)}), z ${point.z}`;
    const marks = { class: `dot ${side(point)}`, "data-term": point.row, "data-tip": tip };
    plot.append(element("circle", { cx, cy, r: 3, ...marks }));
    if (point.row === chosen) plot.append(element("circle", { class: "ring", cx, cy, r: 7 }));
  }
  plot.append(...names(dots, width));
}

/** A linear scale onto pixels, with room at the ends, and the ends of its domain. */
function fit(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = 0.05 * (most - least) || 0.3;
  const [low, high] = [least - room, most + room];
  return [(value) => from + ((to - from) * (value - low)) / (high - low), low, high];
}

/** Name the strongest terms first, each on whichever side of its dot is still free. */
function names(dots, width) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `${LABEL_SIZE}px ${getComputedStyle(document.body).fontFamily}`;
  const taken = [];
  const touches = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && Math.abs(a.y - b.y) < a.h + b.h;
  const isFree = (box) => box.x > 0 && box.x + box.w < width && !taken.some((t) => touches(box, t));
  return dots.flatMap(({ point, cx, cy }) => {
    const [w, h] = [pen.measureText(point.term).width + 4, LABEL_SIZE / 2 + 2];
    const gap = point.row === chosen ? 9 : 5;
    const dot = { x: cx - 4, y: cy, w: 8, h: 3 };
    const box = [[cx + gap, cy], [cx - gap - w, cy], [cx - w / 2, cy - gap - h]]
      .map(([x, y]) => ({ x, y, w, h }))
      .find(isFree);
    if (!box || taken.some((each) => touches(dot, each))) return [];
    taken.push(box, dot);
    const marks = { class: `name ${side(point)}`, "data-term": point.row };
    return [element("text", { x: box.x + 2, y: box.y, ...marks }, point.term)];
  });
}

// Choosing

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-term], [data-view]");
  if (!target) return;
  const row = target.dataset.term && Number(target.dataset.term);
  const isElsewhere = !target.closest("#explorer");
  if (target.dataset.view) showView(Number(target.dataset.view), row);
  else showTerm(row, target.closest("#matches") ? undefined : phraseOf(row));
  if (isElsewhere) byId("explorer").scrollIntoView({ behavior: "smooth", block: "nearest" });
});
byId("view").addEventListener("change", (event) => showView(Number(event.target.value)));
const phrases = VIEWS.flatMap((each) => each.points).filter((p) => p.term !== INDEX.terms[p.row]);
onLookUp(
  (isEmpty, row, phrase) => (isEmpty ? showTerm(view.points[0]?.row, view.points[0]?.term) : showTerm(row, phrase)),
  new Map(phrases.map((point) => [asTerm(point.term), point])),
);
addEventListener("resize", drawPlot);
aroundPrinting(drawPlot);
showView(0);
