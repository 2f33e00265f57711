"use strict";
// The calculator's script. It knows a model only as data, and writes to the page only as text.
const model = JSON.parse(document.getElementById("model").textContent);

// From a score to a risk, and what exp(a change in the score) multiplies.
const LINKS = {
  logit: { risk: (score) => 1 / (1 + Math.exp(-score)), ratio: "odds" },
  cloglog: { risk: (score) => -Math.expm1(-Math.exp(score)), ratio: "hazard" },
};
const link = LINKS[model.link];

const logged = (x, floor) => (floor > 0 ? Math.log2(Math.max(x, floor) / floor) : x);

// A restricted cubic spline, level beyond its ends.
function height(x, curve, floor) {
  const [low, high, ...knots] = [curve.low, curve.high, ...curve.knots].map((each) => logged(each, floor));
  const held = Math.min(Math.max(x, low), high);
  const [inner, last] = knots.slice(-2);
  const cube = (knot) => Math.max(held - knot, 0) ** 3;
  const tail = (knot) => (cube(inner) * (last - knot) - cube(last) * (inner - knot)) / (last - inner);
  const bends = knots.slice(0, -2).map((knot) => (cube(knot) - tail(knot)) / (last - knots[0]) ** 2);
  return sum([held, ...bends].map((term, at) => term * curve.weights[at]));
}

// `value` is a number, the place of a level, or null for a blank.
function feature(term, value) {
  const recorded = value === null ? term.fill : term.level === null ? value : Number(value === term.level);
  const x = logged(recorded, term.floor);
  return term.curve ? height(x, term.curve, term.floor) - height(0, term.curve, term.floor) : x;
}

// The risk, and how far each column moves the score from the average training patient's.
function evaluate(values) {
  const part = (column, of) => sum(column.terms.map((term) => term.coefficient * of(term)));
  const parts = model.columns.map((column, at) => part(column, (term) => feature(term, values[at])));
  const moves = model.columns.map((column, at) => parts[at] - part(column, (term) => term.mean));
  return { risk: link.risk(model.intercept + sum(parts)), moves };
}

function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

// A field's `state` is fine, blank, outside or unreadable.
function read(column, typed) {
  // Chinese and Japanese keyboards type digits and marks at full width.
  const text = typed.replace(/[\uFF0B-\uFF19]/g, (wide) => wide.normalize("NFKC")).replace("\u2212", "-").trim();
  if (text === "") return { state: "blank", value: null, note: `A blank ${column.blank}.` };
  if (column.levels) return { state: "fine", value: Number(text), note: "" };
  const value = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || !Number.isFinite(value)) {
    return { state: "unreadable", note: "Write one number, such as 12.5 or 12,5, with no unit. If unknown, leave it blank." };
  }
  const mark = text.match(/^[+-]?[1-9]\d{0,2}([.,])\d{3}$/);
  if (mark && (mark[1] === "," || column.decimal === ",")) {
    return { state: "unreadable", note: `Write ${text.replace(mark[1], "")} for thousands, or ${text}0 for decimals.` };
  }
  if (column.gapCodes.includes(value)) {
    return { state: "blank", value: null, note: `${text} is a code for a missing value, and ${column.blank}.` };
  }
  if (value < column.low || value > column.high) {
    const side = value < column.low ? "Below" : "Above";
    return { state: "outside", value, note: `${side} the training range, so the risk may be wrong. Check the value, and its unit if it has one.` };
  }
  return { state: "fine", value, note: "" };
}

const byId = (id) => document.getElementById(id);
const fields = model.columns.map((_, at) => byId(`field-${at}`));
const percent = (risk) => (risk < 0.001 ? "under 0.1%" : risk > 0.999 ? "over 99.9%" : `${(100 * risk).toFixed(1)}%`);
const counted = (count) => (count === 1 ? "1 value is" : `${count} values are`);

function update() {
  const entries = model.columns.map((column, at) => read(column, fields[at].value));
  const count = (state) => entries.filter((entry) => entry.state === state).length;
  const started = fields.some((field) => field.value.trim() !== "");
  entries.forEach((entry, at) => {
    byId(`note-${at}`).textContent = started ? entry.note : "";
    byId(`note-${at}`).className = entry.state;
    fields[at].setAttribute("aria-invalid", entry.state === "unreadable");
  });
  if (count("unreadable")) return withhold(`Cannot calculate: ${counted(count("unreadable"))} unreadable.`);
  if (count("blank") === entries.length) return withhold("Enter the patient's values.");
  const { risk, moves } = evaluate(entries.map((entry) => entry.value));
  if (!moves.every(Number.isFinite)) return withhold("Cannot calculate: a value is too large.");
  byId("risk").value = risk;
  byId("risk").textContent = percent(risk);
  byId("verdict").textContent = `${risk > model.threshold ? "Above" : "Not above"} the threshold of ${percent(model.threshold)}.`;
  byId("care").textContent = [
    count("blank") ? `${counted(count("blank"))} blank and filled in.` : "",
    count("outside") ? `${counted(count("outside"))} outside the training range.` : "",
  ].join(" ").trim();
  explain(moves, entries);
}

function withhold(why) {
  byId("risk").removeAttribute("value");
  byId("risk").textContent = byId("care").textContent = "";
  byId("verdict").textContent = why;
  byId("moves").replaceChildren();
  byId("why").hidden = true;
}

function explain(moves, entries) {
  const largest = Math.max(...moves.map(Math.abs)) || 1;
  const order = [...moves.keys()].sort((a, b) => Math.abs(moves[b]) - Math.abs(moves[a]));
  const rows = order.map((at) => {
    const row = byId("move").content.firstElementChild.cloneNode(true);
    const [name, ratio, bar] = row.querySelectorAll("bdi, data, i");
    const times = Math.exp(Math.abs(moves[at]));
    name.textContent = model.columns[at].name + (entries[at].state === "blank" ? " (blank)" : "");
    ratio.value = moves[at];
    ratio.textContent = `${link.ratio} ${moves[at] < 0 ? "÷" : "×"} ${times > 1000 ? "over 1000" : times.toFixed(2)}`;
    bar.className = moves[at] < 0 ? "lowers" : "raises";
    bar.style.width = `${(50 * Math.abs(moves[at])) / largest}%`;
    return row;
  });
  byId("moves").replaceChildren(...rows);
  byId("why").hidden = false;
}

function clear() {
  fields.forEach((field) => (field.value = ""));
  update();
}

byId("fields").addEventListener("input", update);
byId("clear").addEventListener("click", () => {
  clear();
  scrollTo(0, 0);
});
// Going back to the page must not bring the last patient back.
addEventListener("pageshow", clear);
