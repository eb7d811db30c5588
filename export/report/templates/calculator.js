const NO_VALUE = "\u2013";
const element = id => document.getElementById(id);
const fields = model.inputs.map((_, slot) => element(`input-${slot}`));

// A comma is a decimal mark, except where it could as well separate thousands, as in 1,500.
const isAmbiguous = text => /^\s*[-+−]?[1-9]\d{0,2},\d{3}\s*$/.test(text);

// null for an empty field, NaN for anything but a number.
function read(field) {
  const text = field.value.trim().replace("−", "-");
  if (text === "") return null;
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) && !isAmbiguous(text);
  return isNumber ? finite(Number(text.replace(",", "."))) : NaN;
}

function calculate(inputs) {
  const values = inputs.map(value => value ?? NaN);
  for (const next of model.steps) values.push(next(values));
  return values;
}

function distance(region, values) {
  const offsets = region.coordinates.map((coordinate, i) => coordinate(values) - region.centre[i]);
  return Math.hypot(...region.whitening.map(row => row.reduce((sum, weight, i) => sum + weight * offsets[i], 0)));
}

// A check that lacks an input is passed over. With all its inputs, an undefined value is outside.
function applicability(inputs, values) {
  const judged = (check, value, state) =>
    check.needs.every(slot => Number.isFinite(inputs[slot])) ? { value, state } : { value: NaN, state: "" };
  return {
    limits: model.limits.map(limit => {
      const value = limit.value(values);
      return judged(limit, value, value >= limit.low && value <= limit.high ? "good" : "bad");
    }),
    regions: model.regions.map(region => {
      const value = distance(region, values);
      return judged(region, value, value <= region.sparse ? "good" : value <= region.limit ? "warn" : "bad");
    }),
  };
}

// The reason that there is no result, or "".
function refusal(inputs, values) {
  const named = test => model.inputs.filter(test).map(input => input.label).join(", ");
  const missing = named((input, slot) => input.used && inputs[slot] === null);
  const unreadable = named((_, slot) => Number.isNaN(inputs[slot]));
  const hint = fields.some(field => isAmbiguous(field.value)) ? " (write 1500 or 1.5, not 1,500)" : "";
  if (missing) return model.wording.missing + missing;
  if (unreadable) return model.wording.notANumber + unreadable + hint;
  return Number.isNaN(values[model.mean]) ? model.wording.undefined : "";
}

function verdict(inputs, { limits, regions }) {
  const outside = model.limits.filter((_, i) => limits[i].state === "bad").map(limit => limit.label);
  if (outside.length) return ["bad", model.wording.outsideRange + outside.join(", ")];
  if (regions.some(region => region.state === "bad")) return ["bad", model.wording.outsideRegion];
  const absent = model.inputs.filter((_, slot) => inputs[slot] === null).map(input => input.label);
  const unchecked = absent.length ? model.wording.notChecked + absent.join(", ") : "";
  if (regions.some(region => region.state === "warn")) return ["warn", model.wording.sparse, unchecked];
  return [limits.length ? "good" : "warn", model.wording.inside, unchecked];
}

// Moves from the example to the member one input at a time, and averages each input's effect over
// several orders. An order that passes through an undefined point is left out.
function contributions(example, inputs) {
  const moved = [...inputs.keys()].filter(slot => model.inputs[slot].used && inputs[slot] !== example[slot]);
  const orders = moved.map((_, i) => [...moved.slice(i), ...moved.slice(0, i)]);
  const paths = [...orders, ...orders.map(order => [...order].reverse())]
    .map(order => {
      const point = [...example];
      const means = [calculate(point)[model.mean]];
      for (const slot of order) {
        point[slot] = inputs[slot];
        means.push(calculate(point)[model.mean]);
      }
      return { order, means };
    })
    .filter(path => path.means.every(Number.isFinite));
  const factors = calculate(example)[model.mean] > 0 && paths.every(path => path.means.every(mean => mean > 0));
  const scale = factors ? Math.log : mean => mean;
  const effects = inputs.map(() => (paths.length || !moved.length ? 0 : NaN));
  for (const { order, means } of paths) {
    order.forEach((slot, i) => (effects[slot] += (scale(means[i + 1]) - scale(means[i])) / paths.length));
  }
  return { effects, factors };
}

function format(value) {
  if (!Number.isFinite(value)) return NO_VALUE;
  const rounded = Number(value.toPrecision(4));
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e7);
  return plain ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

function show(target, value, text = format(value)) {
  target.textContent = Number.isFinite(value) ? text : NO_VALUE;
  target.dataset.value = Number.isFinite(value) ? value : "";
}

function showChecks(kind, results) {
  const remarks = { "": "not checked", bad: "outside", warn: "few tests", good: "" };
  results.forEach(({ value, state }, i) => {
    const row = element(`${kind}-${i}`);
    if (!row) return;
    row.className = state;
    row.cells[1].textContent = [state && format(value), remarks[state]].filter(Boolean).join(", ");
  });
}

function showContributions(inputs, refused) {
  if (!element("start")) return;
  const example = model.inputs.map(input => input.example);
  const { effects, factors } = refused ? { effects: inputs.map(() => NaN) } : contributions(example, inputs);
  const largest = Math.max(...effects.map(Math.abs), factors ? 0.2 : 0);
  show(element("start"), refused ? NaN : calculate(example)[model.mean]);
  effects.forEach((effect, slot) => {
    const row = element(`contribution-${slot}`);
    if (!row) return;
    const value = factors ? Math.exp(effect) : effect;
    show(row.cells[2], value, (factors ? "× " : effect > 0 ? "+" : "") + format(value));
    const bar = row.cells[1].firstChild;
    bar.className = effect < 0 ? "down" : "up";
    bar.style.width = `${(50 * Math.abs(effect)) / largest || 0}%`;
  });
}

function update() {
  const inputs = fields.map(read);
  const values = calculate(inputs);
  const checks = applicability(inputs, values);
  const refused = refusal(inputs, values);
  const [state, flag, unchecked = ""] = refused ? ["bad", refused] : verdict(inputs, checks);
  element("flag").replaceChildren(flag, Object.assign(document.createElement("span"), { textContent: unchecked }));
  element("calculator").dataset.state = state;
  for (const output of document.querySelectorAll("output[data-slot]")) {
    show(output, refused ? NaN : values[output.dataset.slot]);
  }
  fields.forEach((field, slot) => {
    const outside = model.limits.some((limit, i) => limit.slot === slot && checks.limits[i].state === "bad");
    const lacking = inputs[slot] === null ? model.inputs[slot].used : Number.isNaN(inputs[slot]);
    field.setAttribute("aria-invalid", outside || lacking);
  });
  showChecks("limit", checks.limits);
  showChecks("region", checks.regions);
  showContributions(inputs, refused);
}

function fill(text) {
  fields.forEach((field, slot) => (field.value = text(model.inputs[slot])));
  update();
}

element("example").addEventListener("click", () => fill(input => (input.used ? input.example : "")));
element("clear").addEventListener("click", () => fill(() => ""));
element("member").addEventListener("input", update);
addEventListener("pageshow", update); // the browser may have put back earlier entries
element("example").click();
