// Looking up any word, on the vocabulary and pruning pages. word_index.py describes INDEX.

const numbers = (text) => text.split(" ").map(Number);
const INDEX = { ...DATA.index, forms: DATA.index.forms.split("\n"), examples: DATA.index.examples.split("\n") };
for (const [name, text] of Object.entries(INDEX.numbers)) INDEX[name] = numbers(text);
INDEX.terms = INDEX.forms.map((line) => line.split("\t", 1)[0]);

const MOST_MATCHES = 12;
const MOST_RATES = 10;
const MOST_EXAMPLES = 3;
const LONGEST_QUERY = 80;
const INFLECTS = ["動詞", "形容詞"];
const HIRAGANA = /^[ぁ-ゖ]+$/;

const byId = (id) => document.getElementById(id);
const wording = (key) => document.querySelector(`#wording [data-key="${key}"]`).cloneNode(true);
const whole = (number) => number.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const posOf = (row) => INDEX.partsOfSpeech[INDEX.pos[row]];
const formsOf = (row) => INDEX.forms[row].split("\t");

/** A function that computes its value when first called. */
function lazily(compute) {
  let value;
  return () => (value ??= compute());
}

function addTo(map, key, row) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(row);
}

/** A text as terms are compared: neither width, letter case nor spaces matter. */
const asTerm = (text) => folded(text).replace(/\s/g, "");
const withAnyNumber = (text) => text.replace(/\d[\d,.十百千万億兆]*/g, "<num>");

/** Rows by each written form, and verbs and adjectives by what never inflects. */
const spellings = lazily(() => {
  const [forms, stems] = [new Map(), new Map()];
  INDEX.terms.forEach((_, row) => {
    for (const form of new Set(formsOf(row).map(asTerm))) {
      addTo(forms, form, row);
      const stem = form.replace(/[うくぐすつぬぶむるい]$/, "");
      if (INFLECTS.includes(posOf(row)) && !HIRAGANA.test(stem)) addTo(stems, stem, row);
    }
  });
  return { forms, stems };
});

/** The terms that a word stands for, the likeliest first. The page has no MeCab. */
function rowsFor(word) {
  const { forms, stems } = spellings();
  const rows = [...(forms.get(word) ?? [])];
  // 冷え込まなかった is a known form or stem, and then only endings.
  for (let end = word.length - 1; end > 0 && HIRAGANA.test(word.slice(end)); end--) {
    const [start, ending] = [word.slice(0, end), word.slice(end)];
    const takesEnding = (row) => isEnding(ending, posOf(row));
    const isNew = (row) => !rows.includes(row);
    rows.push(...(forms.get(start) ?? []).filter(takesEnding).filter(isNew));
    rows.push(...(stems.get(start) ?? []).filter((row) => isNew(row) && inflects(row, ending)));
  }
  // The pair 伸び悩ん|だ says less than its word does, but 変わら|ない says more.
  const isInflection = (row) => /\|助動?詞$/.test(posOf(row)) && !/(ない|ず|たい)$/.test(INDEX.terms[row]);
  return rows.sort((a, b) => isInflection(a) - isInflection(b));
}

/** Whether kana can follow a word as its grammar: 減少|しました, 緩やか|な, 変わら|ない. */
function isEnding(ending, pos) {
  if (INFLECTS.includes(pos)) return /^(な|ま[すせし]|[ずただてでばうぬん]|ら?れ|さ?せ|よう|そう|ちゃ|じゃ|さ$)/.test(ending);
  return /(名詞|形状詞|接尾辞)$/.test(pos) && /^(し|す[るれ]|さ[れせ]|せず|でき|いた|くださ|だ|で|な|[にのがはをもとへ]$)/.test(ending);
}

// The kana that a stem takes, by the last kana of its dictionary form.
const CONJUGATIONS = {
  う: "わいうえおっ", く: "かきくけこいっ", ぐ: "がぎぐげごい", す: "さしすせそ", つ: "たちつてとっ",
  ぬ: "なにぬねのん", ぶ: "ばびぶべぼん", む: "まみむめもん", る: "らりるれろっなまたてずよさそ", い: "いくかけさそす",
};

function inflects(row, ending) {
  return formsOf(row).some((form) => CONJUGATIONS[form.at(-1)]?.includes(ending[0]));
}

/** The longest known words and pairs that make up a phrase, or none if a part is unknown. */
function partsOf(phrase) {
  if (!phrase) return [];
  for (let end = phrase.length; end > 0; end--) {
    const [row] = rowsFor(phrase.slice(0, end));
    if (row === undefined) continue;
    const rest = partsOf(phrase.slice(end));
    return rest && [row, ...rest];
  }
  return null;
}

/** What the box's text finds: the row to show or a key of #wording, and further rows to offer. */
function search(text, phrases = new Map()) {
  // A column's value, such as 評価=5, keeps its digits.
  const typed = asTerm(text).slice(0, LONGEST_QUERY);
  const word = spellings().forms.has(typed) ? typed : withAnyNumber(typed);
  const [own, listed] = [rowsFor(word), phrases.get(word)];
  const exact = listed && !own.length ? [listed.row] : own;
  // Any unknown word can be cut into known characters, which says nothing.
  const parts = exact.length ? [] : (partsOf(word) ?? []);
  const isCompound = parts.length > 0 && 2 * parts.length <= word.length;
  const offered = new Set([...exact, ...(isCompound ? parts : [])]);
  for (const [form, rows] of spellings().forms) {
    if (offered.size >= MOST_MATCHES) break;
    if (form.includes(word)) offered.add(rows[0]);
  }
  const found = { offered: [...offered].slice(0, MOST_MATCHES) };
  if (INDEX.stopPhrases.some((phrase) => asTerm(phrase) === word)) return { ...found, note: "phrase" };
  if (exact.length) return { ...found, row: exact[0], phrase: own.length ? undefined : listed.term };
  if (!isCompound) return { ...found, note: "missing" };
  const rarest = parts.filter((row) => INDEX.terms[row].length > 1).sort((a, b) => b - a)[0];
  return { ...found, row: rarest, note: "parts" };
}

/**
 * Wire up the box. `show` gets whether it is empty, and any row to describe, perhaps with a phrase.
 * `phrases` holds the { row, term } of the phrases that the page lists, by `asTerm`.
 */
function onLookUp(show, phrases) {
  byId("lookup").addEventListener("input", ({ target }) => {
    const isEmpty = !asTerm(target.value);
    const { row, phrase, note, offered = [] } = isEmpty ? {} : search(target.value, phrases);
    const chip = (row) => element("button", { class: "chip", "data-term": row, title: posOf(row) }, INDEX.terms[row]);
    byId("matches").replaceChildren(...offered.map(chip));
    show(isEmpty, row, phrase);
    if (note) byId("detail").append(wording(note));
    if (note === "parts") byId("detail").prepend(byId("detail").lastChild);
  });
}

const cellStarts = lazily(() => {
  let next = 0;
  return INDEX.cellCounts.map((count) => (next += count) - count);
});

/** The labels that use a term, the highest rate first, and then those that are known not to. */
function ratesOf(row) {
  const start = cellStarts()[row];
  const codes = INDEX.cellLabels.slice(start, start + INDEX.cellCounts[row]);
  const used = codes.map((code, at) => ({ code, df: INDEX.cellDf[start + at] }));
  const unused = [...INDEX.labels.keys()].filter((code) => !codes.includes(code));
  return [...used, ...unused.map((code) => ({ code, df: 0 }))]
    .slice(0, MOST_RATES)
    .map(({ code, df }) => ({ code, df, rate: df / INDEX.documents[code] }));
}

/** Describe a term: its `fate`, its rates and its examples. `own` is the label to put first. */
function showDetail(row, fate, own, phrase = INDEX.terms[row]) {
  const rates = ratesOf(row);
  const bars = rates.map(({ code, df, rate }) => {
    const bar = element("rect", { width: `${(100 * rate) / (rates[0].rate || 1)}%`, height: "100%" });
    return element(
      "div",
      { class: "leader", "data-tip": `${INDEX.labels[code]}\n${percent(rate)}` },
      element("span", {}, INDEX.labels[code]),
      element("svg", { class: `bar ${code === own ? "for" : "unclear"}` }, bar),
      element("small", {}, `${whole(df)} / ${whole(INDEX.documents[code])}`),
    );
  });
  const fields = (INDEX.examples[row] ?? "").split("\t");
  const examples = Array.from({ length: fields.length >> 2 }, (_, at) => fields.slice(4 * at, 4 * at + 4))
    .sort(([a], [b]) => (b === `${own}`) - (a === `${own}`))
    .slice(0, MOST_EXAMPLES)
    .map(([code, before, term, after]) => {
      const source = !code || code == own ? "" : element("small", {}, ` — ${INDEX.labels[code]}`);
      return element("blockquote", {}, before, element("mark", {}, term), after, source);
    });
  const about = [posOf(row), ...formsOf(row).slice(1, 6)].filter(Boolean).join(" · ");
  const counted = wording("counted");
  counted.querySelector("b").textContent = INDEX.terms[row];
  byId("detail").replaceChildren(
    element("h2", {}, phrase, " ", element("small", {}, about)),
    ...(phrase === INDEX.terms[row] ? [] : [counted]),
    fate,
    wording("rates"),
    ...bars,
    ...(INDEX.labels.length > MOST_RATES ? [element("small", {}, "…")] : []),
    ...(examples.length ? [wording("examples"), ...examples] : []),
  );
}
